"""Tuples match if their labels are equal or WordNet synonyms, one to one and as many as can."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial

from scenebase.lexicon.wordnet import ancestors, synsets_of
from scenebase.scoring.profile import Fact, Overlap, check_comparisons
from scenebase.scoring.tuples import Exact

# The parts of speech that each position can have: a "bear" is no synonym of "carry".
_NOUN, _ATTRIBUTE, _PREDICATE = "n", "anv", "vra"
_PARTS_OF_SPEECH = {1: (_NOUN,), 2: (_NOUN, _ATTRIBUTE), 3: (_NOUN, _PREDICATE, _NOUN)}
_NEAREST_HYPERNYMS = 2

Senses = Callable[[str, str], frozenset[str]]


class Synonym(Exact):
    rules = {"norm": "lower", "wordnet": "3.0"}

    def senses(self) -> tuple[Senses, Senses]:
        """Labels match if the first set of the predicted one meets the second of the gold one."""
        return _senses, _senses

    def overlap(self, predicted: set[Fact], gold: set[Fact]) -> Overlap:
        common = predicted & gold
        if len(common) in (len(predicted), len(gold)):
            return Overlap(predicted, gold, common, common)
        check_comparisons(len(predicted) * len(gold))
        options = _Options(gold, *self.senses())
        owners = {fact: fact for fact in common}
        for fact in sorted(predicted - common):
            _assign(fact, options, owners)
        return Overlap(predicted, gold, list(owners.values()), list(owners))


class Caption(Synonym):
    """For independent descriptions of one picture, which name a thing at different levels.

    A compound also stands for its head ("tennis player", "sit on"), and a noun matches one that
    is a step or two above or below its first sense ("puppy", "dog").
    """

    rules = Synonym.rules | {"heads": "yes", "hypernyms": str(_NEAREST_HYPERNYMS)}

    def senses(self) -> tuple[Senses, Senses]:
        return _predicted_relatives, _gold_relatives


class _Options(dict[Fact, list[Fact]]):
    """The gold facts that each predicted fact could match, worked out when first needed."""

    def __init__(self, gold: set[Fact], ours: Senses, theirs: Senses) -> None:
        self._ours, self._theirs = ours, theirs
        self._by_subject = defaultdict(list)
        for fact in gold:
            self._by_subject[theirs(fact[0], _NOUN)].append(fact)

    def __missing__(self, fact: Fact) -> list[Fact]:
        parts = _PARTS_OF_SPEECH[len(fact)]
        senses = list(map(self._ours, fact, parts))
        self[fact] = options = sorted(
            other
            for subject, others in self._by_subject.items()
            if not subject.isdisjoint(senses[0])
            for other in others
            if not any(map(frozenset.isdisjoint, senses, map(self._theirs, other, parts)))
        )
        return options


def _assign(fact: Fact, options: _Options, owners: dict[Fact, Fact]) -> None:
    """Give a fact a gold one, if need be by moving others along an augmenting path.

    Graphs have few synonyms, so this is far quicker than setting up a library's solver.
    """
    paths: list[tuple[Fact, dict[Fact, Fact]]] = [(fact, {})]
    seen = set()
    for seeker, moves in paths:
        for option in options[seeker]:
            if option not in owners:
                owners.update(moves | {option: seeker})
                return
            if option not in seen:
                seen.add(option)
                paths.append((owners[option], moves | {option: seeker}))


@lru_cache(maxsize=1 << 16)
def _senses(label: str, parts_of_speech: str) -> frozenset[str]:
    """The label is a sense of its own, so that a word that WordNet lacks matches itself."""
    return frozenset([label, *(id for pos in parts_of_speech for id in synsets_of(label, pos))])


def _relatives(own: str, other: str, label: str, parts_of_speech: str) -> frozenset[str]:
    """Senses, with marks by which one side's noun meets the other side's hypernyms."""
    senses, words = _senses(label, parts_of_speech), label.split()
    if parts_of_speech == _PREDICATE and synsets_of(words[0], "v"):
        return senses | _senses(words[0], "v")
    if parts_of_speech != _NOUN:
        return senses
    for first in (synsets_of(label, _NOUN) or synsets_of(words[-1], _NOUN))[:1]:
        senses |= {own + first, *(other + id for id in ancestors(first)[:_NEAREST_HYPERNYMS])}
    return senses | _senses(words[-1], _NOUN)


_predicted_relatives = lru_cache(maxsize=1 << 16)(partial(_relatives, "<", ">"))
_gold_relatives = lru_cache(maxsize=1 << 16)(partial(_relatives, ">", "<"))
