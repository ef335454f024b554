"""The scene network's raw outputs, cut into a reading for each window."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.parsers.network import Network


class Link(NamedTuple):
    first: int
    second: int
    probabilities: list[float]
    """Of each of `LINKS`."""
    pointers: list[int]
    predicate: NDArray[np.float32]
    """The probabilities under the further pair heads, end to end."""


class Reading(Struct, gc=False):
    tags: list[list[list[float]]]
    """By tag head and word, the probability of each label."""
    vectors: NDArray[np.float32]
    """By word, what coreference is scored from."""
    links: list[Link]


def read(
    network: Network, windows: Sequence[list[str]], convention: int, least: float
) -> Iterator[tuple[int, Reading]]:
    """Each window's position and reading, in no fixed order, with the pairs that are at `least`
    so likely to be linked."""
    for positions, given, outputs in network.run(windows, convention=np.array([convention])):
        yield from zip(positions, _readings(given["words"], outputs, least), strict=True)


def _readings(words: Any, outputs: list[Any], least: float) -> list[Reading]:
    pairs, probabilities, predicates, pointers, vectors, *tags = outputs
    by_word = [head[words].tolist() for head in tags]
    vectors = vectors[words]
    readings = [
        Reading([head[start:end] for head in by_word], vectors[start:end], [])
        for start, end in pairwise([0, *words.sum(1).cumsum().tolist()])
    ]
    kept = (probabilities[:, 0] <= 1 - least) & (pairs[:, 1] > 0)
    rows, first, second = pairs[kept].T
    word_at = words.cumsum(1) - 1
    links = map(
        Link,
        word_at[rows, first].tolist(),
        word_at[rows, second].tolist(),
        probabilities[kept].tolist(),
        word_at[rows[:, None], pointers[kept]].tolist(),
        predicates[kept],
    )
    for row, link in zip(rows.tolist(), links, strict=True):
        readings[row].links.append(link)
    return readings
