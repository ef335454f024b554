"""Nodes and edges across graphs: the Cypher that finds them."""

import hashlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scenebase.schema import Graph, normalise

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
    return (
        [tests[name].replace("$", f"${name}") for name in given],
        {name: stored_label(value) for name, value in given.items()},
    )


def stored_label(label: str) -> str:
    """A label as it is kept for filtering: normalised, and of bounded length."""
    stored = normalise(label)
    if len(stored) <= _LONGEST_LABEL:
        return stored
    return stored[:_LONGEST_LABEL] + hashlib.sha256(stored.encode()).hexdigest()[:16]


def element_ids(graph_id: int, count: int) -> Sequence[int]:
    return range(graph_id + 1, graph_id + 1 + count)


class _Codes(dict[str, int]):
    """A number for each label; 0 stands for none."""

    def __missing__(self, label: str) -> int:
        code = self[label] = len(self) + 1
        return code


class ElementRows:
    """Adding a graph is the inner loop of a load, so it only gathers; `tables` does the rest."""

    def __init__(self) -> None:
        self._codes = _Codes()
        self._graphs: list[tuple[int, int, int]] = []
        self._names, self._node_synsets = array("i"), array("i")
        self._attribute_counts, self._attributes = array("i"), array("i")
        self._subjects, self._objects = array("i"), array("i")
        self._labels, self._edge_synsets = array("i"), array("i")

    def __len__(self) -> int:
        return len(self._names) + len(self._labels)

    def add(self, graph_id: int, graph: Graph) -> None:
        codes, nodes, edges = self._codes, graph.nodes, graph.edges
        self._graphs.append((graph_id, len(nodes), len(edges)))
        self._names.fromlist([codes[n.names[0]] if n.names else 0 for n in nodes])
        self._node_synsets.fromlist([codes[n.synsets[0]] if n.synsets else 0 for n in nodes])
        self._attribute_counts.fromlist([len(n.attributes) for n in nodes])
        self._attributes.fromlist([codes[a.name] for n in nodes for a in n.attributes])
        self._subjects.fromlist([e.subject for e in edges])
        self._objects.fromlist([e.object for e in edges])
        self._labels.fromlist([codes[e.label] for e in edges])
        self._edge_synsets.fromlist([codes[e.synsets[0]] if e.synsets else 0 for e in edges])

    def tables(self) -> tuple[Any, Any]:
        """Nodes, and edges whose `subject` and `object` are positions among those nodes."""
        import numpy as np
        import pyarrow as pa

        labels = pa.array([None, *map(stored_label, self._codes)], pa.string())

        def spelled(codes: "array[int]") -> Any:
            return labels.take(np.asarray(codes))

        graph_ids, node_counts, edge_counts = np.array(self._graphs, np.int64).T
        first_nodes, first_edges = (np.cumsum(n) - n for n in (node_counts, edge_counts))
        offsets = np.cumsum(array("i", [0]) + self._attribute_counts, dtype=np.int32)
        nodes = {
            "id": np.repeat(graph_ids + 1 - first_nodes, node_counts) + np.arange(len(self._names)),
            "graph": np.repeat(graph_ids, node_counts),
            "name": spelled(self._names),
            "synset": spelled(self._node_synsets),
            "attributes": pa.ListArray.from_arrays(offsets, spelled(self._attributes)),
        }
        shift = np.repeat(first_nodes, edge_counts)
        edges = {
            "subject": shift + np.array(self._subjects, np.int64),
            "object": shift + np.array(self._objects, np.int64),
            "id": np.repeat(graph_ids + 1 - first_edges, edge_counts) + np.arange(len(shift)),
            "label": spelled(self._labels),
            "synset": spelled(self._edge_synsets),
        }
        return pa.table(nodes), pa.table(edges)
