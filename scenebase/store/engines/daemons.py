"""Threads for calls that may never return, which `ThreadPoolExecutor` would wait for at exit."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
_Call = tuple[Future[Any], Callable[[], Any]]


class DaemonThreads:
    """Every call starts at once: on an idle thread, or else on a new one."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._idle: list[queue.SimpleQueue[_Call | None]] = []
        self._closed = False

    def submit(self, function: Callable[[], T]) -> Future[T]:
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[inbox], name=self._name, daemon=True).start()
        future: Future[T] = Future()
        inbox.put((future, function))
        return future

    def close(self) -> None:
        self._closed = True
        for inbox in self._idle:
            inbox.put(None)

    def _serve(self, inbox: "queue.SimpleQueue[_Call | None]") -> None:
        while call := inbox.get():
            try:
                call[0].set_result(call[1]())
            except BaseException as error:
                call[0].set_exception(error)
            del call
            self._idle.append(inbox)
            if self._closed:
                return
