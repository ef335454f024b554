"""Frequencies of tags, arcs and action-ingredient pairs over flow graphs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from scenebase.flows.graph import Flow
from scenebase.lexicon import wordnet
from scenebase.schema import Graph
from scenebase.schema.labels import short_label
from scenebase.support.deadline import check_deadline

_TAKEN = ("t", "d", "f-comp")


class Frequencies(Struct):
    """Each list has the commonest first."""

    graphs: int
    tags: list[tuple[str, int]]
    arcs: list[tuple[str, int]]
    pairs: list[tuple[str, str, int]]
    """An action and an ingredient, in their base forms."""


def count_flows(graphs: Iterable[Graph]) -> Frequencies:
    tags, arcs, pairs = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    total = 0
    for graph in graphs:
        check_deadline()
        total += 1
        tags.update(node.tag for node in graph.nodes if node.tag)
        arcs.update(short_label(edge.label) for edge in graph.edges)
        pairs.update(_pairs(Flow(graph)))
    by_count = [sorted(each.items(), key=lambda item: (-item[1], item[0])) for each in (tags, arcs)]
    ranked = sorted(((*pair, count) for pair, count in pairs.items()), key=lambda r: (-r[2], r))
    return Frequencies(total, by_count[0], by_count[1], ranked)


def _pairs(flow: Flow) -> Iterator[tuple[str, str]]:
    """An ingredient counts for an action that takes it by its name, or unmixed with another."""
    nodes = flow.graph.nodes
    holds: list[set[str]] = [set() for _ in nodes]
    for group in flow.groups:
        held = {_base(nodes[node].name, "n") for node in flow.ingredients.intersection(group)}
        held = held.union(*(holds[each] for node in group for each in flow.inward[node]))
        for node in group:
            holds[node] = held
    for action, tag in enumerate(flow.tags):
        if tag == "Ac":
            foods = set()
            for taken, label in flow.dependents[action]:
                if label in _TAKEN and flow.tags[taken] != "T":
                    named = {_base(nodes[taken].name, "n")} if flow.tags[taken] == "F" else set()
                    foods |= holds[taken] if len(holds[taken]) == 1 else holds[taken] & named
            yield from ((_base(nodes[action].name, "v"), food) for food in foods)


@lru_cache(maxsize=1 << 16)
def _base(name: str, pos: str) -> str:
    """A verb's first word is inflected, and a noun's last."""
    words = name.split() or [""]
    at = 0 if pos == "v" else -1
    words[at] = wordnet.lemma(words[at], pos)
    return " ".join(words)
