"""Fits the linear heads, on the labelled photos that are marked for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import minimize

from scenebase.support.progress import progress
from scenebase.training.vision.data import Label, LabelledPhoto
from scenebase.vision.features import TORSO, VIEWS, Detections, Features, detections
from scenebase.vision.geometry import WHOLE, Floats, areas, enclosing, overlaps, parts, shared_areas
from scenebase.vision.heads import Head, Heads, softmax
from scenebase.vision.photo import Models, Photo
from scenebase.vision.phrases import PhraseScorer
from scenebase.vision.vocabulary import (
    COLOURS,
    GARMENTS,
    PEOPLE,
    POSES,
    THINGS,
    colours_in,
    concept_of,
    singulars,
)

_PENALTIES = {"colour": 6.0, "person": 1.0, "garment": 3.0, "pose": 3.0}
_GARMENT_WORDS = {"jacket": "jacket", "coat": "jacket", "dress": "dress", "swimsuit": "swimsuit"}
_GARMENT_WORDS |= {"bikini": "swimsuit", "gown": "dress"}
_POSE_STEMS: dict[str, tuple[str, ...]] = {
    pose: (pose, f"{pose.removesuffix('ing')}s") for pose in POSES
}
_POSE_STEMS |= {
    "sitting": ("sitting", "sits", "seated"),
    "lying": ("lying", "laying", "lies", "lays", "sleeping"),
    "running": ("running", "runs", "run"),
    "jumping": ("jumping", "jumps", "leaping", "leaps"),
    "swimming": ("swimming", "swims"),
}

Example = tuple[str, Floats, Any]
"""A head's name, features, and the right class or, for a ranking, which rows are right."""


class Examples:
    """Turns a photo's labels into examples for each head."""

    def __init__(self, models: Models) -> None:
        self._models, self._embedder = models, models.embedder
        self._features = Features(models.embedder, models.detector.classes)
        self._text = cache(models.embedder.text)

    def gathered(self, photos: Sequence[LabelledPhoto]) -> dict[str, list[tuple[Floats, Any]]]:
        by_head = defaultdict(list)
        for labelled in progress(photos, label="Reading", unit="photos"):
            for head, features, answer in self._of(labelled):
                by_head[head].append((features, answer))
        return by_head

    def _of(self, labelled: LabelledPhoto) -> Iterator[Example]:
        photo = labelled.read(self._models)
        found = detections(photo.queries, self._models.detector.classes)
        if "coco" in labelled.file.parts:
            yield from self._detections(labelled, photo, found)
            return
        distinct = {(each.phrase.words, each.boxes.tobytes()): each for each in labelled.labels}
        single = [label for label in distinct.values() if len(label.boxes) == 1]
        yield from self._attributes(single, photo, found)
        if labelled.captions:
            yield from self._things(labelled, photo)
            yield from self._poses(labelled, photo, found)
            yield from self._phrases(labelled, photo, found)

    def _detections(
        self, labelled: LabelledPhoto, photo: Photo, found: Detections
    ) -> Iterator[Example]:
        whole, vectors = np.split(self._regions(photo, np.vstack([WHOLE, found.boxes])), [1])
        left = list(labelled.labels)
        rows = self._features.detection(found, vectors, whole[0])
        for name, box, row in zip(found.classes, found.boxes, rows, strict=True):
            fits = [overlaps(box, each.boxes[0]) * (each.phrase.name == name) for each in left]
            # A loose box still shows that the object is there, and search asks no more.
            if right := max(fits, default=0) > 0.3:
                del left[int(np.argmax(fits))]
            yield "detection", row, int(right)

    def _attributes(
        self, labels: list[Label], photo: Photo, found: Detections
    ) -> Iterator[Example]:
        if not labels:
            return
        people = found.boxes[(np.array(found.classes) == "person") & (found.scores > 0.7)]
        boxes = np.vstack([self._as_seen(label, people) for label in labels])
        vectors = self._regions(photo, boxes)
        colours = self._features.colour(vectors, boxes, photo.image)
        kinds, garments = self._features.person(vectors), self._features.garment(vectors)
        said = set()
        for at, (phrase, box, _) in enumerate(labels):
            concept, named = concept_of(phrase.name), colours_in(phrase.words.rpartition(" ")[0])
            examples: list[Example] = []
            if concept.person:
                examples.append(("person", kinds[at], list(PEOPLE).index(concept.person)))
            if concept.classes == tuple(GARMENTS):
                garment = _GARMENT_WORDS.get(phrase.name.rpartition(" ")[2], "shirt")
                examples.append(("garment", garments[at], list(GARMENTS).index(garment)))
            if "shirtless" in phrase.words or "topless" in phrase.words:
                torso = self._regions(photo, parts(box, TORSO))
                examples.append(("garment", self._features.garment(torso)[0], len(GARMENTS)))
            if "person" not in concept.classes:
                examples += [("colour", colours[at], list(COLOURS).index(each)) for each in named]
            for example in examples:
                if (key := (example[0], example[2], box.tobytes())) not in said:
                    said.add(key)
                    yield example

    def _as_seen(self, label: Label, people: Floats) -> Floats:
        """A garment is only ever seen as the torso of a person whom the detector found."""
        if concept_of(label.phrase.name).classes == tuple(GARMENTS) and len(people):
            torsos = parts(people, TORSO)
            best = torsos[[overlaps(label.boxes, torsos).argmax()]]
            if shared_areas(label.boxes, best) > 0.3 * areas(best):
                return best
        return label.boxes

    def _things(self, labelled: LabelledPhoto, photo: Photo) -> Iterator[Example]:
        """Captions leave out much that can be seen, so these probabilities run low."""
        words = " ".join(labelled.captions).lower().split()
        said = f" {' '.join(words)} {' '.join(singulars(word)[0] for word in words)} "
        rows = self._features.things(self._regions(photo, VIEWS))
        return (("thing", row, int(f" {n} " in said)) for n, row in zip(THINGS, rows, strict=True))

    def _poses(self, labelled: LabelledPhoto, photo: Photo, found: Detections) -> Iterator[Example]:
        """The captions' verbs, where one person or dog is plainly their subject."""
        sizes = (
            areas(found.boxes) * np.isin(found.classes, ("person", "dog")) * (found.scores > 0.8)
        )
        if np.count_nonzero(sizes > sizes.max(initial=0) / 3) == 1:
            box, words = found.boxes[[sizes.argmax()]], " ".join(labelled.captions).lower().split()
            (row,) = self._features.pose(self._regions(photo, box), box, photo.image)
            for number, pose in enumerate(POSES):
                yield from (("pose", row, number) for word in words if word in _POSE_STEMS[pose])

    def _phrases(
        self, labelled: LabelledPhoto, photo: Photo, found: Detections
    ) -> Iterator[Example]:
        labels = [label for label in labelled.labels if len(label.boxes)]
        if not labels:
            return
        phrases = [label.phrase for label in labels]
        texts = np.array([self._text(phrase.words) for phrase in phrases])
        scorer = PhraseScorer(self._embedder, photo, found)
        proposed = scorer.proposals(phrases).boxes
        for label, rows in zip(labels, scorer.features(phrases, texts, proposed), strict=True):
            yield "box_of_phrase", rows, overlaps(enclosing(label.boxes), proposed) >= 0.5
        given = np.unique(np.vstack([label.boxes for label in labels]), axis=0)
        linked = np.array([(label.boxes[:, None] == given).all(2).any(0) for label in labels])
        features = scorer.features(phrases, texts, given)
        captions = np.array([label.caption for label in labels])
        for own in (captions == number for number in np.unique(captions)):
            for box in np.flatnonzero(linked[own].any(axis=0)):
                yield "phrase_of_box", features[own, box], linked[own, box]

    def _regions(self, photo: Photo, boxes: Floats) -> Floats:
        return self._embedder.regions(photo.patches, boxes)


def fit_heads(examples: dict[str, list[tuple[Floats, Any]]]) -> Heads:
    def fitted(name: str) -> Head:
        features, answers = zip(*examples[name], strict=True)
        if isinstance(answers[0], int):
            return _classifier(np.array(features), np.array(answers), _PENALTIES.get(name, 0.5))
        return _ranker([each for each in examples[name] if each[1].any()])

    return Heads(*map(fitted, Heads.__struct_fields__))


def _classifier(features: Floats, answers: Any, penalty: float) -> Head:
    """Logistic regression with an L2 penalty, on standardised features."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.1
    x = np.hstack([(features - mean) / spread, np.ones((len(features), 1))])
    wanted = np.eye(answers.max() + 1)[answers]

    def loss(flat: Any) -> tuple[float, Any]:
        weights = flat.reshape(x.shape[1], -1)
        probabilities, shrunk = softmax(x @ weights), np.vstack([weights[:-1], 0 * weights[-1]])
        value = -(wanted * np.log(probabilities + 1e-12)).sum() + penalty * (shrunk**2).sum()
        return value, (x.T @ (probabilities - wanted) + 2 * penalty * shrunk).ravel()

    start = np.zeros(x.shape[1] * wanted.shape[1])
    solved = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(x.shape[1], -1)
    weights = solved[:-1] / spread[:, None]
    return Head(weights.round(4).tolist(), (solved[-1] - mean @ weights).round(4).tolist())


def _ranker(examples: list[tuple[Floats, Any]]) -> Head:
    """One weight for each feature, such that a softmax over each list favours its right rows."""
    features, right = (np.concatenate(column) for column in zip(*examples, strict=True))
    sizes = [len(rows) for rows, _ in examples]
    starts, spread = np.cumsum([0, *sizes[:-1]]), features.std(axis=0) + 1e-3
    x = ((features - features.mean(axis=0)) / spread).astype(np.float64)

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp((x @ weights).clip(-50, 50))
        every, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        pull = odds / np.repeat(every, sizes) - odds * right / np.repeat(good, sizes)
        return np.log(every / good).sum() + weights @ weights, pull @ x + 2 * weights

    solved = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x
    return Head((solved / spread)[:, None].round(4).tolist(), [0.0])
