"""New examples from old ones, for what short captions seldom show: pronouns, lists, clauses."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from scenebase.lexicon.sense_priors import Senses
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.agreement import pronouns_for
from scenebase.training.examples import Example

_ARTICLES = ("a", "an", "the")
_FINITE = {"is", "are", "has", "have"}
_OPENINGS = [
    opening.split()
    for opening in [
        "there is",
        "the image shows",
        "this photo shows",
        "the picture shows",
        "we can see",
        "this is",
        "this is a photo of",
        "an image of",
        "in this image ,",
        "in the picture there is",
        "you can see",
    ]
]
_POSSESSIVE = {"he": "his", "she": "her", "it": "its", "they": "their"}
_OBJECTIVE = {"he": "him", "she": "her", "they": "them"}
_JOINTS = [[","], ["and"], [",", "and"], ["while"]]


class Augmenter:
    def __init__(self, examples: list[Example], senses: Senses) -> None:
        short = [each for each in examples if 3 <= len(each.words) <= 14 and _objects(each)]
        self._senses = senses
        self._clauses = [each for each in short if _bare_subject(each) is not None]
        self._phrases = [each for each in short if _is_phrase(each)]
        self._owned = [each for each in short if _begins_with_owner(each)]
        self._placed = [each for each in short if _ends_with_landmark(each)]
        self._endings: list[tuple[Example, int, int]] = []
        self._by_predicate: defaultdict[str, list[Example]] = defaultdict(list)
        for example in short:
            if ending := _final_object(example):
                subject, start = ending
                self._endings.append((example, subject, start))
                self._by_predicate[_predicate(example, subject)].append(_cut(example, start))

    def examples(self, count: int, chance: random.Random) -> Iterator[Example]:
        makers = [
            *[self._pronoun] * 2 * bool(self._clauses),
            *[self._possessive] * bool(self._owned),
            *[self._object_pronoun] * 2 * bool(self._placed),
            *[self._listed] * 3 * bool(self._endings),
            *[self._two_clauses] * 3 * bool(self._clauses and self._phrases),
            *[self._introduced] * bool(self._phrases),
        ]
        for _ in range(count if makers else 0):
            yield chance.choice(makers)(chance)

    def _pronoun(self, chance: random.Random) -> Example:
        """ "the dog is fluffy" becomes "it is fluffy"."""
        example = chance.choice(self._clauses)
        subject = _bare_subject(example) or 0
        return self._replace(_cut(example, subject), 0, {}, chance)

    def _possessive(self, chance: random.Random) -> Example:
        """ "the dog 's tail is long" becomes "its tail is long"."""
        example = chance.choice(self._owned)
        changed = _drop(_cut(example, _objects(example)[0]), 1)
        return self._replace(changed, 0, _POSSESSIVE, chance)

    def _object_pronoun(self, chance: random.Random) -> Example:
        """ "a cat is behind the man" becomes "a cat is behind him"."""
        example = chance.choice(self._placed)
        changed = _drop(example, len(example.words) - 2)
        return self._replace(changed, len(changed.words) - 1, _OBJECTIVE, chance)

    def _replace(
        self, example: Example, at: int, forms: dict[str, str], chance: random.Random
    ) -> Example:
        name = example.words[at]
        choices = pronouns_for(name, self._senses.of_object(name))
        pronoun = chance.choice([word for word, rank in choices.items() if rank == 0])
        example.words[at] = forms.get(pronoun, pronoun)
        example.tags[labels.SPAN][at] = f"{labels.OBJECT} 1"
        example.tags[labels.IMPLIED].pop(at, None)
        return example

    def _two_clauses(self, chance: random.Random) -> Example:
        first = self._introduced(chance) if chance.random() < 0.3 else chance.choice(self._clauses)
        second = self._pronoun(chance) if chance.random() < 0.5 else chance.choice(self._clauses)
        return _join(first, chance.choice(_JOINTS), second)

    def _introduced(self, chance: random.Random) -> Example:
        return _join(_cut(Example([]), 0), chance.choice(_OPENINGS), chance.choice(self._phrases))

    def _listed(self, chance: random.Random) -> Example:
        """ "a man wearing a hat" goes on with ", red shoes and a scarf"."""
        example, subject, _ = chance.choice(self._endings)
        pair = subject, len(example.words) - 1
        others = self._by_predicate[_predicate(example, subject)]
        listed = example
        for left in reversed(range(chance.choice((1, 1, 2, 3)))):
            joint = [","] if left else chance.choice((["and"], ["and"], [",", "and"]))
            listed = _join(listed, joint, chance.choice(others))
            added = subject, len(listed.words) - 1
            listed.pairs[added] = example.pairs[pair]
            if pair in example.pointers:
                listed.pointers[added] = example.pointers[pair]
        return listed


def _objects(example: Example) -> list[int]:
    tags = example.tags[labels.SPAN]
    return sorted(at for at, tag in tags.items() if tag.startswith(labels.OBJECT))


def _bare_subject(example: Example) -> int | None:
    """Where the subject ends, in a clause that begins like "the dog is"."""
    subject = _objects(example)[0]
    words, tags = example.words, example.tags[labels.SPAN]
    if subject + 2 >= len(words) or words[subject + 1] not in _FINITE:
        return None
    bare = all(words[at] in _ARTICLES or tags.get(at) == labels.INSIDE for at in range(subject))
    return subject if bare else None


def _begins_with_owner(example: Example) -> bool:
    owner = _objects(example)[0]
    opens = example.words[: owner + 2] == ["the", example.words[owner], "'s"]
    return opens and not _FINITE.isdisjoint(example.words)


def _ends_with_landmark(example: Example) -> bool:
    """With more objects, as in "a table with a lamp on it", the sentence holds the antecedent."""
    objects, words = _objects(example), example.words
    if len(objects) != 2 or objects[1] != len(words) - 1 or words[-2] != "the":
        return False
    return bool(example.pairs.get((objects[0], objects[1]))) and "of" not in words[:-4]


def _is_phrase(example: Example) -> bool:
    return example.words[0] in ("a", "an") and _FINITE.isdisjoint(example.words)


def _final_object(example: Example) -> tuple[int, int] | None:
    """If the words end with what one subject wears, holds or has: it, and where that begins."""
    last, tags = len(example.words) - 1, example.tags[labels.SPAN]
    related = [
        pair
        for pair, label in example.pairs.items()
        if label.get(labels.LINK) == labels.RELATION and last in pair
    ]
    if len(related) != 1 or related[0][0] == last:
        return None
    start = last
    while start and not tags.get(start - 1, labels.OBJECT).startswith(labels.OBJECT):
        start -= 1
    start -= start > 0 and example.words[start - 1] in _ARTICLES
    leader = example.words[start - 1] if start else ""
    takes_lists = leader in ("with", "has", "wearing", "holding", "carrying", "near", "by")
    return (related[0][0], start) if takes_lists else None


def _predicate(example: Example, subject: int) -> str:
    pair = subject, len(example.words) - 1
    pointed = example.words[example.pointers[pair]] if pair in example.pointers else ""
    return f"{pointed} {example.pairs[pair][labels.VERB]} {example.pairs[pair][labels.PARTICLE]}"


def _moved(example: Example, words: list[str], places: Mapping[int, int]) -> Example:
    """The labels at new places; those of a word that has none are lost."""
    return Example(
        words,
        {
            head: {
                places[at]: tag for at, tag in example.tags.get(head, {}).items() if at in places
            }
            for head in (labels.SPAN, labels.IMPLIED)
        },
        {
            (places[first], places[second]): label
            for (first, second), label in example.pairs.items()
            if first in places and second in places
        },
        {
            (places[first], places[second]): places[at]
            for (first, second), at in example.pointers.items()
            if {first, second, at} <= places.keys()
        },
    )


def _keep(example: Example, kept: Sequence[int]) -> Example:
    places = {old: new for new, old in enumerate(kept)}
    return _moved(example, [example.words[at] for at in kept], places)


def _cut(example: Example, start: int) -> Example:
    return _keep(example, range(start, len(example.words)))


def _drop(example: Example, position: int) -> Example:
    return _keep(example, [at for at in range(len(example.words)) if at != position])


def _join(first: Example, joint: list[str], second: Example) -> Example:
    shift = len(first.words) + len(joint)
    moved = _moved(second, [], {at: at + shift for at in range(len(second.words))})
    return Example(
        first.words + joint + second.words,
        {head: tags | moved.tags[head] for head, tags in first.tags.items()},
        first.pairs | moved.pairs,
        first.pointers | moved.pointers,
    )
