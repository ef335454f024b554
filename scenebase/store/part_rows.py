"""The nodes and edges of a batch of graphs, as Arrow tables."""

from array import array
from typing import Any

from scenebase.schema import Graph
from scenebase.store.parts import stored_label


class _Codes(dict[str, int]):
    """A number for each label; 0 stands for none."""

    def __missing__(self, label: str) -> int:
        code = self[label] = len(self) + 1
        return code


class PartRows:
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
