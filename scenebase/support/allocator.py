"""When glibc hands freed memory back to the system. Other allocators are left as they are."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def keep_freed_memory(*, largest_block: int, total: int) -> None:
    """Larger blocks, and what is past the total, go back as soon as they are freed."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_TRIM_THRESHOLD, total)
        mallopt(_MMAP_THRESHOLD, largest_block)
