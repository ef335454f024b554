"""Many readers at once, or one writer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class ReadWriteLock:
    """A waiting writer goes before readers that come after it, so neither side starves."""

    def __init__(self) -> None:
        self._writer_lock = threading.Lock()
        self._readers = 0
        self._readers_changed = threading.Condition()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._writer_lock, self._readers_changed:
            self._readers += 1
        try:
            yield
        finally:
            with self._readers_changed:
                self._readers -= 1
                self._readers_changed.notify_all()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._writer_lock:
            with self._readers_changed:
                self._readers_changed.wait_for(lambda: not self._readers)
            yield
