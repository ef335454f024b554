"""The boxes and words of a node, for `Node.anchors`."""

from weakref import WeakKeyDictionary

import strawberry
from msgspec.structs import replace

from scenebase.retrieval.anchors import GraphAnchors
from scenebase.retrieval.results import Anchors
from scenebase.schema import Document, Graph
from scenebase.service.graphql.context import Context, Info

_by_request: WeakKeyDictionary[Context, dict[object, tuple[Graph, GraphAnchors]]] = (
    WeakKeyDictionary()
)


@strawberry.type(description="Characters `start` up to `end` of the text whose `ref` is `text`.")
class Words:
    text: str
    start: int
    end: int
    content: str


def node_anchors(info: Info, graph: Graph, position: int, text: str | None) -> Anchors:
    """`text` is the key of the text that a graph describes, if the graph is not stored."""
    context = info.context
    known = _by_request.setdefault(context, {})
    if (id(graph), text) not in known:
        key, _, ref = (text or "").partition("#")
        placed = graph if graph.document else replace(graph, document=key, text=ref or None)
        # Holding the graph keeps its id from being used again.
        known[id(graph), text] = graph, GraphAnchors(_whole(context, placed.document), placed)
    found = known[id(graph), text][1].of(position)
    context.spend([*found.boxes, *found.words])
    return found


def _whole(context: Context, key: str) -> Document:
    for document in context.documents[key] if key else ():
        return replace(document, texts=context.texts[key], graphs=context.graphs[key])
    return Document(key)
