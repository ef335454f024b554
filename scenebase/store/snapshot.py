"""Reads at one commit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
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
            yield from _joined(*self.records_of(keys, (Document, Text, Graph), sources))
            return
        where, bound = of_sources(sources)
        for documents in self._batches(Document, selection):
            theirs = Filter(documents=[document.key for document in documents])
            graphs = self._stream(Graph, theirs, where=where, **bound)
            yield from _joined(documents, self.texts(theirs), graphs)

    def records_of(
        self, keys: Sequence[str], models: Sequence[type], sources: Sequence[str] | None = None
    ) -> list[list[Any]]:
        """For each model, a few documents' records. It takes one round trip for them all."""
        found = self._rows.of_documents(keys, {TABLES[m]: "r.body" for m in models}, sources)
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
            return self._sorted(selection, "r.key")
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
            for table, row in ((TEXTS, "any_text"), (GRAPHS, "any_graph"))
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
            ids = self._sorted(selection, "r.id")[after : after + limit]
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

    def _sorted(self, selection: Filter, column: str) -> list[Any]:
        """A column of documents in the order of a field. Ties stay in load order."""
        returns = f"r.ordering.{ordering_name(selection.sort or '')}, {column}"
        rows = self._rows.select(DOCUMENTS, selection, returns, order="position")
        having = sorted(
            (row for row in rows if row[0]), key=itemgetter(0), reverse=selection.descending
        )
        # A stray "unknown" among numbers or dates comes after them in either direction.
        having.sort(key=lambda row: kind_rank(row[0]))
        return [row[1] for row in having] + [row[1] for row in rows if not row[0]]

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

    def _batches(self, model: type[T], selection: Filter, **more: Any) -> Iterator[list[T]]:
        table = TABLES[model]
        step = _BODIES_AT_ONCE[table]
        if model is Document and selection.sort:
            for ids in batched(self._sorted(selection, "r.id"), step):
                yield self._rows.records(model, ids)
            return
        # Most reads end with this one query. The others select once more, and then go by id.
        rows = self._past(table, selection, "r.body", 0, step, **more)
        if rows:
            yield [self._rows.unpacked(body, model) for _, body in rows]
        full = len(rows) == step
        while full:
            rows = self._past(table, selection, "r.id", rows[-1][0], _IDS_AT_ONCE, **more)
            for some in batched(rows, step):
                check_deadline()
                yield self._rows.records(model, [row[1] for row in some])
            full = len(rows) == _IDS_AT_ONCE

    def _stream(self, model: type[T], selection: Filter, **more: Any) -> Iterator[T]:
        for batch in self._batches(model, selection, **more):
            yield from batch


def _joined(
    documents: list[Document], texts: Iterable[Text], graphs: Iterable[Graph]
) -> list[Document]:
    by_key = {document.key: document for document in documents}
    for text in texts:
        by_key[text.document].texts.append(text)
    for graph in graphs:
        by_key[graph.document].graphs.append(graph)
    return documents
