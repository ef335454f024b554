"""Many readers at once, or one writer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """A waiting writer goes before readers that come after it, so neither side starves."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._readers = 0
        self._room = threading.Condition()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._door, self._room:
            self._readers += 1
        try:
            yield
        finally:
            with self._room:
                self._readers -= 1
                self._room.notify_all()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._door:
            with self._room:
                self._room.wait_for(lambda: not self._readers)
            yield
