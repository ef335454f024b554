"""Cooperative cancellation: long loops call `check_deadline`, and a server sets the deadline."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from scenebase.schema import ScenebaseError


class DeadlineExceeded(ScenebaseError):
    """Work ran past its time limit, or whoever asked for it has left."""

    def __init__(self, message: str = "The time limit has passed.") -> None:
        super().__init__(message)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def cancel(self) -> None:
        """Any thread may call this. The work stops at its next check."""
        self._end = time.monotonic()


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def within(deadline: Deadline | None) -> Iterator[None]:
    """Run the block under a deadline. None lifts it, for work that must not stop halfway."""
    token = _current.set(deadline)
    try:
        yield
    finally:
        _current.reset(token)


def check_deadline() -> None:
    seconds_left()


def seconds_left() -> float | None:
    """How long a wait may take: above 0, or None without a deadline."""
    deadline = _current.get()
    if deadline is None:
        return None
    if (left := deadline.seconds_left()) <= 0:
        raise DeadlineExceeded
    return left
