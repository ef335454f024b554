"""How word vectors are compared and summarised in the index."""

from pathlib import Path

import numpy as np

from scenebase.lexicon.word_vectors import TOPIC
from scenebase.retrieval.index.arrays import Array, Floats

MODEL_FOLDER = Path(__file__).parents[1] / "model"
KIND_OF = 0.9
"""The strength of a match by a synonym or hyponym; only the word itself gives 1."""
_UNRELATED, _INTERCHANGEABLE = 0.3, 0.85


def from_cosines(cosines: Floats) -> Floats:
    """The strength of a match between two words."""
    strengths: Floats = (cosines - _UNRELATED) / (_INTERCHANGEABLE - _UNRELATED)
    return strengths.clip(0, KIND_OF)


def simhash(vectors: Array) -> Array:
    """The signs of each topic, as a column of 64-bit words: 32 bytes that estimate its angle."""
    return np.packbits(vectors[:, :TOPIC] > 0, axis=1).view(np.uint64).T.copy()
