"""Graphs, with their nodes and edges, as rows of the property graph.

This is the inner loop of a load, so Arrow reads the records' JSON and no Python object is made for
a node. That is five times as fast.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from scenebase.schema import Graph
from scenebase.schema.graph import is_denial
from scenebase.store.bodies import json_of
from scenebase.store.graph import schema
from scenebase.store.graph.rows import as_columns, stored_label
from scenebase.store.graph.schema import Columns, GraphRows

_TEXT, _NUMBER, _TEXTS = pa.string(), pa.float64(), pa.list_(pa.string())
_SIDES = ("x", "y", "width", "height")
_HEADING = ("document", "source", "kind", "id", "text", "split", "author")


def _list_of(**fields: Any) -> Any:
    return pa.list_(pa.struct(fields))


_PARSING = pyarrow.json.ParseOptions(
    unexpected_field_behavior="ignore",
    explicit_schema=pa.schema(
        {
            **dict.fromkeys(_HEADING, _TEXT),
            "earlier_texts": _list_of(id=_TEXT),
            "nodes": _list_of(
                names=_TEXTS,
                synsets=_TEXTS,
                attributes=_list_of(name=_TEXT),
                boxes=_list_of(**dict.fromkeys(_SIDES, _NUMBER)),
                tag=_TEXT,
                count=_NUMBER,
                score=_NUMBER,
                negated=pa.bool_(),
            ),
            "edges": _list_of(
                subject=pa.int64(), object=pa.int64(), label=_TEXT, synsets=_TEXTS, score=_NUMBER
            ),
        }
    ),
)


class _Items:
    """The items of a column of lists, in one array."""

    def __init__(self, lists: Any) -> None:
        self.values = lists.flatten()
        offsets = lists.offsets.to_numpy()
        self.offsets = offsets - offsets[0]
        self.counts = np.diff(self.offsets)

    def spread(self, of_lists: Any) -> Any:
        """For each item, its list's value."""
        return np.repeat(of_lists, self.counts)

    def numbered(self, first: Any) -> Any:
        """For each item, its list's value plus its own position in the list."""
        return self.spread(first - self.offsets[:-1]) + np.arange(len(self.values))

    def firsts(self, values: Any) -> Any:
        """For each list, the value of its first item, or null."""
        return values.take(pa.array(self.offsets[:-1], mask=self.counts == 0))


def graph_rows(ids: Sequence[int], bodies: Sequence[bytes]) -> GraphRows:
    lines = b"\n".join(map(json_of, bodies))
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    table = pyarrow.json.read_json(pa.BufferReader(lines), reading, _PARSING)
    nodes, edges = (_Items(table[name].combine_chunks()) for name in ("nodes", "edges"))
    graph_ids = np.array(ids, np.int64)
    node_ids = nodes.numbered(graph_ids + 1)
    absent = nodes.values.field("negated").fill_null(False).to_numpy(zero_copy_only=False)

    synsets = _Items(nodes.values.field("synsets"))
    synset_ids = _labels(synsets.values)
    things = {"id": node_ids, "synset": synsets.firsts(synset_ids), **_node_columns(nodes.values)}
    holders = {"start": nodes.spread(graph_ids), "end": node_ids}
    senses = {"start": synsets.spread(node_ids), "end": synset_ids}
    rows: GraphRows = {
        schema.NODE: _kept(things, ~absent),
        schema.HAS_NODE: _kept(holders, ~absent),
        schema.SENSE: _kept(senses, synsets.spread(~absent) & _is_new(senses)),
        schema.ABSENT: _kept(things, absent),
        schema.HAS_ABSENT: _kept(holders, absent),
        **_relations(edges, graph_ids, nodes, node_ids, absent),
    }
    own = _own_rows(ids, table, nodes.counts.tolist(), edges.counts.tolist())
    return own | {name: columns for name, columns in rows.items() if columns}


def synsets_in(rows: GraphRows) -> set[str]:
    return set(rows[schema.SENSE]["end"].unique().to_pylist()) if schema.SENSE in rows else set()


def _own_rows(ids: Sequence[int], table: Any, nodes: list[int], edges: list[int]) -> GraphRows:
    own, holders, described = [], [], []
    headings = table.select([*_HEADING, "earlier_texts"]).to_pylist()
    for row_id, heading, *sizes in zip(ids, headings, nodes, edges, strict=True):
        g = Graph(**{name: heading[name] for name in _HEADING if heading[name] is not None})
        own.append((row_id, g.key, g.kind, g.source, g.split, g.author, g.document, g.text, *sizes))
        holders.append((g.document, row_id))
        if g.text and not heading["earlier_texts"]:
            described.append((row_id, f"{g.document}#{g.text}"))
    return (
        as_columns(schema.GRAPH, own)
        | as_columns(schema.HAS_GRAPH, holders)
        | as_columns(schema.DESCRIBES, described)
    )


def _node_columns(nodes: Any) -> Columns:
    names, attributes, boxes = (_Items(nodes.field(n)) for n in ("names", "attributes", "boxes"))
    counts = nodes.field("count")
    return {
        "name": _labels(names.firsts(names.values)),
        "attributes": pa.ListArray.from_arrays(
            attributes.offsets, _labels(attributes.values.field("name"))
        ),
        "tag": nodes.field("tag"),
        "count": pc.if_else(pc.less(pc.abs(counts), 2.0**53), counts, None).cast(pa.int64()),
        "score": nodes.field("score"),
        **{side: boxes.firsts(boxes.values.field(side)) for side in _SIDES},
    }


def _relations(edges: _Items, graph_ids: Any, nodes: _Items, ids: Any, absent: Any) -> GraphRows:
    """`Graph.affirms`, for whole columns, decides between an edge and a denial."""
    first_node = edges.spread(nodes.offsets[:-1])
    starts, ends = (first_node + edges.values.field(n).to_numpy() for n in ("subject", "object"))
    synsets, labels = _Items(edges.values.field("synsets")), _labels(edges.values.field("label"))
    columns = {
        "start": ids[starts],
        "end": ids[ends],
        "id": edges.numbered(graph_ids + 1),
        "label": labels,
        "synset": _labels(synsets.firsts(synsets.values)),
        "score": edges.values.field("score"),
    }
    denials = pa.array(filter(is_denial, labels.unique().to_pylist()), _TEXT)
    denied = pc.is_in(labels, denials).to_numpy(zero_copy_only=False)
    affirmed = ~(denied | absent[starts] | absent[ends])
    rows: GraphRows = {schema.EDGE: _kept(columns, affirmed)}
    for (no_subject, no_object), table in schema.DENIED.items():
        between = (absent[starts] == no_subject) & (absent[ends] == no_object)
        rows[table] = _kept(columns, ~affirmed & between)
    return rows


def _labels(spellings: Any) -> Any:
    encoded = spellings.dictionary_encode()
    stored = [stored_label(label) for label in encoded.dictionary.to_pylist()]
    return pa.array(stored, _TEXT).take(encoded.indices)


def _is_new(senses: Columns) -> Any:
    """False where a node lists a synset again."""
    starts, is_new = senses["start"], np.ones(len(senses["start"]), bool)
    if (starts[1:] == starts[:-1]).any():
        codes = senses["end"].dictionary_encode().indices.to_numpy()
        order = np.lexsort((codes, starts))
        is_new[order[1:]] = (np.diff(starts[order]) != 0) | (np.diff(codes[order]) != 0)
    return is_new


def _kept(columns: Columns, flags: Any) -> Columns:
    if not flags.any():
        return {}
    arrays = {name: v if isinstance(v, pa.Array) else pa.array(v) for name, v in columns.items()}
    return arrays if flags.all() else {name: v.filter(flags) for name, v in arrays.items()}
