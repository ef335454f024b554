"""The inverted index of one segment: for a word, a pair or a triple, the rows that hold it."""

from typing import NamedTuple, TypeVar

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, distinct, ranges, run_starts

Numbers = TypeVar("Numbers", int, Array)

ROW_BITS = 16
_WORD_BITS = 23
_WORD = (1 << _WORD_BITS) - 1
_HALF = _WORD >> 1


def pair_key(first: Numbers, second: Numbers) -> Numbers:
    """A word's key is its number. Word 0 is no word, so no pair has a word's key."""
    return (first & _HALF) << _WORD_BITS | second & _WORD


def pair_bounds(firsts: Array) -> Array:
    """For each word, the first key of the pairs that start with it, and the first past them."""
    lows = pair_key(firsts, firsts * 0)
    return np.stack([lows, lows + _WORD + 1])


def thing_key(word: Numbers) -> Numbers:
    """The key of a word where it may name a thing, which is where hypernyms find it."""
    return _WORD << _WORD_BITS | word & _WORD


def triple_key(subject: Numbers, label: Numbers, target: Numbers) -> Numbers:
    """The subject and the label are hashed together. A collision only adds a candidate."""
    hashed: Numbers = (subject * 1_000_003 + label * 7919) % _HALF
    key: Numbers = (_HALF + 1 + hashed) << _WORD_BITS | target & _WORD
    return key


class Postings(NamedTuple):
    keys: Array
    """Sorted; the entries of `keys[i]` run from `starts[i]` to `starts[i + 1]`."""
    starts: Array
    rows: Array

    @classmethod
    def of(cls, entries: Array) -> "Postings":
        """Each entry is a key shifted by `ROW_BITS`, plus a row. They may repeat."""
        entries = distinct(entries)
        rows = entries.astype(np.uint16)
        entries >>= ROW_BITS
        firsts = np.flatnonzero(run_starts(entries))
        return cls(entries[firsts], np.append(firsts, len(entries)).astype(np.int32), rows)

    def entries(self, renumbered: Array) -> Array:
        """`renumbered` gives each row its new number, or -1 to drop it."""
        rows = renumbered[self.rows]
        entries: Array = (self.keys << ROW_BITS).repeat(np.diff(self.starts)) | rows
        return entries[rows >= 0]

    def word_counts(self) -> Array:
        """In how many rows each word occurs."""
        plain, things = self.keys.searchsorted([pair_key(1, 0), thing_key(0)]).tolist()
        places = np.r_[:plain, things : len(self.keys)]
        sizes = self.starts[places + 1] - self.starts[places]
        return np.bincount(self.keys[places] & _WORD, sizes).astype(np.int64)

    def find(self, keys: Array) -> tuple[Array, Array]:
        """The rows of these keys, end to end, and how many each key has."""
        firsts = self.starts[self.keys.searchsorted(keys)]
        sizes = self.starts[self.keys.searchsorted(keys, side="right")] - firsts
        return self._rows(firsts, sizes), sizes

    def paired(self, firsts: Array, seconds: Flags) -> Array:
        """The rows with a pair of one of some words, as `pair_bounds`, and one of those marked."""
        lows, highs = self.keys.searchsorted(firsts)
        places = ranges(lows, highs - lows)
        places = places[seconds.take(self.keys[places] & _WORD, mode="clip")]
        starts = self.starts[places]
        return self._rows(starts, self.starts[places + 1] - starts) if len(places) else places

    def _rows(self, firsts: Array, sizes: Array) -> Array:
        held = sizes.nonzero()[0]
        bounds = zip(firsts[held].tolist(), sizes[held].tolist(), strict=True)
        memory = self.rows.data
        joined = b"".join([memory[first : first + size] for first, size in bounds])
        return np.frombuffer(joined, np.uint16).astype(np.intp)
