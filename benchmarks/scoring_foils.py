"""Whether a long description outscores a copy of it with one to three facts changed.

The reference is another model's description of the same COCO image. Words are swapped by a table,
so no parser or scorer has a part in making the pairs.
"""

import gzip
import json
import random
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.table import Row
from scenebase import Graph, parse, score, score_captions
from scenebase.library.scoring.captions import default_caption_profile
from scenebase.scoring.similarity import label_vector

_MODELS = ("llava-1.5", "minigpt4", "shikra", "instructblip")
# Words of a line can stand for each other in a sentence, and change what it says.
_SWAPS = """
red blue green yellow black white brown pink purple gray
two three four five six
left right
above below
large small
wooden metal plastic
open closed
sitting standing lying
walking running jumping
holding throwing watching
man woman
boy girl
dog cat horse cow elephant giraffe zebra bear bird
car truck bus train motorcycle bicycle boat airplane
table desk bench chair couch bed
cup bottle bowl plate vase
fork knife spoon
pizza cake sandwich donut salad
banana apple carrot
laptop keyboard television phone book clock
frisbee kite ball skateboard surfboard racket
umbrella backpack handbag suitcase
hat helmet shirt jacket tie
sink toilet oven refrigerator microwave
street beach field park kitchen bathroom
tree building fence mountain
window door wall mirror
"""
_OTHERS = {word: line.split() for line in _SWAPS.splitlines() for word in line.split()}
_PLURALS = {"man": "men", "woman": "women", "knife": "knives"}


class Foil(NamedTuple):
    original: str
    changed: str
    reference: str
    stated: bool
    """Whether the reference has one of the words that were changed."""


def descriptions(data: Path) -> dict[int, list[str]]:
    """Each image's descriptions, one from each model that has any."""
    found: dict[int, list[str]] = {}
    for model in _MODELS:
        with gzip.open(data / f"descriptions/unlabelled/{model}.jsonl.gz") as file:
            for row in map(json.loads, file):
                found.setdefault(row["image_id"], []).append(row["caption"])
    return found


def foils(data: Path, held_out: bool) -> Iterator[Foil]:
    """Images with even ids were used to choose the profiles' rules. Those with odd ids were not."""
    for image, texts in descriptions(data).items():
        if image % 2 != held_out or len(texts) < 2:
            continue
        chance = random.Random(image)
        for original in texts:
            reference = chance.choice([text for text in texts if text is not original])
            said, known = _words(original), _words(reference)
            # A word that either description has may well be true of the picture.
            options = {word: sorted({*_OTHERS[word]} - said - known) for word in sorted(said)}
            if words := [word for word, others in options.items() if others]:
                changed = original
                chosen = chance.sample(words, min(chance.randint(1, 3), len(words)))
                for word in chosen:
                    changed = _swapped(changed, word, chance.choice(options[word]))
                yield Foil(original, changed, reference, not known.isdisjoint(chosen))


def additions(data: Path, held_out: bool) -> Iterator[Foil]:
    """The first description of each image, and that with a sentence about a like picture."""
    images = [texts for id, texts in descriptions(data).items() if id % 2 == held_out]
    sentences = [
        (texts, sentence, _words(sentence))
        for texts in images
        for sentence in re.split(r"(?<=\.)\s+", texts[0])[1:]
    ]
    chance = random.Random(0)
    for texts in (each for each in images if len(each) > 1):
        said, known = _words(texts[0]), _words(" ".join(texts))
        fitting = [
            s for of, s, words in sentences if of is not texts and words & said and words - known
        ]
        if fitting:
            yield Foil(texts[0], f"{texts[0]} {chance.choice(fitting)}", texts[1], False)


def rows(data: Path, quick: bool) -> Iterator[Row]:
    changed, added = (
        list(make(data, True))[: 20 if quick else None] for make in (foils, additions)
    )
    pairs = changed + added
    texts = list({text for pair in pairs for text in pair[:3]})
    graphs = dict(zip(texts, parse(texts), strict=True))
    captions = [graphs[text] for pair in pairs for text in (pair.original, pair.changed)]
    references = [graphs[pair.reference] for pair in pairs for _ in range(2)]
    default = default_caption_profile(pair.reference for pair in pairs)
    for profile in dict.fromkeys((default, "detail", "caption")):
        f1 = list(score(captions, references, profile=profile).per_item().values())
        wins = [ours > theirs for ours, theirs in zip(f1[::2], f1[1::2], strict=True)]
        kinds = {
            "any facts changed": wins[: len(changed)],
            "a fact of the reference changed": list(compress(wins, (p.stated for p in changed))),
            "a sentence added": wins[len(changed) :],
        }
        for kind, outcomes in kinds.items():
            task = f"{len(outcomes):,} descriptions with {kind}: {profile}"
            yield Row(task, "% outscored", 100 * fmean(outcomes), "the aim", 92, True)
    yield from _speeds(data, graphs, quick)


def _speeds(data: Path, graphs: dict[str, Graph], quick: bool) -> Iterator[Row]:
    """Each description once, against the next one of its image, with no vector at hand."""
    images = [texts for texts in descriptions(data).values() if set(texts[:2]) <= graphs.keys()]
    pairs = [texts[:2] for texts in images if len(texts) > 1][: 10 if quick else 200]
    predicted, gold = ([graphs[pair[side]] for pair in pairs] for side in (0, 1))

    def speed(work: Callable[[], object]) -> float:
        label_vector.cache_clear()
        start = time.process_time()
        work()
        return len(pairs) / (time.process_time() - start)

    score(predicted[0], gold[0], profile="softspice")
    rival = speed(lambda: score(predicted, gold, profile="softspice"))
    for profile in ("soft", "detail"):
        ours = speed(partial(score, predicted, gold, profile=profile))
        task = f"Score {len(pairs)} long captions by {profile}"
        yield Row(f"{task}, as graphs", "items/s", ours, "softspice", rival, True)
        ours = speed(partial(score_captions, *zip(*pairs, strict=True), profile=profile))
        yield Row(f"{task}, parsing too", "items/s", ours, "softspice, not parsing", rival, True)


def _plural(word: str) -> str:
    return _PLURALS.get(word, word + ("es" if word.endswith(("s", "ch")) else "s"))


def _words(text: str) -> set[str]:
    written = set(re.findall("[a-z]+", text.lower()))
    return {word for word in _OTHERS if word in written or _plural(word) in written}


def _swapped(text: str, word: str, other: str) -> str:
    for old, new in ((word, other), (_plural(word), _plural(other))):
        text = re.sub(rf"\b{old}\b", new, text, flags=re.IGNORECASE)
    return text
