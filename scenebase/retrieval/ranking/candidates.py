"""The first stage: a quick score for every document, from postings and SimHashes."""

from dataclasses import dataclass

import numpy as np

from scenebase.lexicon.word_vectors import TOPIC
from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.postings import pair_key
from scenebase.retrieval.index.vectors import simhash
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.similarity import Similarity


@dataclass
class Signals:
    """Each has a value for every row of the index."""

    words: Floats
    pairs: Floats
    topic: Floats
    denied: Flags
    """For each phrase that the query denies, the rows that hold it."""

    def contradictions(self, rows: Array) -> Array:
        return np.asarray(self.denied[:, rows].any(axis=0))


def gather_signals(query: Query, similarity: Similarity, collection: Collection) -> Signals:
    importance = (similarity.idf + similarity.weights / 2)[similarity.asked] * similarity.repeats
    scale = 1 / np.linalg.norm(importance)
    return Signals(
        _word_scores(similarity, importance * scale, collection) * collection.length_norm,
        _pair_scores(query, similarity, collection) * scale,
        _topic_scores(similarity, collection),
        _contradictions(query, similarity, collection),
    )


def _word_scores(similarity: Similarity, importance: Floats, collection: Collection) -> Floats:
    """For each query word, a document earns the strength of its best match, once."""
    index = collection.index
    total = np.zeros(len(index.keys), np.float32)
    best = np.empty_like(total)
    for word, weight in zip(similarity.known[similarity.asked], importance, strict=True):
        best.fill(0)
        for rows, counts in index.rows_with(word.matches):
            # Of several assignments to one document the last, which is the strongest, stays.
            best[rows] = (word.strengths * weight).repeat(counts)
        total += best
    return total


def _pair_scores(query: Query, similarity: Similarity, collection: Collection) -> Floats:
    numbers = similarity.numbers_of(word for pair in sorted(query.pairs) for word in pair)
    keys = [pair_key(*pair) for pair in numbers.reshape(-1, 2).tolist() if all(pair)]
    total = np.zeros(len(collection.index.keys), np.float32)
    found = collection.index.rows_with(np.array(keys, np.int64))
    places = np.concatenate([np.arange(len(keys)).repeat(counts) for _, counts in found])
    rows = np.concatenate([rows for rows, _ in found])
    frequencies = np.bincount(places[collection.selected[rows]], minlength=len(keys))
    np.add.at(total, rows, collection.idf(frequencies)[places])
    return total


def _topic_scores(similarity: Similarity, collection: Collection) -> Floats:
    """About the cosine between the summed word vectors of query and document."""
    differing = np.zeros(len(collection.index.keys), np.uint16)
    for bits, own in zip(collection.index.simhashes, simhash(similarity.topic[None]), strict=True):
        differing += np.bitwise_count(bits ^ own)
    scores: Floats = differing * np.float32(-np.pi / TOPIC)
    scores += np.pi / 2
    return scores


def _contradictions(query: Query, similarity: Similarity, collection: Collection) -> Flags:
    found = np.zeros((len(query.denied), len(collection.index.keys)), bool)
    for holders, phrase in zip(found, query.denied, strict=True):
        head, modifier = similarity.phrases[phrase]
        keys = np.append(similarity.known[head].kinds, similarity.numbers[head]).astype(np.int64)
        if modifier:
            narrowing = int(similarity.numbers[modifier])
            keys = np.array([pair_key(narrowing, key) for key in keys.tolist() if narrowing])
        for rows, _ in collection.index.rows_with(keys):
            holders[rows] = True
    return found
