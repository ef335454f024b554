"""Values that are computed at their first use."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property as cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, Generic, TypeVar

T = TypeVar("T")

if not TYPE_CHECKING and sys.version_info < (3, 12):
    # In 3.11 all objects of a class share one lock, so a slow request would stall the others.
    class cached_property(cached_property):
        def __init__(self, compute: Any) -> None:
            super().__init__(compute)
            self.lock = nullcontext()


class Once(Generic[T]):
    """Threads that ask at the same time wait for one computation. A failure is not kept."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._made: list[T] = []

    def get(self, make: Callable[[], T]) -> T:
        with self._lock:
            if not self._made:
                self._made.append(make())
        return self._made[0]
