"""A segment is a run of rows that never changes. A write retires rows, and adds a new segment."""

import uuid
import zlib
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scenebase.lexicon.word_vectors import WordVectors
from scenebase.retrieval.index.array_files import packed, unpacked_strings
from scenebase.retrieval.index.arrays import Array, Flags, Floats, Table
from scenebase.retrieval.index.inversion import Inverter, topics_of
from scenebase.retrieval.index.postings import ROW_BITS, Postings
from scenebase.retrieval.index.rows import LAYOUTS, Rows, RowWriter, count_plurals
from scenebase.retrieval.index.scope import Scope
from scenebase.retrieval.index.vocabulary import Numbering, Vocabulary
from scenebase.support.lazy import cached_property

MAX_ROWS = 1 << ROW_BITS
_ROW_ARRAYS = ("views", "topics", "length_norms")
_SCOPES_KEPT = 8
# Looking a key up costs about as much as passing over this many.
_LOOKUP_COST = 100


@dataclass(frozen=True, eq=False)
class Segment:
    packed_keys: Array
    rows: Rows
    postings: Postings
    views: Array
    """For each row, the number of the scopes that it serves."""
    topics: Array
    length_norms: Floats
    """Discounts a match in a long row. A trace of the key's hash in it settles ties."""
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    impacts: dict[str, Array] = field(default_factory=dict)
    """For ranking to keep the rows of common words."""

    @classmethod
    def written(
        cls,
        writer: RowWriter,
        keys: list[str],
        views: list[int],
        vocabulary: Vocabulary,
        vectors: WordVectors,
    ) -> tuple["Segment", Vocabulary]:
        tables, written, of_text = writer.tables()
        vocabulary = vocabulary.completed(vectors)
        count_plurals(tables["nodes"], vocabulary)
        rows = Rows(tables["nodes"], **tables)
        words, postings = Inverter(rows, written, of_text, vocabulary).finish()
        hashes = np.array([zlib.crc32(key.encode(errors="replace")) for key in keys]) / 2**32
        norms = ((1 + hashes / 500) * (words.sizes + 20.0) ** -0.25).astype(np.float32)
        arrays = np.array(views, np.int32), topics_of(words, vocabulary), norms
        return cls(packed(keys), rows._replace(words=words), postings, *arrays), vocabulary

    @classmethod
    def merged(cls, parts: Sequence["Part"]) -> "Segment":
        """The live rows of several segments."""
        keys: list[str] = []
        tables, entries = [], []
        for part in parts:
            segment, kept = part.segment, np.flatnonzero(part.live)
            whole = len(kept) == len(segment)
            tables.append(segment.rows if whole else [each.take(kept) for each in segment.rows])
            numbers = np.where(part.live, part.live.cumsum(dtype=np.int32) + len(keys) - 1, -1)
            entries.append(segment.postings.entries(numbers))
            keys += [segment.keys[row] for row in kept.tolist()]
        joined = np.concatenate(entries)
        del entries
        views, topics, norms = (
            np.concatenate([getattr(part.segment, name)[part.live] for part in parts])
            for name in _ROW_ARRAYS
        )
        postings = Postings.of(joined)
        del joined
        rows = Rows(*map(Table.joined, zip(*tables, strict=True)))
        return cls(packed(keys), rows, postings, views, topics, norms)

    @classmethod
    def from_arrays(cls, name: str, arrays: dict[str, Array]) -> "Segment":
        tables = (
            Table(arrays[f"{table}.starts"], arrays[table].view(layout))
            for table, layout in LAYOUTS.items()
        )
        postings = Postings(*(arrays[f"postings.{part}"] for part in Postings._fields))
        by_row = {each: arrays[each] for each in _ROW_ARRAYS}
        segment = cls(arrays["keys"], Rows(*tables), postings, **by_row, name=name, impacts={})
        vars(segment)["by_key"] = arrays["by_key"]
        return segment

    def arrays(self) -> dict[str, Array]:
        arrays = {name: getattr(self, name) for name in (*_ROW_ARRAYS, "by_key")}
        arrays["keys"] = self.packed_keys
        arrays |= {f"postings.{name}": each for name, each in self.postings._asdict().items()}
        for name, table in self.rows._asdict().items():
            arrays |= {name: table.entries.view(np.uint8), f"{name}.starts": table.starts}
        return arrays

    def __len__(self) -> int:
        return len(self.views)

    @cached_property
    def keys(self) -> list[str]:
        return unpacked_strings(self.packed_keys)

    @cached_property
    def by_key(self) -> Array:
        """The rows in the order of their keys."""
        return np.array(sorted(range(len(self)), key=self.keys.__getitem__), np.int32)

    def rows_of(self, keys: Collection[str]) -> Array:
        own = self.keys
        if len(keys) * _LOOKUP_COST > len(own):
            return np.flatnonzero(np.fromiter(map(keys.__contains__, own), bool, len(own)))
        order, found = self.by_key.data, []
        for key in keys:
            at = bisect_left(order, key, key=own.__getitem__)
            while at < len(own) and own[order[at]] == key:
                found.append(order[at])
                at += 1
        return np.array(found, np.intp)


class Selection(NamedTuple):
    """The live rows of a segment that serve one scope."""

    rows: Flags
    length_norms: Floats
    """0 for the other rows."""
    frequencies: Array
    """In how many of the rows each word occurs."""
    size: int
    words: int

    def without(self, segment: Segment, retired: Array) -> "Selection":
        retired = retired[self.rows[retired]]
        rows, norms = self.rows.copy(), self.length_norms.copy()
        frequencies = self.frequencies.copy()
        rows[retired] = norms[retired] = 0
        words = segment.rows.words.take(retired)["word"]
        np.subtract.at(frequencies, words, 1)
        return Selection(
            rows, norms, frequencies, self.size - len(retired), self.words - len(words)
        )


@dataclass(frozen=True, eq=False)
class Part:
    """A segment as one version of the index sees it."""

    segment: Segment
    live: Flags
    _selections: dict[Scope, Selection] = field(default_factory=dict)

    @classmethod
    def whole(cls, segment: Segment) -> "Part":
        return cls(segment, np.ones(len(segment), bool))

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.live))

    def without(self, keys: Collection[str]) -> "Part":
        retired = self.segment.rows_of(keys)
        if not len(retired := retired[self.live[retired]]):
            return self
        live = self.live.copy()
        live[retired] = False
        selections = self._selections.copy().items()
        return Part(
            self.segment, live, {s: e.without(self.segment, retired) for s, e in selections}
        )

    def selection(self, scope: Scope, scopes: Numbering[tuple[Scope, ...]]) -> Selection:
        if (found := self._selections.get(scope)) is None:
            if len(self._selections) >= _SCOPES_KEPT:
                self._selections.clear()
            found = self._selections[scope] = self._select([scope in e for e in [*scopes.listed]])
        return found

    def _select(self, serving: list[bool]) -> Selection:
        segment = self.segment
        rows = np.array(serving)[segment.views] & self.live
        counts = segment.postings.word_counts()
        words = segment.rows.words
        if 2 * np.count_nonzero(rows) < len(rows):
            counts = np.bincount(words.take(np.flatnonzero(rows))["word"])
        else:
            others = words.take(np.flatnonzero(~rows))["word"]
            counts -= np.bincount(others, minlength=len(counts))
        size, total = int(np.count_nonzero(rows)), int(words.sizes[rows].sum())
        return Selection(rows, segment.length_norms * rows, counts.astype(np.int32), size, total)
