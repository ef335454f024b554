"""Binds the nodes of a query to distinct nodes of each candidate, all candidates at once."""

from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.analyzer import term
from scenebase.retrieval.index.arrays import Array, Floats
from scenebase.retrieval.index.rows import SEVERAL, Rows
from scenebase.retrieval.index.vectors import KIND_OF
from scenebase.retrieval.index.vocabulary import ALIAS, HEAD, MODIFIER, Vocabulary
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.similarity import CONVERSES, Similarity

MAX_BOUND_NODES = 60
"""Nodes past this many count as words only."""
_WEAKEST_NODE = 0.3
_AS_MODIFIER = 0.6
ANY_RELATION = 0.35
"""What an edge between the right nodes is worth when its label says something else."""


class AttributeMatch(NamedTuple):
    """An attribute of a query node, or the first part of its name, as "tennis" of a racket."""

    node: int
    name: str | None
    word: int
    strengths: Floats
    """For each entity, how well it has this quality."""
    attributes: Floats
    """How well each of `Binding.attributes` says it."""


class Link(NamedTuple):
    """A query edge, with the candidates' edges whose ends could be its ends."""

    edge: int
    subject: int
    object: int
    edges: Array
    subjects: Array
    objects: Array
    strengths: Floats
    opposed: Floats
    """How well the edge says the same with the roles swapped."""


class Binding:
    """Nodes are bound one by one, each to the entity that best fits its name, its attributes and
    its edges, given the nodes bound before it. Only entities that some node could take are kept:
    they are numbered from 1, and 0 is no entity."""

    def __init__(
        self,
        query: Query,
        similarity: Similarity,
        rows: Rows,
        vocabulary: Vocabulary,
        strengths: Floats,
        column: Array,
    ) -> None:
        self._query, self._similarity, self.rows = query, similarity, rows
        self._strengths, self._column = strengths, column
        self._label_words = vocabulary.label_words
        self.size = len(rows.nodes.starts) - 1
        named = (
            at for at, node in enumerate(query.graph.nodes) if similarity.phrases[node.name][0]
        )
        self.nodes = [at for at in named if at not in query.absent][:MAX_BOUND_NODES]
        """The positions in the query's graph of the nodes that are bound."""
        self._find_entities()
        self.qualities = self._find_qualities()
        self.links = self._find_links()
        self.bound = self._bind()
        """For each query node and candidate, the entity."""

    def best_by_row(self, entities: Array, values: Array) -> Floats:
        best = np.zeros(self.size, np.float32)
        np.maximum.at(best, self.owners[entities], values)
        return best

    def bound_edges(self, link: Link) -> Array:
        """Marks the link's edges that join the entities bound to its ends."""
        rows = self.owners[link.subjects]
        subject, target = self.bound[link.subject, rows], self.bound[link.object, rows]
        joins: Array = (subject == link.subjects) & (target == link.objects)
        return joins

    def counted_entities(self, node: int) -> Array:
        return np.flatnonzero(self.names[node] >= KIND_OF)

    def counted(self, node: int) -> Floats:
        """How well the number of things like this node agrees with its count, from -1 to 1."""
        wanted = self._query.graph.nodes[self.nodes[node]].count or 1
        entities = self.counted_entities(node)
        counts = np.zeros(len(self.owners), np.int32)
        members = np.flatnonzero(self.entity_of)
        numbered = self.rows.nodes["count"][members] % SEVERAL
        np.maximum.at(counts, self.entity_of[members], numbered)
        rows, counts = self.owners[entities], counts[entities]
        total = np.bincount(rows, counts, self.size)
        vague = np.bincount(rows, counts == 0, self.size) > 0
        # "Two dogs" and "a dog" in two captions are two dogs, not three.
        exact = (total == wanted) | (self.best_by_row(entities, counts) == wanted)
        agreement = np.select([exact, vague | (total > wanted)], [1, 0], -1)
        return agreement.astype(np.float32)

    def _columns(self, labels: Array) -> Array:
        """For each of HEAD, MODIFIER and ALIAS, the labels' columns among the strengths."""
        found: Array = self._column.take(self._label_words.take(labels, axis=0).T)
        return found

    def _find_entities(self) -> None:
        nodes, graph = self.rows.nodes, self._query.graph
        phrases = [self._similarity.phrases[graph.nodes[at].name] for at in self.nodes]
        self.heads, self._modifiers = np.array(phrases, np.intp).reshape(-1, 2).T
        columns = self._columns(nodes["label"])
        by_word = self._strengths[self.heads]
        wanted = by_word.max(axis=0, initial=0) >= _WEAKEST_NODE
        owners = nodes.owners()
        entities = nodes["entity"] + nodes.starts[owners]
        kept = np.flatnonzero(wanted[columns].any(axis=0) & (nodes["count"] > 0))
        firsts = np.unique(entities[kept])
        number = np.zeros(len(nodes), np.intp)
        number[firsts] = np.arange(1, len(firsts) + 1)
        self.entity_of = number[entities] * (nodes["count"] > 0)
        """For each node of the candidates, its entity."""
        self.owners = np.append(0, owners[firsts])
        self._entity_columns = columns = np.column_stack([[0, 0, 0], columns[:, firsts]])
        self.names = np.maximum(by_word[:, columns[HEAD]], KIND_OF * by_word[:, columns[ALIAS]])
        """Query nodes by entities: how well the names agree."""
        np.maximum(self.names, _AS_MODIFIER * by_word[:, columns[MODIFIER]], out=self.names)
        self.names[self.names < _WEAKEST_NODE] = 0

    def _entities(self, table: str, column: str) -> Array:
        found = getattr(self.rows, table)
        entities: Array = self.entity_of[
            found[column] + self.rows.nodes.starts[:-1].repeat(found.sizes)
        ]
        return entities

    def _find_qualities(self) -> list[AttributeMatch]:
        entities = self._entities("attributes", "node")
        kept = np.flatnonzero(entities)
        entities, columns = entities[kept], self._columns(self.rows.attributes["label"][kept])
        self.attributes, self.attribute_entities = kept, entities
        qualities = []
        for node, at in enumerate(self.nodes):
            asked = self._query.graph.nodes[at]
            names = [each.name for each in asked.attributes if term(each.name) != str(asked.count)]
            wanted = [(name, self._similarity.phrases[name][0]) for name in dict.fromkeys(names)]
            for name, word in [*wanted, (None, self._modifiers[node])]:
                if word:
                    by_word = self._strengths[word]
                    strengths = by_word[self._entity_columns[MODIFIER]]
                    said = by_word[columns].max(axis=0)
                    np.maximum.at(strengths, entities, said)
                    qualities.append(AttributeMatch(node, name, word, strengths**2, said))
        return qualities

    def _find_links(self) -> list[Link]:
        subjects, objects = self._entities("edges", "subject"), self._entities("edges", "object")
        edges = np.flatnonzero((subjects > 0) & (objects > 0) & (subjects != objects))
        columns = np.tile(self._columns(self.rows.edges["label"][edges])[:ALIAS], 2)
        # Every edge is listed as it stands, and then turned round.
        turned = np.arange(2 * len(edges)) >= len(edges)
        ends = subjects[edges], objects[edges]
        subjects, objects = np.concatenate(ends), np.concatenate(ends[::-1])
        edges = np.tile(edges, 2)
        place = {at: node for node, at in enumerate(self.nodes)}
        links = []
        for at, edge in enumerate(self._query.graph.edges):
            if edge.subject in place and edge.object in place and edge.subject != edge.object:
                subject, target = place[edge.subject], place[edge.object]
                fit = np.flatnonzero(self.names[subject, subjects] * self.names[target, objects])
                said = self._relation_strengths(edge.label, columns[:, fit], turned[fit])
                links.append(
                    Link(at, subject, target, edges[fit], subjects[fit], objects[fit], *said)
                )
        return links

    def _relation_strengths(self, label: str, columns: Array, turned: Array) -> list[Floats]:
        head, modifier = self._similarity.phrases[label]
        same = self._strengths[head][columns].max(axis=0)
        if modifier:
            same = (same + self._strengths[modifier][columns].max(axis=0)) / 2
        converse = np.zeros(self._strengths.shape[1], np.float32)
        for word in (modifier, head):
            others = CONVERSES.get(self._similarity.words.items[word], ())
            converse[self._column[self._similarity.numbers_of(others)]] = KIND_OF
        converse[0] = 0
        turned_round = converse[columns].max(axis=0)
        opposed = turned * same * (turned_round == 0)
        said = np.where(turned, turned_round, same)
        return [(ANY_RELATION + (1 - ANY_RELATION) * said) * (1 - opposed), opposed]

    def _bind(self) -> Array:
        fits = self.names.copy()
        for quality in self.qualities:
            fits[quality.node] += self.names[quality.node] * quality.strengths
        touching: list[list[tuple[int, Array, Array, Floats]]] = [[] for _ in self.nodes]
        for link in self.links:
            touching[link.subject].append(
                (link.object, link.subjects, link.objects, link.strengths)
            )
            touching[link.object].append(
                (link.subject, link.objects, link.subjects, link.strengths)
            )
        bound = np.zeros((len(self.nodes), self.size), np.intp)
        free = np.ones(len(self.owners), np.float32)
        waiting = dict.fromkeys(range(len(self.nodes)), 0)
        while waiting:
            # Next is the node tied most to those already bound, and then the one with most edges.
            node = max(waiting, key=lambda each: (waiting[each], len(touching[each])))
            del waiting[node]
            scores = fits[node].copy()
            for other, mine, theirs, strengths in touching[node]:
                if other in waiting:
                    waiting[other] += 1
                    support = strengths * fits[other, theirs] * free[theirs]
                else:
                    support = strengths * (bound[other, self.owners[theirs]] == theirs)
                best = np.zeros_like(scores)
                np.maximum.at(best, mine, support)
                scores += best * self.names[node]
            scores *= free
            entities = np.flatnonzero(scores)
            rows, scores = self.owners[entities], scores[entities]
            winners = entities[scores == self.best_by_row(entities, scores)[rows]][::-1]
            bound[node, self.owners[winners]] = winners
            free[bound[node]] = 0
        return bound
