"""How well each word of a query is met by words of the index."""

from collections.abc import Iterable

import numpy as np

from scenebase.lexicon.embedding import unit_rows
from scenebase.retrieval import senses
from scenebase.retrieval.arrays import Array, Floats
from scenebase.retrieval.collection import Collection
from scenebase.retrieval.query import Query, phrase_terms
from scenebase.retrieval.vectors import TOPIC
from scenebase.retrieval.vocabulary import Numbering
from scenebase.retrieval.words import LINKING_WORDS

_UNRELATED = 0.3
_NEAR_ENOUGH = 0.85
KIND_OF = 0.9
"""The strength of a synonym or hyponym; only the word itself gives 1."""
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


class Likeness:
    """A query's words against one collection.

    They are numbered in `words`: 0 is no word, then come the query's own, then its labels'.
    """

    def __init__(self, query: Query, collection: Collection) -> None:
        self._vocabulary = vocabulary = collection.index.vocabulary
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
        vectors = collection.index.vectors.of(self.words.items)
        self.directions = unit_rows(vectors)
        self.numbers = self.numbers_of(self.words.items)
        """Each word's number in the index, or 0."""
        self.kinds = [vocabulary.kinds_of(senses.meanings(word)) for word in self.words]
        frequencies = collection.frequencies
        # "Animal" is as common as all animals together, however seldom the word is used.
        with_kinds = [frequencies[kinds].sum() // 4 for kinds in self.kinds]
        seen = np.clip(with_kinds, frequencies[self.numbers], collection.size)
        self.rarity = collection.rarity(seen)
        self.weights: Floats = np.linalg.norm(vectors, axis=1)
        self.repeats = np.sqrt(np.fromiter(query.words.values(), np.float32))
        self.topic = unit_rows(self.repeats @ vectors[self.asked, :TOPIC])

    def numbers_of(self, words: Iterable[str]) -> Array:
        known = self._vocabulary.words.numbers
        return np.array([known.get(word, 0) for word in words], np.intp)

    def against(self, *wanted: Array) -> tuple[Floats, Floats, Array]:
        """Strengths from 0 to 1, query words by index words; those words' cosines with the whole
        query; and the column of each index word, which is 0 for those not `wanted`."""
        column = np.zeros(len(self._vocabulary.words), np.intp)
        for words in wanted:
            column[words] = 1
        column[0] = 1
        present = np.flatnonzero(column)
        column[present] = np.arange(len(present))
        directions = self._vocabulary.directions(present)
        strengths = from_cosines(self.directions @ directions.T)
        strengths[:, column[self.numbers_of(LINKING_WORDS)]] = 0
        for row, word in enumerate(self.words):
            if word in LINKING_WORDS:
                strengths[row] = 0
            if word in _AGREEING:
                strengths[row, column[self.numbers_of(_AGREEING[word])]] = _SAME_RELATION
            strengths[row, column[self.kinds[row]]] = KIND_OF
        strengths[np.arange(len(self.words)), column[self.numbers]] = 1
        strengths[0] = strengths[:, 0] = 0
        return strengths, directions[:, :TOPIC] @ self.topic, column


def from_cosines(cosines: Floats) -> Floats:
    strengths: Floats = np.clip((cosines - _UNRELATED) / (_NEAR_ENOUGH - _UNRELATED), 0, KIND_OF)
    return strengths
