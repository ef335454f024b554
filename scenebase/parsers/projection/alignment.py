"""Word alignment: two words are linked if each is the other's closest in meaning and place."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from scenebase.parsers.projection.encoder import DEFAULT_MODEL, Array, Encoded, Encoder

LINKED = 0.4
"""The confidence from which two words count as aligned."""

_SHARPNESS = 20
_ROUNDS = 2
# What a pair's score gains from a link on its diagonal, and from any other beside it.
_IN_ORDER, _BESIDE = 2.0, 1.0

Sentence = Sequence[str]


class Aligner:
    def __init__(self, model: str) -> None:
        self._encoder = Encoder(model)

    def confidences(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> list[Array]:
        """For each pair, a table from 0 to 1 by original word and translated word."""
        encoded = self._encoder.encode([sentence for pair in pairs for sentence in pair])
        return [
            _by_word(first, second, (len(pair[0]), len(pair[1])))
            for pair, first, second in zip(pairs, encoded[::2], encoded[1::2], strict=True)
        ]

    def align(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> list[list[tuple[int, int]]]:
        """For each pair of tokenised sentences, its links as positions from 0."""
        return [links(table) for table in self.confidences(pairs)]


@lru_cache(maxsize=1)
def load_aligner(model: str | None = None) -> Aligner:
    """`model` is a BERT on the Hugging Face hub, or its folder."""
    return Aligner(model or DEFAULT_MODEL)


def links(table: Array) -> list[tuple[int, int]]:
    return [(first, second) for first, second in np.argwhere(table >= LINKED).tolist()]


def _by_word(first: Encoded, second: Encoded, shape: tuple[int, int]) -> Array:
    table = np.zeros(shape, np.float32)
    if first.words and second.words:
        similarity = first.vectors @ second.vectors.T * _SHARPNESS
        probabilities = _mutual(similarity)
        for _ in range(_ROUNDS):
            probabilities = _mutual(similarity + _support(probabilities))
        np.maximum.at(table, np.ix_(first.words, second.words), probabilities)
    return table


def _mutual(scores: Array) -> Array:
    probabilities: Array = np.sqrt(softmax(scores, 0) * softmax(scores, 1))
    return probabilities


def _support(probabilities: Array) -> Array:
    padded = np.zeros(np.add(probabilities.shape, 2), np.float32)
    padded[1:-1, 1:-1] = probabilities
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    around = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] - probabilities
    support: Array = _BESIDE * around + (_IN_ORDER - _BESIDE) * (padded[:-2, :-2] + padded[2:, 2:])
    return support
