"""Nodes and edges across graphs: their rows, and the Cypher that finds them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scenebase.schema import Graph, normalise
from scenebase.store.engine import Columns
from scenebase.store.tables import EDGES, NODES

_LONGEST_LABEL = 100


@dataclass(frozen=True)
class NodeFilter:
    """By a node's first name, its first synset and any of its attributes."""

    name: str | None = None
    synset: str | None = None
    attribute: str | None = None

    def cypher(self) -> tuple[str, list[str], dict[str, Any]]:
        """A pattern in which `s` is a node, its conditions and their parameters."""
        tests = {"name": "s.name = $", "synset": "s.synset = $", "attribute": "$ IN s.attributes"}
        return "(s:SbNode)", *_conditions(self, tests)


@dataclass(frozen=True)
class EdgeFilter:
    """By an edge's label and first synset, and the first names of its ends."""

    label: str | None = None
    synset: str | None = None
    subject: str | None = None
    object: str | None = None

    def cypher(self) -> tuple[str, list[str], dict[str, Any]]:
        tests = {
            "label": "e.label = $",
            "synset": "e.synset = $",
            "subject": "s.name = $",
            "object": "o.name = $",
        }
        return "(s:SbNode)-[e:SbEdge]->(o:SbNode)", *_conditions(self, tests)


def _conditions(selection: object, tests: dict[str, str]) -> tuple[list[str], dict[str, Any]]:
    given = {name: value for name in tests if (value := getattr(selection, name)) is not None}
    labels = _Labels()
    return (
        [tests[name].replace("$", f"${name}") for name in given],
        {name: labels[value] for name, value in given.items()},
    )


class _Labels(dict[str, str]):
    """Each label as it is stored for filtering: normalised, and of bounded length."""

    def __missing__(self, label: str) -> str:
        stored = normalise(label)
        if len(stored) > _LONGEST_LABEL:
            stored = stored[:_LONGEST_LABEL] + hashlib.sha256(stored.encode()).hexdigest()[:16]
        self[label] = stored
        return stored


class PartRows:
    """The nodes and edges of a batch of graphs, as columns."""

    def __init__(self) -> None:
        self.nodes: Columns = {name: [] for name in NODES.columns}
        self.edges: Columns = {name: [] for name in ("subject", "object", *EDGES.columns)}
        self._labels = _Labels()

    def __len__(self) -> int:
        return len(self.nodes["id"]) + len(self.edges["id"])

    def add(self, graph_id: int, graph: Graph) -> None:
        labels, nodes, edges = self._labels, graph.nodes, graph.edges
        offset, columns = len(self.nodes["id"]), self.nodes
        columns["id"] += part_ids(graph_id, len(nodes))
        columns["graph"] += [graph_id] * len(nodes)
        columns["name"] += [labels[n.names[0]] if n.names else None for n in nodes]
        columns["synset"] += [labels[n.synsets[0]] if n.synsets else None for n in nodes]
        columns["attributes"] += [
            [labels[a.name] for a in n.attributes] if n.attributes else None for n in nodes
        ]
        columns = self.edges
        columns["id"] += part_ids(graph_id, len(edges))
        columns["subject"] += [offset + e.subject for e in edges]
        columns["object"] += [offset + e.object for e in edges]
        columns["label"] += [labels[e.label] for e in edges]
        columns["synset"] += [labels[e.synsets[0]] if e.synsets else None for e in edges]


def part_ids(graph_id: int, count: int) -> Sequence[int]:
    return range(graph_id + 1, graph_id + 1 + count)
