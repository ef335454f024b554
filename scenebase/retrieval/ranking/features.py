"""The second stage: what the ranker knows of each candidate."""

import numpy as np

from scenebase.retrieval.index.arrays import Array, Floats, Table, reduce_runs
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.vectors import KIND_OF
from scenebase.retrieval.ranking.alignment import Binding
from scenebase.retrieval.ranking.candidates import Signals
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.similarity import Similarity

Features = dict[str, Floats]


def compare(
    query: Query, similarity: Similarity, collection: Collection, candidates: Array
) -> tuple[Binding, Floats, Floats, Array]:
    """Bind the query to the candidates; also returns what `Likeness.against` gave."""
    index = collection.index
    rows = index.rows._replace(boxes=Table(index.rows.boxes.starts, {})).take(candidates)
    linking = index.vocabulary.label_words.take(rows.edges["label"], axis=0)
    strengths, topical, column = similarity.against(rows.words["word"], linking)
    binding = Binding(query, similarity, rows, index.vocabulary, strengths, column)
    return binding, strengths, topical, column


def describe(
    query: Query,
    similarity: Similarity,
    collection: Collection,
    signals: Signals,
    candidates: Array,
) -> Features:
    binding, strengths, topical, column = compare(query, similarity, collection, candidates)
    words = binding.rows.words
    columns = column.take(words["word"])
    return {
        "word pairs": signals.pairs[candidates],
        "length": np.log(collection.relative_lengths[candidates] + 0.1),
        **_words(similarity, words, strengths[similarity.asked], columns),
        **_topics(collection, candidates, words, topical[columns]),
        **_tuples(query, similarity, binding),
    }


def _words(similarity: Similarity, words: Table, strengths: Floats, columns: Array) -> Features:
    """How much of the query the document covers."""
    entries = np.flatnonzero(strengths.max(axis=0)[columns])
    met = strengths.take(columns[entries], axis=1)
    best = reduce_runs(np.maximum, met, np.searchsorted(entries, words.starts))
    features: Features = {}
    for name, importance in (("rare words", similarity.idf), ("telling words", similarity.weights)):
        weights = importance[similarity.asked] * similarity.repeats
        features[name] = weights @ best / (np.linalg.norm(weights) + 1e-6)
    return features


def _topics(collection: Collection, candidates: Array, words: Table, topical: Floats) -> Features:
    """How well the document's words suit the query as a whole."""
    index = collection.index
    repeats = np.sqrt(words["count"], dtype=np.float32)
    weights = index.vocabulary.weights[words["word"]] * repeats
    idf = collection.idf(collection.frequencies[words["word"]]) * repeats
    parts = np.stack([weights * topical, weights, idf * topical, idf])
    topic, weight, rare_topic, rare = reduce_runs(np.add, parts, words.starts)
    norms = index.norms[candidates] + 1e-3
    return {
        "topic": topic / norms,
        "topic of rare words": rare_topic / np.sqrt(rare + 1),
        # A document whose words all say one thing is near every query on its topic.
        "focus": norms / (weight + 1),
    }


def _tuples(query: Query, similarity: Similarity, binding: Binding) -> Features:
    """How much of the query's graph the document holds, on bound nodes or, if loose, on any."""
    names = ("objects", "attributes", "loose attributes", "relations")
    sums = {name: np.zeros(binding.size, np.float32) for name in (*names, "swapped", "counts")}
    importance = (similarity.idf + similarity.weights / 2) / 2
    weights = importance[binding.heads]
    bound = np.take_along_axis(binding.names, binding.bound, axis=1)
    sums["objects"] += weights @ bound
    everywhere = np.arange(len(binding.owners))
    for node, _, word, strengths, _ in binding.qualities:
        weight = weights[node] + importance[word]
        held = binding.names[node] * strengths
        sums["attributes"] += weight * held[binding.bound[node]]
        sums["loose attributes"] += weight * binding.best_by_row(everywhere, held)
    for link in binding.links:
        weight = weights[link.subject] + weights[link.object]
        ends = binding.names[link.subject, link.subjects] * binding.names[link.object, link.objects]
        held = weight * ends * link.strengths
        sums["relations"] += binding.best_by_row(link.subjects, held * binding.bound_edges(link))
        sums["swapped"] += binding.best_by_row(link.subjects, weight * ends * link.opposed)
    for node, at in enumerate(binding.nodes):
        if (query.graph.nodes[at].count or 1) > 1:
            sums["counts"] += binding.counted(node) * (bound[node] >= KIND_OF)
    scale = 1 / (np.linalg.norm(importance[similarity.asked] * similarity.repeats) + 1e-6)
    return {name: values * scale for name, values in sums.items()}
