"""Fits the ranker's weights: a softmax over each query's candidates, with signs held."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from scenebase.lexicon.word_vectors import WordVectors
from scenebase.retrieval.index.arrays import Array
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.index import Index, Parse
from scenebase.retrieval.ranking.candidates import gather_signals
from scenebase.retrieval.ranking.features import Features, describe
from scenebase.retrieval.ranking.query import make_query
from scenebase.retrieval.ranking.ranker import Weights, first_stage, query_length
from scenebase.retrieval.ranking.similarity import Similarity
from scenebase.schema import Text
from scenebase.support.progress import progress
from scenebase.training.ranking.tasks import Task

# Meeting more of a query must never lower a score, whatever the training data suggests.
_EITHER_SIGN = ("length", "focus")
_NEGATIVE = ("swapped",)
_GUESS = Weights((1, 0.5, 4), {})
_FIRST_STAGE_CANDIDATES = 1000
_CANDIDATES = 100
_SHRINKING = 1e-4


class Example(NamedTuple):
    """The candidates of one query; the first is the answer."""

    signals: Array
    features: Features
    length: float


def examples_of(task: Task, vectors: WordVectors, parse: Parse) -> list[Example]:
    documents = progress(task.documents, label="Indexing", unit="documents")
    collection = Collection(Index.empty(vectors).updated(documents, parse).compacted())
    row_of = {key: row for row, key in enumerate(collection.index.keys)}
    examples = []
    for asked, key in progress(task.queries, label="Searching", unit="queries"):
        text = isinstance(asked, str)
        query = make_query(parse([Text(asked)])[0], [asked]) if text else make_query(asked)
        similarity = Similarity(query, collection)
        signals = gather_signals(query, similarity, collection)
        found, *_ = first_stage(query, collection, signals, _GUESS, _FIRST_STAGE_CANDIDATES)
        if len(found) > _CANDIDATES and row_of.get(key, -1) in found[: 3 * _CANDIDATES]:
            rows = np.append(row_of[key], found[found != row_of[key]])
            rows = np.pad(rows, (0, _FIRST_STAGE_CANDIDATES - len(rows)), "edge")
            first = np.stack([signals.words[rows], signals.pairs[rows], signals.topic[rows]], 1)
            features = describe(query, similarity, collection, signals, rows[:_CANDIDATES])
            examples.append(Example(first, features, query_length(query)))
    return examples


def fit_ranker(tasks: Sequence[list[Example]]) -> Weights:
    """Each task counts by the root of its size."""
    examples = [example for task in tasks for example in task]
    shares = np.array([len(task) ** -0.5 for task in tasks for _ in task])
    shares /= shares.sum()
    first = _fit(np.stack([each.signals for each in examples]), shares, [(0, None)] * 3)
    names = list(examples[0].features)
    values = np.stack([np.stack(list(each.features.values()), 1) for each in examples])
    long = np.array([each.length for each in examples], np.float32)[:, None, None]
    bounds = [
        (None, None) if name in _EITHER_SIGN else (None, 0) if name in _NEGATIVE else (0, None)
        for name in names
    ]
    fitted = _fit(np.concatenate([values * (1 - long), values * long], 2), shares, bounds * 2)
    pairs = zip(fitted[: len(names)], fitted[len(names) :], strict=True)
    return Weights((first[0], first[1], first[2]), dict(zip(names, pairs, strict=True)))


def _fit(values: Array, shares: Array, bounds: Sequence[tuple[int | None, ...]]) -> list[float]:
    """`values` is queries by candidates by features."""
    values = (values - values[:, :1]).astype(np.float32)
    spread = values.std(axis=1).mean(axis=0) + 0.02
    flat = (values / spread).reshape(-1, values.shape[2])

    def loss(weights: Array) -> tuple[float, Array]:
        chances = softmax((flat @ weights.astype(np.float32)).reshape(values.shape[:2]), axis=1)
        slope = (chances * shares[:, None].astype(np.float32)).ravel() @ flat
        value = -shares @ np.log(chances[:, 0] + 1e-30) + _SHRINKING * weights @ weights
        return value, slope + 2 * _SHRINKING * weights

    found = minimize(loss, np.zeros(len(spread)), jac=True, bounds=bounds, method="L-BFGS-B")
    return [round(float(weight), 3) for weight in found.x / spread]
