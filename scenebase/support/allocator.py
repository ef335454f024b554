"""When garbage is collected, and when freed memory goes back to the system."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_RARELY = 2_000_000


def keep_freed_memory(*, largest_block: int, total: int) -> None:
    """Larger blocks, and what is past the total, go back as soon as they are freed.

    Allocators other than glibc's are left as they are.
    """
    if mallopt := _of_glibc("mallopt"):
        mallopt(_TRIM_THRESHOLD, total)
        mallopt(_MMAP_THRESHOLD, largest_block)


def share_one_heap() -> None:
    """Among threads that start later. Each would otherwise have gaps that no other can fill."""
    if mallopt := _of_glibc("mallopt"):
        mallopt(_ARENA_MAX, 1)


def release_freed_memory() -> None:
    """Also the gaps between blocks in use, which glibc would keep for good."""
    if trim := _of_glibc("malloc_trim"):
        trim(0)


def _of_glibc(function: str) -> Any:
    return sys.platform == "linux" and getattr(ctypes.CDLL(None), function, None)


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
