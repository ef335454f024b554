"""What a document's datasets say of an English caption, placed on our own parse of it.

Corpora cut one caption into different tokens, so places are compared by the letters before them.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from scenebase.schema import Document, Graph, Node, Span, Text
from scenebase.schema.labels import ATTACHMENT, MENTIONS


class Original(Struct):
    text: Text
    tree: Graph
    mentions: list[tuple[Node, list[int]]] = []
    """Each with its tokens in `tree`."""
    gold: dict[int, int] = {}
    """The governors that people chose."""
    caption: str | None = None
    """Which of its image's captions it is."""


def original_of(document: Document, text: Text, tree: Graph) -> Original:
    original = Original(text, tree)
    before = _letters_before(text.content)
    ends = [before[node.spans[0].end] for node in tree.nodes]

    def tokens(span: Span, theirs: list[int]) -> list[int]:
        letters = range(theirs[span.start], theirs[span.end])
        return sorted({bisect_right(ends, letter) for letter in letters})

    for other, graph in _same_caption(document, text):
        theirs = _letters_before(other.content)
        places = [tokens(node.spans[0], theirs) if node.spans else [] for node in graph.nodes]
        if graph.id == MENTIONS and not original.mentions:
            original.mentions = [each for each in zip(graph.nodes, places, strict=True) if each[1]]
            original.caption = other.id
        for edge in graph.edges:
            if edge.label == ATTACHMENT and places[edge.subject] and places[edge.object]:
                original.gold[places[edge.subject][0]] = places[edge.object][-1]
                original.caption = other.id
    return original


def _same_caption(document: Document, text: Text) -> Iterator[tuple[Text, Graph]]:
    letters = _letters(text.content)
    for other in document.texts:
        if other.language == text.language and _letters(other.content) == letters:
            for graph in document.graphs:
                if (graph.source, graph.text) == (other.dataset, other.ref):
                    yield other, graph


def _letters(content: str) -> list[str]:
    return [letter.lower() for letter in content if letter.isalnum()]


def _letters_before(content: str) -> list[int]:
    return list(accumulate(map(str.isalnum, content), initial=0))
