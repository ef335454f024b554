"""Ragged tables on NumPy, and files of arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from scenebase.support.files import atomic_write

T = TypeVar("T")
Array = NDArray[Any]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def starts_of(sizes: Array) -> Array:
    """Where each run begins, and last where they all end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(firsts: Array, sizes: Array) -> Array:
    """The ranges that begin at `firsts`, end to end."""
    starts = starts_of(sizes)
    joined: Array = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], sizes)
    return joined


def reduce_runs(function: np.ufunc, values: Array, starts: Array) -> Array:
    """Reduce runs along the last axis; an empty run gives 0, which `reduceat` does not."""
    filled = np.flatnonzero(starts[1:] > starts[:-1])
    reduced = np.zeros((*values.shape[:-1], len(starts) - 1), values.dtype)
    if len(filled):
        reduced[..., filled] = function.reduceat(values, starts[filled], axis=-1)
    return reduced


@dataclass(frozen=True)
class Table:
    """Columns of equal length, cut into one run for each row of the index."""

    starts: Array
    columns: dict[str, Array]

    def __getitem__(self, column: str) -> Array:
        return self.columns[column]

    def __len__(self) -> int:
        return int(self.starts[-1])

    @property
    def sizes(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.starts) - 1), self.sizes)

    def take(self, rows: Array | slice) -> "Table":
        entries: Array | slice
        if isinstance(rows, slice):
            starts = self.starts[rows.start : rows.stop + 1]
            entries, starts = slice(starts[0], starts[-1]), starts - starts[0]
        else:
            sizes = self.starts[rows + 1] - self.starts[rows]
            entries, starts = ranges(self.starts[rows], sizes), starts_of(sizes)
        return Table(starts, {name: column[entries] for name, column in self.columns.items()})

    def extended(self, other: "Table") -> "Table":
        starts = appended(self.starts, other.starts[1:] + self.starts[-1])
        return Table(starts, {name: appended(self[name], other[name]) for name in self.columns})


def appended(array: Array, more: Array) -> Array:
    return np.concatenate([array, more]) if len(more) else array


def save_arrays(path: Path, origin: str, header: object, arrays: Mapping[str, Array]) -> None:
    """Replace the file in one step, so that another process reads the old one or the new.

    `origin` names whatever the arrays were derived from.
    """
    packed = np.frombuffer(msgspec.msgpack.encode(header), np.uint8)
    with atomic_write(path) as draft, draft.open("wb") as file:
        np.savez(file, origin=origin, header=packed, **arrays)  # type: ignore[arg-type]


def load_arrays(path: Path, origin: str, header: type[T]) -> tuple[T, dict[str, Array]] | None:
    """None if the file is missing, of another origin, or fails the archive's checksums."""
    try:
        with path.open("rb") as file, np.load(file) as saved:
            if saved["origin"] != origin:
                return None
            return msgspec.msgpack.decode(saved["header"].data, type=header), dict(saved)
    except Exception:  # Damage surfaces as many kinds of error, from zipfile and from NumPy.
        return None


def commonest(tally: Array, names: list[str], size: int) -> list[tuple[str, int]]:
    seen = np.flatnonzero(tally)
    least = np.sort(tally[seen])[-size:].min(initial=tally.max()) if size else 0
    counted = [(names[at], int(tally[at])) for at in seen[tally[seen] >= least]]
    return sorted(counted, key=lambda pair: (-pair[1], pair[0]))[:size]
