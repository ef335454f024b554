"""Ranks a collection: the documents that match the query, and then the nearest others."""

from dataclasses import dataclass

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.ranking.alignment import Alignment
from scenebase.retrieval.ranking.binding import Binder, needs_binding, strengths_along_links
from scenebase.retrieval.ranking.candidates import Candidates
from scenebase.retrieval.ranking.features import describe
from scenebase.retrieval.ranking.model import Ranker, shipped_ranker
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.similarity import CONVINCING, Similarity
from scenebase.support.deadline import check_deadline

_WORDS_RERANKED = 1500
_RERANKED = (24, 64)
_FIRST_VERIFIED, _VERIFIED_AT_ONCE = 32, 128
_COUNTED_EXACTLY = 300
_PATIENCE = 1024
"""After this many in a row have failed, the remaining candidates are taken for no matches."""
_LITERALNESS = 120
"""The log odds that a match loses if its conditions are met only by other words."""
_SUBJECT = 20
"""The log odds that a document gains by showing the subject of an example."""
_DESCRIPTION_WORDS = 7
_DESCRIPTION_SHARE = 0.6
"""No document says all that a description of that many words does, so this share will do."""
# Scores lie in a band for matches, one for the nearest, and one for those with a denied thing.
_BANDS = np.array([(0.5, 0.5), (0.1, 0.39), (0, 0.09)])
_DECIMALS = 4


@dataclass
class Ranking:
    keys: list[str]
    scores: list[float]
    """From 1 down to 0, and above 0.5 for a match."""
    log_odds: list[float]
    """Against the best candidate, by the ranker alone."""
    is_match: list[bool]
    total: int
    """How many documents share a word, or a related word, with the query."""
    match_count: int
    match_count_exact: bool


def rank(
    query: Query,
    collection: Collection,
    count: int,
    allowed: Flags | None = None,
    *,
    counting: bool = False,
    ranker: Ranker | None = None,
) -> Ranking:
    """The best `count` documents. A longer list always starts with the shorter one.

    With `counting`, more candidates are verified, for an exact count of matches or a good estimate.
    """
    similarity = Similarity(query, collection)
    candidates = Candidates(query, similarity, collection, allowed)
    if not candidates.total:
        return Ranking([], [], [], [], 0, 0, True)
    head = candidates.first(rerank_depth(collection))
    alignment = align(query, similarity, collection, head)
    features = describe(alignment, collection, head, candidates.pair_scores(head))
    strengths = _match_strengths(alignment)
    odds = (ranker or shipped_ranker()).scores(features).astype(np.float64)
    odds -= _LITERALNESS * (1 - strengths) * (strengths > 0)
    if query.is_example:
        odds += _SUBJECT * _subject_shares(alignment)
    denied = (alignment.verdicts[len(alignment.verdicts) - len(query.denied) :] == 0).any(axis=0)
    bands = np.where(strengths > 0, 0, 1 + (denied | candidates.contradicted(head)))
    odds = (odds - odds.max()).round(_DECIMALS)
    head_keys = collection.index.keys(head)
    order = np.array(sorted(range(len(head)), key=lambda at: (bands[at], -odds[at], head_keys[at])))
    head, odds, bands = head[order], odds[order], bands[order]
    if len(query.words) >= _DESCRIPTION_WORDS:
        shares = (alignment.verdicts[:, order] >= CONVINCING).mean(axis=0)
        bands[np.logical_and.accumulate((shares >= _DESCRIPTION_SHARE) & (bands < 2))] = 0
    found = int(np.count_nonzero(bands == 0))
    further = _FurtherMatches(query, similarity, collection, candidates, len(head))
    further.verify(count - found, counting)
    tail = candidates.first(max(count, further.verified))[len(head) :]
    tail_bands = 1 + candidates.contradicted(tail)
    tail_bands[: len(further.matches)] -= further.matches
    odds = np.append(odds, odds.min() - np.log(np.arange(len(tail)) / len(head) + 2))
    bands = np.append(bands, tail_bands)
    best = bands.argsort(kind="stable")[:count]
    floors, widths = _BANDS[bands[best]].T
    scores = np.minimum.accumulate(floors + widths / (1 - odds[best] / 10)).round(_DECIMALS)
    return Ranking(
        collection.index.keys(np.append(head, tail)[best]),
        scores.tolist(),
        odds[best].tolist(),
        (bands[best] == 0).tolist(),
        candidates.total,
        *further.estimate(found, counting),
    )


def rerank_depth(collection: Collection) -> int:
    """How many candidates are reranked: more where documents are short and so cheap."""
    return int(min(max(_WORDS_RERANKED / collection.mean_length, _RERANKED[0]), _RERANKED[1]))


def align(query: Query, similarity: Similarity, collection: Collection, rows: Array) -> Alignment:
    index = collection.index
    return Alignment(query, similarity, index.take(rows, boxes=False), index.vocabulary)


def _match_strengths(alignment: Alignment) -> Floats:
    """For each candidate, how literally it meets all the conditions, or 0 if it misses one."""
    verdicts = alignment.verdicts
    strengths: Floats = verdicts.mean(axis=0) * (verdicts >= CONVINCING).all(axis=0)
    if strengths.any() and needs_binding(alignment.query):
        settled, linked = strengths_along_links(alignment)
        strengths[settled] = (linked * (strengths > 0))[settled]
        if rows := np.flatnonzero(strengths * ~settled).tolist():
            binder = Binder(alignment)
            for row in rows:
                bound = binder.bind(row).verdicts
                strengths[row] = all(bound) * sum(bound) / len(bound)
    return strengths


def _subject_shares(alignment: Alignment) -> Floats:
    """An example's subject is the few things that are both prominent and telling."""
    similarity = alignment.similarity
    asked = np.zeros(len(similarity.known), np.float32)
    asked[similarity.asked] = similarity.uses
    heads = np.unique(alignment.heads)
    weights = (asked * similarity.idf * similarity.weights)[heads] ** 2
    held = alignment.written[heads]
    shares: Floats = weights @ (held * (held >= CONVINCING)) / (weights.sum() + 1e-6)
    return shares


class _FurtherMatches:
    """Verifies the candidates past those that were reranked, only as far as is needed."""

    def __init__(
        self,
        query: Query,
        similarity: Similarity,
        collection: Collection,
        candidates: Candidates,
        reranked: int,
    ) -> None:
        self._aligning, self._candidates = (query, similarity, collection), candidates
        self.verified = reranked
        self.matches: Flags = np.empty(0, bool)
        conditions = len(query.tuples()) - sum(not thing.modifier for thing in query.absent)
        words = len(query.other_words) + any(not thing.modifier for thing in query.things)
        self._certain = conditions == words
        """Whether the postings alone tell a match."""

    def verify(self, wanted: int, counting: bool) -> None:
        candidates = self._candidates
        to_the_end = counting and candidates.possible <= _COUNTED_EXACTLY
        if self._certain:
            self.matches = np.ones(max(min(candidates.possible - self.verified, wanted), 0), bool)
            self.verified += len(self.matches)
            return
        rows = candidates.first(0)
        while self._left() and (self.matches.sum() < wanted or to_the_end):
            check_deadline()
            # A page often lacks only a few, so the steps start small.
            step = min(max(self.verified, _FIRST_VERIFIED), _VERIFIED_AT_ONCE)
            end = min(self.verified + step, candidates.possible)
            rows = rows if len(rows) >= end else candidates.first(end if end < 512 else 4 * end)
            strengths = _match_strengths(align(*self._aligning, rows[self.verified : end]))
            self.matches, self.verified = np.append(self.matches, strengths > 0), end

    def estimate(self, reranked_matches: int, counting: bool) -> tuple[int, bool]:
        """How many documents match, and whether that is exact."""
        found, left = reranked_matches + int(self.matches.sum()), self._left()
        if self._certain or not left:
            return found + left, True
        rate = found / self.verified
        if counting:
            sample = self._candidates.sample_possible(_VERIFIED_AT_ONCE)
            rate = float(np.mean(_match_strengths(align(*self._aligning, sample)) > 0))
        return max(found, round(rate * self._candidates.possible)), False

    def _left(self) -> int:
        given_up = len(self.matches) >= _PATIENCE and not self.matches[-_PATIENCE:].any()
        return 0 if given_up else max(self._candidates.possible - self.verified, 0)
