"""Each tuple earns credit by how near it is to the other graph, in the shipped word vectors."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from scenebase.scoring import meaning
from scenebase.scoring.meaning import Meant
from scenebase.scoring.profile import Array, Fact, Match, Overlap, Scorable
from scenebase.scoring.similarity import LISTED_AS_MATCHED, Comparison, Flags, Side, vector_rules

_UNRELATED = -0.3
"""The cosine that earns nothing. Those of unrelated words lie a little to either side of 0."""
_UNMATCHED_AT_MOST = 0.95
_GIST_SHARE = 0.5
_IF_CONTRADICTED = 0.5


class Soft(Meant):
    """A tuple with a synonym on the other side earns 1. Any other earns the mean of two
    similarities: to the nearest tuple there, and to the sum of them all.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rules = meaning.RULES | vector_rules()

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours = Counter(chain(*self.tuples(predicted)))
        theirs = Counter(fact for graph in gold for fact in chain(*self.tuples(graph)))
        guessed, meant = (
            sorted(side, key=lambda fact: (len(fact), fact)) for side in (ours, theirs)
        )
        earned, recalled = np.zeros(len(guessed)), np.zeros(len(meant))
        if guessed and meant:
            both = Comparison(Side(guessed), Side(meant, [theirs[fact] for fact in meant]))
            earned = _credit(both.ours, both.theirs, both.cosines, both.same, both.opposed)
            recalled = _credit(both.theirs, both.ours, both.cosines.T, both.same.T, both.opposed.T)
        overlaps = []
        for size in (1, 2, 3):
            said, right, precision = _group(size, guessed, earned)
            wanted, found, recall = _group(size, meant, recalled)
            overlaps.append(Overlap(said, wanted, right, found, (precision, recall)))
        return overlaps, (int(guessed == meant),)


def _credit(side: Side, other: Side, cosines: Array, same: Flags, opposed: Flags) -> Array:
    gists = np.where(side.negated, -1, side.directions @ other.gist)
    nearest, gists = (
        ((each - _UNRELATED) / (1 - _UNRELATED)).clip(0, 1) for each in (cosines.max(axis=1), gists)
    )
    credit = _UNMATCHED_AT_MOST * ((1 - _GIST_SHARE) * nearest + _GIST_SHARE * gists)
    credit[opposed.any(axis=1)] *= _IF_CONTRADICTED
    return np.where(same.any(axis=1), 1.0, credit.astype(np.float64))


def _group(size: int, facts: list[Fact], credit: Array) -> tuple[list[Fact], list[Fact], float]:
    """The facts of one length, those that count as matched, and what they earn together."""
    chosen = [len(fact) == size for fact in facts]
    facts, credit = list(compress(facts, chosen)), credit[chosen]
    return facts, list(compress(facts, credit >= LISTED_AS_MATCHED)), float(credit.sum())
