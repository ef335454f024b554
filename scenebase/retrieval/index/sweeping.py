"""Erases the words of deleted texts from the saved indexes and parses.

Every command that writes ends with this, so it imports little until there is work to do.
"""

import shutil
from contextlib import suppress

from filelock import Timeout

from scenebase.retrieval.index.cache import SearchCache
from scenebase.store import Filter, Snapshot, Store
from scenebase.support.batching import batched

_KEYS_AT_ONCE = 1000
_WAIT_SECONDS = 5
_MOST_BEHIND = 1000
_EARLIER_FILES = ("search.npz", "parses.sqlite")
"""The cache of a store of format 1, which nothing reads and which may hold deleted words."""


def sweep(store: Store) -> None:
    """While an index is being built, the work is left to the next sweep."""
    cache = SearchCache(store.cache)
    for name in _EARLIER_FILES:
        (store.cache / name).unlink(missing_ok=True)
    if not cache.folder.exists() or _is_clean(store.snapshot(), cache.swept()):
        return
    with suppress(Timeout), cache.lock.acquire(_WAIT_SECONDS):
        snapshot, swept = store.snapshot(), cache.swept()
        removed = None if swept is None else snapshot.changed_since(swept, removals=True)
        if removed is None:
            shutil.rmtree(cache.folder)
        elif removed:
            _erase(cache, snapshot, removed)
        cache.mark_swept(snapshot.commit)


def _is_clean(snapshot: Snapshot, swept: int | None) -> bool:
    """Even with nothing to erase, the mark must stay within reach of the commit log."""
    return swept is not None and snapshot.last_removal <= swept > snapshot.commit - _MOST_BEHIND


def _erase(cache: SearchCache, snapshot: Snapshot, removed: set[str]) -> None:
    """`removed` are the documents that lost something. Nothing is parsed or indexed here: the
    next search replays the commit log from where each index was saved."""
    from scenebase.lexicon.word_vectors import shipped_vectors
    from scenebase.retrieval.index.parse_cache import forget_parses
    from scenebase.retrieval.index.saved import IndexFolder

    if cache.parses.exists():
        batches = batched(sorted(removed), _KEYS_AT_ONCE)
        texts = (text for keys in batches for text in snapshot.texts(Filter(documents=keys)))
        forget_parses(cache.parses, removed, texts)
    runs = [source.name for source in snapshot.sources() if source.role == "run"]
    current = {cache.index_folder(run) for run in (None, *runs)}
    for path in cache.index_folders():
        folder = IndexFolder(path)
        saved = folder.load(shipped_vectors()) if path in current else None
        changed = snapshot.changed_since(saved[1].commit) if saved else None
        if saved is None or changed is None:
            shutil.rmtree(path)
        else:
            folder.erase(saved[0].without(changed), saved[1], removed)
