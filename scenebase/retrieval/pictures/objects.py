"""The detected objects of many photos, as one table."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.schema import Graph
from scenebase.vision.sight import CLOTHING, LIKELIHOODS, Sight
from scenebase.vision.vocabulary import COLOURS, DETECTED, GARMENTS, PEOPLE

CLASSES = {name: number for number, name in enumerate([*DETECTED, *GARMENTS])}
TRAITS = {name: number for number, name in enumerate([*PEOPLE, *COLOURS])}
FAINT = -1
"""The node of an object that was too unsure to get one."""
OBJECT = np.dtype(
    [
        ("label", np.int16),
        ("node", np.int16),
        ("photo", np.int32),
        ("score", np.float32),
        ("x", np.float32),
        ("y", np.float32),
        ("area", np.float32),
        ("percent", np.uint8, len(TRAITS)),
    ]
)
"""The centre and area are in fractions of the photo. `percent` is each trait's probability."""

Objects = NDArray[Any]

_UNKNOWN = [33] * len(PEOPLE) + [9] * len(COLOURS)


def objects_of(graph: Graph, sight: Sight, photo: int) -> Iterator[tuple[Any, ...]]:
    wearers = {
        edge.object: graph.nodes[edge.subject] for edge in graph.edges if edge.label == "wear"
    }
    for at, node in enumerate(graph.nodes):
        if node.boxes and node.names and (label := CLASSES.get(node.names[-1])) is not None:
            likely, box = node.extra.get(LIKELIHOODS, {}), node.boxes[0]
            if node.tag == CLOTHING and at in wearers:
                # So that "a man in a red shirt" needs both of one person.
                likely = likely | wearers[at].extra.get(LIKELIHOODS, {})
            percent = (
                [round(100 * likely.get(name, 0.01)) for name in TRAITS] if likely else _UNKNOWN
            )
            width, height = box.width / sight.width, box.height / sight.height
            centre = box.x / sight.width + width / 2, box.y / sight.height + height / 2
            yield label, at, photo, node.score or 1, *centre, width * height, percent
    for name, score in sight.faint.items():
        if name in CLASSES:
            yield CLASSES[name], FAINT, photo, score, 0.5, 0.5, 0, _UNKNOWN


def by_label(parts: Iterable[Objects]) -> Objects:
    """Sorted by label; the parts come in the order of their photos, which is kept."""
    objects = np.concatenate([np.empty(0, OBJECT), *parts])
    return objects[objects["label"].argsort(kind="stable")]


def of_classes(objects: Objects, classes: Iterable[str]) -> Objects:
    """From a table that is sorted `by_label`, in the order of their photos."""
    labels = objects["label"]
    parts = [
        objects[bisect_left(labels, CLASSES[name]) : bisect_left(labels, CLASSES[name] + 1)]
        for name in classes
    ]
    if len(parts) == 1:
        return parts[0]
    found = np.concatenate(parts)
    return found.take(found["photo"].argsort(kind="stable"))
