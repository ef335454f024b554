"""Tuples match if their labels are equal or WordNet synonyms, one to one and as many as can."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from scenebase.lexicon.wordnet import ancestors, synsets_of
from scenebase.scoring import meaning
from scenebase.scoring.contrasts import COLOUR, contrast
from scenebase.scoring.meaning import Meant
from scenebase.scoring.profile import Fact, Overlap, check_comparisons
from scenebase.scoring.tuples import Exact
from scenebase.support.deadline import check_deadline

# The parts of speech that each position can have: a "bear" is no synonym of "carry".
NOUN, ATTRIBUTE, PREDICATE = "n", "anv", "vra"
PARTS_OF_SPEECH = {1: (NOUN,), 2: (NOUN, ATTRIBUTE), 3: (NOUN, PREDICATE, NOUN)}
_NEAREST_HYPERNYMS = 1

Senses = Callable[[str, str], frozenset[str]]


class Synonym(Exact):
    rules = {"norm": "lower", "wordnet": "3.0"}

    def options(self, gold: set[Fact]) -> "_Options":
        return _Options(gold, _senses, _senses)

    def overlap(self, predicted: set[Fact], gold: set[Fact]) -> Overlap:
        common = predicted & gold
        if len(common) in (len(predicted), len(gold)):
            return Overlap(predicted, gold, common, common)
        check_comparisons(len(predicted) * len(gold))
        options = self.options(gold)
        owners = {fact: fact for fact in common}
        for fact in sorted(predicted - common):
            _assign(fact, options, owners)
        return Overlap(predicted, gold, list(owners.values()), list(owners))


class Caption(Meant, Synonym):
    """For independent descriptions of one picture, which name a thing at different levels.

    A compound also stands for its head ("tennis player", "sit on"), and a noun matches one that
    is a step above or below its first sense ("puppy", "dog").
    """

    rules = meaning.RULES | {"heads": "yes", "hypernyms": str(_NEAREST_HYPERNYMS)}

    def options(self, gold: set[Fact]) -> "_Options":
        return _Options(gold, predicted_relatives, gold_relatives, meaning.orders_of)


class _Options(dict[Fact, list[Fact]]):
    """The gold facts that each predicted fact could match, worked out when first needed.

    Labels match if `ours` of the predicted one meets `theirs` of the gold one.
    """

    def __init__(
        self,
        gold: set[Fact],
        ours: Senses,
        theirs: Senses,
        orders_of: Callable[[Fact], tuple[Fact, ...]] = lambda fact: (fact,),
    ) -> None:
        self._ours, self._theirs, self._orders_of = ours, theirs, orders_of
        self._by_subject = defaultdict(list)
        for fact in gold:
            self._by_subject[theirs(fact[0], NOUN)].append(fact)

    def __missing__(self, fact: Fact) -> list[Fact]:
        check_deadline()
        self[fact] = sorted({other for each in self._orders_of(fact) for other in self._like(each)})
        return self[fact]

    def _like(self, fact: Fact) -> Iterator[Fact]:
        parts = PARTS_OF_SPEECH[len(fact)]
        senses = list(map(self._ours, fact, parts))
        return (
            other
            for subject, others in self._by_subject.items()
            if not subject.isdisjoint(senses[0])
            for other in others
            if not any(map(frozenset.isdisjoint, senses, map(self._theirs, other, parts)))
        )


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
    negated, label = meaning.split_negation(label)
    if negated:
        return frozenset(f"!{each}" for each in _relatives(own, other, label, parts_of_speech))
    words = label.split()
    if label in meaning.DIRECTED or label.startswith('"'):
        return frozenset([label])
    if parts_of_speech == ATTRIBUTE and (value := contrast(label)) and value[0] == COLOUR:
        return frozenset(words[-1:])  # WordNet has "blue" and "dark" as words for gloomy.
    senses = _senses(label, parts_of_speech)
    if parts_of_speech == PREDICATE and synsets_of(words[0], "v"):
        return senses | _senses(words[0], "v")
    if parts_of_speech != NOUN:
        return senses
    for first in (synsets_of(label, NOUN) or synsets_of(words[-1], NOUN))[:1]:
        senses |= {own + first, *(other + id for id in ancestors(first)[:_NEAREST_HYPERNYMS])}
    return senses | _senses(words[-1], NOUN)


predicted_relatives = lru_cache(maxsize=1 << 16)(partial(_relatives, "<", ">"))
gold_relatives = lru_cache(maxsize=1 << 16)(partial(_relatives, ">", "<"))


def alike(predicted: str, gold: str, parts_of_speech: str) -> bool:
    """Whether two labels match as the `caption` profile has it."""
    ours = predicted_relatives(predicted, parts_of_speech)
    return not ours.isdisjoint(gold_relatives(gold, parts_of_speech))
