"""The first stage: a quick score for every document from the postings, with IDF weights, and
then the cosine of the topic vectors for a shortlist."""

import numpy as np

from scenebase.retrieval.index.arrays import Array, Flags, Floats
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.inversion import TOPIC_SCALE
from scenebase.retrieval.index.postings import pair_key, triple_key
from scenebase.retrieval.index.segments import Segment
from scenebase.retrieval.ranking.query import Quality, Query, Thing
from scenebase.retrieval.ranking.similarity import CONVINCING, Similarity, Word

SHORTLIST = 600
# An impact is a strength in four bits, so that its product with a word's weight fits a byte.
_FULL_IMPACT, _HEAVIEST = 15, 17
_CONVINCING_IMPACT = round(CONVINCING * _FULL_IMPACT)
_MOST_WORDS = 32
_PAIR_WEIGHT = 0.5
_TOPIC_WEIGHT = 2.5
_WORDS_KEPT = 200
_SAMPLING = 16
# Documents that may hold the whole query come first, and those that hold what it denies last.
_POSSIBLE, _CONTRADICTED = np.float32(2**20), np.float32(2**-20)
_LEAST_SCORE = 0.03
"""Before those factors, scores lie between this and `_POSSIBLE` times as much."""


class Candidates:
    """The documents that hold a word of the query or a related word, in a first order."""

    def __init__(
        self, query: Query, similarity: Similarity, collection: Collection, allowed: Flags | None
    ) -> None:
        self._query, self._similarity, self._collection = query, similarity, collection
        index = collection.index
        self._words, self._unit = self._weighted_words()
        self._scores = np.empty(len(index), np.float32)
        self._pair_scores = self._score_pairs()
        self.possible = 0
        """How many lead the order because they have each word and pair that a match needs."""
        for (part, span), selection in zip(index.spans(), collection.selections, strict=True):
            norms = selection.length_norms
            self._score(part.segment, span, norms if allowed is None else norms * allowed[span])
        self.total = int(np.count_nonzero(self._scores > 0))
        self._shortlist = self._by_topic(self._best(SHORTLIST))

    def first(self, count: int) -> Array:
        """A longer list always starts with the shorter one."""
        if count <= len(self._shortlist) or self.total == len(self._shortlist):
            return self._shortlist[:count]
        return np.concatenate([self._shortlist, self._best(count)[SHORTLIST:]])

    def sample_possible(self, count: int) -> Array:
        """Evenly spread among the `possible`."""
        rows = np.flatnonzero(self._scores > _POSSIBLE * _LEAST_SCORE)
        return rows[:: -(-len(rows) // count)]

    def pair_scores(self, rows: Array) -> Floats:
        scores: Floats = self._pair_scores[rows] * self._unit
        return scores

    def contradicted(self, rows: Array) -> Flags:
        return self._scores[rows] < _LEAST_SCORE

    def _weighted_words(self) -> tuple[list[tuple[Word, np.uint8]], np.float32]:
        """The most telling words with whole weights, and what a point of their sum is worth."""
        similarity, query = self._similarity, self._query
        importance = similarity.importance[similarity.asked] * np.sqrt(similarity.uses)
        self._step = float(importance.max()) / _HEAVIEST
        weights = np.ceil(importance / self._step).clip(1, _HEAVIEST).astype(np.uint8)
        known = similarity.known[similarity.asked]
        # The "two" of "two dogs" counts only beside its noun.
        numerals = {str(thing.number) for thing in query.things}
        best = np.argsort(-importance, kind="stable")[:_MOST_WORDS].tolist()
        words = [(known[at], weights[at]) for at in best if known[at].spelling not in numerals]
        return words, np.float32(self._step / _FULL_IMPACT / np.linalg.norm(importance))

    def _score_pairs(self) -> Array:
        query, collection = self._query, self._collection
        number = collection.index.vocabulary.number
        pairs = [(number(first), number(second)) for first, second in sorted(query.pairs)]
        keys = [pair_key(*pair) for pair in pairs if all(pair)]
        for each in query.relations:
            ends = query.things[each.subject].head, query.things[each.object].head
            triple = number(ends[0]), number(each.verb or each.place), number(ends[1])
            keys += [triple_key(*triple)] if all(triple) and not each.denied else []
        total = np.zeros(len(collection.index), np.uint16)
        if not keys:
            return total
        wanted, places, found = np.array(keys[:1000]), np.arange(len(keys[:1000])), []
        for (part, span), selection in zip(
            collection.index.spans(), collection.selections, strict=True
        ):
            rows, sizes = part.segment.postings.find(wanted)
            kept = selection.rows[rows]
            found.append((rows[kept] + span.start, places.repeat(sizes)[kept]))
        rows, places = (
            np.concatenate([each[at] for each in found] + [places[:0]]) for at in (0, 1)
        )
        idf = collection.idf(np.bincount(places, minlength=len(wanted)))
        weights = np.minimum(idf * (_PAIR_WEIGHT * _FULL_IMPACT / self._step), 50_000 / len(wanted))
        np.add.at(total, rows, weights.astype(np.uint16)[places])
        return total

    def _score(self, segment: Segment, span: slice, norms: Floats) -> None:
        """For each query word, a document earns the strength of its best match, once."""
        query, scores = self._query, self._scores[span]
        impacts = _Impacts(segment, self._similarity)
        total, product = self._pair_scores[span].copy(), np.empty(len(segment), np.uint8)
        for word, weight in self._words:
            total += np.multiply(impacts[word.spelling], weight, out=product)
        if not (query.things or query.other_words):
            total += 1
        np.multiply(total, norms, out=scores)
        if query.is_long:
            return
        possible = scores > 0
        for thing in query.absent:
            holders = impacts.convincing(thing.head) & possible
            if thing.modifier:
                holders &= self._paired(segment, thing.modifier, thing.head)
            scores[holders] *= _CONTRADICTED
            possible &= ~holders
        rows = self._possible(segment, impacts, possible)
        scores[rows] *= _POSSIBLE
        self.possible += len(rows)

    def _possible(self, segment: Segment, impacts: "_Impacts", possible: Flags) -> Array:
        query = self._query
        named: list[Thing | Quality] = [e for e in query.qualities if not e.denied]
        named += query.things
        words = {word for each in named for word in (each.head, each.modifier) if word}
        for word in words.union(query.other_words):
            possible &= impacts.convincing(word)
        heads = [thing.head for thing in query.things]
        pairs = [(heads[e.subject], heads[e.object]) for e in query.relations if not e.denied]
        pairs += [
            (each.head, heads[each.thing])
            for each in query.qualities
            if not each.denied and " " not in each.head
        ]
        for pair in pairs:
            if possible.any():
                possible &= self._paired(segment, *pair)
        return np.flatnonzero(possible)

    def _paired(self, segment: Segment, *spellings: str) -> Flags:
        """The rows that have the two words, or what matches them, as a pair in either order."""
        similarity, paired = self._similarity, np.zeros(len(segment), bool)
        for first, second in (spellings, spellings[::-1]):
            paired[
                segment.postings.paired(
                    similarity.convincing(first)[0], similarity.convincing(second)[1]
                )
            ] = True
        return paired

    def _best(self, count: int) -> Array:
        scores, floor = self._scores, np.float32(0)
        if self.total > _SAMPLING * count:
            # The best of a sample set a floor that spares most documents the partition.
            floor = np.nextafter(np.partition(scores[::_SAMPLING], -count // 4)[-count // 4], floor)
        if len(rows := np.flatnonzero(scores > floor)) < count and floor:
            rows = np.flatnonzero(scores > 0)
        if len(rows) > count:
            rows = rows[np.argpartition(scores[rows], -count)[-count:]]
        return rows[np.argsort(-scores[rows], kind="stable")]

    def _by_topic(self, rows: Array) -> Array:
        rows = np.sort(rows)
        cosines = self._collection.index.topics(rows).astype(np.float32) @ self._similarity.topic
        scores = self._scores[rows]
        tiers = np.floor(np.log(scores / _LEAST_SCORE) / np.log(_POSSIBLE))
        plain = scores / _POSSIBLE**tiers * self._unit
        order = np.argsort(
            -(100.0 * tiers + plain + cosines * (_TOPIC_WEIGHT / TOPIC_SCALE)), kind="stable"
        )
        found: Array = rows[order]
        return found


class _Impacts(dict[str, Array]):
    """For a word of the query, the strength of its best match in each row of a segment."""

    def __init__(self, segment: Segment, similarity: Similarity) -> None:
        self._segment, self._similarity = segment, similarity

    def __missing__(self, spelling: str) -> Array:
        segment = self._segment
        if (found := segment.impacts.pop(spelling, None)) is None:
            found = self._find(self._similarity.known[self._similarity.words[spelling]])
            if len(segment.impacts) >= _WORDS_KEPT:
                segment.impacts.pop(list(segment.impacts)[0], None)
        self[spelling] = segment.impacts[spelling] = found
        return found

    def convincing(self, spelling: str) -> Flags:
        return self[spelling] >= _CONVINCING_IMPACT

    def _find(self, word: Word) -> Array:
        rows, sizes = self._segment.postings.find(word.keys)
        impacts = np.zeros(len(self._segment), np.uint8)
        # Of several assignments to one row the last, which is the strongest, stays.
        impacts[rows] = np.rint(word.key_strengths * _FULL_IMPACT).astype(np.uint8).repeat(sizes)
        return impacts
