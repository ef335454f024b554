"""The inverted index: for a word or a pair of words, the rows that hold it."""

from dataclasses import dataclass

import numpy as np

from scenebase.retrieval.index.arrays import Array


def pair_key(first: int, second: int) -> int:
    """A word's key is its number. Word 0 is no word, so no pair has a word's key."""
    return first << 32 | second


@dataclass(frozen=True)
class Postings:
    keys: Array
    """Sorted; the entries of `keys[i]` run from `starts[i]` to `starts[i + 1]`."""
    starts: Array
    rows: Array

    @classmethod
    def of(cls, keys: Array, rows: Array) -> "Postings":
        order = np.argsort(keys, kind="stable")
        keys, rows = keys[order], rows[order].astype(np.int32, copy=False)
        firsts = np.flatnonzero(np.concatenate([keys[:1] >= 0, keys[1:] != keys[:-1]]))
        return cls(keys[firsts], np.append(firsts, len(keys)), rows)

    def merged(self, other: "Postings", renumbered: Array | None = None) -> "Postings":
        """`renumbered` gives each row its new number, or -1 to drop it."""
        if renumbered is None and not len(self.keys):
            return other
        keys = np.concatenate([np.repeat(p.keys, np.diff(p.starts)) for p in (self, other)])
        rows = np.concatenate([self.rows, other.rows])
        if renumbered is not None:
            rows = renumbered[rows]
            keys, rows = keys[rows >= 0], rows[rows >= 0]
        return Postings.of(keys, rows)

    def bounds(self, keys: Array) -> tuple[Array, Array]:
        """Where each key's entries start and end."""
        firsts, ends = self.keys.searchsorted(keys), self.keys.searchsorted(keys, side="right")
        return self.starts[firsts], self.starts[ends]

    def find(self, keys: Array) -> tuple[Array, Array]:
        """The rows of these keys, end to end, and how many each key has."""
        firsts, ends = self.bounds(keys)
        runs = [self.rows[a:b] for a, b in zip(firsts.tolist(), ends.tolist(), strict=True)]
        return np.concatenate([self.rows[:0], *runs], dtype=np.intp), ends - firsts


NO_POSTINGS = Postings.of(np.empty(0, np.int64), np.empty(0, np.int32))
