"""What the formats of detector output share."""

from pathlib import PurePosixPath

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.keys import corpus_key, document_key
from scenebase.schema import Document, Edge, Graph, LinkedBox, Node

Corners = tuple[int | float, int | float, int | float, int | float]


def box_between(corners: Corners) -> LinkedBox:
    left, top, right, bottom = corners
    if right < left or bottom < top:
        raise BadRecord(f"the box {list(corners)} is not x1, y1, x2, y2")
    return LinkedBox(left, top, right - left, bottom - top)


def box_around(xs: list[float], ys: list[float]) -> LinkedBox:
    """The box around some points, to a hundredth of a pixel."""
    left, top = min(xs), min(ys)
    sides = (round(side, 2) for side in (left, top, max(xs) - left, max(ys) - top))
    x, y, width, height = (int(side) if side % 1 == 0 else side for side in sides)
    return LinkedBox(x, y, width, height)


def label_at(labels: list[str], index: int) -> str:
    if not 0 <= index < len(labels):
        raise BadRecord(f"the label {index} is not in the list of {len(labels)} names")
    return labels[index]


def picture_key(path: str, dataset: str) -> str:
    stem = PurePosixPath(path.replace("\\", "/")).stem
    return corpus_key(path) or document_key(dataset, stem)


def detected(
    key: str,
    nodes: list[Node],
    edges: list[Edge],
    dataset: str,
    threshold: float | None,
    context: LoadContext,
) -> Document:
    """A document with what scores at least the threshold. Edges keep their order, a ranking."""
    everything = range(len(nodes))
    if not all(edge.subject in everything and edge.object in everything for edge in edges):
        raise BadRecord(f"a relation names an object beyond the {len(nodes)} that are listed")
    graph = Graph(nodes, edges, source=dataset)
    if threshold is not None:
        kept = [
            at for at, node in enumerate(nodes) if node.score is None or node.score >= threshold
        ]
        moved = {at: position for position, at in enumerate(kept)}
        graph.nodes = [nodes[at] for at in kept]
        graph.edges = [
            Edge(moved[edge.subject], edge.label, moved[edge.object], score=edge.score)
            for edge in edges
            if edge.subject in moved
            and edge.object in moved
            and (edge.score is None or edge.score >= threshold)
        ]
        context.count(f"objects under the threshold {threshold}, left out", len(nodes) - len(kept))
        context.count(
            f"relations under the threshold {threshold}, left out", len(edges) - len(graph.edges)
        )
    return Document(key, {dataset: context.options.split}, graphs=[graph])
