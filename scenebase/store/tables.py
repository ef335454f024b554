"""The tables of records, from which everything else is derived.

Each revision of a document, text, graph, source or lookup is a row. Its `body` is the whole record
as compressed JSON, and its other columns are what queries filter on. Rows never change, but for
being marked as `retired`: this is multi-version concurrency control (MVCC).
"""

from scenebase.schema import Document, Graph, Lookup, Source, Text

# A row's id starts with the number of the write that made it, so one write's rows are one range.
SEQUENCE_BITS = 36


def first_id(write: int) -> int:
    return write << SEQUENCE_BITS


class Table:
    def __init__(self, name: str, columns: str, *indexes: str) -> None:
        """Columns are separated by spaces. The first, `id`, is indexed too."""
        self.name = name
        self.label = f"Sb{name.title()}Record"
        self.columns = ("id", *columns.split())
        self.indexes = [tuple(index.split()) for index in indexes]


def _revisions(name: str, columns: str, *indexes: str) -> Table:
    # `created` and `retired` are numbers of writes. `position` is the id of the record's first
    # revision: load order, which edits do not disturb.
    return Table(
        name, f"created retired position key {columns} body", "retired", "position", *indexes
    )


_OF_A_DOCUMENT = "document source kind split origin"

# `facets` and `ordering` serve the filters; see `filters.py`.
DOCUMENTS = _revisions("document", "kind facets ordering", "key")
TEXTS = _revisions("text", f"{_OF_A_DOCUMENT} language", "document", "source position")
# The n-th node or edge of a graph has the id `graph + 1 + n`, which no row takes.
GRAPHS = _revisions(
    "graph", f"{_OF_A_DOCUMENT} text author nodes edges", "document", "source position"
)
SOURCES = _revisions("source", "", "key")
LOOKUPS = _revisions("lookup", "source", "key", "source position")
REVISIONS = (DOCUMENTS, TEXTS, GRAPHS, SOURCES, LOOKUPS)

CHANGES = Table("change", "created body", "created")
COMMITS = Table("commit", "created retires at", "created")
ALL_TABLES = (*REVISIONS, CHANGES, COMMITS)

TABLES: dict[type, Table] = {
    Document: DOCUMENTS,
    Text: TEXTS,
    Graph: GRAPHS,
    Source: SOURCES,
    Lookup: LOOKUPS,
}
