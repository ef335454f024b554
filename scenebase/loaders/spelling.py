"""Graphs in FACTUAL's notation that can be written back in their source's own order."""

from scenebase.schema import Graph
from scenebase.schema.notation import format_graph, parse_graph


def spelled_graph(notation: str) -> Graph:
    graph = parse_graph(notation)
    graph.extra["notation"] = notation.strip()
    return graph


def as_written(graph: Graph, identifiers: bool = False) -> str:
    """The source's string, unless the graph has been edited since."""
    if isinstance(notation := graph.extra.get("notation"), str):
        original = parse_graph(notation)
        if (original.nodes, original.edges) == (graph.nodes, graph.edges):
            return notation
    return format_graph(graph, identifiers=identifiers)
