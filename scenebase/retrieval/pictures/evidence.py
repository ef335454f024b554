"""What a photo's vector and boxes say of a query, as log odds: above 0 for a match."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.arrays import Floats
from scenebase.retrieval.pictures.binding import bind
from scenebase.retrieval.pictures.conditions import Kind, PictureQuery
from scenebase.retrieval.pictures.index import PictureIndex
from scenebase.support.deadline import check_deadline
from scenebase.vision.embedder import Embedder
from scenebase.vision.photo import embedder_for

_MOST_UNBOXED_ABSENCES = 3
_MOST_WORDS_IF_SHORT = 6
_HUBNESS_WEIGHT = 0.5
_TEXTS_KEPT = 1000
_SCALE = 100
"""About SigLIP's own temperature."""
_ALIKE = 0.75
"""The cosine from which two photos show the same kind of scene."""
_ALIKE_SCALE = 30


class Weights(NamedTuple):
    """Of the vector's log odds, and of the log probability of each kind of condition."""

    pixels: float
    bias: float
    floor: float
    """The least probability: the detector, the parser and the user all make mistakes."""
    conditions: dict[Kind, float]


_BY_BOXES = Weights(
    0.1, 1.1, 0.01, {"object": 1, "colour": 1, "count": 1, "position": 1, "absence": 1.5}
)
_SHORT = Weights(
    1, 0.5, 0.02, {"object": 0.4, "colour": 1, "count": 1.5, "position": 1.5, "absence": 2.5}
)
# A caption's numbers and colours are loose remarks, which the vector already weighs.
_LONG = Weights(
    1, 0, 0.05, {"object": 0.2, "colour": 0.2, "count": 0.2, "position": 0.2, "absence": 2.5}
)


class Evidence(NamedTuple):
    odds: Floats
    weakest: Floats
    """The probability of the condition that each photo meets least."""


def text_evidence(query: PictureQuery, index: PictureIndex) -> Evidence:
    is_short = len(query.text.split()) <= _MOST_WORDS_IF_SHORT
    weights = _BY_BOXES if query.decided_by_boxes else _SHORT if is_short else _LONG
    odds = np.full(len(index), weights.bias, np.float32)
    if query.text:
        odds += weights.pixels * text_odds(query.text, index)
    weakest = np.ones(len(index), np.float32)

    def weigh(kind: Kind, probabilities: Floats) -> None:
        check_deadline()
        weight, floor = weights.conditions[kind], weights.floor
        odds[:] += weight * np.log(floor + (1 - floor) * probabilities)
        np.minimum(weakest, probabilities, out=weakest)

    for condition in query.conditions:
        weigh(condition.kind, bind(condition, index.objects, len(index)).probabilities)
    for phrase in query.unboxed_absences[:_MOST_UNBOXED_ABSENCES]:
        weigh("absence", probability(-text_odds(phrase, index)))
    return Evidence(odds, weakest)


def example_evidence(vector: Floats, index: PictureIndex) -> Evidence:
    """Two photos with the same few objects need not look alike, so no box counts."""
    return Evidence(
        _ALIKE_SCALE * (index.cosines(vector) - _ALIKE), np.zeros(len(index), np.float32)
    )


def text_odds(text: str, index: PictureIndex) -> Floats:
    """By the vectors alone."""
    cosines = index.cosines(_text_vector(embedder_for(index.header.embedder), _prompt(text)))
    margins = cosines - _HUBNESS_WEIGHT * index.hubness - _least_cosine(len(text.split()))
    return (_SCALE * margins).astype(np.float32)


def _prompt(text: str) -> str:
    return f"a photo of {text}" if len(text.split()) <= 3 else text


def probability(odds: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(odds / 2)).astype(np.float32)


def _least_cosine(words: int) -> float:
    """A longer text says more, and so lies closer to a photo that it fits."""
    return float(np.interp(words, (1, 10), (0.052, 0.085)))


@lru_cache(_TEXTS_KEPT)
def _text_vector(embedder: Embedder, text: str) -> Floats:
    """The next page of a search asks for the same text."""
    return embedder.text(text)
