"""Graphs as SVG: the one drawing that the web app shows and saves, and that Jupyter displays."""

from scenebase.drawing.diagram import Diagram, compared, diagram_of
from scenebase.drawing.painting import paint
from scenebase.schema import Graph
from scenebase.schema.checks import check_graph

__all__ = ["graph_svg", "tuples_svg"]

Tuples = list[list[str]]


def graph_svg(graph: Graph, text: str | None = None, gold: Graph | None = None) -> str:
    """A graph, laid over its `gold` if that is given. `text` is what a syntax graph describes."""
    for each in filter(None, (graph, gold)):
        check_graph(each)
    if graph.kind == "syntax":
        from scenebase.drawing.tree import tree_svg

        return tree_svg(graph, text, gold)
    return paint(compared(graph, gold) if gold else diagram_of(graph))


def tuples_svg(matched: Tuples, missed: Tuples, invented: Tuples) -> str:
    """A scored item's tuples as one graph, so that it shows what the profile judged."""
    return paint(Diagram.of_tuples({"": matched, "missed": missed, "invented": invented}))
