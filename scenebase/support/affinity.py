"""Which cores this process's threads may run on. Only Linux lets a process choose."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

_PROCESS = Path("/proc/self")
_LAST_CORE_FIELD = 36
"""Of /proc/PID/stat, counted from the end of the command's name."""


class _Pinning(NamedTuple):
    core: int
    released: set[int]
    """The cores that the threads had before."""


_pinning: _Pinning | None = None
_lock = Lock()


def core_count() -> int:
    """Pinning does not lower it, since a pool that is sized now outlasts that."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    with _lock:
        return len(_pinning.released if _pinning else os.sched_getaffinity(0))


def pin_to_one_core() -> None:
    """All threads, to the core that the scheduler last chose for the main one."""
    global _pinning
    if not _pinning and hasattr(os, "sched_setaffinity") and core_count() > 1:
        with _lock, suppress(OSError):
            status = (_PROCESS / "stat").read_bytes().rpartition(b")")[2].split()
            _pinning = _Pinning(int(status[_LAST_CORE_FIELD]), os.sched_getaffinity(0))
            _confine({_pinning.core})


def unpin() -> None:
    global _pinning
    with _lock:
        if _pinning:
            # Twice, since a thread that is still pinned may start another meanwhile.
            _confine(_pinning.released)
            _confine(_pinning.released)
            _pinning = None


@contextmanager
def on_another_core() -> Iterator[None]:
    """While the threads are pinned, moves this one away for a call that needs no interpreter."""
    if not (pinning := _pinning):
        yield
        return
    _move_own(pinning.released - {pinning.core})
    try:
        yield
    finally:
        with _lock:
            _move_own({_pinning.core} if _pinning else pinning.released)


def _move_own(cores: set[int]) -> None:
    with suppress(OSError):  # The process has lost those cores meanwhile.
        os.sched_setaffinity(0, cores)


def _confine(cores: set[int]) -> None:
    for thread in (_PROCESS / "task").glob("*"):
        with suppress(OSError):  # It has ended.
            os.sched_setaffinity(int(thread.name), cores)
