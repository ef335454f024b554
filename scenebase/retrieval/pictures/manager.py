"""Keeps the picture indexes fresh: before one answers, it replays the commit log."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from threading import Lock

from scenebase.retrieval.pictures.index import PictureIndex
from scenebase.retrieval.pictures.runs import PICTURE_INDEXES, vision_runs
from scenebase.schema import Graph, NotReady
from scenebase.store import Filter, Snapshot, Store
from scenebase.support.batching import batched
from scenebase.support.deadline import seconds_left, within
from scenebase.support.progress import progress

_KEYS_AT_ONCE = 2000
_MOST_UNSAVED = 200
"""Documents and commits."""


class PictureManager:
    """Safe to share between threads, and its folder between processes."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, Lock()
        self._indexes: dict[str, PictureIndex] = {}
        self._unsaved: dict[str, int] = {}

    def indexes(self, snapshot: Snapshot, run: str | None = None) -> list[PictureIndex]:
        """Of every vision run, or of the named run if it is one. Each is at the snapshot's
        commit, or at a later one if it has already passed that."""
        runs = vision_runs(snapshot)
        if not (runs or self._indexes):
            return []
        if not self._lock.acquire(timeout=(left / 2 if (left := seconds_left()) else -1)):
            raise NotReady("The index of pictures is being built. Ask again in a minute.")
        try:
            with within(None):
                self._indexes = {
                    name: self._indexes[name] for name in runs if name in self._indexes
                }
                fresh = [self._fresh(snapshot, name) for name in runs if run in (None, name)]
        finally:
            self._lock.release()
        return [index for index in fresh if len(index)]

    def _fresh(self, snapshot: Snapshot, run: str) -> PictureIndex:
        path, store = _file(self._store, run), str(self._store.id)
        index = self._indexes.get(run)
        if index is not None and index.header.commit >= snapshot.commit:
            return index
        if index is None and (index := PictureIndex.load(path)) is not None:
            ahead = index.header.commit > snapshot.commit
            snapshot = self._store.snapshot() if ahead else snapshot
        since = index.header.commit if index is not None and index.header.store == store else None
        changed = None if since is None else snapshot.changed_since(since)
        if index is None or since is None or changed is None:
            selection = Filter(source=run)
            total = snapshot.count(Graph, selection)
            graphs = progress(
                snapshot.graphs(selection), label="Indexing", unit="pictures", total=total
            )
            index = PictureIndex.empty(store, run).updated((), graphs)
            changed, unsaved = set(index.photos_of), _MOST_UNSAVED
        else:
            if snapshot.version(run) > since:
                index = index.updated(changed, _graphs(snapshot, run, sorted(changed)))
            changed = changed & index.photos_of.keys()
            unsaved = self._unsaved.get(run, 0) + max(len(changed), snapshot.commit - since)
        index = index.at(snapshot.commit, changed, _described(snapshot, changed))
        if unsaved >= _MOST_UNSAVED:
            index.save(path)
        self._indexes[run], self._unsaved[run] = index, unsaved * (unsaved < _MOST_UNSAVED)
        return index


def sweep(store: Store) -> None:
    """Delete the saved indexes that may hold a photo which has been deleted since."""
    if paths := list(_file(store, "").parent.glob("*")):
        snapshot = store.snapshot()
        runs = {_file(store, run): run for run in vision_runs(snapshot)}
        for path in paths:
            index = PictureIndex.load(path) if path in runs else None
            if index is None or index.header.commit < min(
                snapshot.version(runs[path]), snapshot.last_removal
            ):
                path.unlink(missing_ok=True)


def _file(store: Store, run: str) -> Path:
    return store.cache / PICTURE_INDEXES / hashlib.sha256(ascii(run).encode()).hexdigest()[:16]


def _graphs(snapshot: Snapshot, run: str, keys: list[str]) -> Iterator[Graph]:
    for batch in batched(keys, _KEYS_AT_ONCE):
        yield from snapshot.graphs(Filter(source=run, documents=batch))


def _described(snapshot: Snapshot, keys: Iterable[str]) -> Iterator[str]:
    datasets = [source.name for source in snapshot.sources() if source.role == "dataset"]
    for batch in batched(keys, _KEYS_AT_ONCE):
        yield from (text.document for text in snapshot.texts(Filter(documents=batch)))
        for name in datasets:
            own = Filter(source=name, documents=batch)
            yield from (graph.document for graph in snapshot.graph_keys(own))
