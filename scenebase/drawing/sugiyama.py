"""The Sugiyama layout of one connected graph: ranks, crossing reduction, then coordinates.

Nodes stand in the even layers. A link has a dummy node in each layer that it crosses, and one of
those holds its label, so that nothing is drawn on top of anything else. `along` is the direction
of the layers' order, and `across` runs within a layer.
"""

import math
import random
from bisect import bisect_right, insort
from collections import defaultdict
from dataclasses import dataclass, field

from scenebase.support.deadline import check_deadline

_SWEEPS = 8
_MOST_ATTEMPTS, _SLOTS_IN_ALL_ATTEMPTS = 12, 1000
_GAP_ACROSS = 9
# A link that passes more layers than this goes straight, which bounds the work.
_LONGEST_ROUTE = 60


@dataclass(eq=False)
class LayoutNode:
    """The room for a node, a label or a bend: its size, and the place of its centre."""

    length: float = 0
    breadth: float = 0
    along: float = 0
    across: float = 0
    layer_length: float = 0
    before: list["LayoutNode"] = field(default_factory=list)
    after: list["LayoutNode"] = field(default_factory=list)


@dataclass(eq=False)
class Route:
    start: LayoutNode
    label: LayoutNode
    end: LayoutNode
    slots: list[LayoutNode] = field(default_factory=list)
    """From the earlier layer to the later, which is end to start if it closes a cycle."""

    @property
    def backward(self) -> bool:
        return self.slots[0] is self.end


def arrange(nodes: list[LayoutNode], routes: list[Route], gap: float) -> tuple[float, float]:
    """Place every slot, with `gap` between layers. Returns the extent along and across."""
    ranks = _ranks(nodes, routes)
    layer_of = {node: 2 * rank for node, rank in ranks.items()}
    for route in routes:
        first, last = sorted((route.start, route.end), key=ranks.__getitem__)
        between = range(layer_of[first] + 1, layer_of[last])[:_LONGEST_ROUTE]
        route.slots = [first, route.label, *(LayoutNode() for _ in between[1:]), last]
        layer_of.update(zip(route.slots[1:], between, strict=False))
        for earlier, later in zip(route.slots, route.slots[1:], strict=False):
            earlier.after.append(later)
            later.before.append(earlier)

    layers: list[list[LayoutNode]] = [[] for _ in range(max(layer_of.values()) + 1)]
    for slot in _preorder(max(nodes, key=ranks.__getitem__)):
        layers[layer_of[slot]].append(slot)
    _reduce_crossings(layers)
    _assign_coordinates(layers)

    along = -gap
    lowest = min(slot.across - slot.breadth / 2 for slot in layer_of)
    for layer in layers:
        length = max((slot.length for slot in layer), default=0)
        for slot in layer:
            slot.along, slot.layer_length = along + gap + length / 2, length
            slot.across -= lowest
        along += gap + length
    return along, max(slot.across + slot.breadth / 2 for slot in layer_of)


def _ranks(nodes: list[LayoutNode], routes: list[Route]) -> dict[LayoutNode, int]:
    """Longest-path ranking, with links that close a cycle reversed, then tightened."""
    targets = defaultdict(list)
    for route in routes:
        targets[route.start].append(route.end)
    order = _postorder(sorted(nodes, key=lambda node: -len(targets[node])), targets)
    finished = {node: at for at, node in enumerate(order)}
    later, earlier = defaultdict(list), defaultdict(list)
    for route in routes:
        last, first = sorted((route.start, route.end), key=finished.__getitem__)
        later[first].append(last)
        earlier[last].append(first)
    ranks: dict[LayoutNode, int] = {}
    for node in order:
        ranks[node] = min((ranks[other] for other in later[node]), default=1) - 1
    for node in reversed(order):
        if len(earlier[node]) > len(later[node]):
            ranks[node] = max(ranks[other] for other in earlier[node]) + 1
    lowest = min(ranks.values())
    return {node: rank - lowest for node, rank in ranks.items()}


def _postorder(
    roots: list[LayoutNode], targets: dict[LayoutNode, list[LayoutNode]]
) -> list[LayoutNode]:
    order, seen = [], set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, finishing = stack.pop()
        if finishing:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((target, False) for target in targets[node])]
    return order


def _preorder(start: LayoutNode) -> list[LayoutNode]:
    """Depth first, which puts a tree's layers in an order without crossings."""
    seen: dict[LayoutNode, None] = {}
    stack = [start]
    while stack:
        if (slot := stack.pop()) not in seen:
            seen[slot] = None
            stack += reversed([*slot.before, *slot.after])
    return list(seen)


def _reduce_crossings(layers: list[list[LayoutNode]]) -> None:
    """The barycentre heuristic. Small graphs can afford several random restarts."""
    shuffle = random.Random(0).shuffle
    best, fewest = [], math.inf
    for attempt in range(min(_MOST_ATTEMPTS, 1 + _SLOTS_IN_ALL_ATTEMPTS // sum(map(len, layers)))):
        for layer in layers:
            if attempt:
                shuffle(layer)
            _number(layer)
        for sweep in range(_SWEEPS):
            check_deadline()
            if (crossings := sum(map(_crossings, layers))) < fewest:
                best, fewest = [layer.copy() for layer in layers], crossings
            if not fewest:
                break
            for layer in layers[:: 1 if sweep % 2 else -1]:
                layer.sort(
                    key=lambda slot: _barycentre(slot, slot.before if sweep % 2 else slot.after)
                )
                _number(layer)
    layers[:] = best


def _number(layer: list[LayoutNode]) -> None:
    for position, slot in enumerate(layer):
        slot.across = (position + 0.5) / len(layer)


def _barycentre(slot: LayoutNode, neighbours: list[LayoutNode]) -> float:
    return sum(each.across for each in neighbours) / len(neighbours) if neighbours else slot.across


def _crossings(layer: list[LayoutNode]) -> int:
    """Among the links that leave this layer."""
    count = 0
    reached: list[float] = []
    for slot in layer:
        count += sum(len(reached) - bisect_right(reached, each.across) for each in slot.after)
        for each in slot.after:
            insort(reached, each.across)
    return count


def _assign_coordinates(layers: list[list[LayoutNode]]) -> None:
    """Move each slot towards its neighbours: first on one side in turn, then on both."""
    for layer in layers:
        _spread(layer, [0.0] * len(layer))
    for sweep in range(2 * _SWEEPS):
        check_deadline()
        for layer in layers[:: 1 if sweep % 2 else -1]:
            sides = [slot.before if sweep % 2 else slot.after for slot in layer]
            targets = [
                _barycentre(slot, side if side and sweep < _SWEEPS else slot.before + slot.after)
                for slot, side in zip(layer, sides, strict=True)
            ]
            _spread(layer, targets)
    for layer in layers[1::2]:
        _spread(layer, [_end_with_fewer_links(slot).across for slot in layer])


def _end_with_fewer_links(slot: LayoutNode) -> LayoutNode:
    """A label stands in line with that end, so that its link bends once."""
    [earlier], [later] = slot.before, slot.after
    return earlier if len(earlier.after) <= len(later.before) else later


def _spread(layer: list[LayoutNode], targets: list[float]) -> None:
    """The places nearest to the targets that keep order and distance: isotonic regression."""
    offsets, edge = [], 0.0
    for slot in layer:
        offsets.append(edge + slot.breadth / 2)
        edge += slot.breadth + _GAP_ACROSS
    blocks: list[tuple[float, int]] = []
    for target, offset in zip(targets, offsets, strict=True):
        total, count = target - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / count:
            more, others = blocks.pop()
            total, count = total + more, count + others
        blocks.append((total, count))
    shifts = [total / count for total, count in blocks for _ in range(count)]
    for slot, shift, offset in zip(layer, shifts, offsets, strict=True):
        slot.across = shift + offset
