"""Queries made from labelled boxes, each with the photos that answer it, and their store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from scenebase.library.api import Library
from scenebase.schema import Document, Graph, Picture, Source, Text
from scenebase.training.vision.data import LabelledPhoto
from scenebase.vision.describer import Describer
from scenebase.vision.geometry import centres
from scenebase.vision.photo import Models
from scenebase.vision.sight import PARSER
from scenebase.vision.vocabulary import COLOURS, DETECTED, concept_of, singulars

RUN = "seen"

_NUMBERS = {1: "one", 2: "two", 3: "three", 4: "four"}
_PLURALS = {"person": "people", "knife": "knives", "mouse": "mice", "sheep": "sheep"}
_PLACES = {"to the left of": (0, -1), "to the right of": (0, 1), "above": (1, -1), "below": (1, 1)}
_CLEARLY = 0.05
_FEWEST_ANSWERS = 2


class Question(NamedTuple):
    kind: str
    text: str
    answers: set[int]
    among: set[int] | None = None
    """The photos that are ranked, if not all."""


def structured(photos: Sequence[LabelledPhoto]) -> Iterator[Question]:
    """Counts, absences and positions, wherever the objects alone do not give the answer."""
    shown = [_objects(photo) for photo in photos]
    having: dict[str, set[int]] = defaultdict(set)
    for at, objects in enumerate(shown):
        for name in objects:
            having[name].add(at)

    def asked(kind: str, text: str, answers: set[int], rivals: set[int]) -> Iterator[Question]:
        if len(answers) >= _FEWEST_ANSWERS and len(rivals - answers) >= _FEWEST_ANSWERS:
            yield Question(kind, text, answers)

    for name, own in sorted(having.items()):
        plural = _PLURALS.get(name, name + ("es" if name.endswith(("s", "h")) else "s"))
        for count, word in _NUMBERS.items():
            answers = {at for at in own if len(shown[at][name]) == count}
            yield from asked("counts", f"{word} {plural if count > 1 else name}", answers, own)
    for first, second in permutations(sorted(having), 2):
        both, own = having[first] & having[second], having[first]
        yield from asked("absences", f"{_one(first)} without {_one(second)}", own - both, own)
        for words, (axis, sign) in _PLACES.items():
            leads = {
                at: sign * (shown[at][first][:, None, axis] - shown[at][second][:, axis])
                for at in both
            }
            answers = {at for at, lead in leads.items() if lead.max() > _CLEARLY}
            yield from asked("positions", f"{_one(first)} {words} {_one(second)}", answers, both)


def coloured(photos: Sequence[LabelledPhoto]) -> Iterator[Question]:
    """ "A red X", among photos that have one, and photos with an X and something else red."""
    having: dict[tuple[str, str], set[int]] = defaultdict(set)
    for at, photo in enumerate(photos):
        for label in photo.labels:
            *words, head = label.phrase.words.replace("gray", "grey").split()
            if len(label.boxes) and "person" not in concept_of(head).classes:
                for colour in ("", *COLOURS.keys() & set(words)):
                    having[colour, singulars(head)[0]].add(at)
                    having[colour, ""].add(at)
    for (colour, name), answers in sorted(having.items()):
        if colour and name:
            rivals = having["", name] & having[colour, ""] - answers
            if min(len(answers), len(rivals)) >= _FEWEST_ANSWERS:
                yield Question("colours", _one(f"{colour} {name}"), answers, answers | rivals)


def average_precision(question: Question, ranked: Sequence[int]) -> float:
    ranked = [at for at in ranked if question.among is None or at in question.among]
    places = np.flatnonzero([at in question.answers for at in ranked]) + 1
    return float((np.arange(1, len(places) + 1) / places).sum() / len(question.answers))


def _objects(photo: LabelledPhoto) -> dict[str, np.ndarray]:
    """The centres of each class's boxes. Several mentions may name one box."""
    boxes: dict[str, set[tuple[float, ...]]] = defaultdict(set)
    for label in photo.labels:
        classes = concept_of(label.phrase.name).classes
        for name in DETECTED.keys() & set(classes[:1]) if len(label.boxes) else ():
            boxes[name].update(map(tuple, label.boxes.tolist()))
    return {name: centres(np.array(list(own))) for name, own in boxes.items()}


def _one(name: str) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def looked_at(photo: LabelledPhoto) -> Graph:
    """What `load --vision` would store, from the models' cached outputs."""
    models, describer = _describer()
    read = photo.read(models)
    graph, sight = describer.describe(read, read.image.size, "")
    return sight.into(graph)


def store(
    library: Library, graphs: Iterable[Graph], captions: list[list[str]] | None = None
) -> None:
    """Each photo's id is its position, so that no file name gives it away."""

    def document(at: int, graph: Graph) -> Document:
        own = captions[at] if captions else []
        texts = [Text(text, str(number), "photos") for number, text in enumerate(own)]
        pictures, graphs = [Picture(path=f"{at}.jpg")], [replace(graph, source=RUN)]
        return Document(f"photos:{at}", {"photos": None}, pictures, texts, graphs)

    with library.store.write() as work:
        work.put_source(Source("photos"))
        work.put_source(Source(RUN, "run", dataset="photos", parser=PARSER))
        work.put(document(*each) for each in enumerate(graphs))


@cache
def _describer() -> tuple[Models, Describer]:
    models = Models()
    return models, Describer(models)
