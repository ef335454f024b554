"""Reads at one commit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from scenebase.schema import Document, Graph, Lookup, NotFound, Source, Text
from scenebase.schema.fields import FieldSummary, kind_rank, summarise
from scenebase.schema.source import PictureFile
from scenebase.store import elements
from scenebase.store.batch import lookup_key
from scenebase.store.bodies import unpack
from scenebase.store.elements import EdgeFilter, NodeFilter
from scenebase.store.engines.base import Rows
from scenebase.store.filters import Filter, of_sources, ordering_name, visible
from scenebase.store.query import Exists
from scenebase.store.tables import DOCUMENTS, GRAPHS, LOOKUPS, SOURCES, TABLES, TEXTS, Table
from scenebase.store.visible import EVERYTHING, VisibleRows
from scenebase.support.batching import batched
from scenebase.support.deadline import check_deadline

T = TypeVar("T")

_FEW = 50
_IDS_AT_ONCE = 200_000
_BODIES_AT_ONCE = {TEXTS: 5000, DOCUMENTS: 1000, GRAPHS: 1000, SOURCES: 1000, LOOKUPS: 2}


class GraphKey(NamedTuple):
    document: str
    key: str
    text: str | None


class Snapshot:
    """Sees the store as it was at `commit`, whatever is written meanwhile."""

    def __init__(self, rows: VisibleRows) -> None:
        self.commit = rows.state.commit
        self.last_removal = rows.state.last_removal
        """No commit after this one has replaced or deleted a record."""
        self._rows = rows

    def documents(self, selection: Filter = EVERYTHING) -> Iterator[Document]:
        """In load order, or that of `selection.sort`, without their texts and graphs."""
        return self._stream(Document, selection)

    def texts(self, selection: Filter = EVERYTHING) -> Iterator[Text]:
        return self._stream(Text, selection)

    def graphs(self, selection: Filter = EVERYTHING) -> Iterator[Graph]:
        return self._stream(Graph, selection)

    def whole(
        self, selection: Filter = EVERYTHING, sources: Sequence[str] | None = None
    ) -> Iterator[Document]:
        """Documents with all their texts, and their graphs: all, or those of `sources`."""
        if (keys := selection.keys) and len(keys) <= _FEW and selection == Filter(keys=keys):
            columns = {DOCUMENTS: "r.key, r.body"} | dict.fromkeys(
                (TEXTS, GRAPHS), "r.document, r.body"
            )
            yield from self._joined(*self._rows.of_documents(keys, columns, sources))
            return
        where, bound = of_sources(sources)
        for documents in self._bodies(DOCUMENTS, selection):
            theirs = Filter(documents=[key for key, _ in documents])
            texts = self._bodies(TEXTS, theirs)
            graphs = self._bodies(GRAPHS, theirs, where=where, **bound)
            yield from self._joined(documents, [*chain(*texts)], [*chain(*graphs)])

    def records_of(self, keys: Sequence[str], models: Sequence[type]) -> list[list[Any]]:
        """For each model, a few documents' records. It takes one round trip for them all."""
        found = self._rows.of_documents(keys, {TABLES[m]: "r.body" for m in models})
        return [
            [self._rows.unpacked(body, model) for (body,) in rows]
            for model, rows in zip(models, found, strict=True)
        ]

    def sources(self) -> list[Source]:
        return [unpack(body, Source) for body in self._rows.source_bodies().values()]

    def find_source(self, name: str) -> Source | None:
        body = self._rows.source_bodies().get(name)
        return unpack(body, Source) if body else None

    def source(self, name: str, role: str | None = None) -> Source:
        """The dataset or run of that name."""
        found = self.find_source(name)
        if found is None or role not in (None, found.role):
            names = [source.name for source in self.sources() if role in (None, source.role)]
            held = f"The store has: {', '.join(names[:30])}." if names else "The store has none."
            raise NotFound(f"There is no {role or 'dataset or run'} named {name!r}. {held}")
        return found

    def lookup(self, source: str, name: str) -> Lookup | None:
        return next(self._stream(Lookup, Filter(keys=[lookup_key(source, name)])), None)

    def lookups(self, source: str | None = None) -> Iterator[Lookup]:
        return self._stream(Lookup, Filter(source=source))

    def picture_files(self, document: Document) -> Iterator[PictureFile]:
        """Those of a document's pictures of which the store has the only file."""
        return self._rows.shared.pictures.files(document)

    def version(self, source: str) -> int:
        """The last commit that changed a dataset or run."""
        return self._rows.state.versions.get(source, 0)

    def changed_since(self, commit: int, *, removals: bool = False) -> set[str] | None:
        """Keys of the documents that later commits changed, or None if the log cannot say.

        With `removals`, only those in which something was deleted or a text got other words.
        """
        return self._rows.changed_since(commit, removals=removals)

    def document_keys(self, selection: Filter = EVERYTHING) -> list[str]:
        """In the order of `documents`."""
        if selection.sort:
            return [key for (key,) in self._sorted(selection, "r.key")]
        return [
            key for (key,) in self._rows.select(DOCUMENTS, selection, "r.key", order="position")
        ]

    def graph_keys(self, selection: Filter = EVERYTHING) -> list[GraphKey]:
        rows = self._rows.select(GRAPHS, selection, "r.document, r.key, r.text")
        return [GraphKey(*row) for row in rows]

    def undescribed(self, selection: Filter) -> list[str]:
        """Keys of the documents that have no text and no graph, from any source."""
        bare = [
            Exists(table, row, "document", [f"{row}.document = r.key", visible(row)], negated=True)
            for table, row in ((GRAPHS, "any_graph"), (TEXTS, "any_text"))
        ]
        return sorted(key for (key,) in self._rows.select(DOCUMENTS, selection, "r.key", bare))

    def has_graph(self, selection: Filter, *, of_text: bool) -> bool:
        """Whether any of these graphs describes a text or, if not `of_text`, a whole document."""
        where = [f"r.text IS {'NOT ' * of_text}NULL"]
        return bool(self._rows.select(GRAPHS, selection, "r.id", where, limit=1))

    def authors(self, source: str) -> list[tuple[str, str]]:
        """The document and the author of each graph of a dataset that has an author."""
        rows = self._rows.select(
            GRAPHS, Filter(source=source), "r.document, r.author", ["r.author <> ''"], "position"
        )
        return [(document, author) for document, author in rows]

    def fields(self, selection: Filter = EVERYTHING, limit: int = 10) -> list[FieldSummary]:
        """The fields of these documents, each with its `limit` commonest values."""
        documents = self.documents(replace(selection, sort=None))
        return summarise((document.fields for document in documents), limit)

    def count(self, model: type, selection: Filter = EVERYTHING) -> int:
        return self._rows.count(TABLES[model], selection)

    def tally(self, model: type, selection: Filter = EVERYTHING) -> Rows:
        """Texts or graphs by source and split: those two, the count, and any nodes and edges."""
        rows = self._rows.tally(TABLES[model], selection)
        return rows if model is Graph else [row[:3] for row in rows]

    def page(
        self, model: type[T], selection: Filter, after: int, limit: int
    ) -> list[tuple[int, T]]:
        """The first records past a position, each with its own position."""
        if model is Document and selection.sort:
            ids = [row[0] for row in self._sorted(selection, "r.id")[after : after + limit]]
            return list(enumerate(self._rows.records(model, ids), after + 1))
        rows = self._past(TABLES[model], selection, "r.body", after, limit)
        return [(position, self._rows.unpacked(body, model)) for position, body in rows]

    def count_elements(self, wanted: NodeFilter | EdgeFilter, graphs: Filter) -> int:
        return elements.count(self._rows, wanted, graphs)

    def page_elements(
        self, wanted: NodeFilter | EdgeFilter, graphs: Filter, after: int, limit: int
    ) -> list[tuple[int, Graph, int]]:
        """The first nodes or edges past an id: the id, the graph and the position in it."""
        return elements.page(self._rows, wanted, graphs, after, limit)

    def _sorted(self, selection: Filter, columns: str) -> Rows:
        """Columns of documents in the order of a field. Ties stay in load order."""
        returns = f"r.ordering.{ordering_name(selection.sort or '')}, {columns}"
        rows = self._rows.select(DOCUMENTS, selection, returns, order="position")
        having = sorted(
            (row for row in rows if row[0]), key=itemgetter(0), reverse=selection.descending
        )
        # A stray "unknown" among numbers or dates comes after them in either direction.
        having.sort(key=lambda row: kind_rank(row[0]))
        return [row[1:] for row in having] + [row[1:] for row in rows if not row[0]]

    def _past(
        self,
        table: Table,
        selection: Filter,
        column: str,
        after: int,
        limit: int,
        where: Sequence[str] = (),
        **parameters: Any,
    ) -> Rows:
        returns, later = f"r.position, {column}", [*where, "r.position > $after"]
        return self._rows.select(
            table, selection, returns, later, "position", limit, after=after, **parameters
        )

    def _bodies(self, table: Table, selection: Filter, **more: Any) -> Iterator[Rows]:
        """Batches of the records' bodies, each with its document's key or else its own."""
        step, key = _BODIES_AT_ONCE[table], "r.document" if "document" in table.columns else "r.key"

        def of_ids(rows: Rows) -> Iterator[Rows]:
            for some in batched(rows, step):
                check_deadline()
                bodies = self._rows.bodies(table, [row[-1] for row in some])
                yield [[row[-2], body] for row, body in zip(some, bodies, strict=True)]

        if table is DOCUMENTS and selection.sort:
            yield from of_ids(self._sorted(selection, "r.key, r.id"))
            return
        # Most reads end with this one query. The others select once more, and then go by id.
        if rows := self._past(table, selection, f"{key}, r.body", 0, step, **more):
            yield [row[1:] for row in rows]
        full = len(rows) == step
        while full:
            rows = self._past(table, selection, f"{key}, r.id", rows[-1][0], _IDS_AT_ONCE, **more)
            yield from of_ids(rows)
            full = len(rows) == _IDS_AT_ONCE

    def _stream(self, model: type[T], selection: Filter) -> Iterator[T]:
        # One at a time: a batch of records would live long enough for the garbage collector to
        # pass over it several times, which takes longer than the decoding.
        for batch in self._bodies(TABLES[model], selection):
            for _, body in batch:
                yield self._rows.unpacked(body, model)

    def _joined(self, documents: Rows, texts: Rows, graphs: Rows) -> Iterator[Document]:
        """Each row is a document's key and a body."""
        parts: dict[str, tuple[list[bytes], list[bytes]]] = {key: ([], []) for key, _ in documents}
        for at, rows in enumerate((texts, graphs)):
            for key, body in rows:
                parts[key][at].append(body)
        for key, body in documents:
            document = self._rows.unpacked(body, Document)
            document.texts = [unpack(each, Text) for each in parts[key][0]]
            document.graphs = [unpack(each, Graph) for each in parts[key][1]]
            yield document
