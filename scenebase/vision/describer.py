"""A photo's scene graph: objects, their attributes and relations, and things without a box."""

from collections.abc import Iterable, Iterator

import numpy as np

from scenebase.schema import Attribute, Edge, Graph, Node
from scenebase.vision.features import TORSO, VIEWS, Detections, Features, detections
from scenebase.vision.geometry import Floats, areas, floats, in_pixels, parts
from scenebase.vision.heads import shipped_heads
from scenebase.vision.photo import Models, Photo
from scenebase.vision.relations import shipped_relations
from scenebase.vision.sight import CLOTHING, LIKELIHOODS, SCENE, Sight
from scenebase.vision.vocabulary import COLOURS, DETECTED, GARMENTS, PEOPLE, POSES, POSING, THINGS

# The least probability at which each kind of fact is stated.
_OBJECT = 0.4
_PERSON = _POSE = 0.6
_COLOUR = 0.35
_SHIRTLESS = 0.7
_THING = 0.27
_RELATION = 0.2
_LIKELY = 0.04
_SMALLEST_DESCRIBED = 0.01
"""A smaller person covers under two of the embedding's patches."""
_MOST_THINGS = 6
_RELATIONS_PER_SUBJECT = 3


class Describer:
    def __init__(self, models: Models) -> None:
        self._models, self._heads = models, shipped_heads()
        self._features = Features(models.embedder, models.detector.classes)

    def describe(self, photo: Photo, size: tuple[int, int], picture: str) -> tuple[Graph, Sight]:
        """Boxes are in pixels of `size`, on the picture with that id."""
        found = detections(photo.queries, self._models.detector.classes)
        views, vectors = np.split(
            self._vectors(photo, np.vstack([VIEWS, found.boxes])), [len(VIEWS)]
        )
        scores = self._heads.detection(self._features.detection(found, vectors, views[0]))[:, 1]
        order = np.argsort(-scores, kind="stable")
        sure, unsure = order[scores[order] >= _OBJECT], order[scores[order] < _OBJECT]
        objects = Detections([found.classes[at] for at in sure], scores[sure], found.boxes[sure])

        nodes = self._objects(photo, objects, vectors[sure])
        edges = list(_relations(objects, size))
        boxes = list(objects.boxes)
        for wearer, garment, box in self._clothing(photo, objects, nodes):
            edges.append(Edge(wearer, "wear", len(nodes), synsets=["wear.v.01"], score=1.0))
            nodes.append(garment)
            boxes.append(box)
        for node, box in zip(nodes, boxes, strict=True):
            node.boxes = [in_pixels(box, *size, picture)]
        nodes += self._things(views)

        faint = {
            found.classes[at]: _rounded(scores[at]) for at in unsure[::-1] if scores[at] > _LIKELY
        }
        vector = views[0].astype("<f2").tobytes()
        hubness = self._features.hubness(views[0])
        sight = Sight(vector, self._models.embedder_name, *size, faint, hubness)
        return Graph(nodes, edges, id=picture), sight

    def _objects(self, photo: Photo, objects: Detections, vectors: Floats) -> list[Node]:
        heads, features = self._heads, self._features
        colours = heads.colour(features.colour(vectors, objects.boxes, photo.image))
        poses = heads.pose(features.pose(vectors, objects.boxes, photo.image))
        kinds, large = (
            heads.person(features.person(vectors)),
            areas(objects.boxes) >= _SMALLEST_DESCRIBED,
        )
        nodes = []
        for at, name in enumerate(objects.classes):
            synsets = [DETECTED[name]] if name in DETECTED else []
            nodes.append(node := Node([name], synsets=synsets, score=_rounded(objects.scores[at])))
            if name != "person":
                _add_colours(node, colours[at])
            elif large[at]:
                node.extra[LIKELIHOODS] = _likely(PEOPLE, kinds[at])
                for kind in _attributes(PEOPLE, kinds[at], _PERSON):
                    node.names, node.synsets = [kind.name, name], [PEOPLE[kind.name]]
            if name in POSING and large[at]:
                node.attributes += _attributes(POSES, poses[at], _POSE)
        return nodes

    def _clothing(
        self, photo: Photo, objects: Detections, nodes: list[Node]
    ) -> list[tuple[int, Node, Floats]]:
        """The detector has no class for clothes, so each person's torso stands for theirs."""
        large = areas(objects.boxes) >= _SMALLEST_DESCRIBED
        people = [at for at, name in enumerate(objects.classes) if name == "person" and large[at]]
        torsos = parts(objects.boxes[people], TORSO)
        vectors = self._vectors(photo, torsos)
        kinds = self._heads.garment(self._features.garment(vectors))
        colours = self._heads.colour(self._features.colour(vectors, torsos, photo.image))
        worn = []
        for person, torso, kind, colour in zip(people, torsos, kinds, colours, strict=True):
            if (bare := kind[-1]) >= _SHIRTLESS:
                nodes[person].attributes.append(Attribute("shirtless", score=_rounded(bare)))
                continue
            name, score = list(GARMENTS)[kind[:-1].argmax()], objects.scores[person] * (1 - bare)
            garment = Node([name], synsets=[GARMENTS[name]], tag=CLOTHING, score=_rounded(score))
            _add_colours(garment, colour)
            worn.append((person, garment, torso))
        return worn

    def _things(self, views: Floats) -> list[Node]:
        scores = self._heads.thing(self._features.things(views))[:, 1]
        return [
            Node([thing.name], synsets=[THINGS[thing.name]], tag=SCENE, score=thing.score)
            for thing in _attributes(THINGS, scores, _THING)[:_MOST_THINGS]
        ]

    def _vectors(self, photo: Photo, boxes: Floats) -> Floats:
        return self._models.embedder.regions(photo.patches, boxes)


def _relations(objects: Detections, size: tuple[int, int]) -> Iterator[Edge]:
    model = shipped_relations()
    related, predicates = model.predict(objects.classes, objects.boxes * floats(size * 2))
    scores = related * predicates.max(axis=-1)
    for subject, row in enumerate(scores):
        for other in np.argsort(-row, kind="stable")[:_RELATIONS_PER_SUBJECT].tolist():
            if row[other] >= _RELATION:
                label = model.predicates[predicates[subject, other].argmax()]
                yield Edge(subject, label, other, score=_rounded(row[other]))


def _add_colours(node: Node, probabilities: Floats) -> None:
    node.attributes += _attributes(COLOURS, probabilities, _COLOUR)
    node.extra[LIKELIHOODS] = _likely(COLOURS, probabilities)


def _attributes(synsets: dict[str, str], probabilities: Floats, least: float) -> list[Attribute]:
    """Likeliest first."""
    named = sorted(zip(probabilities.tolist(), synsets, strict=True), reverse=True)
    return [Attribute(name, synsets[name], score=_rounded(p)) for p, name in named if p >= least]


def _likely(names: Iterable[str], probabilities: Floats) -> dict[str, float]:
    pairs = zip(names, probabilities.tolist(), strict=True)
    return {name: round(probability, 2) for name, probability in pairs if probability >= _LIKELY}


def _rounded(probability: float) -> float:
    return round(float(probability), 3)
