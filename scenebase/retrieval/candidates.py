"""The first stage: a quick score for every document, from postings and sketches."""

from dataclasses import dataclass

import numpy as np

from scenebase.retrieval.arrays import Array, Flags, Floats
from scenebase.retrieval.collection import Collection
from scenebase.retrieval.likeness import Likeness
from scenebase.retrieval.postings import pair_key
from scenebase.retrieval.query import Query
from scenebase.retrieval.vectors import TOPIC, sketch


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


def gather_signals(query: Query, likeness: Likeness, collection: Collection) -> Signals:
    importance = (likeness.rarity + likeness.weights / 2)[likeness.asked] * likeness.repeats
    scale = 1 / np.linalg.norm(importance)
    return Signals(
        _word_scores(likeness, importance * scale, collection) * collection.brevity,
        _pair_scores(query, likeness, collection) * scale,
        _topic_scores(likeness, collection),
        _contradictions(query, likeness, collection),
    )


def _word_scores(likeness: Likeness, importance: Floats, collection: Collection) -> Floats:
    """For each query word, a document earns the strength of its best match, once."""
    index = collection.index
    total = np.zeros(len(index.keys), np.float32)
    best = np.empty_like(total)
    for word, weight in zip(likeness.known[likeness.asked], importance, strict=True):
        best.fill(0)
        for rows, counts in index.rows_with(word.matches):
            # Of several assignments to one document the last, which is the strongest, stays.
            best[rows] = (word.strengths * weight).repeat(counts)
        total += best
    return total


def _pair_scores(query: Query, likeness: Likeness, collection: Collection) -> Floats:
    numbers = likeness.numbers_of(word for pair in sorted(query.pairs) for word in pair)
    keys = [pair_key(*pair) for pair in numbers.reshape(-1, 2).tolist() if all(pair)]
    total = np.zeros(len(collection.index.keys), np.float32)
    found = collection.index.rows_with(np.array(keys, np.int64))
    places = np.concatenate([np.arange(len(keys)).repeat(counts) for _, counts in found])
    rows = np.concatenate([rows for rows, _ in found])
    frequencies = np.bincount(places[collection.selected[rows]], minlength=len(keys))
    np.add.at(total, rows, collection.rarity(frequencies)[places])
    return total


def _topic_scores(likeness: Likeness, collection: Collection) -> Floats:
    """About the cosine between the summed word vectors of query and document."""
    differing = np.zeros(len(collection.index.keys), np.uint16)
    for bits, own in zip(collection.index.sketches, sketch(likeness.topic[None]), strict=True):
        differing += np.bitwise_count(bits ^ own)
    scores: Floats = differing * np.float32(-np.pi / TOPIC)
    scores += np.pi / 2
    return scores


def _contradictions(query: Query, likeness: Likeness, collection: Collection) -> Flags:
    found = np.zeros((len(query.denied), len(collection.index.keys)), bool)
    for holders, phrase in zip(found, query.denied, strict=True):
        head, modifier = likeness.phrases[phrase]
        keys = np.append(likeness.known[head].kinds, likeness.numbers[head]).astype(np.int64)
        if modifier:
            narrowing = int(likeness.numbers[modifier])
            keys = np.array([pair_key(narrowing, key) for key in keys.tolist() if narrowing])
        for rows, _ in collection.index.rows_with(keys):
            holders[rows] = True
    return found
