"""Which cores this process's threads may run on. Only Linux lets a process choose."""

import os
from contextlib import suppress
from pathlib import Path

_PROCESS = Path("/proc/self")
_LAST_CORE_FIELD = 36
"""Of /proc/PID/stat, counted from the end of the command's name."""

_released: set[int] | None = None
"""While the threads are pinned, the cores that they had."""


def core_count() -> int:
    """Pinning does not lower it, since a pool that is sized now outlasts that."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    return len(_released or os.sched_getaffinity(0))


def pin_to_one_core() -> None:
    """All threads, to the core that the scheduler last chose for the main one."""
    global _released
    if _released is None and hasattr(os, "sched_setaffinity"):
        with suppress(OSError):
            core = (_PROCESS / "stat").read_bytes().rpartition(b")")[2].split()[_LAST_CORE_FIELD]
            _released = os.sched_getaffinity(0)
            _confine({int(core)})


def unpin() -> None:
    global _released
    if _released:
        # Twice, since a thread that is still pinned may start another meanwhile.
        _confine(_released)
        _confine(_released)
        _released = None


def _confine(cores: set[int]) -> None:
    for thread in (_PROCESS / "task").glob("*"):
        with suppress(OSError):  # It has ended.
            os.sched_setaffinity(int(thread.name), cores)
