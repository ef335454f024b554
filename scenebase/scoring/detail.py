"""For long captions, after CAPTURE (Dong et al. 2024): equal tuples, synonyms, then near ones.

Each kind of tuple is matched apart, and one to one at every stage.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from scenebase.scoring import meaning
from scenebase.scoring.meaning import Meant
from scenebase.scoring.profile import Array, Fact, Match, Overlap, Scorable
from scenebase.scoring.similarity import LISTED_AS_MATCHED, Comparison, Side, vector_rules

_WEIGHTS = (5, 5, 2)
"""Of objects, attributes and relations in `weighted_f1`."""
_UNRELATED = 0.3
"""The cosine up to which a soft match earns nothing. With more, any two long texts would match."""
_SOFT_AT_MOST = 0.8


class Detail(Meant):
    """The extra counts, after `set_match`'s, are the matches up to the first and second stage."""

    leading = ("f1", "weighted_f1", "object_f1", "attribute_f1", "relation_f1")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rules = meaning.RULES | vector_rules()

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours = [sorted(facts) for facts in self.tuples(predicted)]
        theirs = [sorted(facts) for facts in self.united(gold)]
        credit = _credit(list(chain(*ours)), list(chain(*theirs)))
        overlaps, equal, synonymous, top, left = [], 0, 0, 0, 0
        for said, wanted in zip(ours, theirs, strict=True):
            block = credit[top : (top := top + len(said)), left : (left := left + len(wanted))]
            pairs = _assigned(said, wanted, block)
            listed = [pair for pair in pairs if pair[2] >= LISTED_AS_MATCHED * _SOFT_AT_MOST]
            right, found = ([pair[side] for pair in listed] for side in (0, 1))
            earned = sum(value for _, _, value in pairs)
            overlaps.append(Overlap(said, wanted, right, found, (earned, earned)))  # type: ignore[arg-type]
            equal += sum(first == second for first, second, _ in pairs)
            synonymous += sum(value == 1 for _, _, value in pairs)
        return overlaps, (int(ours == theirs), equal, synonymous)

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        totals = self.totals(counts)
        whole = totals.pop("")
        size = whole.predicted + whole.gold
        empty = size == 0
        agreed = empty * (1 - counts[:, 0])
        # A kind that neither side has says nothing, and so has no weight.
        weights = (
            np.array([each.predicted + each.gold > 0 for each in totals.values()]).T * _WEIGHTS
        )
        f1 = np.array([each.measures(0.0)[2] for each in totals.values()]).T
        _, equal, synonymous = self.extras(counts)
        return {
            "weighted_f1": ((weights * f1).sum(axis=1) + agreed, weights.sum(axis=1) + empty),
            "exact_f1": (2 * equal + agreed, size + empty),
            "synonym_f1": (2 * synonymous + agreed, size + empty),
            **super().shares(counts),
        }


def _credit(predicted: list[Fact], gold: list[Fact]) -> Array:
    if not (predicted and gold):
        return np.zeros((len(predicted), len(gold)))
    both = Comparison(Side(predicted), Side(gold))
    soft = ((both.cosines - _UNRELATED) / (1 - _UNRELATED)).clip(0, 1) * _SOFT_AT_MOST
    return np.where(both.same, 1.0, soft.astype(np.float64))


def _assigned(
    said: list[Fact], wanted: list[Fact], credit: Array
) -> list[tuple[Fact, Fact, float]]:
    """One linear assignment does all three stages, since a match outweighs all later ones."""
    from scipy.optimize import linear_sum_assignment

    step = min(credit.shape) + 1
    gains = credit + step * (credit == 1)
    columns = {fact: at for at, fact in enumerate(wanted)}
    for row, fact in enumerate(said):
        if fact in columns:
            gains[row, columns[fact]] += 2 * step**2
    rows, chosen = linear_sum_assignment(gains, maximize=True)
    values = credit[rows, chosen].tolist()
    return [(said[a], wanted[b], value) for a, b, value in zip(rows, chosen, values, strict=True)]
