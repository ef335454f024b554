"""What the heads read of a photo, in training and in use."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from scenebase.vision.detector import Queries
from scenebase.vision.embedder import Embedder
from scenebase.vision.geometry import Floats, areas, floats, overlaps, parts
from scenebase.vision.vocabulary import COLOURS, DETECTED, POSES, THINGS

TORSO = (0.2, 0.22, 0.8, 0.55)
MIDDLE = (0.15, 0.15, 0.85, 0.85)
VIEWS: Floats = np.array(
    [
        [0, 0, 1, 1],
        *([x, y, x + 1 / 3, y + 1 / 3] for x in (0, 1 / 3, 2 / 3) for y in (0, 1 / 3, 2 / 3)),
    ],
    np.float32,
)
"""The whole picture and its ninths, in which things without a box are looked for."""

_FAINTEST = 0.1
_SAME_OBJECT = 0.7
_PERSON_PROMPTS = (
    *("a man", "a woman", "a boy", "a girl", "a toddler", "an old man", "an old woman"),
    *("an adult", "a child", "he", "she"),
)
_GARMENT_PROMPTS = (
    *("a shirt", "a t-shirt", "a jacket", "a winter coat", "a dress", "a swimsuit", "shirtless"),
)
_COLOUR_PROMPTS = ("a {} object", "a {} shirt", "a {} dog")
_NEIGHBOURS, _USUAL_NEARNESS = 16, 0.045
_SAMPLE_SIDE = 12
_HUES, _GREYS = 12, 5


class Detections(NamedTuple):
    classes: list[str]
    scores: Floats
    boxes: Floats


def detections(queries: Queries, classes: list[str]) -> Detections:
    """Each query's best class, best first, after non-maximum suppression."""
    scores, best = queries.probabilities.max(axis=1), queries.probabilities.argmax(axis=1)
    same = overlaps(queries.boxes[:, None], queries.boxes) > _SAME_OBJECT
    same &= best[:, None] == best
    kept: list[int] = []
    for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= _FAINTEST)].tolist():
        if classes[best[at]] != "N/A" and not same[at, kept].any():
            kept.append(at)
    return Detections([classes[best[at]].lower() for at in kept], scores[kept], queries.boxes[kept])


class Features:
    """Most are cosines between a region's vector and those of prompts, so heads stay small."""

    def __init__(self, embedder: Embedder, classes: list[str]) -> None:
        self._classes = list(dict.fromkeys([*DETECTED, *(name.lower() for name in classes)]))
        groups = [
            [f"a photo of a {name}" for name in self._classes],
            [f"a photo of {name}" for name in THINGS],
            [prompt.format(colour) for prompt in _COLOUR_PROMPTS for colour in COLOURS],
            [f"{who} {pose}" for who in ("a person", "a dog") for pose in POSES],
            list(_PERSON_PROMPTS),
            list(_GARMENT_PROMPTS),
        ]
        self._prompts = vectors = embedder.texts([prompt for group in groups for prompt in group])
        self._objects, self._things, colours, poses, self._people, self._garments = np.split(
            vectors, np.cumsum([len(group) for group in groups[:-1]])
        )
        self._colours = colours.reshape(len(_COLOUR_PROMPTS), len(COLOURS), -1).mean(axis=0)
        self._poses = poses.reshape(2, len(POSES), -1).mean(axis=0)

    def detection(self, found: Detections, vectors: Floats, whole: Floats) -> Floats:
        """The detector is too sure of itself, above all of second boxes on one object."""
        classes = np.array([self._classes.index(name) for name in found.classes], int)
        rows = np.arange(len(classes))
        inside = _standardised(vectors @ self._objects.T)[rows, classes]
        around = _standardised(whole @ self._objects.T)[classes]
        earlier = np.tril(overlaps(found.boxes[:, None], found.boxes), -1)
        repeated = (earlier * (classes[:, None] == classes)).max(axis=1, initial=0)
        odds = np.log(found.scores / (1 - found.scores).clip(1e-3))
        sizes = np.log(areas(found.boxes))
        people = classes == 0
        columns = odds, inside, around, sizes, repeated, earlier.max(axis=1, initial=0), people
        return np.stack(columns, axis=1, dtype=np.float32)

    def hubness(self, whole: Floats) -> float:
        """For nearest-neighbour normalisation, with the prompts as the bank of queries."""
        nearest = np.sort(self._prompts @ whole)[-_NEIGHBOURS:]
        return round(float(nearest.mean()) - _USUAL_NEARNESS, 4)

    def person(self, vectors: Floats) -> Floats:
        return _centred(vectors @ self._people.T)

    def garment(self, vectors: Floats) -> Floats:
        return _centred(vectors @ self._garments.T)

    def pose(self, vectors: Floats, boxes: Floats, image: Image.Image) -> Floats:
        sizes = (boxes[:, 2:] - boxes[:, :2]).clip(1e-3) * floats(image.size)
        return np.hstack([_centred(vectors @ self._poses.T), np.log(sizes[:, :1] / sizes[:, 1:])])

    def colour(self, vectors: Floats, boxes: Floats, image: Image.Image) -> Floats:
        """The embedding knows which pixels are the object's, and the pixels are more exact."""
        histograms = [_histogram(image, box) for box in parts(boxes, MIDDLE)]
        pixels = np.array(histograms, np.float32).reshape(len(boxes), 2 * _HUES + _GREYS)
        return np.hstack([_centred(vectors @ self._colours.T), pixels])

    def things(self, views: Floats) -> Floats:
        """A row for each of `THINGS`, from the vectors of `VIEWS`."""
        cosines = views @ self._things.T
        scaled = _standardised(cosines)
        best = np.sort(scaled[1:], axis=0)
        return np.stack([cosines[0], scaled[0], best[-1], best[-3:].mean(axis=0)], axis=1)


def _centred(cosines: Floats) -> Floats:
    centred: Floats = 100 * (cosines - cosines.mean(axis=-1, keepdims=True))
    return centred


def _standardised(cosines: Floats) -> Floats:
    scaled: Floats = _centred(cosines) / (100 * cosines.std(axis=-1, keepdims=True))
    return scaled


def _histogram(image: Image.Image, box: Floats) -> Floats:
    """Square roots of the shares of dark and light hues, and of greys from black to white."""
    region = tuple((box * floats(image.size * 2)).tolist())
    sample = image.resize((_SAMPLE_SIDE, _SAMPLE_SIDE), Image.Resampling.NEAREST, region)
    hue, saturation, value = np.asarray(sample.convert("HSV"), np.float32).reshape(-1, 3).T / 255
    vivid = ((saturation * np.sqrt(value) - 0.08) / 0.35).clip(0, 1)
    turns = np.abs((hue[:, None] * _HUES - np.arange(_HUES) + _HUES / 2) % _HUES - _HUES / 2)
    hues = (1 - turns).clip(0) * vivid[:, None]
    light = ((value - 0.35) / 0.45).clip(0, 1)
    greys = (1 - np.abs(value[:, None] * (_GREYS - 1) - np.arange(_GREYS))).clip(0)
    counts = np.concatenate([(1 - light) @ hues, light @ hues, (1 - vivid) @ greys])
    shares: Floats = np.sqrt(counts / len(value))
    return shares
