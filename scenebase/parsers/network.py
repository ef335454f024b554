"""The shared network at serving time: it tags the words, then labels the pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.session import Session
from scenebase.support.batching import batched

_BATCH_PIECES = 384


class Heads(Struct):
    """The label sets that a codec asks of the network. A first label means "none"."""

    tags: dict[str, list[str]]
    pairs: dict[str, list[str]]
    linkable: list[str]
    """Labels of the first tag head whose words are paired. The first pair head says whether a
    pair is linked and how; the others describe links that have its last label."""


class Network:
    def __init__(self, folder: ModelFolder) -> None:
        self.pieces = folder.pieces()
        self._session = Session(folder.weights)

    def run(
        self, sequences: Sequence[list[str]], **constants: Any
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
            batch
            for length, positions in by_length.items()
            for batch in batched(positions, max(1, _BATCH_PIECES // length))
        ]
        inputs = [batch_inputs([encoded[at] for at in batch]) | constants for batch in batches]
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
