"""The rows of an index that one scope selects, with the statistics that ranking needs."""

from functools import cached_property
from typing import Any

import numpy as np

from scenebase.retrieval.arrays import Array, Floats
from scenebase.retrieval.evidence import EVERYTHING, Scope
from scenebase.retrieval.index import Index
from scenebase.retrieval.vectors import DIMENSIONS

# Rarer words are reached by their spelling, their synset and the sketches instead.
_COMMON_WORDS = 4096
_NEIGHBOURS = 6


class Collection:
    """Statistics come from these rows alone, so other datasets and runs cannot move a ranking."""

    def __init__(self, index: Index, scope: Scope = EVERYTHING) -> None:
        self.index, self.scope = index, scope
        self.selected = index.in_scope(scope)
        self.size = int(self.selected.sum())

    @cached_property
    def frequencies(self) -> Array:
        """In how many documents each word occurs."""
        words = self.index.rows.words
        counted = words["word"][self.selected.repeat(words.sizes)]
        return np.bincount(counted, minlength=len(self.index.vocabulary.words))

    def rarity(self, frequencies: Array) -> Floats:
        """Inverse document frequency, from 0 to 1 whatever the collection's size."""
        # A small collection says little of which words are rare, so it is padded.
        size = self.size + 100
        rarity: Floats = (np.log(size / (frequencies + 1)) / np.log(size)).astype(np.float32)
        return rarity

    @cached_property
    def relative_lengths(self) -> Floats:
        sizes = self.index.rows.words.sizes
        mean = max(sizes[self.selected].sum(), 1) / max(self.size, 1)
        lengths: Floats = (sizes / mean).astype(np.float32)
        return lengths

    @cached_property
    def brevity(self) -> Floats:
        """Discounts a match in a long document, and is 0 outside the collection."""
        return (self.selected / (0.8 + 0.2 * self.relative_lengths)).astype(np.float32)

    @cached_property
    def key_ranks(self) -> Array:
        keys = self.index.keys
        return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))

    def neighbours(self, directions: Floats) -> Array:
        """For each direction, the nearest of the collection's common words; 0 where none."""
        words, nearest = self._common_words
        found: Array = words[nearest.search(directions, _NEIGHBOURS)[1]]
        return found

    @cached_property
    def _common_words(self) -> tuple[Array, Any]:
        import faiss

        beyond = np.sort(self.frequencies)[:-_COMMON_WORDS]
        words = np.flatnonzero(self.frequencies > beyond.max(initial=0))
        nearest = faiss.IndexFlatIP(DIMENSIONS)
        nearest.add(self.index.vocabulary.directions(words))
        # FAISS pads short results with -1, which picks this last entry: no word.
        return np.append(words, 0), nearest
