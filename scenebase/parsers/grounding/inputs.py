"""A graph's cases as the arrays that a grounding network reads, in training and in serving."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from scenebase.lexicon.embedding import DIMENSIONS, embed
from scenebase.parsers.grounding.crops import CropEncoder, Vector
from scenebase.schema import Document, Graph
from scenebase.schema.boxes import box_key, pooled
from scenebase.scoring.grounding import Case, Events, Grounding, Linking

TASKS: dict[str, type[Grounding | Linking | Events]] = {
    "grounding": Grounding,
    "linking": Linking,
    "events": Events,
}


class GroundingLabels(Struct):
    parser: str
    encoder: str
    """The identity of the image encoder's weights."""


class GroundingBatch(NamedTuple):
    """The cases of one graph whose photos could be read, with the network's inputs."""

    graph: Graph
    cases: list[Case]
    inputs: dict[str, Any]
    unseen: list[str]


def has_boxes(graph: Graph) -> bool:
    return bool(graph.boxes) or any(node.boxes for node in graph.nodes)


def boxed_graphs(graphs: Sequence[Graph]) -> list[Graph]:
    """The whole document's graph, or else each text's, with all annotators' boxes."""
    by_text: dict[str | None, list[Graph]] = {}
    for graph in graphs:
        if graph.nodes and has_boxes(graph):
            by_text.setdefault(graph.text, []).append(graph)
    return list(map(pooled, [by_text[None]] if None in by_text else by_text.values()))


def note_steps(graph: Graph, document: Document) -> Graph:
    """A box's candidates are the nodes of its own step, so the graph must say which those are."""
    steps = {text.ref: str(text.step) for text in document.texts if text.step is not None}
    graph.extra = {"steps": steps} if steps else {}
    return graph


def batch_of(task: str, document: Document, graph: Graph, encoder: CropEncoder) -> GroundingBatch:
    note_steps(graph, document)
    asked = list(TASKS[task].cases(graph))
    boxes = {box_key(box): box for case in asked for box in case.boxes}
    crops: dict[str, Any] = dict(
        zip(boxes, encoder.encode(document, [*boxes.values()]), strict=True)
    )
    unseen = sorted({boxes[key].picture for key, crop in crops.items() if crop is None})
    cases = [case for case in asked if all(box.picture not in unseen for box in case.boxes)]
    if not cases:
        return GroundingBatch(graph, [], {}, unseen)
    if task == "linking":
        told = {str(text.step): text.content for text in reversed(document.texts)}
        pictures = sorted({box.picture for case in cases for box in case.boxes})
        vectors = dict(zip(pictures, embed([told.get(each, "") for each in pictures]), strict=True))
        words = np.array([np.hstack([vectors[box.picture] for box in c.boxes]) for c in cases])
    else:
        words = node_vectors(graph)
        words = words[[case.nodes[0] for case in cases]] if task == "events" else words
    seen = np.array([np.hstack([crops[box_key(box)] for box in case.boxes]) for case in cases])
    return GroundingBatch(graph, cases, {"crops": seen, "words": words}, unseen)


def node_vectors(graph: Graph) -> Vector:
    """A node's words, joined with the means of its incoming and of its outgoing neighbours'."""
    names, numbers = np.unique([node.name for node in graph.nodes], return_inverse=True)
    own = embed(names.tolist())[numbers]
    ends = np.array(sorted({(e.subject, e.object) for e in graph.edges}), int).reshape(-1, 2).T
    blocks = [own]
    for source, target in (ends, ends[::-1]):
        sums = np.zeros((len(own), DIMENSIONS), np.float32)
        np.add.at(sums, target, own[source])
        blocks.append(sums / np.bincount(target, minlength=len(own)).clip(1)[:, None])
    return np.hstack(blocks, dtype=np.float32)
