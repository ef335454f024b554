"""The sessions that were logged out: a denylist in the state, which every replica reads.

A session is known by its group and by the time at which it began. Ending one makes no commit.
"""

import threading
import time

from scenebase.store import state
from scenebase.store.store import Store

# Every request reads the state, so the list is short. Its first entry ends all earlier ones too.
_MOST_LISTED = 100


def now() -> int:
    """Microseconds since 1970."""
    return time.time_ns() // 1000


class EndedSessions:
    """A read-only store cannot keep the list, so its sessions end with the process."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._first = now() if store.read_only else 0
        self._in_memory: dict[str, list[int]] = {}
        self._lock = threading.Lock()

    def includes(self, group: str, began: int) -> bool:
        store = self._store
        lists = self._in_memory if store.read_only else state.current(store.engine).ended_sessions
        ended = lists.get(group, [self._first])
        return began <= ended[0] or began in ended

    def add(self, group: str, began: int) -> None:
        """Each group has its own list, so that no reader can log a writer out."""

        def add_to(lists: dict[str, list[int]]) -> None:
            lists[group] = sorted({*lists.get(group, [self._first]), began})[-_MOST_LISTED:]

        if self._store.read_only:
            with self._lock:
                add_to(self._in_memory)
        else:
            state.update(self._store.engine, lambda _, held: add_to(held.ended_sessions))
