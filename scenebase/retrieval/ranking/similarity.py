"""How well each word of a query is met by words of the index."""

from typing import NamedTuple

import numpy as np

from scenebase.lexicon import senses, wordnet
from scenebase.lexicon.embedding import unit_rows
from scenebase.lexicon.word_vectors import TOPIC
from scenebase.retrieval.index.analyzer import LINKING_WORDS, headword, is_denial_term
from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index
from scenebase.retrieval.index.postings import pair_bounds, thing_key
from scenebase.retrieval.index.related import shipped_related
from scenebase.retrieval.index.vocabulary import Numbering, Vocabulary
from scenebase.retrieval.ranking.query import Quality, Query, Thing
from scenebase.retrieval.ranking.relations import AGREEING, CONVERSES
from scenebase.support.lazy import cached_property

KIND_OF = 0.9
"""The strength of a match by a hyponym. The word itself gives 1, and a synonym a little less."""
CONVINCING = 0.5
"""A weaker similarity helps the ranking, but is no match."""
CONVERSE_OF = "\0"
"""Before a label, stands for those that say the same with the roles swapped."""
_SAME_VERB = 0.95
_WORDS_KEPT = 10_000
_GROUPS = {"person.n.01": ("gathering.n.01", "people.n.01", "team.n.01", "family.n.01")}


class Word(NamedTuple):
    """A word of a query, as the index knows it."""

    spelling: str
    number: int
    vector: Floats
    kinds: Array
    """Its hyponyms, which count only where they name a thing."""
    matches: Array
    """Its neighbours, its synonyms, its kinds and itself, weakest first."""
    strengths: Floats
    keys: Array
    """The same as keys of postings."""
    key_strengths: Floats


def look_up(spelling: str, index: Index) -> Word:
    kept = index.vocabulary.looked_up
    if (found := kept.get(spelling)) is None:
        if len(kept) > _WORDS_KEPT:
            kept.clear()
        found = kept[spelling] = _word(spelling, index)
    return found


def _word(spelling: str, index: Index) -> Word:
    vocabulary = index.vocabulary
    number, related = vocabulary.number(spelling), AGREEING.get(spelling, {})
    meanings: list[str] = []
    if spelling.startswith(CONVERSE_OF):
        related = CONVERSES.get(spelling[1:], {})
    elif spelling and spelling not in LINKING_WORDS and not is_denial_term(spelling):
        related = shipped_related()[spelling] | related | _participles(spelling, vocabulary)
        meanings += senses.meanings(headword(spelling))
    kinds = vocabulary.kinds_of(
        meanings + [id for each in meanings for id in _GROUPS.get(each, ())]
    )
    kinds = kinds[kinds != number]
    strengths = {vocabulary.number(word): strength for word, strength in related.items()}
    strengths |= dict.fromkeys(kinds.tolist(), KIND_OF) | {number: 1}
    strengths.pop(0, None)
    matches = sorted(strengths, key=strengths.__getitem__)
    values = np.array([strengths[each] for each in matches], np.float32)
    vector = index.vectors.of([spelling])[0]
    numbers = np.array(matches, np.int64)
    keys = np.column_stack([numbers, thing_key(numbers)])
    wanted = np.column_stack([values != np.float32(KIND_OF), values > 0])
    return Word(
        spelling,
        number,
        vector,
        kinds,
        numbers,
        values,
        keys[wanted],
        values.repeat(wanted.sum(axis=1)),
    )


def _participles(verb: str, vocabulary: Vocabulary) -> dict[str, float]:
    """Those that are terms in their own right, as "working" is."""
    forms = (f"{stem}ing" for stem in (verb, verb.removesuffix("e"), verb + verb[-1]))
    own = [form for form in forms if vocabulary.number(form) and wordnet.lemma(form, "v") == verb]
    uses = [sum(wordnet.base_forms(verb, pos).values()) for pos in "vn" if own]
    return dict.fromkeys(own, _SAME_VERB) if own and 2 * uses[0] > uses[1] else {}


class Similarity:
    """A query's words against one collection.

    They are numbered in `words`: 0 is no word, then come the query's own, then its labels'.
    """

    def __init__(self, query: Query, collection: Collection) -> None:
        self._size = len(collection.index.vocabulary.codes)
        self._convincing: dict[str, tuple[Array, Flags]] = {}
        self.words = words = Numbering(["", *query.words])
        self.asked = slice(1, len(words))
        named: list[Thing | Quality] = [*query.things, *query.qualities, *query.absent]
        labels = [word for each in query.relations for word in (each.verb, each.place) if word]
        words.add(word for each in named for word in (each.head, each.modifier))
        words.add([*labels, *(CONVERSE_OF + label for label in labels), *query.other_words])
        self.known = [look_up(word, collection.index) for word in words.listed]
        vectors = np.array([word.vector for word in self.known])
        self.numbers = np.array([word.number for word in self.known])
        """Each word's number in the index, or 0."""
        counts = collection.frequencies
        frequencies = counts[self.numbers]
        for at, word in enumerate(self.known):
            if len(word.kinds):
                # "Animal" is common if animals are, however seldom the word itself is used.
                frequencies[at] = max(frequencies[at], counts[word.kinds].sum() // 4)
        self.idf = collection.idf(np.minimum(frequencies, collection.size))
        self.weights: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        self.directions: Floats = vectors[self.asked] / (self.weights[self.asked, None] + 1e-12)
        self.uses = np.fromiter(query.words.values(), np.float32)
        self.topic = unit_rows(np.sqrt(self.uses) @ vectors[self.asked, :TOPIC])
        self.importance: Floats = self.idf + self.weights / 2

    def rows(self, words: list[str]) -> Array:
        return np.array([self.words.get(word, 0) for word in words], np.intp)

    def convincing(self, spelling: str) -> tuple[Array, Flags]:
        """The words of the index that match this one, as `pair_bounds` and as marks."""
        if spelling not in self._convincing:
            word, marked = self.known[self.words[spelling]], np.zeros(self._size + 1, bool)
            marked[numbers := word.matches[word.strengths >= CONVINCING]] = True
            self._convincing[spelling] = pair_bounds(np.sort(numbers)), marked
        return self._convincing[spelling]

    @cached_property
    def table(self) -> tuple[Floats, Array]:
        """Strengths from 0 to 1 for each of `words`; and for each word of the index its column
        there, which is 0 if it is related to none of them."""
        matches = np.concatenate([word.matches for word in self.known])
        columns = np.zeros(self._size, np.int32)
        columns[matches] = np.arange(1, len(matches) + 1)
        rows = np.arange(len(self.known)).repeat([len(word.matches) for word in self.known])
        strengths = np.zeros((len(self.known), len(matches) + 1), np.float32)
        strengths[rows, columns[matches]] = np.concatenate([word.strengths for word in self.known])
        return strengths, columns
