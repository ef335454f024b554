"""A dependency tree as SVG: arcs over the words, and the gold attachments under them."""

from collections.abc import Mapping
from itertools import accumulate

from scenebase.drawing import svg
from scenebase.schema import Edge, Graph, Node
from scenebase.schema.labels import ATTACHMENT

_GOLD = "#1b7a43"
_MARGIN, _GAP, _LEVEL, _SMALL = 14, 18, 22, 10
_LONGEST_WORD = 40
_MOST_LEVELS = 40


def tree_svg(
    graph: Graph, text: str | None = None, gold: Graph | Mapping[int, int] | None = None
) -> str:
    """`gold` is a tree on the same tokens, or governors by position. By default it is the graph's
    own attachments, if people chose them."""
    marked = [edge for edge in graph.edges if edge.label == ATTACHMENT]
    chosen = {e.subject: e.object for e in marked if e.extra.get("gold", e.score is None)}
    scores = {edge.subject: edge.score for edge in marked if not edge.extra.get("gold")}
    above = [edge for edge in graph.edges if edge.label != ATTACHMENT]
    gold_name = "gold"
    if isinstance(gold, Graph):
        gold_name = gold.author or gold_name
        gold = {edge.subject: edge.object for edge in gold.edges if edge.label == ATTACHMENT}
        # The room below is the gold's, so this graph's own choices take their arcs' places.
        above = [edge for edge in above if edge.subject not in chosen]
        above += [Edge(word, graph.author or ATTACHMENT, head) for word, head in chosen.items()]
        scores |= dict.fromkeys(chosen)
    elif gold is None:
        gold = chosen
    size = len(graph.nodes)
    below = [Edge(word, gold_name, head) for word, head in gold.items() if max(word, head) < size]

    widths = [_width(node) for node in graph.nodes]
    lefts = list(accumulate(widths, initial=float(_MARGIN)))
    centres = [left + width / 2 for left, width in zip(lefts, widths, strict=False)]
    over, under = _levels(above, size), _levels(below, size)
    top = _MARGIN + _LEVEL * max(over, default=0)
    bottom = top + 38
    parts = [_word(node, at, centres[at], top, widths[at]) for at, node in enumerate(graph.nodes)]
    for edge, level in zip(above, over, strict=True):
        role, colour, words = "edge", svg.LINE, edge.label[:_LONGEST_WORD]
        if edge.subject in scores or edge.subject in gold:
            is_wrong = gold.get(edge.subject, edge.object) != edge.object
            role, colour = (
                ("edge chosen wrong", svg.MISSED) if is_wrong else ("edge chosen", svg.ACCENT)
            )
            if (score := scores.get(edge.subject)) is not None:
                words = f"{words} {score:.0%}"
        parts.append(_arc(edge, words, role, colour, centres, top, -level))
    for edge, level in zip(below, under, strict=True):
        words = edge.label[:_LONGEST_WORD]
        parts.append(_arc(edge, words, "edge gold", _GOLD, centres, bottom, level))
    height = bottom + _LEVEL * max(under, default=0) + _MARGIN
    said = text or " ".join(node.name for node in graph.nodes)
    return svg.document(lefts[-1] + _MARGIN, height, f"Dependency tree of: {said}", *parts)


def _spelling(node: Node) -> str:
    word = next(iter(node.names), "")
    return word if len(word) <= _LONGEST_WORD else f"{word[:_LONGEST_WORD]}…"


def _width(node: Node) -> float:
    return max(svg.text_width(_spelling(node)), 30) + _GAP


def _levels(edges: list[Edge], size: int) -> list[int]:
    """Each arc stands one level above the shorter ones that it spans."""
    heights, levels = [0] * size, [0] * len(edges)
    for at in sorted(range(len(edges)), key=lambda at: abs(edges[at].subject - edges[at].object)):
        start, end = sorted((edges[at].subject, edges[at].object))
        levels[at] = min(max(heights[start:end], default=0) + 1, _MOST_LEVELS)
        heights[start:end] = [levels[at]] * (end - start)
    return levels


def _word(node: Node, index: int, x: float, top: float, width: float) -> str:
    is_unaligned = node.extra.get("unaligned")
    note = "unaligned" if is_unaligned else (node.tag or "")[:8]
    return svg.tag(
        "g",
        svg.tag(
            "rect", x=x - width / 2 + 2, y=top + 2, width=width - 4, height=34, rx=4, fill=svg.PAPER
        ),
        svg.label(_spelling(node), x, top + 17, fill=svg.MUTED if is_unaligned else None),
        svg.label(note, x, top + 31, font_size=_SMALL, fill=svg.MUTED),
        class_="node",
        data_node=index,
    )


def _arc(
    edge: Edge, words: str, role: str, colour: str, centres: list[float], base: float, level: int
) -> str:
    """From the head to an arrow at the dependent; a negative level is above `base`."""
    end, away = centres[edge.subject], 1 if level > 0 else -1
    side = 1 if end >= centres[edge.object] else -1
    start, y, bend = centres[edge.object] + 5 * side, base + level * _LEVEL, 8
    outline = (
        f"M{start:.1f} {base}V{y - bend * away}q0 {bend * away} {bend * side} {bend * away}"
        f"H{end - bend * side:.1f}q{bend * side} 0 {bend * side} {-bend * away}V{base + 4 * away}"
    )
    is_plain = colour == svg.LINE
    middle, width = (start + end) / 2, svg.text_width(words, _SMALL) + 4
    return svg.tag(
        "g",
        svg.tag(
            "path",
            d=outline,
            fill="none",
            stroke=colour,
            stroke_width=1 if is_plain else 2,
            stroke_dasharray="5 3" if level > 0 else None,
        ),
        svg.tag("path", d=f"M{end:.1f} {base}l-3.5 {7 * away}h7z", fill=colour),
        svg.tag("rect", x=middle - width / 2, y=y - 6, width=width, height=12, fill=svg.PAPER),
        svg.label(words, middle, y + 3.5, font_size=_SMALL, fill=svg.MUTED if is_plain else colour),
        class_=role,
        data_subject=edge.subject,
        data_object=edge.object,
    )
