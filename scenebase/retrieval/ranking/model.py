"""The ranker's weights: two small networks that score each word, and a weight for each feature
of the whole candidate."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.arrays import Floats
from scenebase.retrieval.ranking.features import Features

SHIPPED_FILE = Path(__file__).parents[1] / "model" / "ranker.npz"


class Ranker(NamedTuple):
    asked_hidden: Floats
    """Hidden units by features, with the bias last."""
    asked_output: Floats
    held_hidden: Floats
    held_output: Floats
    overall: Floats
    """For each of `OVERALL`, its weight for the shortest queries and for the longest."""

    def scores(self, features: Features) -> Floats:
        """Log odds, up to a constant for each query."""
        count, words, size = features.asked.shape
        asked = _network(features.asked.reshape(count, -1), self.asked_hidden, self.asked_output)
        held = _network(features.held, self.held_hidden, self.held_output)
        weights = self.overall @ [1 - features.length, features.length]
        scores: Floats = asked.reshape(words, size).sum(axis=0) + weights @ features.overall
        return scores + np.bincount(features.owners, held, size)

    def save(self, path: Path) -> None:
        np.savez(path, **self._asdict())


def _network(features: Floats, hidden: Floats, output: Floats) -> Floats:
    units = hidden[:, :-1] @ features
    units += hidden[:, -1:]
    scores: Floats = output @ np.maximum(units, 0, out=units)
    return scores


@cache
def shipped_ranker() -> Ranker:
    with np.load(SHIPPED_FILE) as saved:
        return Ranker(**saved)
