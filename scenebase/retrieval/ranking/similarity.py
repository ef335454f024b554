"""How well each word of a query is met by words of the index."""

from collections.abc import Iterable

import numpy as np

from scenebase.lexicon.embedding import unit_rows
from scenebase.lexicon.word_vectors import DIMENSIONS, TOPIC
from scenebase.retrieval.index.analyzer import LINKING_WORDS
from scenebase.retrieval.index.arrays import Array, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.vectors import KIND_OF, from_cosines
from scenebase.retrieval.index.vocabulary import Numbering
from scenebase.retrieval.ranking.query import Query, phrase_terms

_SAME_RELATION = 0.8

# Word vectors put "on" beside "under", so which linking words agree is spelled out.
_ALIKE = [
    "on upon atop onto top",
    "under below beneath underneath",
    "above over",
    "in inside within into",
    "near next beside besides by",
    "with have",
]
_IMPLIED = {
    "in": "wear dress",
    "with": "wear hold carry",
    "have": "wear hold carry",
    "on": "ride",
}
_CONVERSE = {
    "on of": "wear have with",
    "under below beneath underneath": "above over on",
    "behind": "front",
    "near next beside besides by": "near next beside besides by",
}


def _both_ways(groups: list[tuple[str, str]]) -> dict[str, set[str]]:
    related: dict[str, set[str]] = {}
    for left, right in groups:
        for words, others in ((left, right), (right, left)):
            for word in words.split():
                related.setdefault(word, set()).update(others.split())
    return related


_AGREEING = _both_ways([*zip(_ALIKE, _ALIKE, strict=True), *_IMPLIED.items()])
CONVERSES = _both_ways(list(_CONVERSE.items()))


class Similarity:
    """A query's words against one collection.

    They are numbered in `words`: 0 is no word, then come the query's own, then its labels'.
    """

    def __init__(self, query: Query, collection: Collection) -> None:
        self._vocabulary = collection.index.vocabulary
        self.words = Numbering(["", *query.words])
        self.asked = slice(1, len(self.words))
        graph = query.graph
        labels = [edge.label for edge in graph.edges] + query.denied
        labels += [node.name for node in graph.nodes]
        labels += [attribute.name for node in graph.nodes for attribute in node.attributes]
        self.phrases = {
            label: (self.words[head], self.words[modifier])
            for label in labels
            for head, modifier in [phrase_terms(label)]
        }
        self.known = [collection.word(word) for word in self.words]
        vectors = np.array([word.vector for word in self.known])
        self.directions = unit_rows(vectors)
        self.numbers = np.array([word.number for word in self.known])
        """Each word's number in the index, or 0."""
        self.idf = collection.idf(np.array([word.frequency for word in self.known]))
        self.weights: Floats = np.linalg.norm(vectors, axis=1)
        self.repeats = np.sqrt(np.fromiter(query.words.values(), np.float32))
        self.topic = unit_rows(self.repeats @ vectors[self.asked, :TOPIC])

    def numbers_of(self, words: Iterable[str]) -> Array:
        known = self._vocabulary.words.numbers
        return np.array([known.get(word, 0) for word in words], np.intp)

    def against(self, *wanted: Array) -> tuple[Floats, Floats, Array]:
        """Strengths from 0 to 1, query words by index words; those words' cosines with the whole
        query; and the column of each index word, which is 0 for those not `wanted`."""
        marked = np.zeros(len(self._vocabulary.codes), bool)
        marked[0] = True
        for words in wanted:
            marked[words] = True
        present, column = np.flatnonzero(marked), np.zeros(len(marked), np.intp)
        column[present] = np.arange(len(present))
        codes, to_unit = self._vocabulary.codes[present], self._vocabulary.to_unit[present]
        asked = np.vstack([self.directions, np.zeros(DIMENSIONS, np.float32)])
        asked[-1, :TOPIC] = self.topic
        cosines = np.ascontiguousarray((codes.astype(np.float32) @ asked.T).T) * to_unit
        strengths = from_cosines(cosines[:-1])
        strengths[:, column[self.numbers_of(LINKING_WORDS)]] = 0
        for row, word in enumerate(self.words):
            if word in LINKING_WORDS:
                strengths[row] = 0
            if word in _AGREEING:
                strengths[row, column[self.numbers_of(_AGREEING[word])]] = _SAME_RELATION
            strengths[row, column[self.known[row].kinds]] = KIND_OF
        strengths[np.arange(len(self.words)), column[self.numbers]] = 1
        strengths[0] = strengths[:, 0] = 0
        return strengths, cosines[-1], column
