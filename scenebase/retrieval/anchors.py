"""Where a graph's nodes are in their document: on which boxes, and at which words."""

from collections import defaultdict
from collections.abc import Iterable

from scenebase.retrieval.index.analyzer import EMPTY_WORDS, placed_terms, terms
from scenebase.retrieval.results import Anchors, Words
from scenebase.schema import Box, Document, Graph, Node, Span, Text
from scenebase.schema.labels import MENTIONS
from scenebase.support.lazy import cached_property

_LONGEST_NAME = 3


class GraphAnchors:
    """The document has its texts and graphs. The graph need not be among them."""

    def __init__(self, document: Document, graph: Graph) -> None:
        self._document, self._graph = document, graph
        self._texts = {text.ref: text for text in document.texts_as_of(graph)}

    def of(self, position: int) -> Anchors:
        """With the node's words in every text."""
        node = self._graph.nodes[position]
        words = self.words([*node.spans, *(attribute.span for attribute in node.attributes)])
        words += self._by_name(node)
        return Anchors(*self.boxes(node), list(dict.fromkeys(words + self._translated(words))))

    def words(self, spans: Iterable[Span | None]) -> list[Words]:
        own = self._graph.text or ""
        placed = [(self._texts.get(span.text or own), span) for span in spans if span]
        return [_words(text, span.start, span.end) for text, span in placed if text]

    def boxes(self, node: Node) -> tuple[list[Box], str | None]:
        """A graph without boxes has its phrase's region, or else borrows those of its text's
        mentions, or of its namesakes in the image."""
        if node.boxes or node.negated or self._has_boxes:
            return [*node.boxes], None
        if (text := self._texts.get(self._graph.text or "")) and text.box:
            return [text.box], None
        if not (lender := self._lender):
            return [], None
        if node.spans and lender.text:
            lending = [other for other in lender.nodes if _overlap(node.spans, other.spans)]
        else:
            lending = self._namesakes.get(_name(node.name), [])
        boxes: list[Box] = [box for other in lending for box in other.boxes]
        return boxes, lender.source if boxes else None

    @cached_property
    def _has_boxes(self) -> bool:
        return any(node.boxes for node in self._graph.nodes)

    @cached_property
    def _lender(self) -> Graph | None:
        """An annotator's work is not lent, so that it cannot sway another's."""
        others = [
            graph
            for graph in self._document.graphs
            if graph.kind == "scene" and not graph.author
            if graph.text is None or (graph.id, graph.text) == (MENTIONS, self._graph.text)
            if any(node.boxes for node in graph.nodes)
        ]
        datasets = self._document.datasets
        return min(
            others, key=lambda g: (not g.text, g.source not in datasets, g.ref), default=None
        )

    @cached_property
    def _namesakes(self) -> dict[tuple[str, ...], list[Node]]:
        found = defaultdict(list)
        for node in self._lender.nodes if self._lender else ():
            for name in set(map(_name, node.names)) - {()}:
                found[name].append(node)
        return found

    def _by_name(self, node: Node) -> list[Words]:
        return [*self._phrases.get(_name(node.name), ())] if self._graph.kind == "scene" else []

    @cached_property
    def _phrases(self) -> dict[tuple[str, ...], list[Words]]:
        """The phrases of the texts that the graph describes and has no spans in."""
        graph, found = self._graph, defaultdict(list)
        spanned = {span.text or graph.text for node in graph.nodes for span in node.spans}
        for text in self._texts.values():
            if text.ref not in spanned and not text.original and graph.text in (None, text.ref):
                placed = [each for each in placed_terms(text.content) if each[0] not in EMPTY_WORDS]
                for at, (_, start, _) in enumerate(placed):
                    for last in range(at, min(at + _LONGEST_NAME, len(placed))):
                        name = tuple(word for word, *_ in placed[at : last + 1])
                        found[name].append(_words(text, start, placed[last][2]))
        return found

    def _translated(self, words: list[Words]) -> list[Words]:
        """The same words in copies and translations of their texts."""
        found = [
            _words(text, each.start, each.end)
            for each in words
            for text in self._copies.get(each.text, ())
        ]
        for text, word, original in self._aligned:
            if _overlap([original], [each for each in words if each.text == original.text]):
                found.append(_words(text, word.start, word.end))
        return found

    @cached_property
    def _copies(self) -> dict[str, list[Text]]:
        own = self._texts.get(self._graph.text or "")
        alike = [
            t for t in self._texts.values() if own and t is not own and t.content == own.content
        ]
        return {own.ref: alike} if own else {}

    @cached_property
    def _aligned(self) -> list[tuple[Text, Span, Span]]:
        """In a translation's tree, a word's further spans are the words that it translates."""
        spanned = {s.text or self._graph.text for node in self._graph.nodes for s in node.spans}
        return [
            (text, node.spans[0], original)
            for tree in self._document.graphs
            if tree.kind == "syntax" and tree.text not in spanned and not tree.earlier_texts
            if (text := self._texts.get(tree.text or "")) and text.original
            for node in tree.nodes
            for original in node.spans[1:]
        ]


def _words(text: Text, start: int, end: int) -> Words:
    return Words(text.ref, start, end, text.content[start:end])


def _name(name: str) -> tuple[str, ...]:
    return tuple(terms(name, EMPTY_WORDS))


def _overlap(some: Iterable[Span], others: list[Span] | list[Words]) -> bool:
    return any(one.start < other.end and other.start < one.end for one in some for other in others)
