"""The model as GraphQL types.

A resolver returns the model's own record wherever one of these types is declared, so nothing is
copied. Only nodes, edges and pictures are wrapped, since they do not know their owner.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Optional, TypeVar

import msgspec
import strawberry
from strawberry import Parent
from strawberry.scalars import JSON

from scenebase import schema
from scenebase.retrieval import results
from scenebase.schema.notation import format_graph
from scenebase.service.graphql.anchors import Words, node_anchors
from scenebase.service.graphql.context import Info
from scenebase.service.pictures import picture_address, picture_size

Record = TypeVar("Record")


def returns(graphql_type: object, description: str | None = None) -> Any:
    """Declares a field whose resolver gives model records in place of `graphql_type`."""
    return strawberry.field(graphql_type=graphql_type, description=description)


def _weighed(name: str, graphql_type: Any) -> Any:
    def resolve(record: Parent[Any], info: Info) -> Any:
        return info.context.weigh(getattr(record, name))

    return strawberry.field(resolve, graphql_type=graphql_type)


class PlacedNode:
    __slots__ = ("graph", "index", "node")

    def __init__(self, graph: schema.Graph, index: int) -> None:
        self.graph, self.index, self.node = graph, index, graph.nodes[index]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.node, name)


class PlacedEdge:
    __slots__ = ("edge", "graph", "index")

    def __init__(self, graph: schema.Graph, index: int) -> None:
        self.graph, self.index, self.edge = graph, index, graph.edges[index]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.edge, name)


class PlacedPicture(NamedTuple):
    document: str
    picture: schema.Picture


@strawberry.type(description="Characters `start` up to `end`, counted in Unicode code points.")
class Span:
    start: int
    end: int
    text: str | None = strawberry.field(description="The text's `ref`, if not the graph's own.")


@strawberry.type(description="Pixels of the original picture, from its top left corner.")
class Box:
    x: float
    y: float
    width: float
    height: float
    id: str | None
    picture: str = strawberry.field(description="The `id` of the picture that it is on.")
    author: str | None

    @strawberry.field(description="For a box of an action: doing, done or uncertain.")
    @staticmethod
    def state(box: Parent[schema.Box]) -> str | None:
        return box.state if isinstance(box, schema.LinkedBox) else None


@strawberry.type(description="Where a node is in its document.")
class Anchors:
    boxes: list[Box] = strawberry.field(
        description="Its own; in a graph without boxes, its phrase's region, or else those of its "
        "mention or of its namesakes in the image."
    )
    lender: str | None = strawberry.field(description="The source of borrowed boxes.")
    words: list[Words] = strawberry.field(description="By its spans, or else by its name.")


@strawberry.type
class Attribute:
    name: str
    synset: str | None
    span: Span | None
    score: float | None


@strawberry.type(description="An object, a word or an entity.")
class Node:
    index: int = strawberry.field(description="Its position in its graph, from 0.")
    id: str | None = strawberry.field(description="The source's own id.")
    name: str = strawberry.field(description="The first name, in lower case.")
    names: list[str]
    synsets: list[str]
    tag: str | None
    count: int | None
    score: float | None
    chain: str | None
    negated: bool
    extra: JSON = _weighed("extra", JSON)
    graph: "Graph"

    @returns(list[Attribute])
    @staticmethod
    def attributes(placed: Parent[PlacedNode], info: Info) -> list[schema.Attribute]:
        return info.context.spend(placed.node.attributes)

    @returns(list[Box])
    @staticmethod
    def boxes(placed: Parent[PlacedNode], info: Info) -> Sequence[schema.Box]:
        return info.context.spend(placed.node.boxes)

    @returns(list[Span])
    @staticmethod
    def spans(placed: Parent[PlacedNode], info: Info) -> list[schema.Span]:
        return info.context.spend(placed.node.spans)

    @returns(Anchors, "For a graph that is not stored, `text` is the key of the text it describes.")
    @staticmethod
    def anchors(placed: Parent[PlacedNode], info: Info, text: str | None = None) -> results.Anchors:
        return node_anchors(info, placed.graph, placed.index, text)


@strawberry.type(description="In syntax and flow graphs it runs from a dependent to its head.")
class Edge:
    index: int = strawberry.field(description="Its position in its graph, from 0.")
    id: str | None = strawberry.field(description="The source's own id.")
    label: str = strawberry.field(description="As the source spelled it.")
    synsets: list[str]
    score: float | None
    spans: list[Span]
    extra: JSON = _weighed("extra", JSON)
    graph: "Graph"

    @returns(Node)
    @staticmethod
    def subject(placed: Parent[PlacedEdge]) -> PlacedNode:
        return PlacedNode(placed.graph, placed.edge.subject)

    @returns(Node)
    @staticmethod
    def object(placed: Parent[PlacedEdge]) -> PlacedNode:
        return PlacedNode(placed.graph, placed.edge.object)


@strawberry.type(description="What one dataset or run says of a document or of one of its texts.")
class Graph:
    kind: str = strawberry.field(description="scene, syntax or flow")
    source: str = strawberry.field(description="Its dataset or run; empty if it is not stored.")
    author: str | None
    split: str | None
    extra: JSON = _weighed("extra", JSON)

    @strawberry.field(description="Null if it is not stored.")
    @staticmethod
    def key(graph: Parent[schema.Graph]) -> str | None:
        return graph.key if graph.document else None

    @returns(JSON, "The whole record, as a backup holds it.")
    @staticmethod
    def json(graph: Parent[schema.Graph], info: Info) -> object:
        return info.context.weigh(msgspec.to_builtins(graph))

    @strawberry.field(description="The graph in FACTUAL's notation.")
    @staticmethod
    def notation(graph: Parent[schema.Graph], info: Info, identifiers: bool = False) -> str:
        return info.context.weigh(format_graph(graph, identifiers=identifiers))

    @returns(list[Node])
    @staticmethod
    def nodes(graph: Parent[schema.Graph], info: Info) -> list[PlacedNode]:
        return [PlacedNode(graph, index) for index in info.context.spend(range(len(graph.nodes)))]

    @returns(list[Edge])
    @staticmethod
    def edges(graph: Parent[schema.Graph], info: Info) -> list[PlacedEdge]:
        return [PlacedEdge(graph, index) for index in info.context.spend(range(len(graph.edges)))]

    @returns(list[Box], "Boxes that no node links to.")
    @staticmethod
    def boxes(graph: Parent[schema.Graph], info: Info) -> Sequence[schema.Box]:
        return info.context.spend(graph.boxes)

    @strawberry.field
    @staticmethod
    def node_count(graph: Parent[schema.Graph]) -> int:
        return len(graph.nodes)

    @strawberry.field
    @staticmethod
    def edge_count(graph: Parent[schema.Graph]) -> int:
        return len(graph.edges)

    @returns(Optional["Document"])
    @staticmethod
    def document(graph: Parent[schema.Graph], info: Info) -> schema.Document | None:
        return document_named(info, graph.document) if graph.document else None

    @returns(Optional["Text"], "The text that it describes; null for the whole document.")
    @staticmethod
    def text(graph: Parent[schema.Graph], info: Info) -> schema.Text | None:
        texts = graph.earlier_texts or (info.context.texts[graph.document] if graph.text else ())
        return next((text for text in texts if text.ref == graph.text), None)

    @returns(
        list["Text"],
        "The words that an annotation was made on, if they have since been changed or deleted. "
        "Its `text` and its spans are then of these.",
    )
    @staticmethod
    def earlier_texts(graph: Parent[schema.Graph], info: Info) -> list[schema.Text]:
        return info.context.spend(graph.earlier_texts)


@strawberry.type(description="A caption, paragraph, phrase or recipe step.")
class Text:
    key: str
    ref: str = strawberry.field(description="Its name within its document.")
    id: str
    content: str = _weighed("content", str)
    dataset: str
    kind: str
    language: str
    split: str | None
    step: int | None
    box: Box | None
    original: str | None = strawberry.field(description="The `ref` of the text it translates.")
    extra: JSON = _weighed("extra", JSON)

    @returns(Optional["Document"])
    @staticmethod
    def document(text: Parent[schema.Text], info: Info) -> schema.Document | None:
        return document_named(info, text.document)

    @returns(list[Graph])
    @staticmethod
    def graphs(
        text: Parent[schema.Text], info: Info, source: str | None = None, kind: str | None = None
    ) -> list[schema.Graph]:
        graphs = having(info.context.graphs[text.document], text=text.ref, source=source, kind=kind)
        is_present = text in info.context.texts[text.document]
        of_these_words = [
            graph
            for graph in graphs
            if (text in graph.earlier_texts if graph.earlier_texts else is_present)
        ]
        return info.context.spend(of_these_words)


@strawberry.type
class Picture:
    @strawberry.field(description="Empty for an image's only picture.")
    @staticmethod
    def id(placed: Parent[PlacedPicture]) -> str:
        return placed.picture.id

    @strawberry.field
    @staticmethod
    def step(placed: Parent[PlacedPicture]) -> int | None:
        return placed.picture.step

    @strawberry.field(description="Where the source says that it is. The server never fetches it.")
    @staticmethod
    def url(placed: Parent[PlacedPicture]) -> str | None:
        return placed.picture.url

    @strawberry.field(description="Its address on this server, if its file was loaded.")
    @staticmethod
    def src(placed: Parent[PlacedPicture], size: int = 1600) -> str | None:
        return picture_address(placed.document, placed.picture, size)

    @strawberry.field
    @staticmethod
    def width(placed: Parent[PlacedPicture]) -> int | None:
        return picture_size(placed.picture)[0]

    @strawberry.field
    @staticmethod
    def height(placed: Parent[PlacedPicture]) -> int | None:
        return picture_size(placed.picture)[1]


@strawberry.type
class Membership:
    dataset: str
    split: str | None


@strawberry.type(description="One image or recipe.")
class Document:
    key: str = strawberry.field(description="A collection and an id, as in `vg:2325192`.")
    id: str
    kind: str = strawberry.field(description="image or recipe")
    fields: JSON = _weighed("fields", JSON)

    @strawberry.field
    @staticmethod
    def datasets(document: Parent[schema.Document]) -> list[Membership]:
        return [Membership(dataset=name, split=split) for name, split in document.datasets.items()]

    @returns(list[Picture])
    @staticmethod
    def pictures(document: Parent[schema.Document], info: Info) -> list[PlacedPicture]:
        return [PlacedPicture(document.key, each) for each in info.context.spend(document.pictures)]

    @returns(list[Text])
    @staticmethod
    def texts(
        document: Parent[schema.Document],
        info: Info,
        dataset: str | None = None,
        kind: str | None = None,
        language: str | None = None,
    ) -> list[schema.Text]:
        texts = info.context.texts[document.key]
        return info.context.spend(having(texts, dataset=dataset, kind=kind, language=language))

    @returns(list[Graph], "Its own graphs and those of its texts.")
    @staticmethod
    def graphs(
        document: Parent[schema.Document],
        info: Info,
        source: str | None = None,
        kind: str | None = None,
    ) -> list[schema.Graph]:
        graphs = info.context.graphs[document.key]
        return info.context.spend(having(graphs, source=source, kind=kind))


def document_named(info: Info, key: str) -> schema.Document | None:
    return next(iter(info.context.documents[key]), None)


def having(records: list[Record], **wanted: str | None) -> list[Record]:
    given = [(name, value) for name, value in wanted.items() if value is not None]
    return [r for r in records if all(getattr(r, name) == value for name, value in given)]
