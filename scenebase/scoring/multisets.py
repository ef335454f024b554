"""Graphs as multisets, in which two men count twice: of synset ids, or of node names."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import or_

from scenebase.schema import Graph, ScenebaseError
from scenebase.scoring.profile import (
    Array,
    Fact,
    Match,
    Profile,
    Scorable,
    as_graph,
    multiset_overlap,
)
from scenebase.scoring.tuples import scored_names


class NodeMultisets(Profile):
    """The extra counts are of distinct gold labels: all, those found, and those counted rightly."""

    groups: tuple[str, ...] = ("node",)

    def multisets(self, graph: Graph) -> list[Counter[Fact]]:
        return [Counter((name,) for name in scored_names(graph) if name)]

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours = self.multisets(as_graph(predicted))
        references = [self.multisets(as_graph(graph)) for graph in gold]
        theirs = [reduce(or_, group) for group in zip(*references, strict=True)]
        found = [ours[0][label] == count for label, count in theirs[0].items() if label in ours[0]]
        return list(map(multiset_overlap, ours, theirs)), (len(theirs[0]), len(found), sum(found))

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        labels, found, counted_rightly = self.extras(counts)[:3]
        return {"accuracy": (found, labels), "order_accuracy": (counted_rightly, found)}


class SynsetMultisets(NodeMultisets):
    """Each node and edge stands for its first synset. Further extras count those that have none."""

    rules = {"wordnet": "3.0"}
    groups = ("node", "relation")

    def multisets(self, graph: Graph) -> list[Counter[Fact]]:
        ids = [node.synsets[0] if node.synsets and not node.negated else "" for node in graph.nodes]
        triples = (
            (ids[edge.subject], edge.synsets[0], ids[edge.object])
            for edge in graph.edges
            if edge.synsets
        )
        return [Counter((id,) for id in ids if id), Counter(filter(all, triples))]

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        overlaps, extras = super().match(predicted, gold)
        return overlaps, (*extras, _without_synset([predicted]), _without_synset(gold))

    def notes(self, counts: Array) -> list[str]:
        nodes = self.totals(counts)["node"]
        notes = []
        sides = ("predicted", "gold"), (nodes.predicted, nodes.gold), self.extras(counts)[3:]
        for side, scored, left_out in zip(*sides, strict=True):
            if left_out.any() and not scored.any():
                raise ScenebaseError(
                    f"No {side} node has a synset. Choose a profile that compares names, such "
                    "as exact or nodes."
                )
            if left_out.any():
                notes.append(f"Left out for lack of a synset: {left_out.sum():,.0f} {side} nodes.")
        return notes


def _without_synset(graphs: Sequence[Scorable]) -> int:
    nodes = (node for graph in graphs for node in as_graph(graph).nodes)
    return sum(not (node.synsets or node.negated) for node in nodes)
