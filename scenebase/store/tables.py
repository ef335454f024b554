"""The tables of the property graph.

A revision of a document, text, graph, source or lookup is a row with a *body*, the whole record
as compressed JSON, beside the properties that queries filter on. The nodes and edges of each
graph are also database nodes and relationships.
"""

# A row's id starts with the number of the write that made it, so one write's rows are one range.
SEQUENCE_BITS = 36


def id_range(work: int) -> tuple[int, int]:
    return work << SEQUENCE_BITS, (work + 1) << SEQUENCE_BITS


class Table:
    def __init__(self, label: str, columns: dict[str, str], indexed: tuple[str, ...] = ()) -> None:
        """Neo4j indexes `id` and the `indexed` properties; LadybugDB scans its columns instead."""
        self.label, self.columns, self.indexed = label, columns, indexed

    def seek(self, row: str, column: str, value: str) -> str:
        """A MATCH by an indexed property, with a hint that only Neo4j reads.

        Without it Neo4j keeps to the scan that it planned while the table was small.
        """
        hint = f"/*+ USING INDEX SEEK {row}:{self.label}({column}) +*/"
        return f"MATCH ({row}:{self.label} {{{column}: {value}}}) {hint}"


def _revisions(label: str, indexed: tuple[str, ...], **columns: str) -> Table:
    # `position` is the id of a record's first revision: load order, which edits do not disturb.
    common = {"id": "INT64", "work": "INT64", "retired": "INT64", "position": "INT64"}
    return Table(label, {**common, "key": "STRING", **columns}, ("retired", "position", *indexed))


_OF_A_DOCUMENT = dict.fromkeys(["document", "source", "kind", "split", "origin"], "STRING")

DOCUMENTS = _revisions("SbDocument", ("key",), kind="STRING", facets="INT64[]")
TEXTS = _revisions("SbText", ("document", "source"), **_OF_A_DOCUMENT, language="STRING")
GRAPHS = _revisions(
    "SbGraph", ("document", "source"), **_OF_A_DOCUMENT, text="STRING", nodes="INT64", edges="INT64"
)
SOURCES = _revisions("SbSource", ("key",))
LOOKUPS = _revisions("SbLookup", ("key",), source="STRING")
REVISIONS = (DOCUMENTS, TEXTS, GRAPHS, SOURCES, LOOKUPS)

# The n-th node or edge of a graph has the id `graph + 1 + n`.
NODES = Table(
    "SbNode",
    {
        "id": "INT64",
        "graph": "INT64",
        "name": "STRING",
        "synset": "STRING",
        "attributes": "STRING[]",
    },
    ("name",),
)
EDGES = Table("SbEdge", {"id": "INT64", "label": "STRING", "synset": "STRING"})

CHANGES = Table("SbChange", {"id": "INT64", "work": "INT64"}, ("work",))
COMMITS = Table("SbCommit", {"id": "INT64", "work": "INT64", "retires": "BOOL", "at": "INT64"})
STATE = Table("SbState", {"id": "INT64", "turn": "INT64", "json": "STRING"})

DOCUMENT_COLUMNS = {DOCUMENTS: "key", TEXTS: "document", GRAPHS: "document"}
"""Where the rows that belong to a document have its key."""

NODE_TABLES = (*REVISIONS, NODES, CHANGES, COMMITS, STATE)
