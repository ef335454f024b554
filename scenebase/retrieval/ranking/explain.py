"""Says which of a query's tuples a hit matched, on which nodes, boxes and words."""

from collections.abc import Iterator

import numpy as np

from scenebase.retrieval.index.analyzer import denial_term, label_terms, terms
from scenebase.retrieval.index.manager import View
from scenebase.retrieval.locator import Locator
from scenebase.retrieval.ranking.alignment import Alignment
from scenebase.retrieval.ranking.binding import Binder
from scenebase.retrieval.ranking.query import Quality, Query, Relation
from scenebase.retrieval.ranking.ranker import align
from scenebase.retrieval.ranking.similarity import CONVINCING, Similarity
from scenebase.retrieval.results import FoundNode, Hit, TupleMatch, Words
from scenebase.schema import normalise

_MOST_RELATED = 8

Evidence = tuple[list[str], list[FoundNode], list[Words]]
"""A tuple in the document's own labels, with its nodes and any words besides theirs."""


def explain(view: View, query: Query, hits: list[Hit]) -> None:
    """Fill in hits by their keys. One that the index does not hold misses everything."""
    collection, tuples = view.collection, query.tuples()
    rows = collection.rows_of({hit.key for hit in hits})
    alignment = align(query, Similarity(query, collection), collection, rows)
    binder, sources = Binder(alignment), view.sources_of(rows)
    places = {source.document.key: place for place, source in enumerate(sources)}
    others = {
        each.key: each for each in view.reader.named(h.key for h in hits if h.key not in places)
    }
    for hit in hits:
        if (place := places.get(hit.key)) is None:
            hit.document, hit.missed = others.get(hit.key), list(tuples)
            continue
        hit.document = sources[place].document
        explainer = _Explainer(alignment, binder, place, Locator(sources[place]))
        judged = list(zip(tuples, explainer.binding.verdicts, strict=True))
        hit.missed = [asked for asked, strength in judged if not strength]
        hit.matches = [
            TupleMatch(
                asked, found, round(strength, 2), nodes, [*dict.fromkeys(_words_of(nodes) + words)]
            )
            for (asked, strength), evidence in zip(judged, explainer.evidence(), strict=True)
            if evidence
            for found, nodes, words in [evidence]
        ]
        hit.related = explainer.related(hit.matches) if hit.missed or not hit.matches else []


def _words_of(nodes: list[FoundNode]) -> list[Words]:
    return [words for node in nodes for words in node.words]


class _Explainer:
    def __init__(self, alignment: Alignment, binder: Binder, place: int, locator: Locator) -> None:
        self._alignment, self._query, self._place = alignment, alignment.query, place
        self._locator, self.binding = locator, binder.bind(place)
        self._entity_of = alignment.entity_of[
            slice(*alignment.rows.nodes.starts[place : place + 2])
        ].tolist()
        self._things: list[Evidence] = []

    def evidence(self) -> Iterator[Evidence | None]:
        """For each of the query's `tuples`; None if it is missed."""
        query, verdicts = self._query, iter(self.binding.verdicts)
        for at in range(len(query.things)):
            met = next(verdicts)
            self._things.append(self._thing(at) if met else ([], [], []))
            yield self._things[-1] if met else None
        yield from (self._quality(each) if next(verdicts) else None for each in query.qualities)
        for each, edge in zip(query.relations, self.binding.edges, strict=True):
            yield self._relation(each, edge) if next(verdicts) else None
        yield from (self._count(at) if next(verdicts) else None for at in query.counted)
        yield from (self._word(word) if next(verdicts) else None for word in query.other_words)
        for phrase in query.denied:
            yield ([], [], self._locator.written(denial_term(phrase))) if next(verdicts) else None

    def related(self, matches: list[TupleMatch]) -> list[TupleMatch]:
        similarity = self._alignment.similarity
        met = {word for match in matches for part in match.tuple for word in terms(part)}
        strengths = self._alignment.written[similarity.asked, self._place].tolist()
        numerals = {str(thing.number) for thing in self._query.things}
        near = [
            (word, strength)
            for word, strength in zip(self._query.words, strengths, strict=True)
            if strength and word not in met and word not in numerals
        ]
        near.sort(key=lambda pair: -pair[1])
        return [
            TupleMatch([word], found, round(strength, 2), nodes, _words_of(nodes) + words)
            for word, strength in near[:_MOST_RELATED]
            for found, nodes, words in [self._word(word)]
        ]

    def _strength(self, asked: str, label: str) -> float:
        """How well any word of a label meets a word of the query."""
        similarity, vocabulary = self._alignment.similarity, self._alignment.vocabulary
        strengths, columns = similarity.table
        row, parts = strengths[similarity.words[asked]], label_terms(label)
        return max(float(row[columns[vocabulary.number(word)]]) for word in parts[:3])  # type: ignore[arg-type]

    def _nodes(self, entity: int) -> list[FoundNode]:
        numbers = self._numbers(entity)
        boxed = any(self._locator.node(at)[2].boxes for at in numbers)
        return [self._locator.found(at, borrowing=not boxed) for at in numbers]

    def _numbers(self, entity: int) -> list[int]:
        return [at for at, own in enumerate(self._entity_of) if own == entity] if entity else []

    def _thing(self, at: int) -> Evidence:
        head, entity = self._query.things[at].head, self.binding.entities[at]
        if not entity:
            return self._word(head)
        nodes, names = (
            self._nodes(entity),
            self._locator.node(self._entity_of.index(entity))[2].names,
        )
        if len(names) > 1:
            nodes[0].name = normalise(max(names, key=lambda name: self._strength(head, name)))
        words = _words_of(nodes) or self._locator.written(label_terms(nodes[0].name).head)
        return [nodes[0].name], nodes, words

    def _quality(self, quality: Quality) -> Evidence:
        found, nodes, words = self._things[quality.thing]
        numbers = self._numbers(self.binding.entities[quality.thing])
        if quality.denied:
            return [], nodes, words
        own = [pair for number in numbers for pair in self._locator.attributes(number)]
        strengths = [self._strength(quality.head, attribute.name) for _, attribute in own]
        if max(strengths, default=0) >= CONVINCING:
            graph, attribute = own[strengths.index(max(strengths))]
            said = self._locator.words(graph, [attribute.span])
            return [*found, normalise(attribute.name)], nodes, words + said
        if self._strength(quality.head, found[0]) >= CONVINCING:
            return found, nodes, words
        spelled, _, said = self._word(quality.head)
        return found + spelled, nodes, words + said

    def _relation(self, relation: Relation, number: int | None) -> Evidence:
        subject, target = self._things[relation.subject], self._things[relation.object]
        nodes, words = subject[1] + target[1], subject[2] + target[2]
        if number is None:
            return [], nodes, words + self._locator.written(relation.verb)
        first_edge = int(self._alignment.rows.edges.starts[self._place])
        graph, edge = self._locator.edge(number - first_edge)
        starts_there = self._entity_of[self._alignment.rows.edges["subject"][number]]
        if starts_there != self.binding.entities[relation.subject]:
            subject, target = target, subject
        found = [*subject[0], normalise(edge.label), *target[0]]
        return found, nodes, words + self._locator.words(graph, edge.spans)

    def _count(self, at: int) -> Evidence:
        alike = np.flatnonzero(self._alignment.things[at] >= CONVINCING).tolist()
        nodes = [
            node
            for entity in set(alike).intersection(self._entity_of)
            for node in self._nodes(entity)
        ]
        return [*self._things[at][0], str(self._query.things[at].number)], nodes, []

    def _word(self, asked: str) -> Evidence:
        """The document's word that best meets one of the query, with the nodes that it names."""
        alignment, locator = self._alignment, self._locator
        spelling = alignment.best_word(asked, self._place)
        labels = alignment.rows.nodes["label"][
            slice(*alignment.rows.nodes.starts[self._place : self._place + 2])
        ]
        names = alignment.vocabulary.label_words[labels, :3] == (
            alignment.vocabulary.number(spelling) or -1
        )
        named = np.flatnonzero(names.any(axis=1))[:1].tolist()
        nodes, words = [locator.found(at) for at in named], locator.written(spelling)
        return [words[0].content.strip().lower() if words else spelling], nodes, words
