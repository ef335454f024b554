"""Mention-ranking coreference: each mention picks one earlier mention, or none.

The network gives each word a query, a key and a weight for each feature of a pair. A pair's score
is query times key plus its weighted features, and having no antecedent scores 0. Mentions need not
have been encoded together, so a chain may run through a text of any length.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

KEY_WIDTH = 48
FEATURES = 10
WIDTH = 2 * KEY_WIDTH + FEATURES
REACH = 96
"""How many earlier mentions are candidates for each one."""


class Place(NamedTuple):
    """What the features know of a mention."""

    name: str
    sentence: int
    window: int


def candidates(places: Sequence[Place]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """By mention, the mentions before it, nearest first and padded with -1, and their features."""
    numbers: dict[str, int] = {}
    columns = np.array(
        [
            (
                numbers.setdefault(name, len(numbers)),
                numbers.setdefault(name.rpartition(" ")[2], len(numbers)),
                sentence,
                window,
            )
            for name, sentence, window in places
        ]
    )
    steps = np.arange(1, min(len(places), REACH + 1))
    earlier = np.maximum(np.arange(len(places))[:, None] - steps, -1)
    gaps = columns[:, None] - columns[earlier]
    features = np.empty((*earlier.shape, FEATURES), np.float32)
    features[..., :4] = gaps == 0
    features[..., 4] = gaps[..., 2] == 1
    features[..., 5] = gaps[..., 2] > 2
    features[..., 6] = steps == 1
    features[..., 7] = np.log(steps) / 2
    features[..., 8] = features[..., 1] * (1 - features[..., 3])
    features[..., 9] = 1
    return earlier, features


def antecedent_scores(
    places: Sequence[Place], vectors: NDArray[np.float32]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The candidates of each mention, and their scores."""
    earlier, features = candidates(places)
    queries, keys, weights = np.split(vectors, [KEY_WIDTH, 2 * KEY_WIDTH], axis=1)
    scores = keys[earlier] @ queries[..., None] + features @ weights[..., None]
    return earlier, np.where(earlier < 0, -np.inf, scores[..., 0])
