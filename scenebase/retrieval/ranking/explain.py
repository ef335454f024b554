"""Says which of a query's tuples a hit matched, on which nodes, boxes and words."""

from collections.abc import Iterator

import numpy as np

from scenebase.retrieval.index.manager import View
from scenebase.retrieval.locator import Locator
from scenebase.retrieval.ranking.alignment import ANY_RELATION, Binding
from scenebase.retrieval.ranking.features import compare
from scenebase.retrieval.ranking.query import Query, phrase_terms
from scenebase.retrieval.ranking.ranker import Ranking
from scenebase.retrieval.results import FoundNode, Hit, TupleMatch, Words
from scenebase.schema import normalise

_CONVINCING = 0.5
"""A weaker similarity helps the ranking, but is not reported as a match."""

Verdict = tuple[list[str], TupleMatch | None]


def explain(query: Query, ranking: Ranking, page: slice, hits: list[Hit], view: View) -> None:
    """Fill in the hits of one page of a ranking."""
    rows = ranking.rows[page]
    binding, *_ = compare(query, ranking.similarity, view.collection, rows)
    for place, (hit, shown) in enumerate(zip(hits, view.sources_of(rows), strict=True)):
        verdicts = list(_Explainer(query, binding, place, Locator(shown)).verdicts())
        for phrase, holders in zip(query.denied, ranking.signals.denied, strict=True):
            asked = ["no", phrase]
            absent = TupleMatch(asked, [], 1, [], [])
            verdicts.append((asked, None if holders[rows[place]] else absent))
        hit.document = shown.document
        hit.matches = [match for _, match in verdicts if match]
        hit.missed = [asked for asked, match in verdicts if not match]


class _Explainer:
    def __init__(self, query: Query, binding: Binding, place: int, locator: Locator) -> None:
        self._graph, self._binding, self._place = query.graph, binding, place
        self._locator = locator
        self._names = [query.graph.nodes[at].name for at in binding.nodes]
        self._entities = binding.bound[:, place]
        self._strengths = binding.names[np.arange(len(self._names)), self._entities].tolist()
        self._entity_of = binding.entity_of[slice(*binding.rows.nodes.starts[place : place + 2])]
        self._found = [self._nodes(entity) if entity else [] for entity in self._entities]

    def verdicts(self) -> Iterator[Verdict]:
        yield from map(self._object, range(len(self._names)))
        yield from self._attributes()
        yield from self._counts()
        yield from self._relations()

    def _nodes(self, entity: int) -> list[FoundNode]:
        return [self._locator.node(int(at)) for at in np.flatnonzero(self._entity_of == entity)]

    def _verdict(
        self, asked: list[str], ends: list[int], label: str, strength: float, words: list[Words]
    ) -> Verdict:
        """`label` is what the document calls the attribute or the edge, if there is one."""
        strengths = [strength, *(self._strengths[end] for end in ends)]
        if min(strengths) < _CONVINCING:
            return asked, None
        found = [self._found[end][0].name for end in ends]
        found[1:1] = [normalise(label)] if label else []
        nodes = [node for end in ends for node in self._found[end]]
        words = [*(each for node in nodes for each in node.words), *words]
        return asked, TupleMatch(asked, found, round(float(np.prod(strengths)), 2), nodes, words)

    def _object(self, node: int) -> Verdict:
        name = self._names[node]
        asked, match = self._verdict([name], [node], "", 1, [])
        written = self._locator.written(phrase_terms(name)[0])
        if match:
            match.words = match.words or written
        elif written and not (self._binding.names[node, self._entity_of] == 1).any():
            match = TupleMatch(asked, [written[0].content], 1, [], written)
        return asked, match

    def _attributes(self) -> Iterator[Verdict]:
        binding = self._binding
        for quality in (each for each in binding.qualities if each.name):
            entity = self._entities[quality.node]
            strength, label, words = float(quality.strengths[entity]) ** 0.5, "", []
            said = quality.attributes * (binding.attribute_entities == entity)
            if said.any() and said.max() >= strength - 1e-3:
                number = (
                    binding.attributes[said.argmax()] - binding.rows.attributes.starts[self._place]
                )
                graph, label, span = self._locator.attributes[number]
                words = self._locator.words(graph, [span])
            asked = [self._names[quality.node], normalise(quality.name or "")]
            yield self._verdict(asked, [quality.node], label, strength, words)

    def _counts(self) -> Iterator[Verdict]:
        for node, at in enumerate(self._binding.nodes):
            if (count := self._graph.nodes[at].count or 1) > 1:
                agreement = self._binding.counted(node)[self._place]
                asked = [self._names[node], str(count)]
                asked, match = self._verdict(asked, [node], str(count), agreement, [])
                if match:
                    alike = np.intersect1d(self._binding.counted_entities(node), self._entity_of)
                    match.nodes = [found for entity in alike for found in self._nodes(entity)]
                yield asked, match

    def _relations(self) -> Iterator[Verdict]:
        binding = self._binding
        for link in binding.links:
            here = binding.bound_edges(link) & (binding.owners[link.subjects] == self._place)
            said = (link.strengths * here - ANY_RELATION) / (1 - ANY_RELATION)
            asked = [self._names[link.subject], self._graph.edges[link.edge].label]
            asked.append(self._names[link.object])
            if not here.any():
                yield asked, None
                continue
            number = link.edges[said.argmax()] - binding.rows.edges.starts[self._place]
            graph, edge = self._locator.edges[number]
            words = self._locator.words(graph, edge.spans)
            strength = round(float(said.max()), 3)
            _, match = self._verdict(
                asked, [link.subject, link.object], edge.label, strength, words
            )
            if match:
                match.found[::2] = graph.nodes[edge.subject].name, graph.nodes[edge.object].name
            yield asked, match
