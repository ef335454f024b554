"""Ranks a collection: a quick pass over every document, and a close look at the best."""

from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.vectors import MODEL_FOLDER
from scenebase.retrieval.ranking.candidates import Signals, gather_signals
from scenebase.retrieval.ranking.features import Features, describe
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.similarity import Similarity

_CONTRADICTION = 1000
_DECIMALS = 4
_SAMPLING = 16


class Weights(msgspec.Struct):
    first_stage: tuple[float, float, float]
    """Of words, pairs and topic."""
    features: dict[str, tuple[float, float]]
    """Each feature's weight for the shortest queries and for the longest."""

    def first_scores(self, signals: Signals) -> Floats:
        words, pairs, topic = self.first_stage
        scores: Floats = words * signals.words + pairs * signals.pairs + topic * signals.topic
        return scores

    def scores(self, features: Features, length: float) -> Floats:
        weights = np.array([self.features[name] for name in features]) @ [1 - length, length]
        scores: Floats = weights @ np.stack(list(features.values()))
        return scores


@cache
def shipped_weights() -> Weights:
    return msgspec.json.decode((MODEL_FOLDER / "ranker.json").read_bytes(), type=Weights)


def query_length(query: Query) -> float:
    """From 0 for a word or two to nearly 1 for a long paragraph."""
    return len(query.words) ** 2 / (len(query.words) ** 2 + 12**2)


@dataclass
class Ranking:
    rows: Array
    scores: Array
    total: int
    """How many documents share a word, or a related word, with the query."""
    similarity: Similarity
    signals: Signals


def rank(
    query: Query,
    collection: Collection,
    count: int,
    allowed: Flags | None = None,
) -> Ranking:
    """The best `count` rows. A longer list always starts with the shorter one."""
    weights, depth = shipped_weights(), collection.rerank_depth
    similarity = Similarity(query, collection)
    signals = gather_signals(query, similarity, collection)
    rows, scores, total = first_stage(
        query, collection, signals, weights, max(count, depth), allowed
    )
    if total:
        head = rows[:depth]
        features = describe(query, similarity, collection, signals, head)
        closer = weights.scores(features, query_length(query))
        closer -= _CONTRADICTION * signals.contradictions(head)
        # The rest keep their order and their spacing, below the last of those reranked.
        scores += closer.min() - scores[len(head) - 1] - 1
        rows[:depth], scores[:depth] = in_order(head, closer, collection)
    return Ranking(rows[:count], scores[:count].round(_DECIMALS), total, similarity, signals)


def first_stage(
    query: Query,
    collection: Collection,
    signals: Signals,
    weights: Weights,
    count: int,
    allowed: Flags | None = None,
) -> tuple[Array, Array, int]:
    only_denials = all(word.startswith("no ") for word in query.words)
    found = collection.selected if only_denials else signals.words > 0
    found = found if allowed is None else found & allowed
    total, scores = int(np.count_nonzero(found)), weights.first_scores(signals)
    if query.denied:
        scores = scores - _CONTRADICTION * signals.denied.any(axis=0)
    if total > _SAMPLING * count:
        # The best of a sample set a floor that spares most documents the partition.
        sample = scores[::_SAMPLING][found[::_SAMPLING]]
        found = found & (scores >= _floor(sample, count))
    rows = np.flatnonzero(found)
    rows = rows[scores[rows] >= _floor(scores[rows], count)]
    scores = scores[rows]
    rows, scores = in_order(rows, scores, collection)
    return rows[:count], scores[:count], total


def _floor(scores: Array, count: int) -> float:
    """Just below the best `count`, so that ties are kept and can be settled by key."""
    if len(scores) <= count:
        return -np.inf
    return float(np.partition(scores, -count)[-count]) - 2 * 10.0**-_DECIMALS


def in_order(rows: Array, scores: Array, collection: Collection) -> tuple[Array, Array]:
    """Best first, and equal scores by key."""
    scores = scores.astype(np.float64).round(_DECIMALS)
    order = np.lexsort((collection.key_ranks[rows], -scores))
    return rows[order], scores[order]
