"""One ranking of captioned and bare photos, from their words and from what they show."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.analyzer import terms
from scenebase.retrieval.index.arrays import Flags
from scenebase.retrieval.pictures.evidence import Evidence
from scenebase.retrieval.pictures.index import PictureIndex
from scenebase.retrieval.ranking.ranker import Ranking

WORD_DEPTH = 100
"""So many of the ranking by words are fused; the rest count as equally poor."""

_WORD_SHARE = 0.45
_BEST_WORDS = 2.0
"""The log odds of the best document by words if it is a match, and less that if it is not."""
_POOREST_WORDS = -10.0
_NAMED = 3.0
"""What a bare match gains if a word of the query is in the name of its file or folder."""
_CONTRADICTED = 0.1
"""The ranking by words scores a document that has a denied thing below this."""
_REFUTED = 0.2
_DECIMALS = 4


class Seen(NamedTuple):
    """One index's evidence, and which of its photos are searched."""

    photos: PictureIndex
    evidence: Evidence
    allowed: Flags
    described: Flags
    words: Collection[str]
    """The terms of the query."""


class _Place(NamedTuple):
    """Sorts best first."""

    is_no_match: bool
    loss: float
    word_rank: int
    key: str


def fuse(words: Ranking, seen: Sequence[Seen], count: int, documents: int) -> Ranking:
    """A document matches if its words or its picture do. Its place comes from the mean of both
    log odds, or from the one that it has, so a bare photo competes with a captioned one.

    `words` holds at least `count` and `WORD_DEPTH` documents, of the scope's `documents`.
    """
    places: dict[str, _Place] = {}
    word_odds = _word_odds(words)
    matched = {key for key, is_match in zip(words.keys, words.is_match, strict=True) if is_match}
    pictured: set[str] = set()
    match_count = total = 0

    for index, (odds, weakest), allowed, described, asked in seen:
        fused = odds + described * _WORD_SHARE * (_POOREST_WORDS - odds)
        is_match = (odds > 0) & allowed
        for rank, key in enumerate(words.keys):
            for photo in index.photos_of.get(key, ()):
                pictured.add(key)
                if described[photo] and rank < WORD_DEPTH:
                    fused[photo] += _WORD_SHARE * (word_odds[rank] - _POOREST_WORDS)
                    is_match[photo] &= words.scores[rank] >= _CONTRADICTED
                # A bare photo's words are its file's name and the graph that `weakest` judges.
                if words.is_match[rank] and (described[photo] or weakest[photo] > _REFUTED):
                    if not is_match[photo] and rank >= WORD_DEPTH:
                        fused[photo] = _late(rank)
                    elif rank < WORD_DEPTH and not described[photo] and _is_named(key, asked):
                        fused[photo] = max(fused[photo], 0) + _NAMED
                    is_match[photo] = True
        for photo in _best(fused + 1e4 * is_match, allowed, index, count):
            key = index.header.documents[photo]
            place = _Place(not is_match[photo], -round(float(fused[photo]), _DECIMALS), 0, key)
            places[key] = min(place, places.get(key, place))
        matched -= index.photos_of.keys()
        match_count, total = match_count + index.count(is_match), total + index.count(allowed)

    for rank, key in enumerate(words.keys):
        if key not in pictured:
            late = rank >= WORD_DEPTH
            own = _late(rank) if late and words.is_match[rank] else word_odds[rank]
            places[key] = _Place(not words.is_match[rank], -round(own, _DECIMALS), rank, key)

    best = sorted(places.values())[:count]
    unknown = max(words.match_count - sum(words.is_match), 0)
    total = min(total + words.total - len(pictured), max(documents, len(places)))
    return Ranking(
        [place.key for place in best],
        [_score(place) for place in best],
        [best[0].loss - place.loss for place in best],
        [not place.is_no_match for place in best],
        total,
        min(max(match_count + len(matched), words.match_count if unknown else 0), total),
        not unknown and len(seen) == 1,
    )


def _word_odds(words: Ranking) -> list[float]:
    best = _BEST_WORDS if words.match_count else -_BEST_WORDS
    top = max(words.log_odds[:WORD_DEPTH], default=0)
    odds = [max(best + each - top, _POOREST_WORDS) for each in words.log_odds]
    return odds[:WORD_DEPTH] + [_POOREST_WORDS] * (len(odds) - WORD_DEPTH)


def _is_named(key: str, asked: Collection[str]) -> bool:
    return any(word in asked for word in terms(key.partition(":")[2].replace("_", " ")))


def _late(rank: int) -> float:
    """Matches past the fused depth come last, so that a longer list starts with the shorter."""
    return -100.0 - rank / 1000


def _best(scores: np.ndarray, allowed: Flags, index: PictureIndex, count: int) -> list[int]:
    """Enough photos for `count` documents, with all that tie."""
    photos = np.flatnonzero(allowed)
    wanted = count + len(index) - len(index.photos_of)
    if 0 < wanted < len(photos):
        photos = photos[
            scores[photos] >= np.partition(scores[photos], -wanted)[-wanted] - 10.0**-_DECIMALS
        ]
    found: list[int] = photos.tolist() if count else []
    return found


def _score(place: _Place) -> float:
    """Above 0.5 for a match, as in the ranking by words."""
    share = 0.5 - 0.5 * place.loss / (4 + abs(place.loss))
    return round(0.49 * share if place.is_no_match else 0.5001 + 0.4999 * share, _DECIMALS)
