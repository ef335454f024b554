"""The index of a set of documents. It knows no store, and a version never changes once made.

It is log-structured: a write retires a document's rows and adds a small segment, and segments of
like size are merged. So a write costs in proportion to what it changed.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from heapq import merge
from itertools import islice

import numpy as np

from scenebase.lexicon.word_vectors import TOPIC, WordVectors
from scenebase.retrieval.index.arrays import Array, Flags, Table, starts_of
from scenebase.retrieval.index.rows import LAYOUTS, Rows, RowWriter
from scenebase.retrieval.index.scope import Scope, Searchable
from scenebase.retrieval.index.segments import MAX_ROWS, Part, Segment
from scenebase.retrieval.index.vocabulary import Numbering, Vocabulary
from scenebase.schema import Graph, Text
from scenebase.support.batching import batched
from scenebase.support.lazy import cached_property

Parse = Callable[[Sequence[Text]], list[Graph]]
Row = tuple[str, tuple[Scope, ...], Searchable]
"""A document's key, some scopes, and what counts of the document in each of them."""

_ROWS_AT_ONCE = 1024
_MERGE_RATIO = 4
_SMALLEST_SEGMENT = 16
_MOST_IN_MEMORY = 2048
"""Rows of a segment that a write may merge."""


@dataclass(frozen=True, eq=False)
class Index:
    """A scope has at most one row of each document. Rows are numbered through all the parts."""

    vectors: WordVectors
    vocabulary: Vocabulary
    scopes: Numbering[tuple[Scope, ...]]
    parts: tuple[Part, ...] = ()

    @classmethod
    def empty(cls, vectors: WordVectors) -> "Index":
        return cls(vectors, Vocabulary.empty(vectors), Numbering())

    def without(self, keys: Collection[str]) -> "Index":
        return replace(self, parts=tuple(part.without(keys) for part in self.parts))

    def extended(
        self, rows: Iterable[Row], parse: Parse, keep: Callable[[Segment], Segment] | None = None
    ) -> "Index":
        """`keep` is given each full segment, and may move it out of memory."""
        vocabulary, parts = self.vocabulary, list(self.parts)
        pending: list[Part] = []
        for batch in batched(rows, _ROWS_AT_ONCE):
            writer = RowWriter(vocabulary)
            parses = iter(parse([text for *_, found in batch for text in found.unparsed]))
            for *_, found in batch:
                writer.add(found.texts, [*found.graphs, *islice(parses, len(found.unparsed))])
            keys, views = [row[0] for row in batch], [self.scopes[row[1]] for row in batch]
            segment, vocabulary = Segment.written(writer, keys, views, vocabulary, self.vectors)
            pending.append(Part.whole(segment))
            if len(pending) == MAX_ROWS // _ROWS_AT_ONCE:
                full, pending = Segment.merged(pending), []
                parts.append(Part.whole(keep(full) if keep else full))
                del full
        parts += [Part.whole(Segment.merged(pending))] if len(pending) > 1 else pending
        most = min(_MOST_IN_MEMORY, MAX_ROWS)
        return replace(self, vocabulary=vocabulary, parts=_tidied(parts, _SMALLEST_SEGMENT, most))

    def compacted(self) -> "Index":
        """With large segments merged too. They are then in memory, so it should be saved."""
        return replace(self, parts=_tidied(self.parts, _MOST_IN_MEMORY, MAX_ROWS))

    @cached_property
    def offsets(self) -> Array:
        """The first row of each part, and last the number of rows."""
        return starts_of([len(part.segment) for part in self.parts])

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def spans(self) -> list[tuple[Part, slice]]:
        """Each part with its rows."""
        offsets = self.offsets.tolist()
        return [(part, slice(*offsets[at : at + 2])) for at, part in enumerate(self.parts)]

    def keys(self, rows: Array) -> list[str]:
        return [segment.keys[row] for segment, row in self._located(rows)]

    def holding(self, keys: Collection[str]) -> Flags:
        """Marks the rows of these documents."""
        held = np.zeros(len(self), bool)
        for part, span in self.spans():
            held[span][part.segment.rows_of(keys)] = True
        return held

    def first_by_key(self, marked: Flags, count: int) -> Array:
        """The first marked rows in the order of their keys."""
        runs = []
        for part, span in self.spans():
            order, keys = part.segment.by_key, part.segment.keys
            rows = order[marked[span][order]][:count].tolist()
            runs.append([(keys[row], row + span.start) for row in rows])
        return np.array([row for _, row in islice(merge(*runs), count)], np.intp)

    def take(self, rows: Array, boxes: bool = True) -> Rows:
        located = self._located(rows)
        return Rows(
            *(
                Table.gathered(layout, [(s.rows[at], row) for s, row in located if wanted])
                for at, (name, layout) in enumerate(LAYOUTS.items())
                for wanted in [boxes or name != "boxes"]
            )
        )

    def topics(self, rows: Array) -> Array:
        """For rows in ascending order."""
        bounds = rows.searchsorted(self.offsets).tolist()
        found = [
            part.segment.topics.take(rows[start:end] - span.start, axis=0)
            for (part, span), start, end in zip(self.spans(), bounds, bounds[1:], strict=False)
            if start < end
        ]
        return np.concatenate([np.empty((0, TOPIC), np.int8), *found])

    def _located(self, rows: Array) -> list[tuple[Segment, int]]:
        parts = self.offsets.searchsorted(rows, side="right") - 1
        numbers = zip(parts.tolist(), (rows - self.offsets[parts]).tolist(), strict=True)
        return [(self.parts[part].segment, row) for part, row in numbers]


def _tidied(given: Sequence[Part], least: int, most: int) -> tuple[Part, ...]:
    """Without segments that are largely retired, and with the latest merged if they are alike.

    Those of at most `least` rows count as alike, and it makes none of more than `most`.
    """
    parts = [
        Part.whole(Segment.merged([part]))
        if 2 * part.size < len(part.segment) and part.size <= most
        else part
        for part in given
        if part.size
    ]
    first, size = len(parts), 0
    while first and (
        not size or parts[first - 1].size <= min(_MERGE_RATIO * size + least, most - size)
    ):
        first -= 1
        size += parts[first].size
    if len(parts) - first > 1:
        parts[first:] = [Part.whole(Segment.merged(parts[first:]))]
    return tuple(parts)
