"""One graph from the several files that describe an image.

A merged graph remembers, in `extra["parts"]`, which of its nodes and edges each file had and where
that file said otherwise. So it can be taken apart again: the result does not depend on the order
of merging, and a newer version of a file replaces just what the older one said.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from scenebase.schema import Edge, Graph, Node

# Where files disagree about an object, the first of these is believed.
_PRECEDENCE = ("objects", "scene_graphs", "attributes", "relationships")

Item = TypeVar("Item", Node, Edge)


def merge_graphs(stored: Graph, incoming: Graph) -> Graph:
    """Two graphs with one `ref` as one: their union if both are parts, otherwise `incoming`."""
    if not (stored.parts and incoming.parts) or set(stored.parts) <= set(incoming.parts):
        return incoming
    return join_parts([stored, incoming])


def join_parts(graphs: list[Graph]) -> Graph:
    """The union by source ids. Of two versions of a part, the later counts."""
    parts = {part.parts[0]: part for graph in graphs for part in split_parts(graph)}
    if len(parts) == 1:
        return graphs[-1]
    names = sorted(parts, key=lambda name: (_rank(name), name))
    nodes: list[Node] = []
    edges: list[Edge] = []
    node_at: dict[object, int] = {}
    edge_at: dict[object, int] = {}
    layouts = {}
    for name in names:
        part = parts[name]
        positions = _place(part.nodes, nodes, node_at)
        for node, position in zip(part.nodes, positions, strict=True):
            nodes[position] = _completed(nodes[position], node)
            for former in node.extra.get("merged_object_ids", ()):
                node_at.setdefault((former, 1), position)
        moved = [_moved(edge, positions) for edge in part.edges]
        layouts[name] = (positions, _place(moved, edges, edge_at))
    memory = {name: _remember(parts[name], nodes, edges, *layouts[name]) for name in names}
    split = next((graph.split for graph in reversed(graphs) if graph.split), None)
    return replace(
        graphs[-1], nodes=nodes, edges=edges, parts=names, split=split, extra={"parts": memory}
    )


def split_parts(graph: Graph) -> list[Graph]:
    """The graphs that were merged into this one, as they were read."""
    if "parts" not in graph.extra:
        return [graph]
    parts = []
    for name, memory in graph.extra["parts"].items():
        nodes = _nodes_at(graph.nodes, memory["nodes"], memory["attributes"])
        edges = _edges_at(graph.edges, memory["edges"], memory["nodes"])
        _patch(nodes, memory["node_changes"])
        _patch(edges, memory["edge_changes"])
        parts.append(replace(graph, nodes=nodes, edges=edges, parts=[name], extra={}))
    return parts


def _rank(name: str) -> int:
    return _PRECEDENCE.index(name) if name in _PRECEDENCE else len(_PRECEDENCE)


def _place(items: list[Item], merged: list[Item], known: dict[object, int]) -> list[int]:
    """Each item's position in `merged`, which gains those whose id is new."""
    seen: Counter[object] = Counter()
    positions = []
    for item in items:
        # An id that a file repeats stays repeated, and items without ids never meet.
        seen[item.id] += 1
        key = object() if item.id is None else (item.id, seen[item.id])
        position = known.setdefault(key, len(merged))
        if position == len(merged):
            merged.append(item)
        positions.append(position)
    return positions


def _completed(node: Node, other: Node) -> Node:
    if other is node:
        return node
    had = {attribute.name for attribute in node.attributes}
    return replace(
        node,
        names=node.names or other.names,
        synsets=node.synsets or other.synsets,
        boxes=node.boxes or other.boxes,
        attributes=node.attributes + [each for each in other.attributes if each.name not in had],
    )


def _moved(edge: Edge, positions: list[int] | dict[int, int]) -> Edge:
    return replace(edge, subject=positions[edge.subject], object=positions[edge.object])


def _nodes_at(nodes: list[Node], positions: list[int], attributes: bool) -> list[Node]:
    if attributes:
        return [nodes[position] for position in positions]
    return [replace(nodes[position], attributes=[]) for position in positions]


def _edges_at(edges: list[Edge], positions: list[int], node_positions: list[int]) -> list[Edge]:
    local = {merged: position for position, merged in enumerate(node_positions)}
    return [
        replace(edge, subject=local.get(edge.subject, 0), object=local.get(edge.object, 0))
        for edge in (edges[position] for position in positions)
    ]


def _remember(
    part: Graph, nodes: list[Node], edges: list[Edge], at_nodes: list[int], at_edges: list[int]
) -> dict[str, Any]:
    attributes = any(node.attributes for node in part.nodes)
    return {
        "nodes": at_nodes,
        "edges": at_edges,
        "attributes": attributes,
        "node_changes": _changes(part.nodes, _nodes_at(nodes, at_nodes, attributes)),
        "edge_changes": _changes(part.edges, _edges_at(edges, at_edges, at_nodes)),
    }


def _changes(own: list[Item], merged: list[Item]) -> list[list[Any]]:
    """Position, field and value, wherever a part differs from the merged graph."""
    return [
        [position, field, msgspec.to_builtins(getattr(mine, field))]
        for position, (mine, theirs) in enumerate(zip(own, merged, strict=True))
        if mine != theirs
        for field in mine.__struct_fields__
        if getattr(mine, field) != getattr(theirs, field)
    ]


def _patch(items: list[Item], changes: Iterable[list[Any]]) -> None:
    for position, field, value in changes:
        item = items[position]
        items[position] = msgspec.convert({**msgspec.to_builtins(item), field: value}, type(item))
