"""A graph whose nodes point at words and at boxes.

Fields hold what the source said, in its spelling and order; `normalise` gives the form that is
compared. `extra` keeps, as JSON values, whatever else a format needs to be written back.
"""

from importlib import import_module
from typing import Any, Literal

from msgspec import Struct

GraphKind = Literal["scene", "syntax", "flow"]
TextKind = Literal["caption", "paragraph", "phrase", "sentence", "title", "ingredient", "step"]
BoxState = Literal["doing", "done", "uncertain"]


def normalise(label: str) -> str:
    """Lower case with single spaces."""
    return " ".join(label.lower().split())


def text_ref(dataset: str, text_id: str) -> str:
    """How a graph, span or translation names a text of its own document."""
    return f"{dataset}/{text_id}"


def is_denial(label: str) -> bool:
    return label.lower().split(None, 1)[:1] == ["not"]


class Model(Struct, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """Model objects never form reference cycles, so the garbage collector can skip them."""


class Span(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """Characters `start` up to `end`; `text` is a `Text.ref` if not the graph's own text."""

    start: int
    end: int
    text: str | None = None


class Box(Model):
    """A rectangle in pixels of the original picture, from its top left corner."""

    x: int | float
    y: int | float
    width: int | float
    height: int | float
    id: str | None = None
    picture: str = ""
    author: str | None = None


class LinkedBox(Box):
    """A node's link to a box. Nodes share a box by linking to the same box `id`."""

    state: BoxState | None = None


class Text(Model):
    content: str
    id: str = ""
    """Unique among its dataset's texts of this document."""
    dataset: str = ""
    kind: TextKind = "caption"
    language: str = "en"
    split: str | None = None
    step: int | None = None
    box: Box | None = None
    """The region that a phrase describes."""
    original: str | None = None
    """The `ref` of the text that this one translates."""
    origin: str | None = None
    """The name of a file that users edit. A load that restates this document from that file
    drops the dataset's texts and graphs of that origin which the file no longer has."""
    document: str = ""
    """The document's key; the store fills it in."""
    extra: dict[str, Any] = {}

    @property
    def ref(self) -> str:
        return text_ref(self.dataset, self.id)

    @property
    def key(self) -> str:
        """Unique within a store."""
        return f"{self.document}#{self.ref}"


class Attribute(Model):
    name: str
    synset: str | None = None
    span: Span | None = None
    score: float | None = None


class Node(Model):
    """An object, word or entity. A node without names is an endpoint that no record described."""

    names: list[str] = []
    id: int | str | None = None
    synsets: list[str] = []
    boxes: list[LinkedBox] = []
    attributes: list[Attribute] = []
    spans: list[Span] = []
    tag: str | None = None
    count: int | None = None
    score: float | None = None
    chain: str | None = None
    negated: bool = False
    extra: dict[str, Any] = {}

    @property
    def name(self) -> str:
        return normalise(self.names[0]) if self.names else ""


class Edge(Model):
    """`subject` and `object` are positions in `Graph.nodes`.

    In syntax and flow graphs the subject is the dependent and the object is its head.
    """

    subject: int
    label: str
    object: int
    id: int | str | None = None
    synsets: list[str] = []
    spans: list[Span] = []
    score: float | None = None
    extra: dict[str, Any] = {}

    @property
    def denied(self) -> bool:
        """Whether the label says that the relation does not hold, as `not on` does."""
        return is_denial(self.label)


class Graph(Model):
    """What one source says of a document, or of one of its texts. Cycles are allowed."""

    nodes: list[Node] = []
    edges: list[Edge] = []
    kind: GraphKind = "scene"
    source: str = ""
    """The dataset or run that it belongs to."""
    text: str | None = None
    """The `Text.ref` of the text that it describes, or None for the whole document."""
    id: str = ""
    """Tells apart graphs that agree in source, kind and text, such as two annotators'."""
    author: str | None = None
    split: str | None = None
    boxes: list[Box] = []
    """Boxes that no node links to."""
    parts: list[str] = []
    """For a corpus that spreads one graph over several files, the kinds of file merged so far."""
    origin: str | None = None
    """As `Text.origin`."""
    document: str = ""
    """The document's key; the store fills it in."""
    extra: dict[str, Any] = {}
    earlier_texts: list[Text] = []
    """For an annotation whose words were later changed or deleted, the texts as they were when it
    was made. Its spans point into these. The store fills it in."""

    def texts_used(self) -> set[str]:
        """The refs of the texts that it describes or points into."""
        if self.text:
            return {self.text}
        return {span.text for node in self.nodes for span in node.spans if span.text}

    def affirms(self, edge: Edge) -> bool:
        """Whether an edge is a fact: it is not denied, and neither of its ends is absent."""
        nodes = self.nodes
        return not (edge.denied or nodes[edge.subject].negated or nodes[edge.object].negated)

    @property
    def ref(self) -> str:
        """Unique within a document."""
        return f"{self.source}/{self.kind}/{self.id}/{self.text or ''}"

    @property
    def key(self) -> str:
        """Unique within a store."""
        return f"{self.document}#{self.ref}"

    def _repr_svg_(self) -> str:
        """For Jupyter. Drawing is a higher layer, so it is found by name and only when asked."""
        svg: str = import_module("scenebase.drawing").graph_svg(self)
        return svg
