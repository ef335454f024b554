"""Ragged tables on NumPy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.support.lazy import cached_property

Array = NDArray[Any]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def starts_of(sizes: Array | Sequence[int]) -> Array:
    """Where each run begins, and last where they all end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(firsts: Array, sizes: Array) -> Array:
    """The ranges that begin at `firsts`, end to end."""
    ends = sizes.cumsum()
    joined: Array = (firsts - ends + sizes).repeat(sizes)
    joined += np.arange(len(joined))
    return joined


def distinct(values: Array) -> Array:
    """The values, sorted and without repeats. Sorts its argument."""
    values.sort()
    return values[run_starts(values)]


def run_starts(values: Array) -> Flags:
    """Marks each value that differs from the one before."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def best_by_group(values: Floats, groups: Array, size: int) -> Floats:
    """For each row of a mostly zero matrix, the largest value among the columns of each group."""
    best = np.zeros((len(values), size), np.float32)
    rows, columns = np.divmod(np.flatnonzero(values > 0), max(values.shape[1], 1))
    np.maximum.at(best.ravel(), rows * size + groups[columns], values[rows, columns])
    return best


def appended(array: Array, more: Array) -> Array:
    """Grows into spare room behind the array, so that appending costs only what is added.

    The array itself does not change, but it must be the latest that this function gave.
    """
    if not len(more):
        return array
    size, room = len(array) + len(more), array.base
    if not (isinstance(room, np.ndarray) and room.flags.owndata and len(room) >= size):
        room = np.empty((size + size // 4 + 64, *array.shape[1:]), array.dtype)
        room[: len(array)] = array
    room[len(array) : size] = more
    return room[:size]


def commonest(tally: Array, names: list[str], size: int) -> list[tuple[str, int]]:
    seen = np.flatnonzero(tally)
    least = np.sort(tally[seen])[-size:].min(initial=tally.max()) if size else 0
    counted = [(names[at], int(tally[at])) for at in seen[tally[seen] >= least]]
    return sorted(counted, key=lambda pair: (-pair[1], pair[0]))[:size]


@dataclass(frozen=True)
class Table:
    """Records, cut into one run for each row of the index."""

    starts: Array
    entries: Array

    @classmethod
    def of(cls, layout: np.dtype[Any], sizes: Array | Sequence[int], **columns: Any) -> "Table":
        starts = starts_of(sizes)
        entries = np.zeros(starts[-1], layout)
        for name, column in columns.items():
            entries[name] = column
        return cls(starts, entries)

    @classmethod
    def gathered(cls, layout: np.dtype[Any], rows: Iterable[tuple["Table", int]]) -> "Table":
        """Rows of several tables, in the order given."""
        width = layout.itemsize
        runs = [
            memory[starts[row] * width : starts[row + 1] * width]
            for table, row in rows
            for starts, memory in [table._memory]
        ]
        starts = starts_of([len(run) // width for run in runs])
        return cls(starts, np.frombuffer(b"".join(runs), layout))

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        entries = b"".join(table._memory[1] for table in tables)
        starts = starts_of(np.concatenate([table.sizes for table in tables]))
        return cls(starts, np.frombuffer(entries, tables[0].entries.dtype))

    def __getitem__(self, column: str) -> Array:
        found: Array = self.entries[column]
        return found

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def sizes(self) -> Array:
        sizes: Array = self.starts[1:] - self.starts[:-1]
        return sizes

    def owners(self) -> Array:
        """The row of each entry."""
        return np.arange(len(self.starts) - 1).repeat(self.sizes)

    def take(self, rows: Array) -> "Table":
        firsts = self.starts[rows]
        sizes = self.starts[rows + 1] - firsts
        return Table(starts_of(sizes), self.entries.take(ranges(firsts, sizes)))

    def between(self, start: int, stop: int) -> "Table":
        starts = self.starts[start : stop + 1]
        return Table(starts - starts[0], self.entries[starts[0] : starts[-1]])

    @cached_property
    def _memory(self) -> tuple[memoryview, memoryview]:
        """Slicing and joining memory views is several times quicker than doing so with arrays."""
        return self.starts.data, self.entries.view(np.uint8).data
