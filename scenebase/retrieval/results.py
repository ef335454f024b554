"""What a search or a pattern returns."""

from collections.abc import Iterator
from typing import overload

from msgspec import Struct

from scenebase.lexicon.wordnet import Synset
from scenebase.schema import Box, Document, Graph


class Words(Struct, frozen=True):
    """Characters `start` up to `end` of the document's text with the ref `text`."""

    text: str
    start: int
    end: int
    content: str


class FoundNode(Struct):
    name: str
    source: str
    """The dataset or run of its graph, or `(parsed)` for a text that indexing parsed."""
    graph: str | None
    """The graph's key; None for a parse that only the index holds."""
    index: int
    """Its position in that graph."""
    boxes: list[Box]
    """Its own boxes, or else that of the region phrase or mention that it came from."""
    words: list[Words]


class TupleMatch(Struct):
    tuple: list[str]
    """From the query: an object, an object and an attribute, or a subject, label and object."""
    found: list[str]
    """The same in the document's own labels."""
    strength: float
    """1 for the same words, less for a synonym, a hyponym or a related word."""
    nodes: list[FoundNode]
    words: list[Words]

    @property
    def boxes(self) -> list[Box]:
        return [box for node in self.nodes for box in node.boxes]


class Hit(Struct):
    id: str
    key: str
    score: float
    matches: list[TupleMatch] = []
    missed: list[list[str]] = []
    document: Document | None = None
    """With its texts and graphs. Like `matches` and `missed`, filled in when explaining."""


class Results(Struct):
    """A page of hits; iterate over it or index it."""

    hits: list[Hit]
    total: int
    """On all pages: the documents that hold a word of the query, or a related word."""
    graph: Graph
    """The query as it was parsed."""

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> list[Hit]: ...
    def __getitem__(self, at: int | slice) -> Hit | list[Hit]:
        return self.hits[at]


class Match(Struct):
    id: str
    key: str
    nodes: dict[str, FoundNode]
    """By the pattern's name for each node."""
    labels: dict[str, str]
    """The value of each variable that stands for an edge's label or an attribute."""


class Matches(Struct):
    matches: list[Match]
    total: int
    documents: int
    """How many documents have a match."""
    facets: dict[str, list[tuple[str, int]]]
    """For each node and variable, its commonest values, with their numbers of matches."""


class FoundSynset(Synset, frozen=True):
    score: float | None
    """1 for a sense of the very word; None in a listing."""
    count: int
    """How many nodes, attributes and edges carry it."""
    examples: list[str]
    """Keys of the documents that use it most."""
