"""The small linear classifiers that ship with the package."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from scenebase.vision.geometry import Floats, floats

MODEL_FOLDER = Path(__file__).with_name("model")
HEADS_FILE = MODEL_FOLDER / "heads.json"


class Head(msgspec.Struct):
    """Multinomial logistic regression."""

    weights: list[list[float]]
    biases: list[float]

    def logits(self, features: Floats) -> Floats:
        logits: Floats = features @ floats(self.weights) + floats(self.biases)
        return logits

    def __call__(self, features: Floats) -> Floats:
        return softmax(self.logits(features))


class Heads(msgspec.Struct):
    detection: Head
    person: Head
    garment: Head
    colour: Head
    pose: Head
    thing: Head
    box_of_phrase: Head
    phrase_of_box: Head


@cache
def shipped_heads() -> Heads:
    return msgspec.json.decode(HEADS_FILE.read_bytes(), type=Heads)


def softmax(logits: Floats) -> Floats:
    """Over the last axis. SciPy's takes longer to import than a query takes to run."""
    weights: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True, initial=-np.inf))
    probabilities: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities
