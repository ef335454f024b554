"""A scene graph as sets of tuples, and the profile that matches them exactly."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from scenebase.schema import Graph, normalise
from scenebase.schema.notation import parse_facts
from scenebase.scoring.profile import (
    Array,
    Fact,
    Match,
    Overlap,
    Profile,
    Scorable,
    Statement,
    as_graph,
)

Tuples = tuple[set[Fact], set[Fact], set[Fact]]
"""Objects, attributes and relations."""

_WORD = r"[!-'*+\--~]++"  # Printable ASCII but for brackets and commas.
_LABEL = rf"{_WORD}(?: {_WORD})*+"
_FACT = rf"\( {_LABEL}(?: , {_LABEL}){{0,2}}+ \)"
_is_tidy = re.compile(rf"{_FACT}(?: , {_FACT})*+").fullmatch

label_of = lru_cache(maxsize=1 << 16)(normalise)


def written_tuples(notation: str) -> Tuples:
    """The tuples of a string, spelt as they stand there. No graph is built, for speed."""
    if _is_tidy(notation):
        facts = [fact.split(" , ") for fact in notation[2:-2].split(" ) , ( ")]
    else:
        facts = parse_facts(" ".join(notation.split()))
    names = set()
    attributes: set[Fact] = set()
    relations: set[Fact] = set()
    for fact in facts:
        match fact:
            case (name, "is", attribute) | (name, attribute):
                attributes.add((name, attribute))
            case (name, predicate, other):
                names.add(other)
                relations.add((name, predicate, other))
        names.add(fact[0])
    return set(zip(names)), attributes, relations


def scored_names(graph: Graph) -> list[str]:
    """Each node's name, or the empty string if it yields no tuple."""
    return [
        label_of(node.names[0]) if node.names and not node.negated else "" for node in graph.nodes
    ]


def tuples_of(graph: Scorable) -> Tuples:
    """The tuples in lower case, without the marks of `bus:1` and `v:ride`."""
    if isinstance(graph, str) and ":" not in graph:
        return written_tuples(graph.lower())
    graph = as_graph(graph)
    names = scored_names(graph)
    return (
        {(name,) for name in names if name},
        {
            (name, label)
            for name, node in zip(names, graph.nodes, strict=True)
            for attribute in node.attributes
            if name and (label := label_of(attribute.name))
        },
        {
            fact
            for edge in graph.edges
            if all(fact := (names[edge.subject], label_of(edge.label), names[edge.object]))
        },
    )


def plain_statements(graph: Graph) -> Iterator[Statement]:
    names = scored_names(graph)
    for at, (name, node) in enumerate(zip(names, graph.nodes, strict=True)):
        yield Statement((name,), (at,), node)
        for attribute in node.attributes:
            yield Statement((name, label_of(attribute.name)), (at,), attribute)
    for edge in graph.edges:
        fact = names[edge.subject], label_of(edge.label), names[edge.object]
        yield Statement(fact, (edge.subject, edge.object), edge)


class Exact(Profile):
    """Tuples match if they are equal. The extra count is 1 if all of them are."""

    def tuples(self, graph: Scorable) -> Tuples:
        return tuples_of(graph)

    def statements(self, graph: Graph) -> Iterable[Statement]:
        return plain_statements(graph)

    def overlap(self, predicted: set[Fact], gold: set[Fact]) -> Overlap:
        common = predicted & gold
        return Overlap(predicted, gold, common, common)

    def united(self, gold: Sequence[Scorable]) -> Tuples:
        union = self.tuples(gold[0])
        for reference in gold[1:]:
            for facts, more in zip(union, self.tuples(reference), strict=True):
                facts.update(more)
        return union

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours, theirs = self.tuples(predicted), self.united(gold)
        if ours == theirs:
            return [Overlap(facts, facts, facts, facts) for facts in ours], (1,)
        return list(map(self.overlap, ours, theirs)), (0,)

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        present = 1 - counts[:, 0]
        return {"set_match": (self.extras(counts)[0] * present, present + counts[:, 0])}
