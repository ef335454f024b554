"""Keeps a store's index fresh: before it answers, it replays the commit log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Lock

from filelock import FileLock

from scenebase.lexicon.word_vectors import shipped_vectors
from scenebase.parsers import load_parser
from scenebase.retrieval.index.arrays import Array
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.parse_cache import ParseCache
from scenebase.retrieval.index.scope import Scope, evidence
from scenebase.schema import Document, Graph, NotReady, Text
from scenebase.store import Filter, Snapshot, Store
from scenebase.support.deadline import seconds_left, within
from scenebase.support.progress import progress

_FORMAT = 2
"""Raise it whenever a change of code gives a document different rows."""
_KEYS_AT_ONCE = 1000
_MOST_UNSAVED = 500
_SCOPES_KEPT = 8
_PATIENCE = 2 / 3
"""The share of a request's time limit for which a build may keep others waiting."""


@dataclass
class RowSource:
    """What a row of the index was made from."""

    document: Document
    texts: list[Text]
    graphs: list[Graph]


@dataclass
class View:
    """A collection, and the store as it was when the index last saw it."""

    collection: Collection
    snapshot: Snapshot
    parse: ParseCache
    runs: frozenset[str]

    def sources_of(self, rows: Array) -> list[RowSource]:
        """Takes the same few queries however many rows there are."""
        keys = [self.collection.index.keys[row] for row in rows]
        documents = {each.key: each for each in self.snapshot.whole(Filter(keys=keys))}
        return self.shown([documents[key] for key in keys], self.collection.scope)

    def shown(self, documents: list[Document], scope: Scope) -> list[RowSource]:
        found = [evidence(document, scope, self.runs) for document in documents]
        parses = iter(self.parse([text for each in found for text in each.unparsed]))
        return [
            RowSource(document, texts, [*graphs, *(next(parses) for _ in unparsed)])
            for document, (texts, graphs, unparsed) in zip(documents, found, strict=True)
        ]


class IndexManager:
    """Safe to share between threads, and its folder between processes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.parser, self._vectors = load_parser(), shipped_vectors()
        self._parse = ParseCache(store.cache, self.parser)
        self._origin = f"{_FORMAT} {store.id} {self.parser.signature} {self._vectors.signature}"
        self._lock, self._locked_at = Lock(), 0.0
        self._index: Index | None = None
        self._commit = self._unsaved = 0
        self._runs: frozenset[str] = frozenset()
        self._collections: dict[Scope, Collection] = {}

    def view(self, snapshot: Snapshot, scope: Scope) -> View:
        """At the snapshot's commit, or at a later one if the index has already passed that."""
        with self._locked():
            if self._index is None or snapshot.commit != self._commit:
                snapshot = self._catch_up(snapshot)
            assert self._index
            collection = self._collections.pop(scope, None) or Collection(self._index, scope)
            self._collections = dict(
                [*self._collections.items(), (scope, collection)][-_SCOPES_KEPT:]
            )
            return View(collection, snapshot, self._parse, self._runs)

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

    def _catch_up(self, snapshot: Snapshot) -> Snapshot:
        if snapshot.commit < self._commit:
            snapshot = self._store.snapshot()
        changed = snapshot.changed_since(self._commit) if self._index else None
        if self._index and changed is not None and not self._worth_saving(self._index, changed):
            self._adopt(self._replayed(self._index, snapshot, changed), snapshot)
            self._unsaved += len(changed)
            return snapshot
        with FileLock(self._store.cache / "search.lock"):
            return self._catch_up_with_file()

    def _catch_up_with_file(self) -> Snapshot:
        """Another process may have done the work meanwhile, so the saved index is the start."""
        path = self._store.cache / "search.npz"
        self._index, self._unsaved = None, 0
        self._collections.clear()
        saved = Index.load(path, self._origin, self._vectors)
        snapshot = self._store.snapshot()
        changed = snapshot.changed_since(saved[1]) if saved else None
        if saved and changed is not None and len(changed) <= len(saved[0].keys) / 2:
            index = self._replayed(saved[0], snapshot, changed)
            if not self._worth_saving(index, changed):
                self._adopt(index, snapshot)
                self._unsaved = len(changed)
                return snapshot
        else:
            index = self._built(snapshot)
        del saved
        index = index.compacted()
        # On a full disk the index still answers from memory.
        with suppress(OSError):
            index.save(path, self._origin, snapshot.commit)
        self._adopt(index, snapshot)
        return snapshot

    def _worth_saving(self, index: Index, changed: set[str]) -> bool:
        return self._unsaved + len(changed) > min(_MOST_UNSAVED, len(index.keys) // 20)

    def _adopt(self, index: Index, snapshot: Snapshot) -> None:
        if index is not self._index:
            self._collections.clear()
        self._index, self._commit, self._runs = index, snapshot.commit, _runs(snapshot)

    def _built(self, snapshot: Snapshot) -> Index:
        documents = _with_progress(snapshot.whole(), snapshot.count(Document))
        return Index.empty(self._vectors).updated(documents, self._parse, _runs(snapshot))

    def _replayed(self, index: Index, snapshot: Snapshot, changed: set[str]) -> Index:
        if not changed:
            return index
        keys = sorted(changed)
        batches = (keys[at : at + _KEYS_AT_ONCE] for at in range(0, len(keys), _KEYS_AT_ONCE))
        documents = (each for batch in batches for each in snapshot.whole(Filter(keys=batch)))
        return index.updated(
            _with_progress(documents, len(keys)), self._parse, _runs(snapshot), changed
        )


def _runs(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(source.name for source in snapshot.sources() if source.role == "run")


def _with_progress(documents: Iterator[Document], total: int) -> Iterator[Document]:
    yield from (progress(documents, label="Indexing", unit="documents", total=total))
