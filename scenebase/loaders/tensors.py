"""Graphs as arrays of label ids, in the layout of PyTorch Geometric."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from scenebase.schema import Graph, InputError, ScenebaseError, normalise
from scenebase.support.files import atomic_write
from scenebase.support.lazy import cached_property

UNKNOWN = "<unknown>"


class Vocabulary(msgspec.Struct, dict=True):
    """Labels by id, commonest first. Id 0 stands for every label that is not listed."""

    names: list[str]
    predicates: list[str]
    attributes: list[str]

    @classmethod
    def of(cls, graphs: Iterable[Graph], *, min_count: int = 1) -> Self:
        counts: list[Counter[str]] = [Counter(), Counter(), Counter()]
        for graph in graphs:
            counts[0].update(node.name for node in graph.nodes)
            counts[1].update(normalise(edge.label) for edge in graph.edges)
            counts[2].update(normalise(a.name) for node in graph.nodes for a in node.attributes)
        return cls(*(_ranked(each, min_count) for each in counts))

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(Path(path)) as draft:
            draft.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return msgspec.json.decode(Path(path).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError) as error:
            remedy = "Name a file that `Vocabulary.save` wrote."
            raise InputError(path, None, f"it is no vocabulary ({error})", remedy) from error

    @cached_property
    def ids(self) -> list[dict[str, int]]:
        """For names, predicates and attributes, each label's id."""
        lists = self.names, self.predicates, self.attributes
        return [{label: at for at, label in enumerate(labels)} for labels in lists]


def _ranked(counts: Counter[str], least: int) -> list[str]:
    kept = (label for label, count in counts.items() if count >= least and label != UNKNOWN)
    return [UNKNOWN, *sorted(kept, key=lambda label: (-counts[label], label))]


def to_arrays(graph: Graph, vocabulary: Vocabulary) -> dict[str, NDArray[Any]]:
    """`x`, `edge_index`, `edge_type`, `boxes` and so on, without what is absent or denied."""
    names, predicates, attributes = vocabulary.ids
    kept = [index for index, node in enumerate(graph.nodes) if not node.negated]
    row_of = {index: row for row, index in enumerate(kept)}
    nodes = [graph.nodes[index] for index in kept]
    edges = [edge for edge in graph.edges if graph.affirms(edge)]
    owned = [(row, each.name) for row, node in enumerate(nodes) for each in node.attributes]
    ids = {
        "x": [names.get(node.name, 0) for node in nodes],
        "edge_index": [[row_of[e.subject] for e in edges], [row_of[e.object] for e in edges]],
        "edge_type": [predicates.get(normalise(edge.label), 0) for edge in edges],
        "attribute_index": [row for row, _ in owned],
        "attribute_type": [attributes.get(normalise(name), 0) for _, name in owned],
        "position": kept,
    }
    boxes = np.full((len(nodes), 4), np.nan, np.float32)
    for row, node in enumerate(nodes):
        for box in node.boxes[:1]:
            boxes[row] = box.x, box.y, box.width, box.height
    return {name: np.array(values, np.int64) for name, values in ids.items()} | {"boxes": boxes}


def to_tensors(graph: Graph, vocabulary: Vocabulary) -> dict[str, Any]:
    """The same as torch tensors: `torch_geometric.data.Data(**to_tensors(graph, vocabulary))`."""
    try:
        import torch
    except ModuleNotFoundError as error:
        raise ScenebaseError("Tensors need PyTorch. `to_arrays` gives NumPy arrays.") from error
    return {name: torch.from_numpy(array) for name, array in to_arrays(graph, vocabulary).items()}
