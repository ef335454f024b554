"""The shared network at serving time: it tags the words, then labels the pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.session import Session

POINTED = "*"
"""The label of a pair that takes its name from the word that the pair points at."""

_BATCH_PIECES = 384


class Heads(Struct):
    """The label sets that a codec asks of the network. A first label means "none"."""

    tags: dict[str, list[str]]
    pairs: dict[str, list[str]]
    linkable: list[str]
    """Labels of the first tag head whose words are paired. The first pair head says whether a
    pair is linked and how; the others describe links that have its last label."""


class Link(NamedTuple):
    first: int
    second: int
    chances: list[float]
    """Of each label of the first pair head."""
    labels: list[int]
    """The best label of each further pair head."""
    pointer: int


class Reading(Struct, gc=False):
    """What the network makes of one sequence of words."""

    tags: list[list[list[float]]]
    """By tag head and word, the chance of each label."""
    links: list[Link]


class Network:
    def __init__(self, folder: ModelFolder) -> None:
        self.pieces = folder.pieces()
        self._session = Session(folder.weights)

    def read(self, sequences: Sequence[list[str]], least: float) -> Iterator[tuple[int, Reading]]:
        """Each sequence's position and reading, in no fixed order, with the pairs that are at
        `least` so likely to be linked."""
        for positions, given, outputs in self.run(sequences):
            yield from zip(positions, _readings(given["words"], outputs, least), strict=True)

    def run(
        self, sequences: Sequence[list[str]]
    ) -> Iterator[tuple[list[int], dict[str, Any], list[Any]]]:
        """For each batch: the positions of its sequences, its inputs and the raw outputs.

        A batch holds sequences of one length. With no padding and fixed quantisation scales, a
        reading does not depend on its neighbours.
        """
        encoded = [self.pieces.encode(words) for words in sequences]
        by_length = defaultdict(list)
        for position, (ids, _) in enumerate(encoded):
            by_length[len(ids)].append(position)
        batches = [
            positions[start : start + size]
            for length, positions in by_length.items()
            for size in [max(1, _BATCH_PIECES // length)]
            for start in range(0, len(positions), size)
        ]
        inputs = [batch_inputs([encoded[position] for position in batch]) for batch in batches]
        return zip(batches, inputs, self._session.map(inputs), strict=True)


def batch_inputs(encoded: list[tuple[list[int], list[int]]]) -> dict[str, Any]:
    """For sequences of one length: their pieces, and which of those begin a word."""
    ids = np.array([ids for ids, _ in encoded], np.int64)
    words = np.zeros(ids.shape, bool)
    width = ids.shape[1]
    words.flat[[row * width + at for row, (_, firsts) in enumerate(encoded) for at in firsts]] = (
        True
    )
    return {"ids": ids, "words": words}


def _readings(words: Any, outputs: list[Any], least: float) -> list[Reading]:
    pairs, chances, labels, pointers, *tags = outputs
    bounds = [0, *words.sum(1).cumsum().tolist()]
    by_word = [head[words].tolist() for head in tags]
    readings = [
        Reading([head[start:end] for head in by_word], [])
        for start, end in zip(bounds, bounds[1:], strict=False)
    ]
    kept = chances[:, 0] <= 1 - least
    rows, first, second = pairs[kept].T
    word_at = words.cumsum(1) - 1
    columns = (
        word_at[rows, first],
        word_at[rows, second],
        chances[kept],
        labels[kept],
        word_at[rows, pointers[kept]],
    )
    links = map(Link, *(column.tolist() for column in columns))
    for row, link in zip(rows.tolist(), links, strict=True):
        readings[row].links.append(link)
    return readings
