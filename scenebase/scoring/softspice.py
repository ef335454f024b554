"""Each tuple earns its embedding's similarity to the nearest tuple of the other graph.

Precision by this rule is SoftSPICE (Li et al. 2023).
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from scenebase.lexicon.embedding import MODEL, embed
from scenebase.schema import ScenebaseError
from scenebase.scoring.profile import Fact, Match, Overlap, Pair, Scorable, check_comparisons
from scenebase.scoring.similarity import LISTED_AS_MATCHED
from scenebase.scoring.tuples import Exact
from scenebase.support.hub import model_signature

_VECTORS_HELD = 50_000


class SoftSpice(Exact):
    rules = {"norm": "lower", "encoder": model_signature(MODEL)}
    pairs_at_once = 16

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._vectors: dict[Fact, NDArray[np.float32]] = {}

    def prepare(self, pairs: Sequence[Pair]) -> None:
        if len(self._vectors) > _VECTORS_HELD:
            self._vectors = {}
        graphs = (graph for pair in pairs for graph in (pair.predicted or "", *pair.gold))
        with suppress(ScenebaseError):  # Matching meets the same fault, and names the item.
            self._embed(fact for graph in graphs for fact in chain(*self.tuples(graph)))

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours = [sorted(facts) for facts in self.tuples(predicted)]
        theirs = [sorted(facts) for facts in self.united(gold)]
        overlaps = []
        for guessed, meant, earned, recalled in zip(
            ours, theirs, self._nearest(ours, theirs), self._nearest(theirs, ours), strict=True
        ):
            right = list(compress(guessed, earned >= LISTED_AS_MATCHED))
            found = list(compress(meant, recalled >= LISTED_AS_MATCHED))
            credit = float(earned.sum()), float(recalled.sum())
            overlaps.append(Overlap(guessed, meant, right, found, credit))
        return overlaps, (int(ours == theirs),)

    def _nearest(
        self, groups: list[list[Fact]], others: list[list[Fact]]
    ) -> list[NDArray[np.float64]]:
        """For each group, its facts' best similarities to the other graph's, whatever the group."""
        facts, targets = list(chain(*groups)), list(chain(*others))
        check_comparisons(len(facts) * len(targets))
        best = np.zeros(len(facts))
        if facts and targets:
            best[:] = (self._matrix(facts) @ self._matrix(targets).T).max(axis=1).clip(0, 1)
            equal = set(targets)
            best[[fact in equal for fact in facts]] = 1.0
        return np.split(best, np.cumsum([len(group) for group in groups[:-1]]))

    def _matrix(self, facts: list[Fact]) -> NDArray[np.float32]:
        self._embed(facts)
        return np.array([self._vectors[fact] for fact in facts])

    def _embed(self, facts: Iterable[Fact]) -> None:
        if new := list({fact for fact in facts if fact not in self._vectors}):
            phrases = [" ".join(fact[::-1] if len(fact) == 2 else fact) for fact in new]
            self._vectors.update(zip(new, embed(phrases), strict=True))
