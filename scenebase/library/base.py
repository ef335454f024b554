"""What every part of a library has."""

import gc
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from scenebase.schema import Conflict
from scenebase.store import Snapshot, Store, Work

T = TypeVar("T")

_TRIES = 8
_RARELY = 5_000_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records hold millions of lists and no cycles, so collecting only doubles their cost."""
    thresholds = gc.get_threshold()
    if thresholds[0] >= _RARELY:
        yield  # Whoever paused it, on this thread or another, restores it.
        return
    gc.set_threshold(_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class LibraryBase:
    def __init__(self, store: Store) -> None:
        self.store = store

    def _edit(self, change: Callable[[Work, Snapshot], T]) -> T:
        """Commit a small change. If another write came first, make it again on top of that."""
        for attempt in range(_TRIES):
            try:
                with self.store.write() as work:
                    result = change(work, work.view())
                break
            except Conflict:
                if attempt == _TRIES - 1:
                    raise
                time.sleep(random.uniform(0, 0.02 * 2**attempt))
        return result
