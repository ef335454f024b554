"""Records as Arrow tables: one row for each document, text, node, edge or box."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from scenebase.schema import Box, Document, Graph, LinkedBox, ScenebaseError, normalise
from scenebase.schema.fields import field_text
from scenebase.schema.notation import format_graph
from scenebase.support.allocator import collector_paused
from scenebase.support.batching import batched

Row = tuple[Any, ...]

_ROWS_AT_ONCE = 10_000
_TYPES = {
    pa.int64(): "index node subject_index object_index count start end step",
    pa.float64(): "x y width height score",
    pa.bool_(): "negated",
    pa.list_(pa.string()): "names synsets attributes datasets",
}
_TYPE_OF = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_OF_GRAPH = "document graph source kind split text"
_NO_BOX = (None,) * 4


@dataclass(frozen=True)
class Layout:
    columns: str
    rows: Callable[[Document], Iterable[Row]]
    with_fields: bool = False
    """The document's own fields follow, as further columns."""

    def table(self, documents: Iterable[Document]) -> pa.Table:
        schema = pa.schema((name, _TYPE_OF.get(name, pa.string())) for name in self.columns.split())
        fields: list[dict[str, Any]] = []

        def rows() -> Iterator[Row]:
            for document in documents:
                for row in self.rows(document):
                    if self.with_fields:
                        fields.append(document.fields)
                    yield row

        batches = (
            pa.record_batch(list(zip(*some, strict=True)), schema=schema)
            for some in batched(rows(), _ROWS_AT_ONCE)
        )
        with collector_paused():
            table = pa.Table.from_batches(batches, schema)
        for name in dict.fromkeys(name for each in fields for name in each):
            heading = name
            while heading in table.column_names:
                heading = f"field_{heading}"
            table = table.append_column(heading, _column([each.get(name) for each in fields]))
        return table


def _column(values: list[Any]) -> pa.Array:
    """Of the values' own type if they share a plain one, and otherwise text."""
    kinds = {type(value) for value in values if value is not None}
    is_exact = all(abs(value) <= 2**53 for value in values if isinstance(value, int))
    if kinds == {bool} or (kinds <= {int, float} and is_exact):
        return pa.array(values)
    return pa.array([None if value is None else field_text(value) for value in values], pa.string())


def _documents(document: Document) -> Iterator[Row]:
    splits = {*document.datasets.values(), *(text.split for text in document.texts)} - {None}
    picture = next(iter(document.pictures), None)
    shown = (picture.path, picture.url, picture.width, picture.height) if picture else _NO_BOX
    split = splits.pop() if len(splits) == 1 else None
    yield document.key, document.id, document.kind, list(document.datasets), split, *shown


def _texts(document: Document) -> Iterator[Row]:
    for text in document.texts:
        whose = document.key, text.ref, text.dataset, text.id, text.kind, text.split
        yield *whose, text.content, text.language, text.original, text.step, *_sides(text.box)


def _nodes(document: Document) -> Iterator[Row]:
    for graph in document.graphs:
        whose = _whose(document, graph)
        for index, node in enumerate(graph.nodes):
            span = (node.spans[0].start, node.spans[0].end) if node.spans else (None, None)
            yield (
                *(*whose, index, _id(node.id), node.name, node.names),
                *(node.synsets[0] if node.synsets else None, node.synsets),
                [attribute.name for attribute in node.attributes],
                *(node.tag, node.count, node.score, node.chain, node.negated),
                *(*_sides(node.boxes[0] if node.boxes else None), *span),
            )


def _edges(document: Document) -> Iterator[Row]:
    for graph in document.graphs:
        whose = _whose(document, graph)
        names = [node.name for node in graph.nodes]
        for index, edge in enumerate(graph.edges):
            yield (
                *(*whose, index, _id(edge.id)),
                *(names[edge.subject], normalise(edge.label), names[edge.object]),
                *(edge.subject, edge.object, edge.synsets[0] if edge.synsets else None),
                *(edge.score, not graph.affirms(edge)),
            )


def _boxes(document: Document) -> Iterator[Row]:
    for graph in document.graphs:
        whose = _whose(document, graph)
        boxes: list[tuple[int | None, str | None, float | None, Box]] = [
            (index, node.name, node.score, box)
            for index, node in enumerate(graph.nodes)
            for box in node.boxes
        ]
        for *node, box in boxes + [(None, None, None, box) for box in graph.boxes]:
            state = box.state if isinstance(box, LinkedBox) else None
            yield *whose, *node, box.id, box.picture, *_sides(box), box.author, state


def _captions(document: Document) -> Iterator[Row]:
    """A row for each text and for each graph, so a text with two graphs has two."""
    picture = next(iter(document.pictures), None)
    start = document.id, picture and (picture.path or picture.url)
    scenes = [graph for graph in document.graphs if graph.kind == "scene"]
    for text in document.texts:
        graphs = [_notation(graph) for graph in scenes if graph.text == text.ref]
        for notation in graphs or [None]:
            yield *start, text.content, notation, text.language, text.split
    whole = [(_notation(graph), graph.split) for graph in scenes if not graph.text]
    listed = next(filter(None, document.datasets.values()), None)
    for notation, split in whole if whole or document.texts else [(None, listed)]:
        yield *start, None, notation, None, split


def _notation(graph: Graph) -> str | None:
    return format_graph(graph, identifiers=True) or None


def _whose(document: Document, graph: Graph) -> Row:
    return document.key, graph.key, graph.source, graph.kind, graph.split, graph.text


def _sides(box: Box | None) -> Row:
    return (box.x, box.y, box.width, box.height) if box else _NO_BOX


def _id(given: int | str | None) -> str | None:
    return None if given is None else str(given)


LAYOUTS = {
    "documents": Layout("key id kind datasets split path url width height", _documents, True),
    "texts": Layout(
        "document ref dataset id kind split content language original step x y width height", _texts
    ),
    "nodes": Layout(
        f"{_OF_GRAPH} index id name names synset synsets attributes tag count score chain negated "
        "x y width height start end",
        _nodes,
    ),
    "edges": Layout(
        f"{_OF_GRAPH} index id subject label object subject_index object_index synset score "
        "negated",
        _edges,
    ),
    "boxes": Layout(
        f"{_OF_GRAPH} node name score id picture x y width height author state", _boxes
    ),
    "captions": Layout("id image text graph language split", _captions, True),
}


def layout_named(name: str) -> Layout:
    if name not in LAYOUTS:
        raise ScenebaseError(f"There is no table {name!r}. Choose from {', '.join(LAYOUTS)}.")
    return LAYOUTS[name]
