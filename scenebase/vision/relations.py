"""Predicates between two boxes, from their labels and their geometry."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.lexicon import wordnet
from scenebase.lexicon.senses import lineage
from scenebase.vision.geometry import Floats, areas, centres, shared_areas
from scenebase.vision.heads import MODEL_FOLDER, softmax
from scenebase.vision.vocabulary import DETECTED, concept_of

RELATIONS_FILE = MODEL_FOLDER / "relations.npz"


class RelationModel:
    """A two-layer perceptron. A label is the sum of its WordNet ancestors' vectors and its own,
    so a zebra, which training never saw, is treated like a horse."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self.predicates: list[str] = arrays["predicates"].tolist()
        self._rows = {trait: row for row, trait in enumerate(arrays["traits"].tolist())}
        self._weights = {k: v.astype(np.float32) for k, v in arrays.items() if v.dtype.kind == "f"}

    def predict(self, labels: Sequence[str], boxes: Floats) -> tuple[Floats, Floats]:
        """By subject and object: the probability that a person would name a relation between
        them, and that of each predicate if so. Boxes have one unit for both axes."""
        weights, count = self._weights, len(labels)
        rows = ([self._rows[t] for t in traits_of(label) if t in self._rows] for label in labels)
        vectors = np.array([weights["labels"][each].sum(axis=0) for each in rows], np.float32)
        as_subject, as_object = np.split(vectors.reshape(count, len(weights["labels"].T)), 2, 1)
        x = pair_geometry(boxes[:, None], boxes[None]) @ weights["geometry"] + weights["bias1"]
        x = (x + as_subject[:, None] + as_object[None]).clip(0)
        x = (x @ weights["hidden"] + weights["bias2"]).clip(0) @ weights["output"] + weights[
            "bias3"
        ]
        related = (1 - np.eye(count, dtype=np.float32)) / (1 + np.exp(-x[..., 0]))
        return related, softmax(x[..., 1:])


@cache
def shipped_relations() -> RelationModel:
    with np.load(RELATIONS_FILE) as arrays:
        return RelationModel(dict(arrays))


@cache
def traits_of(label: str) -> tuple[str, ...]:
    """The label's synsets, and the detector's classes that it stands for."""
    synset = DETECTED.get(label)
    senses = (synset, *wordnet.ancestors(synset)) if synset else lineage(label)
    return tuple(dict.fromkeys([label, *concept_of(label).classes, *senses]))


def pair_geometry(subjects: Floats, objects: Floats) -> Floats:
    """Only ratios, so neither the picture's size nor the unit matters."""
    first, second = np.broadcast_arrays(subjects, objects)
    starts = np.minimum(first[..., :2], second[..., :2])
    extent = (np.maximum(first[..., 2:], second[..., 2:]) - starts).clip(1e-3)
    first, second = ((b - np.tile(starts, 2)) / np.tile(extent, 2) for b in (first, second))
    sizes = [(box[..., 2:] - box[..., :2]).clip(1e-2) for box in (first, second)]
    offset, shared = centres(first) - centres(second), shared_areas(first, second)
    columns = [
        first - 0.5,
        second - 0.5,
        np.tanh(offset / sizes[0]),
        np.tanh(offset / sizes[1]),
        np.abs(offset),
        *(np.log(size) / 2 for size in sizes),
        np.log(extent[..., :1] / extent[..., 1:]),
        np.stack([(shared / areas(box)).clip(0, 1) for box in (first, second)], axis=-1),
    ]
    return np.concatenate(columns, axis=-1, dtype=np.float32)
