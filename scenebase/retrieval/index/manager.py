"""Keeps a store's indexes fresh: before one answers, it replays the commit log.

One index holds the datasets. Each run has its own, which is built when a search first names it.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from threading import Lock

from scenebase.lexicon.word_vectors import shipped_vectors
from scenebase.parsers import load_parser
from scenebase.retrieval.index.arrays import Array
from scenebase.retrieval.index.cache import SearchCache
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.parse_cache import ParseCache
from scenebase.retrieval.index.saved import IndexFolder
from scenebase.retrieval.index.scope import Coverage, Scope
from scenebase.schema import Document, Graph, NotReady, Source, Text
from scenebase.store import Filter, Snapshot, Store
from scenebase.support.allocator import collector_paused
from scenebase.support.batching import batched
from scenebase.support.deadline import seconds_left, within
from scenebase.support.lazy import cached_property
from scenebase.support.progress import progress

_KEYS_AT_ONCE = 1000
_SCOPES_KEPT = 8
_RUNS_KEPT = 4
_MOST_UNSAVED = 4000
"""Commits and documents. The commit log must still reach back to the saved index."""
_MOST_REPLAYED = 50
"""A process that replays more documents than this as it starts saves the next one the work."""
_PATIENCE = 2 / 3
"""The share of a request's time limit for which a build may keep others waiting."""


@dataclass
class RowSource:
    """What a row of the index was made from."""

    document: Document
    texts: list[Text]
    graphs: list[Graph]


class Reader:
    """Reads what an index covers, and not the graphs of other runs."""

    def __init__(self, snapshot: Snapshot, run: str | None) -> None:
        self.snapshot, self._run = snapshot, run

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage({s.name: s.dataset for s in self._sources if s.role == "run"}, self._run)

    @cached_property
    def _sources(self) -> list[Source]:
        return self.snapshot.sources()

    def documents(self, selection: Filter) -> Iterator[Document]:
        runs = self.coverage.runs
        if not runs:
            yield from self.snapshot.whole(selection)
            return
        sources = [s.name for s in self._sources if s.name not in runs or s.name == self._run]
        for batch in batched(self.snapshot.whole(selection, sources), _KEYS_AT_ONCE):
            bare = [d.key for d in batch if not self._run and self.coverage.lacks_description(d)]
            fuller = {d.key: d for d in self.snapshot.whole(Filter(keys=bare))} if bare else {}
            yield from (fuller.get(document.key, document) for document in batch)

    def named(self, keys: Iterable[str]) -> Iterator[Document]:
        for batch in batched(keys, _KEYS_AT_ONCE):
            yield from self.documents(Filter(keys=batch))


@dataclass
class View:
    """A collection, and the store as it was when the index last saw it."""

    collection: Collection
    reader: Reader
    parse: ParseCache

    def sources_of(self, rows: Array) -> list[RowSource]:
        """Takes the same few queries however many rows there are."""
        keys = self.collection.index.keys(rows)
        documents = {each.key: each for each in self.reader.named(keys)}
        return self.sources([documents[key] for key in keys], self.collection.scope)

    def sources(
        self, documents: Sequence[Document], scope: Scope, coverage: Coverage | None = None
    ) -> list[RowSource]:
        coverage = coverage or self.reader.coverage
        found = [coverage.with_labels(d, coverage.searchable(d, scope)) for d in documents]
        parses = iter(self.parse([text for each in found for text in each.unparsed]))
        return [
            RowSource(document, texts, [*graphs, *(next(parses) for _ in unparsed)])
            for document, (texts, graphs, unparsed) in zip(documents, found, strict=True)
        ]


class IndexManager:
    """Safe to share between threads, and its folder between processes."""

    def __init__(self, store: Store) -> None:
        self.store, self.cache = store, SearchCache(store.cache)
        self.parser, self.vectors = load_parser(), shipped_vectors()
        self.parse = ParseCache(self.cache.parses, self.parser)
        self.origin = f"{store.id} {self.parser.signature} {self.vectors.signature}"
        self._datasets = _LiveIndex(self, None)
        self._runs: dict[str, _LiveIndex] = {}
        self._lock = Lock()

    def view(self, snapshot: Snapshot, scope: Scope, run: str | None = None) -> View:
        """At the snapshot's commit, or at a later one if the index has already passed that."""
        if not run:
            return self._datasets.view(snapshot, scope)
        with self._lock:
            live = self._runs.pop(run, None) or _LiveIndex(self, run)
            self._runs = dict([*self._runs.items(), (run, live)][-_RUNS_KEPT:])
        return live.view(snapshot, scope)


class _LiveIndex:
    def __init__(self, manager: IndexManager, run: str | None) -> None:
        self._manager, self._run = manager, run
        self._folder = IndexFolder(manager.cache.index_folder(run))
        self._lock, self._locked_at = Lock(), 0.0
        self._index: Index | None = None
        self._commit = self._unsaved = self._swept = 0
        self._stamp: object = None
        self._collections: dict[Scope, Collection] = {}

    def view(self, snapshot: Snapshot, scope: Scope) -> View:
        reader = Reader(snapshot, self._run)
        with self._locked():
            if self._index is None or snapshot.commit != self._commit:
                reader = self._catch_up(reader)
            assert self._index is not None
            collection = self._collections.pop(scope, None) or Collection(self._index, scope)
            kept = [*self._collections.items(), (scope, collection)]
            self._collections = dict(kept[-_SCOPES_KEPT:])
            return View(collection, reader, self._manager.parse)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Requests that waited out a long build would take all of a server's threads."""
        if not self._lock.acquire(blocking=False):
            limit = seconds_left()
            left = max(self._locked_at + limit * _PATIENCE - time.monotonic(), 0.1) if limit else -1
            if not self._lock.acquire(timeout=left):
                raise NotReady("The search index is being built. Ask again in a minute.")
        self._locked_at = time.monotonic()
        try:
            with within(None):
                yield
        finally:
            self._lock.release()

    def _catch_up(self, reader: Reader) -> Reader:
        if reader.snapshot.commit < self._commit:
            reader = self._latest()
        commit = reader.snapshot.commit
        changed = None if self._index is None else reader.snapshot.changed_since(self._commit)
        if self._index is not None and changed is not None:
            unsaved = self._unsaved + max(len(changed), commit - self._commit)
            if unsaved <= _MOST_UNSAVED:
                self._adopt(self._replayed(self._index, reader, changed), commit, unsaved)
                return reader
        with self._manager.cache.lock:
            return self._catch_up_with_folder()

    def _catch_up_with_folder(self) -> Reader:
        """Another process may have saved or swept the index meanwhile. Then that is the start."""
        manager, index, since, unsaved = self._manager, self._index, self._commit, self._unsaved
        if index is None or self._folder.stamp() not in (self._stamp, None):
            saved = self._folder.load(manager.vectors)
            usable = saved and saved[1].origin == manager.origin
            index, since = (saved[0], saved[1].commit) if saved and usable else (None, 0)
            unsaved, self._swept = 0, manager.cache.swept() or 0
        reader = self._latest()
        commit = reader.snapshot.commit
        changed = None if index is None else reader.snapshot.changed_since(since)
        if changed is None or reader.snapshot.changed_since(self._swept, removals=True) == set():
            self._swept = commit
        # What is written here may hold texts that were deleted after that commit.
        if (swept := manager.cache.swept()) is None or swept > self._swept:
            manager.cache.mark_swept(self._swept)
        if index is None or changed is None:
            index, unsaved = self._built(reader), _MOST_UNSAVED
        else:
            index = self._replayed(index, reader, changed)
            unsaved += max(len(changed), commit - since)
        if unsaved > _MOST_REPLAYED:
            index, unsaved = self._folder.save(index.compacted(), manager.origin, commit), 0
        self._stamp = self._folder.stamp()
        self._adopt(index, commit, unsaved)
        return reader

    def _latest(self) -> Reader:
        return Reader(self._manager.store.snapshot(), self._run)

    def _adopt(self, index: Index, commit: int, unsaved: int) -> None:
        if index is not self._index:
            self._collections.clear()
        self._index, self._commit, self._unsaved = index, commit, unsaved

    def _built(self, reader: Reader) -> Index:
        selection = Filter(source=self._run)
        total = reader.snapshot.count(Document, selection)
        empty = Index.empty(self._manager.vectors)
        return self._extended(empty, reader, reader.documents(selection), total)

    def _replayed(self, index: Index, reader: Reader, changed: set[str]) -> Index:
        if not changed:
            return index
        documents = reader.named(sorted(changed))
        return self._extended(index.without(changed), reader, documents, len(changed))

    def _extended(
        self, index: Index, reader: Reader, documents: Iterable[Document], total: int
    ) -> Index:
        is_long = total > _MOST_REPLAYED
        if is_long:
            documents = progress(documents, label="Indexing", unit="documents", total=total)
        rows = (row for document in documents for row in reader.coverage.rows(document))
        with collector_paused() if is_long else nullcontext():
            return index.extended(rows, self._manager.parse, self._folder.keep)
