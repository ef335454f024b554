"""A recipe's list of ingredients, joined to the graph of its steps."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scenebase.flows.ingredients import read_ingredient
from scenebase.flows.passages import Passage
from scenebase.schema import Edge, Graph, Node, Span


class Link(NamedTuple):
    """A mention, by its position among the entities, takes a line of the list."""

    mention: int
    line: int
    chance: float | None = None


def add_ingredients(graph: Graph, lines: Sequence[Passage], links: Sequence[Link]) -> None:
    """Each line becomes one food, which flows into the mentions that take it, or else is a part of
    the dish. A mention of several lines is their set."""
    dependents = {edge.subject for edge in graph.edges}
    dish = max((node for node in range(len(graph.nodes)) if node not in dependents), default=None)
    sizes = Counter(link.mention for link in links)
    by_line: dict[int, list[Link]] = {}
    for link in links:
        by_line.setdefault(link.line, []).append(link)
    for number, line in enumerate(lines):
        ingredient = read_ingredient(line.content)
        if not ingredient.food:
            continue
        start, end = ingredient.span
        names = [line.content[start:end], ingredient.food, *ingredient.alternatives]
        span = Span(line.start + start, line.start + end, line.text)
        position = len(graph.nodes)
        graph.nodes.append(Node(list(dict.fromkeys(names)), spans=[span], tag="F"))
        graph.edges += (
            Edge(position, "f-set" if sizes[mention] > 1 else "f-eq", mention, score=chance)
            for mention, _, chance in by_line.get(number, ())
        )
        if number not in by_line and dish is not None:
            graph.edges.append(Edge(position, "f-part-of", dish))
