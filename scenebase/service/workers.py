"""Thread pools for requests: one for each kind of work, so that none can starve another.

This is the bulkhead pattern.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal, TypeVar

from starlette.requests import Request

from scenebase.support.deadline import Deadline, DeadlineExceeded, within

T = TypeVar("T")
Workload = Literal["health", "read", "picture", "search", "write", "job", "compute"]

MUTATIONS = ("write", "job")
"""A mutation that starts a job may wait for it, and so has threads of its own."""

_PARALLEL = ("picture", "job", "compute")
"""These spend much of their time outside the interpreter."""

# Requests share one interpreter, so more threads would only add memory and switching.
_THREADS: dict[Workload, int] = {
    "health": 2,
    "read": 4,
    "picture": 4,
    "search": 3,
    "write": 2,
    "job": 8,
    "compute": 3,
}
# Most requests end sooner, and are spared the watch for a client that leaves.
_WATCH_AFTER_SECONDS = 0.25
_GRACE_SECONDS = 0.25


class Workers:
    def __init__(self) -> None:
        self._pools = {
            workload: ThreadPoolExecutor(threads, f"scenebase-{workload}")
            for workload, threads in _THREADS.items()
        }
        self.unanswered = 0
        """Requests that wait or run."""
        self._running: dict[Deadline, float] = {}
        """When each began."""
        self._last_parallel = 0.0

    def only_short_since(self, moment: float) -> bool:
        """Whether all work since that time of `time.monotonic` was short, and mostly Python."""
        began = min(self._running.copy().values(), default=moment)
        return self._last_parallel < moment <= began

    async def run(
        self, workload: Workload, request: Request | None, seconds: float, work: Callable[[], T]
    ) -> T:
        """The work's result, or `DeadlineExceeded`. Time in the queue counts.

        Watching for the client to leave reads the `request`'s body, so give None if it is unread.
        """
        deadline = Deadline(seconds)

        def bounded() -> T:
            self._running[deadline] = began = time.monotonic()
            if workload in _PARALLEL:
                self._last_parallel = began
            try:
                with within(deadline):
                    return work()
            finally:
                del self._running[deadline]

        task = self._pools[workload].submit(bounded)
        result = asyncio.wrap_future(task)
        self.unanswered += 1
        try:
            await asyncio.wait([result], timeout=_WATCH_AFTER_SECONDS)
            if not result.done():
                await _wait_for_end(result, request, deadline)
        finally:
            self.unanswered -= 1
        if result.done() or _must_finish(task, workload):
            return await result
        result.cancel()
        deadline.cancel()
        raise DeadlineExceeded

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)


async def _wait_for_end(
    result: asyncio.Future[T], request: Request | None, deadline: Deadline
) -> None:
    """Until the work ends, its time is up or the client leaves."""
    left = asyncio.ensure_future(_disconnected(request)) if request else asyncio.Future()
    either: list[asyncio.Future[T] | asyncio.Future[None]] = [result, left]
    timeout = deadline.seconds_left() + _GRACE_SECONDS
    try:
        await asyncio.wait(either, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
    finally:
        left.cancel()


async def _disconnected(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _must_finish(task: Future[T], workload: Workload) -> bool:
    """A write that has begun may yet commit, so only its own answer is a true one."""
    return workload in MUTATIONS and not task.cancel()
