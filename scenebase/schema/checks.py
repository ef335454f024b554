"""What must hold of a record before it is stored."""

import re

from scenebase.schema.document import Document
from scenebase.schema.errors import ScenebaseError
from scenebase.schema.graph import Graph

LONGEST_KEY = 1000
LONGEST_TEXT = 1_000_000
MOST_GRAPH_PARTS = 200_000

_NAME = re.compile(r"[^/#:\x00-\x1f]{1,100}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ScenebaseError(
            f"{name[:120]!r} cannot name a dataset or run. "
            "Use 1 to 100 characters, without '/', '#' or ':'."
        )


def check_graph(graph: Graph, place: str = "A graph") -> None:
    size = len(graph.nodes)
    if size + len(graph.edges) > MOST_GRAPH_PARTS:
        raise ScenebaseError(
            f"{place} is past the limit of {MOST_GRAPH_PARTS:,} nodes and edges. Split it."
        )
    for edge in graph.edges:
        if not (0 <= edge.subject < size and 0 <= edge.object < size):
            raise ScenebaseError(
                f"{place} has {size} nodes, but its edge {edge.label!r} joins nodes "
                f"{edge.subject} and {edge.object}. An edge's ends are positions from 0."
            )


def check_document(document: Document) -> None:
    key = document.key
    if not all(key.partition(":")) or len(key) > LONGEST_KEY or "#" in key:
        raise ScenebaseError(
            f"{key[:120]!r} is not a document key. Write a collection and an id, "
            f"as in vg:2325192, in at most {LONGEST_KEY} characters and without '#'."
        )
    for text in document.texts:
        if len(text.content) > LONGEST_TEXT or len(text.id) > LONGEST_KEY:
            raise ScenebaseError(
                f"A text of {key} is past the limit of {LONGEST_TEXT:,} characters, "
                f"or its id past {LONGEST_KEY}. Shorten it."
            )
    for graph in document.graphs:
        check_graph(graph, f"A graph of {key}")
