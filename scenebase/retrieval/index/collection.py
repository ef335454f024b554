"""The rows of an index that one scope selects, with the statistics that ranking needs."""

from typing import Any, NamedTuple

import numpy as np

from scenebase.lexicon import senses
from scenebase.lexicon.embedding import unit_rows
from scenebase.lexicon.word_vectors import DIMENSIONS
from scenebase.retrieval.index.analyzer import LINKING_WORDS
from scenebase.retrieval.index.arrays import Array, Floats
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.scope import EVERYTHING, Scope
from scenebase.retrieval.index.vectors import KIND_OF, from_cosines
from scenebase.support.lazy import cached_property

# Rarer words are reached by their spelling, their synset and the SimHashes instead.
_COMMON_WORDS = 2048
_NEIGHBOURS = 6
_WEAKEST_NEIGHBOUR = 0.3
_WORDS_KEPT = 10_000
_WORDS_RERANKED = 3000
_RERANKED = (40, 200)


class Word(NamedTuple):
    """A word of a query, as the collection knows it."""

    number: int
    vector: Floats
    frequency: int
    kinds: Array
    """Its synonyms and hyponyms."""
    matches: Array
    """Its neighbours, its kinds and itself, weakest first."""
    strengths: Floats


class Collection:
    """Statistics come from these rows alone, so other datasets and runs cannot move a ranking."""

    def __init__(self, index: Index, scope: Scope = EVERYTHING) -> None:
        self.index, self.scope = index, scope
        self.selected = index.in_scope(scope)
        self.size = int(self.selected.sum())
        self._words: dict[str, Word] = {}

    @cached_property
    def frequencies(self) -> Array:
        """In how many documents each word occurs."""
        everywhere = self.index.word_counts()
        others = self.index.rows.words.take(np.flatnonzero(~self.selected))["word"]
        frequencies: Array = everywhere - np.bincount(others, minlength=len(everywhere))
        return frequencies

    def idf(self, frequencies: Array) -> Floats:
        """Inverse document frequency, from 0 to 1 whatever the collection's size."""
        # A small collection says little of which words are rare, so it is padded.
        size = self.size + 100
        idf: Floats = (np.log(size / (frequencies + 1)) / np.log(size)).astype(np.float32)
        return idf

    @cached_property
    def relative_lengths(self) -> Floats:
        return (self.index.rows.words.sizes / self._mean_length).astype(np.float32)

    @cached_property
    def length_norm(self) -> Floats:
        """Discounts a match in a long document, and is 0 outside the collection."""
        return (self.selected / (0.8 + 0.2 * self.relative_lengths)).astype(np.float32)

    @cached_property
    def key_ranks(self) -> Array:
        keys = self.index.keys
        return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))

    @cached_property
    def rerank_depth(self) -> int:
        """How many candidates are reranked: more where documents are short and so cheap."""
        return int(np.clip(_WORDS_RERANKED / self._mean_length, *_RERANKED))

    def word(self, spelling: str) -> Word:
        if (found := self._words.get(spelling)) is None:
            if len(self._words) > _WORDS_KEPT:
                self._words.clear()
            found = self._words[spelling] = self._look_up(spelling)
        return found

    def _look_up(self, spelling: str) -> Word:
        vocabulary = self.index.vocabulary
        number, vector = (
            vocabulary.words.numbers.get(spelling, 0),
            self.index.vectors.of([spelling]),
        )
        kinds = vocabulary.kinds_of(() if spelling in LINKING_WORDS else senses.meanings(spelling))
        kinds = kinds[kinds != number]
        words, nearest = self._common_words
        cosines, places = nearest.search(unit_rows(vector), _NEIGHBOURS)
        near, strengths = words[places[0, ::-1]], from_cosines(cosines[0, ::-1].clip(0))
        close = (strengths >= _WEAKEST_NEIGHBOUR) & (near != number)
        # "Animal" is common if animals are, however seldom the word itself is used.
        frequency = max(self.frequencies[number], self.frequencies[kinds].sum() // 4)
        return Word(
            number,
            vector[0],
            min(frequency, self.size),
            kinds,
            np.concatenate([near[close], kinds, [number]]),
            np.concatenate([strengths[close] ** 2, [KIND_OF] * len(kinds), [1]]).astype(np.float32),
        )

    @cached_property
    def _mean_length(self) -> float:
        return float(max(self.index.rows.words.sizes[self.selected].sum() / max(self.size, 1), 1))

    @cached_property
    def _common_words(self) -> tuple[Array, Any]:
        import faiss

        beyond = np.sort(self.frequencies)[:-_COMMON_WORDS]
        words = np.flatnonzero(self.frequencies > beyond.max(initial=0))
        nearest = faiss.IndexFlatIP(DIMENSIONS)
        nearest.add(self.index.vocabulary.directions(words))
        # FAISS pads short results with -1, which picks this last entry: no word.
        return np.append(words, 0), nearest
