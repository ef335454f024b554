"""The labels, relationship types and properties that a user of Cypher sees; see docs/cypher.md."""

from typing import Any

Columns = dict[str, Any]
"""A list or an Arrow array for each column."""


class NodeTable:
    def __init__(self, label: str, properties: str) -> None:
        """Properties are strings unless they have a type after a colon. The first is unique."""
        self.label = label
        self.types = _types(properties)
        self.key = next(iter(self.types))


class LinkTable:
    def __init__(self, label: str, start: NodeTable, end: NodeTable, properties: str = "") -> None:
        """Its rows have the keys of their nodes as `start` and `end`, and then the properties."""
        self.label, self.start, self.end = label, start, end
        self.properties = _types(properties)
        self.types = {"start": start.types[start.key], "end": end.types[end.key], **self.properties}


def _types(properties: str) -> dict[str, str]:
    declared = (each.partition(":") for each in properties.split())
    return {name: kind or "STRING" for name, _, kind in declared}


GraphTable = NodeTable | LinkTable
GraphRows = dict[GraphTable, Columns]

_OF_A_THING = (
    "id:INT64 name synset attributes:STRING[] tag count:INT64 score:DOUBLE "
    "x:DOUBLE y:DOUBLE width:DOUBLE height:DOUBLE"
)
_OF_A_RELATION = "id:INT64 label synset score:DOUBLE"

# `revision`, and a graph's `id`, are the ids of the records that the nodes were made from.
# Each of a document's `fields` becomes a property of its own.
DOCUMENT = NodeTable("SbDocument", "key kind datasets:STRING[] revision:INT64 fields:MAP")
PICTURE = NodeTable("SbPicture", "key path url width:INT64 height:INT64 step:INT64")
TEXT = NodeTable(
    "SbText", "key content kind language source split step:INT64 document revision:INT64"
)
GRAPH = NodeTable(
    "SbGraph", "id:INT64 key kind source split author document text nodes:INT64 edges:INT64"
)
NODE = NodeTable("SbNode", _OF_A_THING)
ABSENT = NodeTable("SbAbsent", _OF_A_THING)
SYNSET = NodeTable("SbSynset", "id lemmas:STRING[] gloss")
NODE_TABLES = (DOCUMENT, PICTURE, TEXT, GRAPH, NODE, ABSENT, SYNSET)

HAS_PICTURE = LinkTable("HAS_PICTURE", DOCUMENT, PICTURE)
HAS_TEXT = LinkTable("HAS_TEXT", DOCUMENT, TEXT)
HAS_GRAPH = LinkTable("HAS_GRAPH", DOCUMENT, GRAPH)
DESCRIBES = LinkTable("DESCRIBES", GRAPH, TEXT)
HAS_NODE = LinkTable("HAS_NODE", GRAPH, NODE)
HAS_ABSENT = LinkTable("HAS_ABSENT", GRAPH, ABSENT)
EDGE = LinkTable("SbEdge", NODE, NODE, _OF_A_RELATION)
SENSE = LinkTable("SENSE", NODE, SYNSET)
HYPERNYM = LinkTable("HYPERNYM", SYNSET, SYNSET)
DENIED = {
    (start is ABSENT, end is ABSENT): LinkTable("SbDenied", start, end, _OF_A_RELATION)
    for start in (NODE, ABSENT)
    for end in (NODE, ABSENT)
}
"""By whether the subject and the object are absent."""
LINK_TABLES = (
    *(HAS_PICTURE, HAS_TEXT, HAS_GRAPH, DESCRIBES, HAS_NODE, HAS_ABSENT),
    *(EDGE, *DENIED.values(), SENSE, HYPERNYM),
)
