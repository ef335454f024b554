"""From the network's reading of one window to the things that it mentions and their facts."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.parsers.network import Heads
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import MAX_WIDTH, QUOTE, STOP, Spellings
from scenebase.parsers.scene.predicates import Predicate, Predicates
from scenebase.parsers.scene.reading import Link, Reading
from scenebase.parsers.scene.sentences import Sentence
from scenebase.schema import Attribute, Span
from scenebase.schema.wording import PRONOUNS, deny, in_digits


class Thresholds(NamedTuple):
    """Least probabilities."""

    span: float
    link: float
    rescue: float
    """For the best link of a word that was tagged but is in no fact yet."""
    alone: float
    """For an object that is in no fact."""
    compound: float = 1
    """Not a probability: scales the odds of each further word of a name."""


# Chosen on each corpus's dev set.
THRESHOLDS = {
    "descriptions": Thresholds(0.3, 0.4, 0.25, 0.6),
    "factual": Thresholds(0.5, 0.6, 0.15, 0.95),
    "discosg": Thresholds(0.25, 0.6, 0.5, 0.8, compound=0.002),
}

_LEAST_END = 0.1
_OF_ABSENT = 0.7
"""The corpora give absent things no relations, so the network is less sure of them."""

_FIRST_OBJECT = labels.SPAN_TAGS.index(f"{labels.OBJECT} 1")
_FIRST_ATTRIBUTE = labels.SPAN_TAGS.index(f"{labels.ATTRIBUTE} 1")
_DENIED, _WRITTEN = map(labels.STATUSES.index, (labels.DENIED, labels.WRITTEN))
_MUTUAL = frozenset(("other", "another"))
_BREAKS = frozenset((STOP, ",", ";", ":", "(", ")", QUOTE))


class Mention(Struct, gc=False, eq=False):
    """Words `first` to `last` of a window, which name an object."""

    name: str
    first: int
    last: int
    span: Span
    score: float
    absent: bool
    written: bool
    attributes: list[Attribute] = []


class Relation(Struct, gc=False, eq=False):
    subject: Mention
    target: Mention
    predicate: Predicate
    score: float


class Facts(Struct, gc=False):
    window: Sentence
    mentions: list[Mention]
    relations: list[Relation]
    vectors: NDArray[np.float32]
    """By word, as in `Reading`."""


class Decoder:
    def __init__(self, heads: Heads, spellings: Spellings, least: Thresholds) -> None:
        self.least = least
        self._spellings = spellings
        self._implied = heads.tags[labels.IMPLIED]
        self._predicates = Predicates(heads, spellings)

    def decode(self, window: Sentence, reading: Reading) -> Facts:
        least = self.least
        objects, qualities = self._spans(window, reading)
        facts = Facts(window, [], [], reading.vectors)
        links = [
            link
            for link in reading.links
            if link.first in objects and (link.second in objects or link.second in qualities)
        ]
        linked: set[int] = set()
        pairs: set[tuple[int, int]] = set()
        for link in sorted(links, key=lambda link: link.probabilities[0]):
            first, second, (unlinked, as_attribute, as_relation), _, _ = link
            if (second, first) in pairs and unlinked > 0.3:
                continue
            if second in qualities or (first == second and as_attribute > as_relation):
                known = second in linked or first == second
                if as_attribute < (least.link if known else least.rescue):
                    continue
                start = qualities.get(second, second)
                attribute = self._attribute(window, reading, start, second, as_attribute)
                objects[first].attributes.append(attribute)
            else:
                known = first in linked and second in linked
                if first == second:
                    known = _MUTUAL.isdisjoint(window.words)
                needed = least.link if known else least.rescue
                if objects[first].absent or objects[second].absent:
                    needed = _OF_ABSENT
                if as_relation < needed:
                    continue
                if not self._relate(facts, link, objects[first], objects[second]):
                    continue
            linked.update((first, second))
            pairs.add((first, second))
        facts.mentions = [
            each
            for each in objects.values()
            if each.last in linked or (each.score >= least.alone and each.name not in PRONOUNS)
        ] or [each for each in objects.values() if each.score >= 0.5 and each.name not in PRONOUNS]
        return facts

    def _spans(
        self, window: Sentence, reading: Reading
    ) -> tuple[dict[int, Mention], dict[int, int]]:
        """Objects by their last word, and the first word of each attribute by its last."""
        spans = reading.tags[0]
        objects, qualities = [], {}
        last = len(spans) - 1
        while last >= 0:
            probabilities, first = spans[last], last
            tagged = 1 - probabilities[0]
            # A word inside a span that nothing closed is a span only if it might end one.
            ends = tagged >= self.least.span and tagged - probabilities[1] >= _LEAST_END
            if ends and window.words[last] not in _BREAKS:
                as_object = sum(probabilities[_FIRST_OBJECT:_FIRST_ATTRIBUTE])
                is_object = as_object >= sum(probabilities[_FIRST_ATTRIBUTE:])
                role = _FIRST_OBJECT if is_object else _FIRST_ATTRIBUTE
                first = _first_word(
                    window, spans, last, role, self.least.compound if is_object else 1
                )
                if is_object:
                    objects.append(self._mention(window, reading, first, last, as_object))
                    first = objects[-1].first
                else:
                    qualities[last] = first
            last = first - 1
        return {mention.last: mention for mention in reversed(objects)}, qualities

    def _mention(
        self, window: Sentence, reading: Reading, first: int, last: int, score: float
    ) -> Mention:
        _, implied, statuses = reading.tags
        written = statuses[last][_WRITTEN] > 0.5
        if written and window.words[last + 1 : last + 2] == [QUOTE]:
            opening = (at + 1 for at in range(last, -1, -1) if window.words[at] == QUOTE)
            first = next(opening, first)
        words = window.phrase(first, last)
        name = self._spellings.objects.get(words, words)
        absent = statuses[last][_DENIED] > 0.5
        mention = Mention(name, first, last, window.span(first, last), score, absent, written)
        if implied[last][0] < 0.5:
            best = max(implied[last][1:])
            quality = self._implied[implied[last].index(best, 1)]
            mention.attributes.append(Attribute(quality, score=round(best, 3)))
        return mention

    def _attribute(
        self, window: Sentence, reading: Reading, first: int, last: int, score: float
    ) -> Attribute:
        words = window.phrase(first, last)
        name = in_digits(self._spellings.attributes.get(words, words))
        if reading.tags[2][last][_DENIED] > 0.5:
            name = deny(name)
        return Attribute(name, None, window.span(first, last), round(score, 3))

    def _relate(self, facts: Facts, link: Link, subject: Mention, target: Mention) -> bool:
        taken = {*range(subject.first, subject.last + 1), *range(target.first, target.last + 1)}
        predicate = self._predicates.spell(facts.window, link, taken)
        if predicate is None or any(
            each.subject is target and each.target is subject and _restates(each, predicate)
            for each in facts.relations
        ):
            return False
        # "Not wearing a hat" is one denial, and the absent hat carries it.
        predicate.denied &= not (subject.absent or target.absent)
        facts.relations.append(Relation(subject, target, predicate, link.probabilities[2]))
        return True


def _restates(relation: Relation, predicate: Predicate) -> bool:
    """As "trees line the street" does "the street is lined with trees"."""
    return (
        relation.predicate.verb == predicate.verb
        and relation.predicate.passive != predicate.passive
    )


def _first_word(
    window: Sentence, spans: list[list[float]], last: int, role: int, scale: float
) -> int:
    """By the length in the last word's tag, and by whether the others lie inside."""
    probabilities = spans[last]
    if probabilities[role] > 0.9:
        return last
    best, best_score, odds = last, probabilities[role], 1.0
    for first in range(last - 1, max(last - MAX_WIDTH, -1), -1):
        if window.words[first] in (STOP, QUOTE):
            break
        inside = spans[first][1]
        odds *= scale * (inside + 0.01) / (1.01 - inside)
        score = probabilities[role + last - first] * odds
        if score > best_score and window.words[first] not in _BREAKS:
            best, best_score = first, score
    return best
