"""Any graph to and from NetworkX."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import networkx as nx

from scenebase.schema import Edge, Graph, Node, ScenebaseError, normalise

Part = TypeVar("Part", Graph, Node, Edge)


_JSON = "_json"
_FLATTENED = {name + _JSON for kind in (Graph, Node, Edge) for name in kind.__struct_fields__}


def to_networkx(graph: Graph, *, flat: bool = False) -> Any:
    """A MultiDiGraph with positions as its nodes and edge keys, and plain values as attributes.

    `flat` suits GraphML and GEXF, which hold no lists: `attributes`, say, becomes the text
    `attributes_json`.
    """
    plain = msgspec.to_builtins(graph)
    nodes, edges = plain.pop("nodes", []), plain.pop("edges", [])
    converted = nx.MultiDiGraph()
    converted.graph.update(plain)
    converted.add_nodes_from(
        (position, {"name": node.name, "names": [], "id": None, **data})
        for position, (node, data) in enumerate(zip(graph.nodes, nodes, strict=True))
    )
    converted.add_edges_from(
        (data.pop("subject"), data.pop("object"), position, data)
        for position, data in enumerate(edges)
    )
    if flat:
        edge_data = (data for *_, data in converted.edges(data=True))
        for data in (converted.graph, *converted.nodes.values(), *edge_data):
            _flatten(data)
    return converted


def _flatten(data: dict[str, Any]) -> None:
    # GraphML has ids of its own, and gives a name one type only.
    for key in [
        key for key, value in data.items() if key == "id" or isinstance(value, list | dict)
    ]:
        data[key + _JSON] = msgspec.json.encode(data.pop(key)).decode()


def from_networkx(graph: Any) -> Graph:
    """The inverse of `to_networkx`. In a graph of your own, a node is named by its `name`, its
    `label` or itself, an edge by its `label`, `predicate` or `relation`; the rest goes to `extra`.
    """
    positions = {key: position for position, key in enumerate(graph)}
    if graph.is_multigraph():
        keyed = sorted(graph.edges(keys=True, data=True), key=_edge_order)
        edges = [(subject, target, data) for subject, target, _, data in keyed]
    else:
        edges = list(graph.edges(data=True))
    converted = _part(Graph, _plain(graph.graph), "The graph")
    converted.nodes = [_node(key, _plain(data)) for key, data in graph.nodes(data=True)]
    converted.edges = []
    for subject, target, data in edges:
        data = _plain(data)
        label = _take(data, "label", "predicate", "relation")
        data |= {"subject": positions[subject], "object": positions[target], "label": label or ""}
        converted.edges.append(_part(Edge, data, f"The edge from {subject!r} to {target!r}"))
    return converted


def _edge_order(edge: tuple[Any, ...]) -> int:
    return edge[2] if isinstance(edge[2], int) else 0


def _plain(data: dict[Any, Any]) -> dict[str, Any]:
    def stand_in(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    plain = {str(key): msgspec.to_builtins(value, enc_hook=stand_in) for key, value in data.items()}
    for key in _FLATTENED & plain.keys():
        with suppress(msgspec.DecodeError, TypeError):
            plain[key.removesuffix(_JSON)] = msgspec.json.decode(plain[key])
            del plain[key]
    # NetworkX's GraphML reader adds these two.
    return {k: v for k, v in plain.items() if v or k not in ("node_default", "edge_default")}


def _take(data: dict[str, Any], *keys: str) -> str | None:
    return next((str(data.pop(key)) for key in keys if data.get(key) is not None), None)


def _node(key: Hashable, data: dict[str, Any]) -> Node:
    name = _take(data, "name", "label")
    data.setdefault("id", key if isinstance(key, int | str) else str(key))
    data.setdefault("names", [str(key) if name is None else name])
    attributes = data.get("attributes", [])
    if isinstance(attributes, str | list | tuple):
        listed = [attributes] if isinstance(attributes, str) else attributes
        data["attributes"] = [{"name": each} if isinstance(each, str) else each for each in listed]
    node = _part(Node, data, f"The node {key!r}")
    if name is not None and normalise(name) != node.name:
        node.names = [name, *node.names[1:]]
    return node


def _part(kind: type[Part], data: dict[str, Any], what: str) -> Part:
    others = {key: data.pop(key) for key in list(data) if key not in kind.__struct_fields__}
    try:
        part = msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ScenebaseError(f"{what} does not fit: {error}. Rename that attribute.") from error
    part.extra |= others
    return part
