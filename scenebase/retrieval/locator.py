"""Finds the nodes, edges and words of an index row in its document."""

from collections.abc import Iterable

from scenebase.retrieval.anchors import GraphAnchors
from scenebase.retrieval.index.analyzer import denial_term, placed_terms, read
from scenebase.retrieval.index.manager import RowSource
from scenebase.retrieval.results import FoundNode, Words
from scenebase.schema import Attribute, Edge, Graph, Node, Span
from scenebase.support.lazy import cached_property

_MOST_WORDS = 20


class Locator:
    """Finds the nodes, edges and attributes of a row, by their numbers, in its document."""

    def __init__(self, source: RowSource) -> None:
        self._source = source
        self._anchors: dict[int, GraphAnchors] = {}

    def node(self, number: int) -> tuple[Graph, int, Node]:
        for graph in self._source.graphs:
            if number < len(graph.nodes):
                break
            number -= len(graph.nodes)
        return graph, number, graph.nodes[number]

    def edge(self, number: int) -> tuple[Graph, Edge]:
        for graph in self._source.graphs:
            if number < len(graph.edges):
                break
            number -= len(graph.edges)
        return graph, graph.edges[number]

    def attributes(self, node: int) -> list[tuple[Graph, Attribute]]:
        graph, _, found = self.node(node)
        return [(graph, attribute) for attribute in found.attributes]

    def found(self, number: int, *, borrowing: bool = True) -> FoundNode:
        graph, at, node = self.node(number)
        anchors = self._anchors_of(graph)
        boxes, lender = anchors.boxes(node)
        key = graph.key if graph.document else None
        boxes = boxes if borrowing or not lender else []
        return FoundNode(node.name, graph.source, key, at, boxes, anchors.words(node.spans))

    def words(self, graph: Graph, spans: Iterable[Span | None]) -> list[Words]:
        return self._anchors_of(graph).words(spans)

    def written(self, word: str) -> list[Words]:
        """Where the texts have this term, whether or not a graph has it."""
        return self._terms.get(word, [])[:_MOST_WORDS]

    def _anchors_of(self, graph: Graph) -> GraphAnchors:
        if id(graph) not in self._anchors:
            self._anchors[id(graph)] = GraphAnchors(self._source.document, graph)
        return self._anchors[id(graph)]

    @cached_property
    def _terms(self) -> dict[str, list[Words]]:
        found: dict[str, list[Words]] = {}
        for text in self._source.texts:
            reading = read(text.content)
            denied = [
                (denial_term(each.phrase, each.kind == "relation"), each.start, each.end)
                for each in reading.denials
            ]
            for word, start, end in [*placed_terms(reading.affirmed), *denied]:
                found.setdefault(word, []).append(
                    Words(text.ref, start, end, text.content[start:end])
                )
        return found
