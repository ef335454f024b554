"""Phrase grounding: how well each phrase fits each box of a photo."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import msgspec
import numpy as np

from scenebase.vision.embedder import Embedder
from scenebase.vision.features import Detections
from scenebase.vision.geometry import WHOLE, Floats, areas, enclosing, floats, overlaps, parts
from scenebase.vision.heads import MODEL_FOLDER
from scenebase.vision.photo import Photo
from scenebase.vision.vocabulary import DETECTED, concept_of, singulars

PLACES_FILE = MODEL_FOLDER / "places.json"

_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_DETERMINERS = {"a", "an", "the", "his", "her", "their", "its", "some", "another", "this"}
_SURE = 0.7
_MOST_WEARERS = 6
_SAME_PROPOSAL = 0.7
_SPANS = list(combinations((0, 1 / 3, 2 / 3, 1), 2))
_GRID: Floats = np.array([(x0, y0, x1, y1) for x0, x1 in _SPANS for y0, y1 in _SPANS], np.float32)

Corners = tuple[float, float, float, float]


class Place(msgspec.Struct, array_like=True):
    """Where a word's box usually lies, and for what share of its mentions that guess is right."""

    on_person: Corners = (0, 0, 1, 1)
    on_person_share: float = 0
    in_picture: Corners = (0, 0, 1, 1)
    in_picture_share: float = 0


@cache
def _places() -> dict[str, Place]:
    return msgspec.json.decode(PLACES_FILE.read_bytes(), type=dict[str, Place])


class Phrase(NamedTuple):
    name: str
    words: str
    """With its attributes: "red shirt"."""
    number: int | None = None

    @property
    def place(self) -> Place:
        head = self.name.rpartition(" ")[2]
        return next(filter(None, map(_places().get, [head, *singulars(head)])), Place())

    @property
    def plural(self) -> bool:
        head = self.name.rpartition(" ")[2]
        return (self.number or 1) > 1 or head == "people" or singulars(head)[0] != head


def phrase_of(mention: str) -> Phrase:
    words = [word for word in mention.lower().split() if word not in _DETERMINERS] or [mention]
    count = _NUMBERS.get(words[0]) if len(words) > 1 else None
    words = words[1:] if count else words
    return Phrase(" ".join(words[-2:]), " ".join(words), count)


class Proposals(NamedTuple):
    boxes: Floats
    groups: dict[int, Floats]
    """For a box that encloses several objects of one class, their own boxes."""


class PhraseScorer:
    """For one photo."""

    def __init__(self, embedder: Embedder, photo: Photo, found: Detections) -> None:
        self._embedder, self._photo, self._found = embedder, photo, found
        self._people = found.boxes[self._of_classes(("person",))][:_MOST_WEARERS]

    def proposals(self, phrases: Sequence[Phrase]) -> Proposals:
        """The detector's boxes, even those in which it names nothing; the usual places of the
        phrases' words, on each person and in the picture; groups; and a coarse grid."""
        places = [phrase.place for phrase in phrases]
        queries = self._photo.queries
        loose = [
            *(parts(self._people, p.on_person) for p in places if p.on_person_share > 0.1),
            np.array([place.in_picture for place in places], np.float32).reshape(-1, 4),
            queries.boxes[np.argsort(-queries.probabilities.sum(axis=1), kind="stable")],
            _GRID,
        ]
        groups = [group for phrase in phrases if len(group := self._group(phrase)) > 1]
        firm = np.vstack([*map(enclosing, groups), self._found.boxes])
        boxes = np.vstack([firm, *loose])
        same = overlaps(boxes[:, None], boxes) > _SAME_PROPOSAL
        kept = list(range(len(firm)))
        for at in range(len(firm), len(boxes)):
            if not same[at, kept].any():
                kept.append(at)
        return Proposals(boxes[kept], dict(enumerate(groups)))

    def features(self, phrases: Sequence[Phrase], texts: Floats, boxes: Floats) -> Floats:
        """By phrase and box. `texts` are the phrases' vectors."""
        regions = self._embedder.regions(self._photo.patches, np.vstack([WHOLE, boxes, _GRID]))
        cosines = 100 * texts @ regions.T
        whole, own, grid = np.split(cosines, [1, 1 + len(boxes)], axis=1)
        lifted = own - grid.mean(axis=1, keepdims=True)
        rows = [self._layout(phrase, boxes) for phrase in phrases]
        unknown = floats([[not concept_of(phrase.name).classes] for phrase in phrases])
        seen = [
            own,
            own - whole,
            lifted,
            lifted * unknown,
            lifted / (grid.std(axis=1)[:, None] + 1),
        ]
        seen.append(lifted - lifted.mean(axis=0))
        return np.concatenate([np.stack(seen, axis=-1), np.array(rows)], axis=-1, dtype=np.float32)

    def _layout(self, phrase: Phrase, boxes: Floats) -> Floats:
        """What the detector and the word's usual places say of each box."""
        place, found = phrase.place, self._found
        classes = [name for name in concept_of(phrase.name).classes if name in DETECTED]
        own = self._of_classes(classes)

        def best(others: Floats, weights: Floats | float = 1) -> Floats:
            nearness: Floats = (overlaps(boxes[:, None], others) * weights).max(axis=1, initial=0)
            return nearness

        named, group = best(found.boxes[own], found.scores[own]), self._group(phrase)
        together = best(enclosing(group)) if len(group) > 1 else named
        anything, size = best(found.boxes, found.scores), np.log(areas(boxes))
        person = best(self._people) * ("person" not in classes)
        worn = best(parts(self._people, place.on_person)) * place.on_person_share
        usual = best(floats([place.in_picture]))
        scenery = place.in_picture_share * (not classes)
        usual_size = np.log(areas(floats(place.in_picture)))
        columns = [
            *(named, named**3, named * phrase.plural, together * phrase.plural, named * size),
            *(anything, anything * (not classes), anything * scenery, person),
            *(worn, worn**2, worn * size, usual * scenery, usual, np.abs(size - usual_size)),
            *(size, size**2, size * scenery, size * bool(classes), size * place.on_person_share),
            best(_GRID) > 0.99,
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _group(self, phrase: Phrase) -> Floats:
        """The largest sure objects of a plural's class."""
        own = self._of_classes(concept_of(phrase.name).classes) & (self._found.scores > _SURE)
        boxes = self._found.boxes[own & phrase.plural]
        largest: Floats = boxes[np.argsort(-areas(boxes), kind="stable")][: phrase.number]
        return largest

    def _of_classes(self, classes: Sequence[str]) -> np.ndarray:
        return np.array([name in classes for name in self._found.classes], bool)
