"""Mutations that store a text or a graph."""

import dataclasses
from collections.abc import Sized
from typing import Any

import msgspec
import strawberry
from strawberry.scalars import JSON

from scenebase import schema, store
from scenebase.schema.notation import parse_graph
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.types import Graph, Text, returns


@strawberry.input
class SpanInput:
    start: int
    end: int
    text: str | None = None


@strawberry.input
class BoxInput:
    x: float
    y: float
    width: float
    height: float
    id: str | None = None
    picture: str | None = None
    author: str | None = None
    state: str | None = None


@strawberry.input
class AttributeInput:
    name: str
    synset: str | None = None
    span: SpanInput | None = None
    score: float | None = None


@strawberry.input
class NodeInput:
    names: list[str]
    id: str | None = None
    synsets: list[str] | None = None
    attributes: list[AttributeInput] | None = None
    boxes: list[BoxInput] | None = None
    spans: list[SpanInput] | None = None
    tag: str | None = None
    count: int | None = None
    score: float | None = None
    chain: str | None = None
    negated: bool | None = None
    extra: JSON | None = None


@strawberry.input(description="`subject` and `object` are positions in `nodes`, from 0.")
class EdgeInput:
    subject: int
    label: str
    object: int
    id: str | None = None
    synsets: list[str] | None = None
    spans: list[SpanInput] | None = None
    score: float | None = None
    extra: JSON | None = None


@strawberry.input
class GraphInput:
    nodes: list[NodeInput]
    edges: list[EdgeInput] | None = None
    boxes: list[BoxInput] | None = None
    kind: str | None = None
    extra: JSON | None = None


@strawberry.input(description="`of` is the key of the document or text that the graph describes.")
class Prediction:
    of: str
    graph: GraphInput | None = None
    notation: str | None = None


def graph_from(info: Info, graph: GraphInput | JSON | None, notation: str | None) -> schema.Graph:
    """`graph` may also be what `Graph.json` gives."""
    if (graph is None) == (notation is None):
        raise schema.ScenebaseError("Give either `graph` or `notation`.")
    try:
        if notation is None:
            made = msgspec.convert(_given(graph), schema.Graph)
        else:
            made = parse_graph(notation)
    except msgspec.ValidationError as error:
        raise schema.ScenebaseError(f"The graph is not valid: {error}.") from error
    info.context.limits.check("graph_size", _size(made))
    return made


def _size(graph: schema.Graph) -> int:
    """A node or edge counts once with its first name, synset, box and span."""
    lists: list[Sized] = [
        each for n in graph.nodes for each in (n.names, n.synsets, n.boxes, n.spans)
    ]
    lists += [each for edge in graph.edges for each in (edge.synsets, edge.spans)]
    further = sum(len(each) - 1 for each in lists if each)
    attributes = sum(len(node.attributes) for node in graph.nodes)
    return len(graph.nodes) + len(graph.edges) + len(graph.boxes) + attributes + further


def _given(value: Any) -> Any:
    """An input as plain values, without the fields that were left out."""
    if isinstance(value, list):
        return [_given(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {name: _given(item) for name, item in vars(value).items() if item is not None}
    return value


@strawberry.type
class EditingMutation:
    @returns(Text, "Add a text, or replace the one of that `id`. Makes a new document or dataset.")
    def store_text(
        self,
        info: Info,
        document: str,
        dataset: str,
        content: str,
        id: str | None = None,
        kind: str = "caption",
        language: str = "en",
        split: str | None = None,
    ) -> schema.Text:
        info.context.limits.check("text_length", len(content))
        given: dict[str, Any] = {"id": id, "kind": kind, "language": language, "split": split}
        text = info.context.library.store_text(document, content, dataset=dataset, **given)
        info.context.refresh()
        return next(info.context.snapshot.texts(store.Filter(keys=[text.key])), text)

    @returns(Graph, "Store a source's graph of a document, or of its text with the ref `text`.")
    def store_graph(
        self,
        info: Info,
        document: str,
        source: str,
        graph: GraphInput | None = None,
        notation: str | None = None,
        text: str | None = None,
    ) -> schema.Graph:
        given = graph_from(info, graph, notation)
        stored = info.context.library.store_graph(document, given, source=source, text=text)
        info.context.refresh()
        return next(info.context.snapshot.graphs(store.Filter(keys=[stored.key])), stored)

    @strawberry.mutation(description="Store predictions as a run. Returns their number.")
    def store_run(
        self,
        info: Info,
        name: str,
        dataset: str,
        predictions: list[Prediction],
        split: str | None = None,
        append: bool = False,
        replace: bool = False,
    ) -> int:
        info.context.limits.check("page_size", len(predictions))
        pairs = [(each.of, graph_from(info, each.graph, each.notation)) for each in predictions]
        stored = info.context.library.store_run(
            name, pairs, dataset=dataset, split=split, append=append, replace=replace
        )
        info.context.refresh()
        return stored
