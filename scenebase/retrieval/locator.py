"""Finds the nodes, edges and words of an index row in its document."""

from collections.abc import Iterable

from scenebase.retrieval.index.analyzer import placed_terms, read
from scenebase.retrieval.index.manager import RowSource
from scenebase.retrieval.results import FoundNode, Words
from scenebase.schema import Box, Graph, Span
from scenebase.schema.labels import MENTIONS
from scenebase.support.lazy import cached_property

_MOST_WORDS = 20


class Locator:
    """Finds the nodes, edges and attributes of a row, by their numbers, in its document."""

    def __init__(self, shown: RowSource) -> None:
        self._shown = shown
        self._texts = {text.ref: text for text in shown.document.texts}
        self.nodes = [(graph, at) for graph in shown.graphs for at in range(len(graph.nodes))]
        self.edges = [(graph, edge) for graph in shown.graphs for edge in graph.edges]

    @cached_property
    def attributes(self) -> list[tuple[Graph, str, Span | None]]:
        return [(g, a.name, a.span) for g, at in self.nodes for a in g.nodes[at].attributes]

    def node(self, number: int) -> FoundNode:
        graph, at = self.nodes[number]
        node = graph.nodes[at]
        words = self.words(graph, node.spans)
        boxes: list[Box] = [*node.boxes] or self._boxes_of_text(graph, words)
        return FoundNode(
            node.name, graph.source, graph.key if graph.document else None, at, boxes, words
        )

    def words(self, graph: Graph, spans: Iterable[Span | None]) -> list[Words]:
        placed = [(self._texts.get(span.text or graph.text or ""), span) for span in spans if span]
        return [
            Words(text.ref, span.start, span.end, text.content[span.start : span.end])
            for text, span in placed
            if text
        ]

    def written(self, word: str) -> list[Words]:
        """Where the texts have this term, whether or not a graph has it."""
        return self._terms.get(word, [])[:_MOST_WORDS]

    @cached_property
    def _terms(self) -> dict[str, list[Words]]:
        found: dict[str, list[Words]] = {}
        for text in self._shown.texts:
            for word, start, end in placed_terms(read(text.content).affirmed):
                found.setdefault(word, []).append(
                    Words(text.ref, start, end, text.content[start:end])
                )
        return found

    def _boxes_of_text(self, graph: Graph, words: list[Words]) -> list[Box]:
        text = self._texts.get(graph.text or "")
        if text and text.box:
            return [text.box]
        return [
            box
            for other in self._shown.document.graphs
            if other.id == MENTIONS and other.text == graph.text
            for mention in other.nodes
            if any(span.start <= w.start < span.end for span in mention.spans for w in words)
            for box in mention.boxes
        ]
