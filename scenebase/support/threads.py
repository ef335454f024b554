"""Work on several cores, for functions that release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from scenebase.support.affinity import core_count
from scenebase.support.blas import single_threaded_blas
from scenebase.support.deadline import check_deadline

T = TypeVar("T")
R = TypeVar("R")

_MAX_THREADS = 8


def thread_count() -> int:
    """The cores that this process may use, or `OMP_NUM_THREADS`."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(asked))
    return min(core_count(), _MAX_THREADS)


def threaded_map(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`. Few items are under way at a time, so it soon stops at an error or a deadline.

    Each call runs in a copy of the caller's context, which holds that deadline.
    """
    if threads < 2:
        for item in items:
            check_deadline()
            yield function(item)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        with single_threaded_blas():
            for item in items:
                check_deadline()
                pending.append(pool.submit(copy_context().run, function, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                check_deadline()
                yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
