"""Breadth-first search over a function that gives each node's neighbours."""

from collections import deque
from collections.abc import Callable, Iterable

from scenebase.support.deadline import check_deadline


def reached(starts: Iterable[int], onward: Callable[[int], Iterable[int]]) -> list[int]:
    """The starts and all that they lead to, nearest first."""
    check_deadline()
    seen = dict.fromkeys(starts)
    waiting = deque(seen)
    while waiting:
        for node in onward(waiting.popleft()):
            if node not in seen:
                seen[node] = None
                waiting.append(node)
    return list(seen)
