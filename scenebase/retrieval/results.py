"""What a search or a pattern returns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, overload

from msgspec import Struct

from scenebase.lexicon.wordnet import Synset
from scenebase.schema import Box, Document, Graph
from scenebase.support.tabular import TableRow, Tabular, cell_html, table_html


class Words(Struct, frozen=True):
    """Characters `start` up to `end` of the document's text with the ref `text`."""

    text: str
    start: int
    end: int
    content: str


class Anchors(Struct):
    """Where a node is in its document."""

    boxes: list[Box]
    lender: str | None
    """The dataset or run whose boxes these are, if they are another graph's."""
    words: list[Words]


class FoundNode(Struct):
    name: str
    source: str
    """The dataset or run of its graph, or `(parsed)` for a text that indexing parsed."""
    graph: str | None
    """The graph's key; None for a parse that only the index holds."""
    index: int
    """Its position in that graph."""
    boxes: list[Box]
    """Its own boxes, or else those that it borrows."""
    words: list[Words]


class TupleMatch(Struct):
    tuple: list[str]
    """From the query: an object, an object and an attribute, or a subject, label and object."""
    found: list[str]
    """The same in the document's own labels."""
    strength: float
    """1 for the same words, and less for a synonym or a hyponym."""
    nodes: list[FoundNode]
    words: list[Words]

    @property
    def boxes(self) -> list[Box]:
        return [box for node in self.nodes for box in node.boxes]


class Hit(Struct, TableRow):
    COLUMNS: ClassVar[tuple[str, ...]] = ("id", "key", "score", "is_match", "matched", "missed")

    id: str
    key: str
    score: float
    matches: list[TupleMatch] = []
    missed: list[list[str]] = []
    document: Document | None = None
    """With its texts, its datasets' graphs and the graphs that were searched. Like `matches`,
    `missed` and `related`, it is filled in when explaining."""
    is_match: bool = True
    """False for a document that is only among the nearest."""
    related: list[TupleMatch] = []
    """Words of the query that no match accounts for, with the document's nearest word."""

    @property
    def matched(self) -> list[list[str]]:
        return [match.tuple for match in self.matches]


class Results(Struct, Tabular):
    """A page of hits, with the matches first; iterate over it or index it."""

    hits: list[Hit]
    total: int
    """On all pages: the matches, and the nearest, which hold a word of the query or one like it."""
    graph: Graph
    """The query as it was parsed."""
    match_count: int = 0
    match_count_exact: bool = True
    """False if there were too many to verify, and `match_count` is an estimate."""
    tuples: list[list[str]] = []
    """What a match must have. `["no", "hat"]` is a thing that it must not."""
    pattern: str = ""
    """The same as a pattern for `match`, which takes no synonyms."""
    respelt: dict[str, str] = {}
    """Words of the query that were taken for slips, with what was searched for."""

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

    def _table(self) -> tuple[Sequence[str], Iterable[TableRow]]:
        return Hit.COLUMNS, self.hits

    def _repr_html_(self) -> str:
        from scenebase.drawing.notebook import preview_html

        columns = Hit.COLUMNS[1:]
        rows = (
            [
                preview_html(hit.document, [box for match in hit.matches for box in match.boxes]),
                *(cell_html(hit[column]) for column in columns),
            ]
            for hit in self.hits
        )
        return table_html(["", *columns], rows)


class Match(Struct, TableRow):
    COLUMNS: ClassVar[tuple[str, ...]] = ("id", "key")

    id: str
    key: str
    nodes: dict[str, FoundNode]
    """By the pattern's name for each node."""
    labels: dict[str, str]
    """The value of each variable that stands for an edge's label or an attribute."""

    def as_row(self) -> dict[str, Any]:
        names = {name: node.name for name, node in self.nodes.items()}
        own = {"id": self.id, "key": self.key}
        return own | names | self.labels | own


class Matches(Struct, Tabular):
    matches: list[Match]
    total: int
    documents: int
    """How many documents have a match."""
    facets: dict[str, list[tuple[str, int]]]
    """For each node and variable, its commonest values, with their numbers of matches. A node
    with several names counts under each."""

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)

    def _table(self) -> tuple[Sequence[str], Iterable[TableRow]]:
        return [*Match.COLUMNS, *self.facets], self.matches


class FoundSynset(Synset, frozen=True):
    score: float | None
    """1 for a sense of the very word; None in a listing."""
    count: int
    """How many nodes, attributes and edges carry it."""
    examples: list[str]
    """Keys of the documents that use it most."""
