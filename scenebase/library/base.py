"""What every part of a library has."""

import random
import time
from collections.abc import Callable
from copy import copy
from typing import Any, Self, TypeVar

from scenebase.schema import Conflict, Document, Graph, NotFound, Text
from scenebase.store import Filter, Snapshot, Store, WriteTransaction

T = TypeVar("T")

_TRIES = 8


class LibraryBase:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._pinned: Snapshot | None = None
        self._shared: dict[str, Any] = {}
        """Indexes and caches, which the copies that `at` makes have in common."""

    def snapshot(self) -> Snapshot:
        """The commit that a read would see now."""
        return self._pinned or self.store.snapshot()

    def at(self, snapshot: Snapshot) -> Self:
        """This library with every read at one commit, whatever is written meanwhile."""
        pinned = copy(self)
        pinned._pinned = snapshot
        return pinned

    def _edit(self, change: Callable[[WriteTransaction, Snapshot], T]) -> T:
        """Commit a small change. If another write came first, make it again on top of that."""
        for attempt in range(_TRIES):
            try:
                with self.store.write(small=True) as work:
                    result = change(work, work.view())
                break
            except Conflict:
                if attempt == _TRIES - 1:
                    raise
                time.sleep(random.uniform(0, 0.02 * 2**attempt))
        return result


def select(
    snapshot: Snapshot,
    dataset: str | None = None,
    run: str | None = None,
    split: str | None = None,
    **others: Any,
) -> Filter:
    """A filter whose names are checked, so that a slip is an error and not an empty result.

    With both a run and a dataset, it has the run's graphs of that dataset's documents.
    """
    source = run or dataset
    if dataset:
        snapshot.source(dataset, "dataset")
    if run and snapshot.source(run, "run").dataset != dataset and dataset:
        held = Filter(source=dataset, documents=others.get("documents"))
        others["documents"] = list(snapshot.document_keys(held))
    selection = Filter(source=source, split=split, **others)
    if split and not snapshot.page(Document, Filter(source=source, split=split), 0, 1):
        tallies = snapshot.tally(Text, Filter(source=source))
        tallies += snapshot.tally(Graph, Filter(source=source))
        known = ", ".join(sorted({row[1] for row in tallies if row[1]})) or "none"
        raise NotFound(f"{source or 'The store'} has no split {split!r}. Its splits: {known}.")
    return selection


def find_document(snapshot: Snapshot, key: str) -> Document:
    key = key.partition("#")[0]
    for document in snapshot.whole(Filter(keys=[key if ":" in key else f"recipe:{key}"])):
        return document
    raise NotFound(f"There is no document {key!r}. A key looks like recipe:pancakes.")
