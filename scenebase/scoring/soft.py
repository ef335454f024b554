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
_SHARES = np.array([0.375, 0.375, 0.25])
"""Of the nearest tuple, the gist, and the least supported label."""
_IF_CONTRADICTED = 0.5


class Soft(Meant):
    """A tuple with a synonym on the other side earns 1. Any other earns a mean of three
    similarities: to the nearest tuple there, to the sum of them all, and that of its own least
    supported label to the nearest label there.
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
    # The gist is of what is affirmed, and so says nothing for a denial.
    gists = np.where(side.negated, -1, side.directions @ other.gist)
    by_label = (side.label_directions @ other.label_directions.T).max(axis=1)
    labels = np.where(side.parts > 0, by_label[side.parts], 1).min(axis=0)
    nearest = cosines.max(axis=1)
    similarities = np.array([nearest, gists, np.where(nearest > -1, labels, -1)])
    scaled = ((similarities - _UNRELATED) / (1 - _UNRELATED)).clip(0, 1)
    credit = _UNMATCHED_AT_MOST * _SHARES @ scaled
    credit[opposed.any(axis=1)] *= _IF_CONTRADICTED
    return np.where(same.any(axis=1), 1.0, credit)


def _group(size: int, facts: list[Fact], credit: Array) -> tuple[list[Fact], list[Fact], float]:
    """The facts of one length, those that count as matched, and what they earn together."""
    chosen = [len(fact) == size for fact in facts]
    facts, credit = list(compress(facts, chosen)), credit[chosen]
    return facts, list(compress(facts, credit >= LISTED_AS_MATCHED)), float(credit.sum())
