"""The network's reading of sentences: tags, labels and a score for every arc."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from scenebase.parsers.attachment.trees import ROOT, Table
from scenebase.parsers.attachment.words import as_read
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.network import Heads, Network

_NEVER = -1e3


class Reading(NamedTuple):
    tags: list[str]
    labels: list[str]
    label_scores: Any
    arcs: Table
    """By word, the log probability of each head."""


class Reader:
    def __init__(self, folder: ModelFolder, heads: Heads) -> None:
        self._network = Network(folder)
        self._tags, self._labels = (np.array(each, object) for each in heads.tags.values())

    def read(self, sentences: Sequence[list[str]]) -> Iterator[tuple[int, Reading]]:
        """Each sentence's position and reading, in no fixed order."""
        for batch, given, outputs in self._network.run([as_read(words) for words in sentences]):
            tags, label_scores, *arc_scores = outputs
            arcs = _log_probabilities(given["words"], *arc_scores)
            tags, labels = self._tags[tags], self._labels[label_scores.argmax(-1)]
            for row, position in enumerate(batch):
                firsts = given["words"][row].nonzero()[0]
                reading = Reading(
                    tags[row, firsts].tolist(),
                    labels[row, firsts].tolist(),
                    label_scores[row, firsts],
                    arcs[row].take(firsts, 0).take([*firsts, 0], 1),
                )
                is_whole = len(firsts) == len(sentences[position])
                yield position, reading if is_whole else _with_stop(reading)


def _log_probabilities(words: Any, pointed: Any, pairs: Any, corrections: Any) -> Table:
    rows, width = words.shape
    scores = pointed.reshape(rows, width, width).astype(np.float64)
    scores[tuple(pairs.T)] += corrections[:, 0]
    possible = (words | (np.arange(width) == 0))[:, None] & ~np.eye(width, dtype=bool)
    scores = np.where(possible, scores, _NEVER)
    scores -= scores.max(-1, keepdims=True)
    probabilities: Table = scores - np.log(np.exp(scores).sum(-1, keepdims=True))
    return probabilities


def _with_stop(reading: Reading) -> Reading:
    """The last stop, which the network did not read, goes with the likeliest root."""
    size = len(reading.tags)
    arcs = np.full((size + 1, size + 2), _NEVER)
    arcs[:size, :size] = reading.arcs[:, :size]
    arcs[size, :size] = arcs[:size, ROOT] = reading.arcs[:, ROOT]
    return Reading([*reading.tags, "."], [*reading.labels, "P"], reading.label_scores, arcs)
