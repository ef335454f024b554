"""Where each word's box usually lies. Entities' boxes are enough for this, without the photos."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from scenebase.schema import Document
from scenebase.training.vision.data import mentions
from scenebase.vision.geometry import Floats, areas, enclosing, overlaps, shared_areas
from scenebase.vision.phrases import Corners, Place
from scenebase.vision.vocabulary import concept_of

_FEWEST_MENTIONS = 30
_SAMPLE = 400
_NOWHERE = np.zeros(4, np.float32)


def fit_places(documents: Iterable[Document]) -> dict[str, Place]:
    seen: dict[str, list[tuple[Floats, Floats]]] = defaultdict(list)
    for document in documents:
        labels = {label.phrase.name.rpartition(" ")[2]: label.boxes for label in mentions(document)}
        people = [boxes for word, boxes in labels.items() if "person" in concept_of(word).classes]
        for word, boxes in labels.items():
            if len(seen[word]) < _SAMPLE:
                box = enclosing(boxes)[0] if len(boxes) else _NOWHERE
                others = [] if "person" in concept_of(word).classes else people
                seen[word].append((box, _on_person(box, np.vstack([_NOWHERE, *others]))))
    return {
        word: _place(*np.array(found).swapaxes(0, 1))
        for word, found in sorted(seen.items())
        if len(found) >= _FEWEST_MENTIONS
    }


def _on_person(box: Floats, people: Floats) -> Floats:
    """In fractions of the person whom the box overlaps most, if it lies mostly inside."""
    person = people[overlaps(box, people).argmax()]
    if shared_areas(box, person) < 0.6 * areas(box):
        return _NOWHERE
    relative: Floats = (box - np.tile(person[:2], 2)) / np.tile(person[2:] - person[:2], 2)
    return relative


def _place(in_picture: Floats, on_person: Floats) -> Place:
    boxed = in_picture.any(axis=1)
    return Place(*_usual(on_person[boxed]), *_usual(in_picture[boxed]))


def _usual(boxes: Floats) -> tuple[Corners, float]:
    """The mean of the boxes around the one that matches most others, and the share matched."""
    if not boxes.any():
        return (0, 0, 1, 1), 0
    matches = overlaps(boxes[:, None], boxes) >= 0.5
    usual = boxes[matches[matches.sum(axis=1).argmax()]].mean(axis=0).clip(0, 1)
    left, top, right, bottom = usual.astype(float).round(2).tolist()
    return (left, top, right, bottom), round(float((overlaps(usual, boxes) >= 0.5).mean()), 2)
