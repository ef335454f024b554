"""The `seq2graph` baseline: a text's nouns become the nodes and edges of the image's graph."""

from typing import Any

import numpy as np
from msgspec import Struct, field

from scenebase.lexicon.sense_priors import SensePriors, Senses
from scenebase.parsers import load_parser
from scenebase.parsers.base import Parser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.passage import Passage
from scenebase.parsers.pieces import Pieces
from scenebase.parsers.session import Session
from scenebase.schema import Edge, Graph, Node

MAX_CANDIDATES = 96
MAX_COPIES = 6
DISTANCES = np.array([-64, -32, -16, -8, -5, -3, 0, 1, 4, 6, 9, 17, 33, 65])
"""Bounds of the classes of distance between two mentions, in pieces."""

NONE, OWN = 0, 1
"""Classes before the vocabulary. With OWN a node keeps its noun's synset, however rare."""

_KEEP_NODE = 0.3
_KEEP_EDGE = 0.15


class Seq2GraphLabels(Struct):
    objects: dict[str, str]
    predicates: dict[str, str]
    """The vocabularies, each synset with its commonest name."""
    priors: SensePriors = field(name="habits")
    parser: str = "seq2graph"


def find_candidates(texts: list[str], senses: Senses) -> list[list[Node]]:
    """The object nouns of each text, repeated by their counts; `id` numbers the copies."""
    return [
        [
            Node(
                node.names,
                copy,
                list(filter(None, [senses.of_object(node.name)])),
                spans=node.spans,
            )
            for node in graph.nodes
            if not node.negated
            for copy in range(min(node.count or 1, MAX_COPIES))
        ][:MAX_CANDIDATES]
        for graph in load_parser("scene").parse(texts)
    ]


def network_inputs(text: str, candidates: list[Node], pieces: Pieces) -> dict[str, Any]:
    passage = Passage(text, pieces)
    places = [np.array([passage.place(span) for span in node.spans]) for node in candidates]
    mentions = np.zeros((len(candidates), passage.ids.size), np.float32)
    for row, own in zip(mentions, places, strict=True):
        row[own] = 1 / len(own)
    steps = [[_nearest(first, second) for second in places] for first in places]
    return {
        "ids": passage.ids,
        "mentions": mentions,
        "nouns": passage.ids.flatten()[[own[0] for own in places]],
        "copies": np.array([node.id for node in candidates], np.int64),
        "distances": np.searchsorted(DISTANCES, steps, "right").astype(np.int64),
    }


def _nearest(first: Any, second: Any) -> int:
    steps = np.subtract.outer(second, first).flatten()
    return int(steps[np.abs(steps).argmin()])


class Seq2GraphParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        labels = folder.read_labels(Seq2GraphLabels)
        self.signature = f"seq2graph:{folder.digest()}+{load_parser('scene').signature}"
        self._objects = list(labels.objects.items())
        self._predicates = list(labels.predicates.items())
        self._senses = Senses(labels.priors)
        self._pieces = folder.pieces()
        self._session = Session(folder.weights)

    def _parse(self, texts: list[str]) -> list[Graph]:
        return [
            self._graph(nodes, *self._session.run(network_inputs(text, nodes, self._pieces)))
            if nodes
            else Graph()
            for text, nodes in zip(texts, find_candidates(texts, self._senses), strict=True)
        ]

    def _graph(
        self, candidates: list[Node], node_probabilities: Any, edge_probabilities: Any
    ) -> Graph:
        graph = Graph()
        kept = np.flatnonzero(1 - node_probabilities[:, NONE] >= _KEEP_NODE)
        for position in kept:
            candidate, probabilities = candidates[position], node_probabilities[position]
            score = round(1 - float(probabilities[NONE]), 3)
            node = Node(
                candidate.names, synsets=candidate.synsets, spans=candidate.spans, score=score
            )
            if (best := 1 + int(probabilities[1:].argmax())) != OWN:
                synset, name = self._objects[best - OWN - 1]
                node.names, node.synsets = [name], [synset]
            graph.nodes.append(node)
        related = edge_probabilities[np.ix_(kept, kept)][..., 1:]
        for subject, target in np.argwhere(related.max(-1, initial=0) >= _KEEP_EDGE).tolist():
            if subject != target:
                probabilities = related[subject, target]
                synset, label = self._predicates[probabilities.argmax()]
                score = round(float(probabilities.max()), 3)
                graph.edges.append(Edge(subject, label, target, synsets=[synset], score=score))
        return graph
