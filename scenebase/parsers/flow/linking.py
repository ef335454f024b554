"""Which lines of the ingredient list each food in the steps takes."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from scenebase.flows.ingredients import Ingredient
from scenebase.flows.quantities import NUMBER, value_of
from scenebase.parsers.flow.ingredients import Link
from scenebase.parsers.flow.kinds import meaning_of
from scenebase.parsers.flow.matching import Overlap, is_divided, phrase_of, shared_terms, terms
from scenebase.parsers.flow.words import Entity, Words
from scenebase.parsers.session import Session
from scenebase.support.deadline import check_deadline

LINK_CUES = 60
BUCKETS = 4096
"""Words are hashed to so many embeddings; 0 pads."""
MOST_MENTIONS = 128
"""Read at once."""

_BAG = 16
_LIKELY = 0.7
_UNUSED = 0.15
_LAST_RESORT = 0.02
_CONTEXT = 6
_HEADING_WORDS = 8
_AMOUNT_BEFORE = re.compile(rf"({NUMBER})(?: \S+){{0,3}} ?$", re.IGNORECASE)
_ALL_OF_THEM = (("ingredient",), ("everything",), ("料",))
_MORE = {"remaining", "rest", "more", "extra", "additional", "another", "other", "half", "some"}
_DONE = {"reserved", "cooked", "prepared", "drained", "soaked", "roasted", "cooled", "marinated"}
_EXCEPTING = {"except", "but", "excluding", "apart", "besides", "minus"}


class Linker:
    def __init__(self, path: Path) -> None:
        self._session = Session(path)

    def links(self, words: Words, mentions: Sequence[Entity], fed: Sequence[float]) -> list[Link]:
        """`fed` is each mention's probability of naming an earlier result."""
        chances = np.zeros((len(mentions), len(words.listed)), np.float32)
        taken = np.zeros(len(words.listed), np.float32)
        for start in range(0, len(mentions), MOST_MENTIONS):
            check_deadline()
            some = slice(start, start + MOST_MENTIONS)
            inputs = link_inputs(words, mentions[some], taken)
            (chances[some],) = self._session.run(inputs | {"fed": np.array(fed[some], np.float32)})
            taken += chances[some].sum(0)
        steps = np.array([words.passages[mention.first] for mention in mentions], int)
        heads = (terms(words.words[mention.last]) for mention in mentions)
        groups = [row for row, head in enumerate(heads) if head in _ALL_OF_THEM]
        if groups:
            # A line that nothing else takes is among "the ingredients".
            for line in (chances.sum(0) < _UNUSED).nonzero()[0]:
                chances[groups[chances[groups, line].argmax()], line] = _UNUSED + 0.01
        return [
            Link(row, line, round(float(chances[row, line]), 3))
            for line, ingredient in enumerate(words.listed)
            if ingredient.food and mentions
            for row in _takers(chances[:, line], steps)
        ]


def _takers(chances: NDArray[Any], steps: NDArray[Any]) -> Iterator[int]:
    """The mentions of one line. Those of a step pool their probabilities, and since nearly every
    line is used somewhere, less will do for its likeliest step."""
    pooled = np.bincount(steps, chances)
    for step in (pooled >= pooled.max().clip(_LAST_RESORT, _LIKELY)).nonzero()[0]:
        own = chances * (steps == step)
        yield from (own >= min(own.max(), _LIKELY)).nonzero()[0].tolist()


def mentions_in(words: Words, entities: Sequence[Entity]) -> list[Entity]:
    """The foods, and any untagged run of words from the list's foods, which the tagger may have
    missed."""
    listed = {term for line in words.listed for term in terms(line.food)[-2:]} | {"everything"}
    tagged = {at for each in entities for at in range(each.first, each.last + 1)}
    runs: list[Entity] = []
    for at, word in enumerate(words.words):
        if at not in tagged and not listed.isdisjoint(terms(word)):
            first = runs.pop().first if runs and runs[-1].last == at - 1 else at
            runs.append(Entity(first, at, "F"))
    return sorted([*(entity for entity in entities if entity.tag == "F"), *runs])


def link_inputs(words: Words, mentions: Sequence[Entity], taken: NDArray[Any]) -> dict[str, Any]:
    """`taken` counts, for each line, the links of mentions before these."""
    lines = words.listed
    phrases = [phrase_of(words, mention) for mention in mentions]
    overlap = Overlap(phrases, lines)
    sentences, steps = (
        np.array([column[mention.first] for mention in mentions])
        for column in (words.sentences, words.passages)
    )
    starts = [bisect_left(words.sentences, sentence) for sentence in sentences]
    before = [
        [word.lower() for word in words.words[max(start, each.first - _CONTEXT) : each.first]]
        for start, each in zip(starts, mentions, strict=True)
    ]
    around = {
        sentence: terms(" ".join(words.words[start : bisect_right(words.sentences, sentence)]))
        for sentence, start in zip(sentences, starts, strict=True)
    }
    together = np.stack([sentences == sentences[:, None], steps == steps[:, None]])

    best, score = overlap.best.astype(np.float32), overlap.score
    earlier = best.cumsum(0) - best + taken
    rivals = best.sum(1, keepdims=True)
    place = (np.arange(len(mentions))[:, None] + 0.5) / len(mentions)
    line_place = (np.arange(len(lines)) + 0.5) / len(lines)
    said = np.array([_amount_before(words, mention) for mention in mentions])[:, None]
    amounts = np.array([line.amount or np.nan for line in lines])
    senses, kinds = zip(*map(meaning_of, phrases), strict=True)
    line_senses, line_kinds = zip(*(meaning_of(line.food) for line in lines), strict=True)
    squeezed = ["".join(each) for each in overlap.said], ["".join(f) for f in overlap.foods]
    inside = np.array([[len(a) > 3 and a in b for b in squeezed[1]] for a in squeezed[0]])
    holding = np.array([[len(b) > 3 and b in a for b in squeezed[1]] for a in squeezed[0]])
    general = shared_terms(overlap.said, line_kinds) > 0
    asides = [terms(line.text[line.span[1] :]) for line in lines]
    in_sentence = [around[sentence] for sentence in sentences]
    leads = [(start, each.first) for start, each in zip(starts, mentions, strict=True)]
    # Of two butters, the one that is listed among the step's other foods.
    in_step = together[1] @ (best * (rivals == 1))
    nearby = in_step @ 0.6 ** np.abs(np.arange(len(lines)) - np.arange(len(lines))[:, None])
    cues = [
        overlap.of_mention,
        overlap.of_food,
        overlap.in_line,
        overlap.head_in_food,
        overlap.same_head,
        overlap.of_mention == 1,
        overlap.of_food == 1,
        best,
        best / rivals.clip(min=1),
        score - score.max(1, keepdims=True),
        score - score.max(0),
        score.max(1, keepdims=True) / 2,
        score.max(0) / 2,
        best.any(0),
        earlier > 0.5,
        earlier > 1.5,
        best * (earlier.round() == best.cumsum(1) - 1),
        best.sum(0) - best.cumsum(0) > 0,
        np.tril(together[1], -1) @ best > 0,
        overlap.head_in_food.cumsum(0) > overlap.head_in_food,
        said == amounts,
        said < amounts,
        ~np.isnan(said),
        np.isnan(amounts),
        inside,
        holding,
        general,
        general & ~best.any(0) & (rivals == 0),
        shared_terms(senses, line_senses) > 0,
        shared_terms(kinds, overlap.foods) > 0,
        general * (general.cumsum(0) == 1),
        general.any(1, keepdims=True),
        general.any(0),
        np.array([[each[:1] in (("dr",), ("wet",))] for each in overlap.said]),
        np.array([[not _MORE.isdisjoint(each)] for each in before]),
        np.array([[not _DONE.isdisjoint(each[-2:])] for each in before]),
        np.array([[each[-1:] == ["the"]] for each in before]),
        overlap.head_in_food * (overlap.head_in_food.cumsum(0) == 1),
        (overlap.of_mention > 0) * ((overlap.of_mention > 0).cumsum(0) == 1),
        shared_terms([terms(" ".join(each[-3:])) for each in before], overlap.foods) > 0,
        shared_terms(in_sentence, asides).clip(max=2) / 2,
        shared_terms(in_sentence, _headings(lines)) > 0,
        place,
        line_place,
        np.abs(place - line_place),
        np.array(list(map(is_divided, lines))),
        np.array([line.optional for line in lines]),
        np.array([" and " in line.food or "&" in line.food for line in lines]),
        np.array([[not _MORE.isdisjoint(each[-4:])] for each in before]),
        np.array([[not _EXCEPTING.isdisjoint(each)] for each in before]),
        np.array([[phrase.endswith("s")] for phrase in phrases]),
        np.array([[each[-1:] in _ALL_OF_THEM] for each in overlap.said]),
        np.array([[each[-1:] in (("mixtur",), ("mix",))] for each in overlap.said]),
        np.minimum(taken, 1),
        np.array([[_in_heading(words, mention)] for mention in mentions]),
        np.array([[words.words[a:b].count("(") > words.words[a:b].count(")")] for a, b in leads]),
        np.array([[len(set(each))] for each in in_sentence]).clip(max=20) / 20,
        process.cdist(*squeezed, scorer=fuzz.ratio, score_cutoff=70) / 100,
        (best.cumsum(1) == 1) * best,
        best
        * (in_step.sum(1, keepdims=True) > 0)
        * (nearby >= (nearby * best).max(1, keepdims=True)),
    ]
    mention_bags = [
        [
            *(f"said {term}" for term in own[-3:]),
            *(f"head {term}" for term in own[-1:]),
            *(f"before{at} {_shape(word)}" for at, word in enumerate(context[:-3:-1])),
            *(f"near {_shape(word)}" for word in context),
            f"after {words.words[mention.last + 1].lower()}",
            f"opening {words.words[start].lower()}",
        ]
        for own, context, mention, start in zip(overlap.said, before, mentions, starts, strict=True)
    ]
    line_bags = [
        [f"unit {line.unit}", *(f"food {t}" for t in food[-3:]), *aside[:4], *kind[:8]]
        for line, food, aside, kind in zip(lines, overlap.foods, asides, line_kinds, strict=True)
    ]
    return {
        "cues": np.stack(np.broadcast_arrays(*cues), -1, dtype=np.float32),
        "mentions": _hashed(mention_bags),
        "lines": _hashed(line_bags),
        "together": together.astype(np.float32),
    }


def _in_heading(words: Words, mention: Entity) -> bool:
    """As in "Make the onion jam:", or in a short step that has no full stop."""
    step = words.passages[mention.first]
    start, end = bisect_left(words.passages, step), bisect_right(words.passages, step)
    if end - start <= _HEADING_WORDS and words.starts[end - 1] == words.ends[end - 1]:
        return True
    following = words.words[mention.last : min(start + _HEADING_WORDS, end)]
    return ":" in following and "." not in following[: following.index(":")]


def _amount_before(words: Words, mention: Entity) -> float:
    places = range(max(mention.first - _CONTEXT - 2, 0), mention.first)
    text = "".join(words.words[at] + " " * (words.ends[at] < words.starts[at + 1]) for at in places)
    found = _AMOUNT_BEFORE.search(re.split(r", | and ", text)[-1])
    return value_of(found[1]) if found else np.nan


def _headings(lines: Sequence[Ingredient]) -> list[tuple[str, ...]]:
    """For each line, the terms of the last heading above it."""
    headings: list[tuple[str, ...]] = [()]
    for line in lines:
        headings.append(headings[-1] if line.food else terms(line.text))
    return headings[1:]


def _shape(word: str) -> str:
    return "0" if word[0].isnumeric() else word


def _hashed(bags: list[list[str]]) -> NDArray[Any]:
    ids = np.zeros((len(bags), _BAG), np.int64)
    for row, bag in zip(ids, bags, strict=True):
        own = [1 + zlib.crc32(each.encode(errors="replace")) % (BUCKETS - 1) for each in bag[:_BAG]]
        row[: len(own)] = own
    return ids
