"""Threads for calls that may never return, which `ThreadPoolExecutor` would wait for at exit."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from scenebase.support.deadline import seconds_left

T = TypeVar("T")
_Outcome = tuple[Any, BaseException | None]
_Call = tuple[queue.SimpleQueue[_Outcome], Callable[[], Any]]
_CHECK_EVERY_SECONDS = 0.25


class DaemonThreads:
    """Every call starts at once: on an idle thread, or else on a new one."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._idle: list[queue.SimpleQueue[_Call | None]] = []
        self._closed = False

    def call(self, function: Callable[[], T]) -> T:
        """Waits for the result until the deadline, which there must be."""
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[inbox], name=self._name, daemon=True).start()
        outbox: queue.SimpleQueue[_Outcome] = queue.SimpleQueue()
        inbox.put((outbox, function))
        while True:
            with suppress(queue.Empty):
                outcome = outbox.get(timeout=min(seconds_left() or 0, _CHECK_EVERY_SECONDS))
                break
        result: T = outcome[0]
        if outcome[1]:
            raise outcome[1]
        return result

    def close(self) -> None:
        self._closed = True
        for inbox in self._idle:
            inbox.put(None)

    def _serve(self, inbox: "queue.SimpleQueue[_Call | None]") -> None:
        while call := inbox.get():
            try:
                call[0].put((call[1](), None))
            except BaseException as error:
                call[0].put((None, error))
            del call
            self._idle.append(inbox)
            if self._closed:
                return
