"""Slips that an annotation must not have. Loaded graphs may: they keep what their source said."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from scenebase.lexicon import wordnet
from scenebase.schema import Box, Graph, ScenebaseError, Span, Text
from scenebase.schema.checks import check_graph
from scenebase.schema.labels import ATTACHMENT

_MOST_TOLD = 5


def check_annotation(graph: Graph, texts: Sequence[Text]) -> None:
    """`texts` are those that its spans may point into."""
    check_graph(graph, "The annotation")
    if slips := list(islice(_slips(graph, {t.ref: len(t.content) for t in texts}), _MOST_TOLD)):
        raise ScenebaseError(f"The annotation was not saved. {' '.join(slips)}")


def _slips(graph: Graph, lengths: dict[str, int]) -> Iterator[str]:
    def misplaced(what: str, spans: Sequence[Span | None]) -> Iterator[str]:
        for span in filter(None, spans):
            ref = span.text or graph.text
            if ref and not 0 <= span.start <= span.end <= lengths.get(ref, -1):
                yield f"{what} points at words that the text {ref!r} lacks. Mend its span."

    for at, node in enumerate(graph.nodes):
        what = f"Node #{at}, {node.name!r}," if node.name else f"Node #{at}"
        if not node.name:
            yield f"{what} has no name. Name it or delete it."
        if not all(attribute.name.strip() for attribute in node.attributes):
            yield f"{what} has an empty attribute. Name it or delete it."
        yield from _unknown(what, [*node.synsets, *(each.synset for each in node.attributes)])
        yield from misplaced(what, [*node.spans, *(each.span for each in node.attributes)])
        if not all(map(_is_rectangle, node.boxes)):
            yield f"{what} has a box of a negative or infinite size. Draw it again."
    if not all(map(_is_rectangle, graph.boxes)):
        yield "A box without a node has a negative or infinite size. Draw it again."
    for edge in graph.edges:
        what = f"The edge from {graph.nodes[edge.subject].name!r}"
        what += f" to {graph.nodes[edge.object].name!r}"
        if not edge.label.strip():
            yield f"{what} has no label. Label it or delete it."
        yield from _unknown(what, edge.synsets)
        yield from misplaced(what, edge.spans)
    if graph.kind == "syntax":
        yield from _not_a_tree(graph)


def _unknown(what: str, synsets: Sequence[str | None]) -> Iterator[str]:
    for synset in filter(None, synsets):
        if not wordnet.find(synset):
            yield (
                f"{what} has the synset {synset!r}, which WordNet 3.0 lacks. "
                "Find ids with `scenebase synsets WORD`."
            )


def _is_rectangle(box: Box) -> bool:
    return math.isfinite(box.x + box.y + box.width + box.height) and min(box.width, box.height) >= 0


def _not_a_tree(graph: Graph) -> Iterator[str]:
    """A chosen attachment takes the place of its word's arc."""
    import networkx as nx

    names = [node.name for node in graph.nodes]
    governors: dict[int, int] = {}
    for edge in graph.edges:
        is_chosen = edge.label == ATTACHMENT and edge.extra.get("gold", edge.score is None)
        if is_chosen and governors.setdefault(edge.subject, edge.object) != edge.object:
            yield f"{names[edge.subject]!r} has two governors. Keep one."
    heads = {e.subject: e.object for e in graph.edges if e.label != ATTACHMENT} | governors
    for cycle in nx.simple_cycles(nx.DiGraph(list(heads.items()))):
        word = next((at for at in cycle if at in governors), cycle[0])
        yield (
            f"{names[word]!r} cannot be governed by {names[heads[word]]!r}, which depends on it. "
            "Choose a word outside its own phrase."
        )
