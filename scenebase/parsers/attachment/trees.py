"""The best tree for a table of scores. A word's head is a position, or `ROOT`."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

ROOT = -1
"""As an index it picks a table's last column, which scores each word as the root."""

Table = NDArray[np.float64]

# Each outweighs whatever the scores, and then the roots, of one sentence can add up to.
_EXTRA_ROOT = 1e7
_BROKEN_ARC = 1e10


def best_tree(scores: Table, fixed: Mapping[int, int]) -> list[int]:
    """Each word's head in the best tree with one root that holds the `fixed` arcs.

    `scores` has a row for each word. Arcs may cross, so any fixed arcs without a cycle fit.
    """
    heads: list[int] = [head if head < len(scores) else ROOT for head in scores.argmax(1).tolist()]
    if not fixed and heads.count(ROOT) == 1 and not find_cycle(heads):
        return heads
    scores = scores.copy()
    scores[:, ROOT] -= _EXTRA_ROOT
    for word, head in fixed.items():
        scores[word] -= _BROKEN_ARC
        scores[word, head] += _BROKEN_ARC
    return _arborescence(scores)


def find_cycle(heads: Sequence[int]) -> list[int]:
    walk_of = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while word != ROOT and walk_of[word] < 0:
            walk_of[word], word = start, heads[word]
        if word != ROOT and walk_of[word] == start:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            return cycle
    return []


def _arborescence(scores: Table) -> list[int]:
    """Chu, Liu and Edmonds: a cycle of best heads becomes one word, and is opened afterwards."""
    size = len(scores)
    np.fill_diagonal(scores, -np.inf)
    heads = [head if head < size else ROOT for head in scores.argmax(1).tolist()]
    if not (cycle := find_cycle(heads)):
        return heads
    rest = sorted(set(range(size)).difference(cycle))
    outside = [*rest, ROOT]
    leaving = scores[cycle][:, outside] - scores[cycle].max(1, keepdims=True)
    entering = scores[rest][:, cycle]
    smaller = np.zeros((len(rest) + 1, len(rest) + 2))
    columns = [*range(len(rest)), ROOT]
    smaller[:-1, columns], smaller[-1, columns] = scores[rest][:, outside], leaving.max(0)
    smaller[:-1, -2] = entering.max(1)
    *chosen, exit_to = _arborescence(smaller)
    for at, head in enumerate(chosen):
        heads[rest[at]] = cycle[entering[at].argmax()] if head == len(rest) else outside[head]
    heads[cycle[leaving[:, exit_to].argmax()]] = outside[exit_to]
    return heads
