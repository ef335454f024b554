"""A write: any number of changes, hidden until one commit shows them all."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from scenebase.schema import Document, Lookup, NotFound, Source
from scenebase.schema.checks import check_document, check_name
from scenebase.schema.source import PictureFile
from scenebase.store import totals
from scenebase.store.batch import REVISION_COLUMNS, Batch, Revision, key_of
from scenebase.store.bodies import holds
from scenebase.store.filters import Filter
from scenebase.store.journal import Journal
from scenebase.store.log import logged
from scenebase.store.revising import CurrentRevisions, Reviser, joins_entities
from scenebase.store.snapshot import Snapshot
from scenebase.store.tables import DOCUMENTS, GRAPHS, LOOKUPS, SOURCES, TABLES, TEXTS, Table
from scenebase.store.visible import Shared, VisibleRows
from scenebase.support.batching import batched

DERIVED_LOOKUPS = "scores/"
"""Lookups whose names start so are caches: they leave their source's version alone."""

_DOCUMENTS_AT_ONCE = 1000
_ELEMENTS_IN_CACHE = 50
# Listing the store's keys costs about as much as looking up this share of them.
_SHARE_WORTH_LISTING = 0.1


class WriteTransaction:
    def __init__(self, shared: Shared, journal: Journal) -> None:
        self.counts: Counter[str] = Counter()
        """How many documents, texts and graphs were added, changed and removed."""
        self.resumed = journal.has_rows
        """Whether this goes on from what an interrupted write had saved."""
        self._shared, self._journal = shared, journal
        self._view = self._visible_rows()
        self._batch = Batch(journal.next_id)
        # What this batch and the one in flight touched cannot be read from the database yet.
        self._touched: dict[str, CurrentRevisions] = {}
        self._in_flight: dict[str, CurrentRevisions] = {}
        self._keys_looked_up = 0
        self._known_keys: set[str] | None = None
        self._tables: dict[tuple[Table, str], Revision | None] = {}

    def view(self) -> Snapshot:
        """The store as this write found it, with the write's own changes so far."""
        self.flush()
        self._journal.wait()
        return Snapshot(self._visible_rows())

    def _visible_rows(self) -> VisibleRows:
        journal = self._journal
        return VisibleRows(
            self._shared, journal.start, journal.number if journal.has_rows else None
        )

    def put(self, parts: Iterable[Document]) -> None:
        """Merge parts of documents with what is stored. What is the same is not written again."""
        for group in self._groups(parts):
            joined = _join_parts(group)
            revisers = self.revise([parts[0].key for parts in joined], group)
            for (_, _, reviser), same_document in zip(revisers, joined, strict=True):
                reviser.merge(same_document)

    def _groups(self, parts: Iterable[Document]) -> Iterator[list[Document]]:
        """Large groups where stored documents must be looked up, to save queries. Otherwise
        small ones, which are packed while they are still in the processor's cache."""
        group: list[Document] = []
        size, all_new = 0, True
        for part in parts:
            full = size > (_ELEMENTS_IN_CACHE if all_new else self._shared.engine.batch_size)
            if len(group) >= _DOCUMENTS_AT_ONCE or (full and part.key != group[-1].key):
                yield group
                group, size, all_new = [], 0, True
            group.append(part)
            size += sum([len(graph.nodes) + len(graph.edges) for graph in part.graphs])
            all_new &= self._known_keys is not None and part.key not in self._known_keys
        if group:
            yield group

    def put_source(self, source: Source) -> None:
        check_name(source.name)
        self._replace(source)

    def put_lookup(self, lookup: Lookup) -> None:
        """Store a table, in place of any of its name."""
        if self._replace(lookup):
            self._batch.change.needed.add(logged(SOURCES, lookup.source))
            if not lookup.name.startswith(DERIVED_LOOKUPS):
                self._batch.change.sources.add(lookup.source)
        self._flush_if_full()

    def put_picture_file(self, file: PictureFile) -> Path:
        """Keep the file of a picture that this write refers to."""
        if self._journal.number is None:
            self._journal.take_lease()  # The sweeper leaves pictures alone while a write has one.
        return self._shared.pictures.put(file)

    def delete_lookups(self, source: str, prefix: str = "") -> None:
        self.view()
        rows = self._view.select(LOOKUPS, Filter(source=source), REVISION_COLUMNS[LOOKUPS])
        for revision in (Revision(*row) for row in rows):
            if revision.key.startswith(f"{source}/{prefix}"):
                self._batch.remove(LOOKUPS, revision)
                self._tables[LOOKUPS, revision.key] = None

    def delete_source(self, name: str) -> None:
        """Remove a dataset or run, with all that only it put into the store."""
        for _, _, reviser in self.revise(self.view().document_keys(Filter(source=name))):
            reviser.remove_source(name)
        self.delete_lookups(name)
        if revision := self._table_revision(SOURCES, name):
            self._batch.remove(SOURCES, revision)
            self._batch.change.sources.add(name)
            self._tables[SOURCES, name] = None

    def delete_documents(self, keys: Sequence[str]) -> None:
        for _, _, reviser in self.revise(keys):
            reviser.remove_document()

    def delete_graph(self, key: str) -> None:
        """Remove a graph. A document leaves the dataset that has nothing else of it."""
        for _, held, reviser in self.revise([key.partition("#")[0]]):
            if key not in held.graphs:
                raise NotFound(f"There is no graph {key!r}.")
            source = held.graphs[key].source or ""
            reviser.remove_graph(key)
            if all(each.source != source for each in [*held.texts.values(), *held.graphs.values()]):
                reviser.remove_source(source)

    def revise(
        self, keys: Sequence[str], incoming: Sequence[Document] = ()
    ) -> Iterator[tuple[str, CurrentRevisions, Reviser]]:
        """Each document's key, what is held of it, and the means to change that."""
        for some in batched(keys, _DOCUMENTS_AT_ONCE):
            all_held = self._held(some, incoming)
            for key in some:
                held, size = all_held[key], len(self._batch)
                yield key, held, Reviser(key, held, self._batch, self._view, self.counts)
                if len(self._batch) > size:
                    self._touched[key] = held
            self._flush_if_full()

    def flush(self) -> None:
        """Write what has been gathered. It stays hidden, but a resumed write will have it."""
        if len(self._batch):
            self._journal.append(self._batch)
            self._batch, self._view = Batch(self._journal.next_id), self._visible_rows()
            self._in_flight, self._touched = self._touched, {}

    def commit(self) -> bool:
        """`Store.write` calls this; see `Journal.commit`."""
        return self._journal.commit(self._batch)

    def _flush_if_full(self) -> None:
        if len(self._batch) >= self._shared.engine.batch_size:
            self.flush()

    def _replace(self, record: Source | Lookup) -> bool:
        table, key = TABLES[type(record)], key_of(record)
        earlier = self._table_revision(table, key)
        if earlier and holds(earlier.body or self._view.bodies(table, [earlier.id])[0], record):
            return False
        self._tables[table, key] = self._batch.add(record, earlier)
        return True

    def _table_revision(self, table: Table, key: str) -> Revision | None:
        if (table, key) not in self._tables:
            rows = self._view.select(table, Filter(keys=[key]), REVISION_COLUMNS[table])
            self._tables[table, key] = Revision(*rows[0]) if rows else None
        return self._tables[table, key]

    def _held(
        self, keys: Sequence[str], incoming: Sequence[Document]
    ) -> dict[str, CurrentRevisions]:
        recent = {key: self._touched.get(key) or self._in_flight.get(key) for key in keys}
        stored = self._read_held(self._maybe_stored([k for k in keys if not recent[k]]), incoming)
        return {key: recent[key] or stored.get(key) or CurrentRevisions() for key in keys}

    def _maybe_stored(self, keys: list[str]) -> list[str]:
        """A long load lists the store's keys once, so that new documents cost it no query."""
        if self._known_keys is None:
            stored = totals.documents(self._journal.start.totals)
            self._keys_looked_up += len(keys)
            if self._keys_looked_up < max(100, stored * _SHARE_WORTH_LISTING):
                return keys
            self._journal.wait()
            self._known_keys = {*Snapshot(self._view).document_keys(), *self._touched}
        known = [key for key in keys if key in self._known_keys]
        self._known_keys.update(keys)
        return known

    def _read_held(
        self, keys: list[str], incoming: Sequence[Document]
    ) -> dict[str, CurrentRevisions]:
        if not keys:
            return {}
        columns = {table: f"r.document, {REVISION_COLUMNS[table]}" for table in (TEXTS, GRAPHS)}
        own = {DOCUMENTS: f"r.body, {REVISION_COLUMNS[DOCUMENTS]}"}
        documents, *others = self._view.of_documents(keys, own | columns)
        held = {
            key: CurrentRevisions(Revision(row_id, position, key, body=body))
            for body, row_id, position, key in documents
        }
        restated = {
            f"{part.key}#{item.ref}"
            for part in incoming
            if part.key in held
            for items in (part.texts, part.graphs)
            for item in items
        }
        joined = {part.key for part in incoming if joins_entities(part.graphs)}
        for table, rows in zip(columns, others, strict=True):
            compared = []
            for key, *row in rows:
                revision = Revision(*row)
                (held[key].texts if table is TEXTS else held[key].graphs)[revision.key] = revision
                if revision.key in restated or key in joined:
                    compared.append(revision)
            self._fetch_bodies(table, compared)
        return held

    def _fetch_bodies(self, table: Table, revisions: list[Revision]) -> None:
        bodies = self._view.bodies(table, [revision.id for revision in revisions])
        for revision, body in zip(revisions, bodies, strict=True):
            revision.body = body


def _join_parts(parts: list[Document]) -> list[list[Document]]:
    """Parts of one document go together, to be written once, unless that would reorder texts."""
    joined: list[list[Document]] = []
    latest: dict[str, list[Document]] = {}
    for part in parts:
        check_document(part)
        if part.key not in latest or (part.texts and latest[part.key] is not joined[-1]):
            joined.append([])
            latest[part.key] = joined[-1]
        latest[part.key].append(part)
    return joined
