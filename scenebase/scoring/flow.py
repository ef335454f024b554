"""Entities and arcs of flow graphs. An entity needs its span and tag, an arc its ends' spans."""

from collections.abc import Hashable, Sequence

from scenebase.schema import Graph, Node, ScenebaseError
from scenebase.schema.labels import short_label
from scenebase.scoring.profile import Fact, Match, Profile, Scorable, as_graph, keyed_overlap


class Flow(Profile):
    rules = {"ends": "span"}
    kind = "flow"
    groups = ("entity", "edge", "unlabelled_edge")
    parts = {2: ("words", "tag"), 3: ("dependent", "label", "head")}
    headline = slice(2)
    unites_references = False
    pools_groups = True

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        return list(map(keyed_overlap, _facts(as_graph(predicted)), _facts(as_graph(gold[0])))), ()


def _facts(graph: Graph) -> list[dict[Hashable, Fact]]:
    if graph.nodes and graph.kind != "flow":
        raise ScenebaseError(f"This is a {graph.kind} graph. Leave out the flow profile.")
    places = [_place(node) for node in graph.nodes]
    entities: dict[Hashable, Fact] = {
        (place, node.tag): (node.name, node.tag or "")
        for place, node in zip(places, graph.nodes, strict=True)
    }
    labelled: dict[Hashable, Fact] = {}
    unlabelled: dict[Hashable, Fact] = {}
    for edge in graph.edges:
        label = short_label(edge.label)
        ends = places[edge.subject], places[edge.object]
        fact = graph.nodes[edge.subject].name, label, graph.nodes[edge.object].name
        labelled[ends, label] = unlabelled[ends] = fact
    return [entities, labelled, unlabelled]


def _place(node: Node) -> Hashable:
    """Spans name their text without its dataset, so that two copies of a recipe compare."""
    spans = frozenset(
        ((span.text or "").partition("/")[2], span.start, span.end) for span in node.spans
    )
    return spans or (node.id, node.name)
