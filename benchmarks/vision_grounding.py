"""Phrase grounding on the held-out Flickr photos, by the boxes of Flickr30k Entities."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import scenebase
from benchmarks.table import Row
from scenebase.parsers import load_parser
from scenebase.schema import Document, Graph, Node, Picture, Source, Text
from scenebase.training.vision.data import LabelledPhoto
from scenebase.vision.features import detections
from scenebase.vision.geometry import areas, enclosing, in_pixels, overlaps
from scenebase.vision.phrases import PhraseScorer

_SIDE = 1000
"""The size that the photos are stated to have, since their files are smaller copies."""


def rows(photos: list[LabelledPhoto]) -> Iterator[Row]:
    yield from located_rows([photo for photo in photos if not photo.fit])
    yield from linked_rows(photos)


def located_rows(photos: list[LabelledPhoto]) -> Iterator[Row]:
    """The first caption's mentions. As is usual, a plural's boxes are joined into one."""
    grounder, right = load_parser("grounding"), []
    for photo in photos:
        labels = [label for label in photo.labels if label.caption == 0 and len(label.boxes)]
        read = photo.read(grounder.models)
        found = detections(read.queries, grounder.models.detector.classes)
        graph = Graph([Node([label.phrase.words], count=label.phrase.number) for label in labels])
        scorer = PhraseScorer(grounder.models.embedder, read, found)
        located = grounder.locate(scorer, graph, [*range(len(labels))])
        sure = found.boxes[found.scores > 0.7]
        largest = sure[[areas(sure).argmax()]] if len(sure) else np.zeros((1, 4))
        for at, label in enumerate(labels):
            ours = enclosing(located[at]) if at in located else np.zeros((1, 4))
            guesses = np.vstack([ours, largest, [0, 0, 1, 1]])
            right.append(overlaps(enclosing(label.boxes), guesses) >= 0.5)
    ours, *others = 100 * np.mean(right, axis=0)
    for name, figure in zip(("the largest detected box", "the whole photo"), others, strict=True):
        yield Row(f"A box for each of {len(right)} phrases", "IoU 0.5", ours, name, figure, True)


def linked_rows(photos: list[LabelledPhoto]) -> Iterator[Row]:
    """With the first caption's boxes given. The trained model learns from the other photos."""
    with tempfile.TemporaryDirectory() as folder, scenebase.open(Path(folder, "store")) as library:
        with library.store.write() as work:
            work.put_source(Source("boxed"))
            work.put(_boxed(at, photo) for at, photo in enumerate(photos))
        library.train("boxed", output=(trained := Path(folder, "model")), parser="grounding")
        figures = []
        for run, model in (("default", None), ("trained", trained)):
            library.predict("boxed", run=run, parser="grounding", split="dev", model=model)
            figures.append(100 * library.score(run).figures["accuracy"])
    yield Row(
        "A phrase for each given box", "accuracy", figures[0], "the trained model", figures[1], True
    )


def _boxed(at: int, photo: LabelledPhoto) -> Document:
    """Training gets every caption's mentions, and testing the first's."""
    split = "train" if photo.fit else "dev"
    picture = Picture(path=str(photo.file), width=_SIDE, height=_SIDE)
    document = Document(f"boxed:{at}", {"boxed": split}, [picture], [], [])
    for number, caption in enumerate(photo.captions[: None if photo.fit else 1]):
        document.texts.append(text := Text(caption, str(number), "boxed", split=split))
        nodes = [
            Node([label.phrase.words], boxes=[in_pixels(b, _SIDE, _SIDE, "") for b in label.boxes])
            for label in photo.labels
            if label.caption == number
        ]
        document.graphs.append(Graph(nodes, source="boxed", text=text.ref, split=split))
    return document
