"""The rows of an index that one scope selects, with the statistics that ranking needs."""

from typing import Any

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.scope import EVERYTHING, Scope
from scenebase.support.lazy import cached_property


class Collection:
    """Statistics come from these rows alone, so other datasets and runs cannot move a ranking."""

    def __init__(self, index: Index, scope: Scope = EVERYTHING) -> None:
        self.index, self.scope = index, scope
        self.selections = [part.selection(scope, index.scopes) for part in index.parts]
        self.size = sum(each.size for each in self.selections)
        self.mean_length = max(sum(each.words for each in self.selections) / max(self.size, 1), 1)
        self.kept: dict[Any, Any] = {}
        """For callers to keep what holds for as long as the index does not change."""

    @cached_property
    def selected(self) -> Flags:
        return np.concatenate([np.empty(0, bool), *(each.rows for each in self.selections)])

    @cached_property
    def frequencies(self) -> Array:
        """In how many documents each word occurs."""
        total = np.zeros(len(self.index.vocabulary.codes), np.int32)
        for each in self.selections:
            total[: len(each.frequencies)] += each.frequencies
        return total

    def rows_of(self, keys: set[str]) -> Array:
        """The rows of those of these documents that it has."""
        found = [np.empty(0, np.intp)]
        for (part, span), selection in zip(self.index.spans(), self.selections, strict=True):
            rows = part.segment.rows_of(keys)
            found.append(rows[selection.rows[rows]] + span.start)
        return np.sort(np.concatenate(found))

    def has_word(self, word: str) -> bool:
        return bool(self.frequencies[self.index.vocabulary.number(word)])

    def idf(self, frequencies: Array) -> Floats:
        """Inverse document frequency, from 0 to 1 whatever the collection's size."""
        # A small collection says little of which words are rare, so it is padded.
        size = self.size + 100
        idf: Floats = (np.log(size / (frequencies + 1)) / np.log(size)).astype(np.float32)
        return idf
