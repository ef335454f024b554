"""Records as rows of the property graph, column by column."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, compress, repeat
from typing import Any

from scenebase.lexicon import wordnet
from scenebase.schema import Document, Edge, Graph, Node, Text, normalise
from scenebase.schema.fields import field_text
from scenebase.schema.graph import is_denial
from scenebase.store.graph import schema
from scenebase.store.graph.schema import Columns, GraphRows, GraphTable

_LONGEST_LABEL = 100


@lru_cache(1 << 17)
def stored_label(label: str) -> str:
    """A label as the graph has it: normalised, and short enough for Neo4j's indexes."""
    stored = normalise(label)
    if len(stored) <= _LONGEST_LABEL:
        return stored
    return stored[:_LONGEST_LABEL] + hashlib.sha256(stored.encode()).hexdigest()[:16]


@lru_cache(4096)
def property_name(field_name: str) -> str:
    """The name under which a document has a field: one that a query can spell without quotes."""
    name = re.sub(r"\W", "_", stored_label(field_name))
    return name if name[:1].isalpha() and name not in schema.DOCUMENT.types else f"field_{name}"


def properties_of(document: Document) -> dict[str, Any]:
    return {property_name(name): _property(value) for name, value in document.fields.items()}


def _property(value: Any) -> Any:
    if isinstance(value, list):
        return [field_text(item) for item in value]
    plain = isinstance(value, str | float) or isinstance(value, int) and _whole(value) is not None
    return value if plain else field_text(value)


def _whole(number: int | None) -> int | None:
    return None if number is None or abs(number) >= 2**63 else number


def _columns(table: GraphTable, rows: Sequence[Sequence[Any]]) -> GraphRows:
    if not rows:
        return {}
    return {table: dict(zip(table.types, map(list, zip(*rows, strict=True)), strict=True))}


def document_rows(ids: Sequence[int], documents: Sequence[Document]) -> GraphRows:
    own = [
        (each.key, each.kind, list(each.datasets), revision, properties_of(each))
        for revision, each in zip(ids, documents, strict=True)
    ]
    pictures = [(each.key, picture) for each in documents for picture in each.pictures]
    described = [
        (f"{key}#{p.id}", p.path, p.url, _whole(p.width), _whole(p.height), _whole(p.step))
        for key, p in pictures
    ]
    return (
        _columns(schema.DOCUMENT, own)
        | _columns(schema.PICTURE, described)
        | _columns(schema.HAS_PICTURE, [(key, f"{key}#{p.id}") for key, p in pictures])
    )


def text_rows(ids: Sequence[int], texts: Sequence[Text]) -> GraphRows:
    own = [
        (t.key, t.content, t.kind, t.language, t.dataset, t.split, _whole(t.step), t.document, row)
        for row, t in zip(ids, texts, strict=True)
    ]
    links = [(text.document, row[0]) for text, row in zip(texts, own, strict=True)]
    return _columns(schema.TEXT, own) | _columns(schema.HAS_TEXT, links)


def graph_rows(ids: Sequence[int], graphs: Sequence[Graph]) -> GraphRows:
    numbered = list(zip(ids, graphs, strict=True))
    own = [
        (
            n,
            g.key,
            g.kind,
            g.source,
            g.split,
            g.author,
            g.document,
            g.text,
            len(g.nodes),
            len(g.edges),
        )
        for n, g in numbered
    ]
    described = [
        (n, f"{g.document}#{g.text}") for n, g in numbered if g.text and not g.earlier_texts
    ]
    return (
        _columns(schema.GRAPH, own)
        | _columns(schema.HAS_GRAPH, [(graph.document, n) for n, graph in numbered])
        | _columns(schema.DESCRIBES, described)
        | _element_rows(numbered)
    )


def _element_rows(graphs: list[tuple[int, Graph]]) -> GraphRows:
    """This is the inner loop of a load, so it works on whole columns."""
    nodes = [node for _, graph in graphs for node in graph.nodes]
    edges = [edge for _, graph in graphs for edge in graph.edges]
    node_ids = list(chain(*(range(n + 1, n + 1 + len(g.nodes)) for n, g in graphs)))
    holders = {"start": list(chain(*(repeat(n, len(g.nodes)) for n, g in graphs))), "end": node_ids}
    things = {"id": node_ids, **_node_columns(nodes)}
    relations = {
        "start": [n + 1 + edge.subject for n, graph in graphs for edge in graph.edges],
        "end": [n + 1 + edge.object for n, graph in graphs for edge in graph.edges],
        "id": list(chain(*(range(n + 1, n + 1 + len(g.edges)) for n, g in graphs))),
        **_edge_columns(edges),
    }
    rows: GraphRows = {schema.NODE: things, schema.HAS_NODE: holders, schema.EDGE: relations}
    negated = [node.negated for node in nodes]
    if any(negated) or any(map(is_denial, set(relations["label"]))):
        present = [not flag for flag in negated]
        rows |= {schema.NODE: _kept(things, present), schema.HAS_NODE: _kept(holders, present)}
        rows |= {schema.ABSENT: _kept(things, negated), schema.HAS_ABSENT: _kept(holders, negated)}
        tables = [_table_of(graph, edge) for _, graph in graphs for edge in graph.edges]
        for table in (schema.EDGE, *schema.DENIED.values()):
            rows[table] = _kept(relations, [each is table for each in tables])
    rows[schema.SENSE] = _senses(node_ids, nodes)
    return {table: columns for table, columns in rows.items() if next(iter(columns.values()))}


def _node_columns(nodes: list[Node]) -> Columns:
    boxes = [node.boxes[0] if node.boxes else None for node in nodes]
    return {
        "name": [stored_label(node.names[0]) if node.names else None for node in nodes],
        "synset": [stored_label(node.synsets[0]) if node.synsets else None for node in nodes],
        "attributes": [
            [stored_label(each.name) for each in node.attributes] if node.attributes else ()
            for node in nodes
        ],
        "tag": [node.tag for node in nodes],
        "count": [node.count and _whole(node.count) for node in nodes],
        "score": [node.score for node in nodes],
        "x": [box and float(box.x) for box in boxes],
        "y": [box and float(box.y) for box in boxes],
        "width": [box and float(box.width) for box in boxes],
        "height": [box and float(box.height) for box in boxes],
    }


def _edge_columns(edges: list[Edge]) -> Columns:
    return {
        "label": [stored_label(edge.label) for edge in edges],
        "synset": [stored_label(edge.synsets[0]) if edge.synsets else None for edge in edges],
        "score": [edge.score for edge in edges],
    }


def _table_of(graph: Graph, edge: Edge) -> GraphTable:
    if graph.affirms(edge):
        return schema.EDGE
    return schema.DENIED[graph.nodes[edge.subject].negated, graph.nodes[edge.object].negated]


def _senses(ids: list[int], nodes: list[Node]) -> Columns:
    starts, ends = [], []
    for node_id, node in zip(ids, nodes, strict=True):
        if node.synsets and not node.negated:
            synsets: Iterable[str] = node.synsets
            if len(node.synsets) > 1:
                synsets = dict.fromkeys(map(stored_label, synsets))
            for synset in synsets:
                starts.append(node_id)
                ends.append(stored_label(synset))
    return {"start": starts, "end": ends}


def _kept(columns: Columns, flags: list[bool]) -> Columns:
    return {name: list(compress(values, flags)) for name, values in columns.items()}


def with_ancestors(synsets: Iterable[str]) -> set[str]:
    return {each for synset in synsets for each in (synset, *wordnet.ancestors(synset))}


def synset_rows(ids: Iterable[str]) -> GraphRows:
    """An id that WordNet lacks gets a node with nothing else."""
    found = {synset_id: wordnet.find(synset_id) for synset_id in sorted(ids)}
    own = [(key, s and list(s.lemmas), s and s.gloss) for key, s in found.items()]
    links = [(s.id, above) for s in found.values() if s for above in s.hypernyms]
    return _columns(schema.SYNSET, own) | _columns(schema.HYPERNYM, links)
