"""The second stage: what the ranker knows of each candidate."""

from typing import NamedTuple

import numpy as np

from scenebase.lexicon.word_vectors import TOPIC
from scenebase.retrieval.index.arrays import Array, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.inversion import TOPIC_SCALE
from scenebase.retrieval.ranking.alignment import Alignment
from scenebase.retrieval.ranking.similarity import CONVINCING

OVERALL = (
    *("topic", "word pairs", "objects", "attributes", "relations", "links", "counts"),
    *("singulars", "plurals", "other attributes", "swapped"),
)
AGAINST = OVERALL[-2:]
"""These count against a candidate, and the others for it."""
_UNRELATED = 0.25


class Features(NamedTuple):
    asked: Floats
    """Features by query words by candidates: how each word is met."""
    held: Floats
    """Features by the candidates' words, end to end: how each is accounted for by the query."""
    owners: Array
    """The candidate of each of those words."""
    overall: Floats
    """`OVERALL` by candidates."""
    length: float
    """From 0 for a query of a word or two to nearly 1 for a long paragraph."""


def describe(
    alignment: Alignment, collection: Collection, candidates: Array, pair_scores: Floats
) -> Features:
    similarity, words, size = alignment.similarity, alignment.rows.words, alignment.size
    vocabulary, asked = collection.index.vocabulary, similarity.asked
    present, columns = np.unique(words["word"], return_inverse=True)
    owners, uses = words.owners(), np.log1p(words["count"], dtype=np.float32)
    order = candidates.argsort()
    topics = np.empty((size, TOPIC), np.float32)
    topics[order] = collection.index.topics(candidates[order])
    topics /= TOPIC_SCALE
    directions = vocabulary.directions(present)
    exact = similarity.numbers[asked, None] == present
    near = (similarity.directions @ directions.T - _UNRELATED).clip(0) * ~exact
    strengths, column_of = similarity.table
    alike = (strengths[asked].take(column_of[present], axis=1) >= CONVINCING) & ~exact
    bags = np.zeros((len(present), size), np.float32)
    bags[columns, owners] = uses
    kernels = np.concatenate([exact, alike, near * near * 4, near**4 * 16], dtype=np.float32)
    met = (kernels @ bags).reshape(4, -1, size)
    shares = np.bincount(columns, minlength=len(present)).astype(np.float32) / size
    lengths = np.log1p(words.sizes, dtype=np.float32)
    totals = np.log1p(bags.sum(axis=0))
    query_length = np.float32(np.log1p(len(similarity.uses)))
    own = similarity.directions[:, :TOPIC]
    by_word = [
        similarity.idf[asked],
        similarity.weights[asked],
        np.log(similarity.uses),
        own @ similarity.topic,
        exact @ shares,
    ]
    asked_features = _stacked(
        met[0],
        met[0] > 0,
        *np.log1p(met[1:]),
        own @ topics.T,
        *(each[:, None] for each in by_word),
        lengths,
        totals - lengths,
        query_length,
    )
    by_present = np.stack(
        [
            np.log1p(similarity.uses) @ exact,
            alike.any(axis=0),
            near.max(axis=0),
            directions[:, :TOPIC] @ similarity.topic,
            collection.idf(collection.frequencies[present]),
            vocabulary.weights[present],
            shares,
        ],
        dtype=np.float32,
    )
    central = (directions[:, :TOPIC] @ topics.T)[columns, owners]
    held_features = _stacked(
        *by_present[:, columns],
        uses,
        central,
        lengths[owners],
        (totals - lengths)[owners],
        query_length,
    )
    overall = np.stack(
        [topics @ similarity.topic, pair_scores, *_tuples(alignment)], dtype=np.float32
    )
    count = len(similarity.uses)
    return Features(asked_features, held_features, owners, overall, count**2 / (count**2 + 12**2))


def _stacked(*features: Array | np.float32) -> Floats:
    stacked = np.empty((len(features), *features[0].shape), np.float32)
    for row, feature in zip(stacked, features, strict=True):
        row[...] = feature
    return stacked


def _tuples(alignment: Alignment) -> list[Floats]:
    """How much of the query's graph each candidate holds."""
    query, similarity, links = alignment.query, alignment.similarity, alignment.links
    things, qualities, relations = alignment.loosely
    importance = similarity.importance / (
        np.linalg.norm(similarity.importance[similarity.asked]) + 1e-6
    )
    of_things = importance[alignment.heads[: len(query.things)]]
    of_qualities = importance[similarity.rows([each.head for each in query.qualities])]
    of_qualities += of_things[[each.thing for each in query.qualities]]
    of_qualities[[at for at, each in enumerate(query.qualities) if each.denied]] = 0
    of_relations = np.array(
        [(of_things[e.subject] + of_things[e.object]) * (not e.denied) for e in query.relations],
        np.float32,
    )
    named, of = alignment.things[: len(of_things)], [each.thing for each in query.qualities]
    plural = np.array([each.plural or (each.number or 0) > 1 for each in query.things], bool)
    agreeing = alignment.by_row(named * (plural[:, None] == alignment.plural)) ** 2
    otherwise = alignment.by_row(named[of] * (alignment.described / np.float32(3))) * (
        qualities < CONVINCING
    )
    return [
        of_things @ things[: len(of_things)],
        of_qualities @ qualities**2,
        of_relations @ relations**2,
        of_relations @ alignment.by_row(links.ends * (1 - links.opposed), links.subjects),
        of_things[query.counted] @ alignment.counts,
        (of_things * ~plural) @ agreeing,
        (of_things * plural) @ agreeing,
        of_qualities @ otherwise,
        of_relations
        @ (alignment.by_row(links.ends * links.opposed, links.subjects) * (1 - relations)),
    ]
