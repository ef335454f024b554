"""Reads at one commit."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from scenebase.schema import Document, Graph, Lookup, NotFound, Source, Text
from scenebase.schema.fields import FieldSummary, summarise
from scenebase.store import log, state
from scenebase.store.bodies import unpack
from scenebase.store.elements import EdgeFilter, NodeFilter
from scenebase.store.engines.base import Engine, Rows, StoreError
from scenebase.store.filters import Filter, match
from scenebase.store.tables import DOCUMENTS, GRAPHS, LOOKUPS, SOURCES, TEXTS, Table

T = TypeVar("T")

# A shared store keeps hidden rows this long, for readers in other processes.
GRACE_SECONDS = 1800
TABLES: dict[type, Table] = {
    Document: DOCUMENTS,
    Text: TEXTS,
    Graph: GRAPHS,
    Source: SOURCES,
    Lookup: LOOKUPS,
}
_IDS_AT_ONCE = 200_000
_BODIES_AT_ONCE = {TEXTS: 20_000, DOCUMENTS: 1000, GRAPHS: 1000, SOURCES: 1000, LOOKUPS: 1}
_EVERYTHING = Filter()


class GraphKey(NamedTuple):
    document: str
    key: str
    text: str | None


def lookup_key(source: str, name: str) -> str:
    return f"{source}/{name}"


class Snapshot:
    """Sees the store as it was at `commit`, whatever is written meanwhile."""

    def __init__(self, engine: Engine, seen: state.State, own_work: int | None = None) -> None:
        self.commit = seen.commit
        self._engine = engine
        self._state = seen
        self._taken = time.monotonic()
        self._sources: dict[str, Source] | None = None
        # LadybugDB cannot tell the type of an empty list, and there is no work 0.
        pending = [0, *(work for work in seen.pending if work != own_work)]
        self._visibility = {"last_work": seen.last_work, "pending": pending}

    def documents(self, selection: Filter = _EVERYTHING) -> Iterator[Document]:
        """In load order, without their texts and graphs."""
        return self._stream(Document, selection)

    def texts(self, selection: Filter = _EVERYTHING) -> Iterator[Text]:
        return self._stream(Text, selection)

    def graphs(self, selection: Filter = _EVERYTHING) -> Iterator[Graph]:
        return self._stream(Graph, selection)

    def whole(self, selection: Filter = _EVERYTHING) -> Iterator[Document]:
        """Documents with all their texts and graphs."""
        for documents in self._batches(Document, selection):
            by_key = {document.key: document for document in documents}
            theirs = Filter(documents=list(by_key))
            for text in self.texts(theirs):
                by_key[text.document].texts.append(text)
            for graph in self.graphs(theirs):
                by_key[graph.document].graphs.append(graph)
            yield from documents

    def sources(self) -> list[Source]:
        return list(self._sources_by_name().values())

    def find_source(self, name: str) -> Source | None:
        return self._sources_by_name().get(name)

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

    def version(self, source: str) -> int:
        """The last commit that changed a dataset or run."""
        return self._state.versions.get(source, 0)

    @property
    def last_removal(self) -> int:
        """No commit after this one has replaced or deleted a record."""
        return self.commit

    def changed_since(self, commit: int) -> set[str] | None:
        """Keys of the documents that later commits changed, or None if the log cannot say."""
        if not self._state.log_start <= commit <= self.commit:
            return None
        changes = log.changes_between(self._engine, commit, self.commit)
        changed = {key for change in changes for key in change.documents}
        trimmed_meanwhile = commit < self.commit and state.current(self._engine).log_start > commit
        return None if trimmed_meanwhile else changed

    def document_keys(self, selection: Filter = _EVERYTHING) -> list[str]:
        """In the order of `documents`."""
        rows = self.select(DOCUMENTS, selection, "RETURN r.key, r.position AS at ORDER BY at")
        return [row[0] for row in rows]

    def graph_keys(self, selection: Filter = _EVERYTHING) -> list[GraphKey]:
        rows = self.select(GRAPHS, selection, "RETURN r.document, r.key, r.text")
        return [GraphKey(*row) for row in rows]

    def has_graph(self, selection: Filter, *, of_text: bool) -> bool:
        """Whether any of these graphs describes a text or, if not `of_text`, a whole document."""
        tail = f"AND r.text IS {'NOT ' * of_text}NULL RETURN r.id LIMIT 1"
        return bool(self.select(GRAPHS, selection, tail))

    def authors(self, source: str) -> list[tuple[str, str]]:
        """The document and the author of each graph of a dataset that has an author."""
        return [(g.document, g.author) for g in self.graphs(Filter(source=source)) if g.author]

    def fields(self, selection: Filter = _EVERYTHING, limit: int = 10) -> list[FieldSummary]:
        """The fields of these documents, each with its `limit` commonest values."""
        return summarise((document.fields for document in self.documents(selection)), limit)

    def count(self, model: type, selection: Filter = _EVERYTHING) -> int:
        rows = self.select(TABLES[model], selection, "RETURN count(*)")
        return int(rows[0][0]) if rows else 0

    def tally(self, model: type, selection: Filter = _EVERYTHING) -> Rows:
        """Texts or graphs by source and split: those two, the count, and any nodes and edges."""
        sizes = ", sum(r.nodes), sum(r.edges)" if model is Graph else ""
        rows = self.select(TABLES[model], selection, f"RETURN r.source, r.split, count(*){sizes}")
        return [[source, split, *map(int, counts)] for source, split, *counts in rows]

    def page(
        self, model: type[T], selection: Filter, after: int, limit: int
    ) -> list[tuple[int, T]]:
        """The first records past a position, each with its own position."""
        rows = self._positions(TABLES[model], selection, after, limit)
        records = self.records(model, [row[1] for row in rows])
        return [(row[0], record) for row, record in zip(rows, records, strict=True)]

    def count_elements(self, elements: NodeFilter | EdgeFilter, graphs: Filter) -> int:
        if elements == type(elements)():
            column = 3 if isinstance(elements, NodeFilter) else 4
            return sum(row[column] for row in self.tally(Graph, graphs))
        rows = self._select_elements(elements, graphs, "RETURN count(*)")
        return int(rows[0][0]) if rows else 0

    def page_elements(
        self, elements: NodeFilter | EdgeFilter, graphs: Filter, after: int, limit: int
    ) -> list[tuple[int, Graph, int]]:
        """The first nodes or edges past an id: the id, the graph and the position in it."""
        if elements == type(elements)():
            rows = self._all_elements(isinstance(elements, NodeFilter), graphs, after, limit)
        else:
            part = "s" if isinstance(elements, NodeFilter) else "e"
            tail = f"AND {part}.id > $after RETURN {part}.id AS id, r.id ORDER BY id LIMIT $limit"
            rows = self._select_elements(elements, graphs, tail, after=after, limit=limit)
        ids = list({graph for _, graph in rows})
        by_id = dict(zip(ids, self.records(Graph, ids), strict=True))
        return [(part_id, by_id[graph], part_id - graph - 1) for part_id, graph in rows]

    def records(self, model: type[T], ids: Sequence[int]) -> list[T]:
        return [unpack(body, model) for body in self.bodies(TABLES[model], ids)]

    def bodies(self, table: Table, ids: Sequence[int]) -> list[bytes]:
        found = self._engine.read_bodies(table, ids) if ids else {}
        if len(found) < len(set(ids)):
            self._refuse_if_swept()
            raise StoreError(f"The store {self._engine.name} is damaged. Restore it from a dump.")
        return [found[row] for row in ids]

    def select(self, table: Table, selection: Filter, tail: str, **parameters: Any) -> Rows:
        """Match the visible rows as `r`; `tail` may go on with AND."""
        if not (matched := match(self._engine, table, selection)):
            return []
        head, bound = matched
        rows = self._engine.read(f"{head} {tail}", **self._visibility, **bound, **parameters)
        if time.monotonic() - self._taken > GRACE_SECONDS / 2:
            self._refuse_if_swept()
        return rows

    def _select_elements(
        self, elements: NodeFilter | EdgeFilter, graphs: Filter, tail: str, **parameters: Any
    ) -> Rows:
        pattern, conditions, bound = elements.cypher()
        if graphs.keys is not None or graphs.documents is not None:
            # With few graphs it is quicker to go from them to their nodes, by id.
            joined = (
                "AND r.nodes > 0 UNWIND range(r.id + 1, r.id + r.nodes) AS node "
                f"MATCH {pattern.replace('(s:SbNode)', '(s:SbNode {id: node})')} WHERE"
            )
        else:
            joined = f"MATCH {pattern} WHERE s.graph = r.id AND"
        tail = f"{joined} {' AND '.join(conditions)} {tail}"
        return self.select(GRAPHS, graphs, tail, **bound, **parameters)

    def _all_elements(self, nodes: bool, graphs: Filter, after: int, limit: int) -> Rows:
        """With nothing asked of the parts themselves, their ids follow from their graphs'."""
        size = "r.nodes" if nodes else "r.edges"
        tail = (
            f"AND {size} > 0 AND r.id + {size} > $after "
            f"RETURN r.id AS id, {size} ORDER BY id LIMIT $limit"
        )
        rows: Rows = []
        for graph, count in self.select(GRAPHS, graphs, tail, after=after, limit=limit):
            ids = range(max(graph, after) + 1, graph + count + 1)
            rows += [[part, graph] for part in ids[: limit - len(rows)]]
        return rows

    def _positions(self, table: Table, selection: Filter, after: int, limit: int) -> Rows:
        tail = "AND r.position > $after RETURN r.position AS at, r.id ORDER BY at LIMIT $limit"
        return self.select(table, selection, tail, after=after, limit=limit)

    def _batches(self, model: type[T], selection: Filter) -> Iterator[list[T]]:
        table, after = TABLES[model], 0
        step = _BODIES_AT_ONCE[table]
        while True:
            rows = self._positions(table, selection, after, _IDS_AT_ONCE)
            for start in range(0, len(rows), step):
                yield self.records(model, [row[1] for row in rows[start : start + step]])
            if len(rows) < _IDS_AT_ONCE:
                return
            after = rows[-1][0]

    def _stream(self, model: type[T], selection: Filter) -> Iterator[T]:
        for batch in self._batches(model, selection):
            yield from batch

    def _sources_by_name(self) -> dict[str, Source]:
        if self._sources is None:
            self._sources = {source.name: source for source in self._stream(Source, _EVERYTHING)}
        return self._sources

    def _refuse_if_swept(self) -> None:
        if state.current(self._engine).swept > self.commit:
            raise StoreError("This read took so long that its commit was swept. Run it again.")
