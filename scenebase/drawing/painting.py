"""A diagram as SVG: each connected part is laid out alone, and the parts fill rows."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from scenebase.drawing import glyphs
from scenebase.drawing.diagram import Diagram, Mark, Shape
from scenebase.drawing.glyphs import Point
from scenebase.drawing.sugiyama import LayoutNode, Route, arrange
from scenebase.drawing.svg import MUTED, document, label, tag, text_width

MOST_NODES, MOST_LINKS = 600, 1200

_MARGIN, _ROW_WIDTH, _TIP, _PORT = 14, 620, 6, 6

_Links = dict[tuple[int, int, Mark], dict[str, Mark]]
_Ports = tuple[float, float]
"""The `across` at which a link meets its earlier node, and its later one."""


class _Part(NamedTuple):
    width: float
    height: float
    markup: str


def paint(diagram: Diagram) -> str:
    shapes = [_with_loops(diagram, at) for at in range(min(len(diagram.shapes), MOST_NODES))]
    between = [key for key in diagram.links if key[0] != key[1]]
    drawn = [key for key in between if max(key[:2]) < len(shapes)][:MOST_LINKS]
    links: _Links = {key: dict.fromkeys(diagram.links[key], key[2]) for key in drawn}
    downwards = diagram.kind == "flow"
    parts = [
        _part({at: shapes[at] for at in members}, own, downwards)
        for members, own in _components(len(shapes), links)
    ]
    if len(shapes) < len(diagram.shapes) or len(drawn) < len(between):
        cut = f"Showing {len(shapes):,} of {len(diagram.shapes):,} nodes"
        parts.insert(0, _remark(f"{cut} and {len(drawn):,} of {len(between):,} links"))
    width, height, placed = _in_rows(parts or [_remark("An empty graph")])
    return document(width, height, f"A {diagram.kind} graph of {len(shapes)} nodes", *placed)


def _with_loops(diagram: Diagram, at: int) -> Shape:
    """An edge from a node to itself is written in the node."""
    shape = diagram.shapes[at]
    marks: tuple[Mark, ...] = ("", "missed", "invented")
    for mark in marks:
        shape.notes |= {f"↺ {text}": mark for text in diagram.links.get((at, at, mark), ())}
    return shape


def _remark(text: str) -> _Part:
    width = text_width(text)
    return _Part(width, 20, label(text, width / 2, 14, class_="note", fill=MUTED))


def _components(size: int, links: _Links) -> list[tuple[list[int], _Links]]:
    """The largest first, and lone nodes last."""
    import networkx as nx

    graph: nx.Graph[int] = nx.empty_graph(size)
    graph.add_edges_from(key[:2] for key in links)
    groups = sorted(nx.connected_components(graph), key=len, reverse=True)
    own: list[_Links] = [{} for _ in groups]
    group_of = {node: at for at, group in enumerate(groups) for node in group}
    for key, labels in links.items():
        own[group_of[key[0]]][key] = labels
    return list(zip(map(sorted, groups), own, strict=True))


def _part(shapes: dict[int, Shape], links: _Links, downwards: bool) -> _Part:
    def turned(along: float, across: float) -> Point:
        return (across, along) if downwards else (along, across)

    def point(along: float, across: float) -> str:
        return "{:.1f} {:.1f}".format(*turned(along, across))

    slots = {at: LayoutNode(*turned(*glyphs.node_size(shape))) for at, shape in shapes.items()}
    routes = {
        key: Route(slots[key[0]], LayoutNode(*turned(*glyphs.lines_size(labels))), slots[key[1]])
        for key, labels in links.items()
    }
    gap = 15 if downwards else 28 + min(len(links) // 6, 8)
    extent = arrange(list(slots.values()), list(routes.values()), gap)
    markup = []
    for (key, route), ports in zip(routes.items(), _ports(list(routes.values())), strict=True):
        commands = _path(route, ports)
        path = "".join(name + " ".join(point(*p) for p in points) for name, points in commands)
        tip = "M" + "L".join(point(*corner) for corner in _tip(route, ports)) + "Z"
        at = turned(route.label.along, route.label.across)
        markup.append(glyphs.link(path, tip, links[key], at, [shapes[key[0]], shapes[key[1]]]))
    for place, slot in slots.items():
        markup.append(glyphs.node(shapes[place], turned(slot.along, slot.across)))
    return _Part(*turned(*extent), "".join(markup))


def _ports(routes: list[Route]) -> list[_Ports]:
    """Where links both leave and enter one side of a node, each direction has its own port.

    Otherwise the arrowhead of one link would seem to belong to the other too.
    """
    sides: dict[tuple[LayoutNode, int], dict[bool, float]] = defaultdict(dict)
    for route in routes:
        for end, neighbour in ((0, 1), (-1, -2)):
            sides[route.slots[end], end][route.backward] = route.slots[neighbour].across

    def port(route: Route, end: int) -> float:
        node = route.slots[end]
        heading_for = sides[node, end]
        if len(heading_for) == 1:
            return node.across
        is_lower = (heading_for[True] > heading_for[False]) == route.backward
        return node.across + (_PORT if is_lower else -_PORT)

    return [(port(route, 0), port(route, -1)) for route in routes]


def _path(route: Route, ports: _Ports) -> list[tuple[str, list[Point]]]:
    """Straight through each layer, but for a gap at the label, and curved between layers."""
    first = route.slots[0]
    commands = [("M", [(first.along + first.length / 2, ports[0])])]
    acrosses = [ports[0], *(slot.across for slot in route.slots[1:-1]), ports[1]]
    for (earlier, leaves), (later, arrives) in pairwise(zip(route.slots, acrosses, strict=True)):
        start = earlier.along + earlier.layer_length / 2
        end = later.along - later.layer_length / 2
        middle = (start + end) / 2
        room = later.length / 2 + (2 if later is route.label else 0)
        curve = [(middle, leaves), (middle, arrives), (end - 2, arrives)]
        commands += [("L", [(start + 2, leaves)]), ("C", curve)]
        commands.append(("L", [(later.along - room, arrives)]))
        if later is route.label:
            commands.append(("M", [(later.along + room, arrives)]))
    return commands


def _tip(route: Route, ports: _Ports) -> list[Point]:
    side, across = (1, ports[0]) if route.backward else (-1, ports[1])
    along = route.end.along + side * route.end.length / 2
    base = along + side * _TIP
    return [(along, across), (base, across - _TIP / 2), (base, across + _TIP / 2)]


def _in_rows(parts: list[_Part]) -> tuple[float, float, list[str]]:
    limit = max(_ROW_WIDTH, *(part.width for part in parts))
    placed = []
    x = y = row_height = width = 0.0
    for part in parts:
        gap = 22 if part.width > 170 else 9
        if x + part.width > limit:
            x, y, row_height = 0, y + row_height + (16 if row_height > 60 else 9), 0
        shift = f"translate({x + _MARGIN:.1f} {y + _MARGIN:.1f})"
        placed.append(tag("g", part.markup, transform=shift))
        width, row_height = max(width, x + part.width), max(row_height, part.height)
        x += part.width + gap
    return width + 2 * _MARGIN, y + row_height + 2 * _MARGIN, placed
