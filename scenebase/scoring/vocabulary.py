"""Lists of classes from users: a detector's, to which the gold is restricted, and CHAIR's."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scenebase.schema import Edge, Graph, InputError, Node, normalise

# Our keys, then those of Scene-Graph-Benchmark's output and of its VG-SGG-dicts.json.
_KEYS = (
    ("objects", "predicates"),
    ("ind_to_classes", "ind_to_predicates"),
    ("label_to_idx", "predicate_to_idx"),
)
_REMEDY = (
    'Write JSON like {"objects": ["man", "bike"], "predicates": {"ride": "ride", "rides": "ride"}}.'
)
_CLASSES_REMEDY = (
    "Give coco, gold, all, or a UTF-8 file with a class on each line, such as: couch, sofa, settee"
)


class LabelMap(Struct, frozen=True):
    """The detector's class for each gold name and predicate that it can predict."""

    objects: dict[str, str]
    predicates: dict[str, str]

    @property
    def digest(self) -> str:
        return digest(self)

    def restrict(self, graph: Graph) -> Graph:
        """A node stays if any of its names has a class, and an edge if all its parts stay."""
        nodes: list[Node] = []
        positions = {}
        for position, node in enumerate(graph.nodes):
            if name := next(filter(None, map(self.objects.get, map(normalise, node.names))), None):
                positions[position] = len(nodes)
                nodes.append(replace(node, names=[name]))
        edges = [
            Edge(positions[edge.subject], label, positions[edge.object], synsets=edge.synsets)
            for edge in graph.edges
            if edge.subject in positions
            and edge.object in positions
            and (label := self.predicates.get(normalise(edge.label)))
        ]
        return replace(graph, nodes=nodes, edges=edges)


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:8]


def class_list(path: str | Path) -> dict[str, str]:
    """The class of each word, from a file with a class and any synonyms on each line."""
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise InputError(path, None, str(error), _CLASSES_REMEDY) from error
    rows = [list(filter(None, map(normalise, re.split("[,;\t]", line)))) for line in lines]
    if not any(rows):
        raise InputError(path, None, "it names no class", _CLASSES_REMEDY)
    return {word: row[0] for row in rows for word in row}


def label_map(labels: Mapping[str, Any] | str | Path) -> LabelMap:
    """From a JSON file or its content. Each of two entries lists classes or maps names to them."""
    place = "The label map" if isinstance(labels, Mapping) else labels
    try:
        if not isinstance(labels, Mapping):
            labels = msgspec.json.decode(Path(labels).read_text("utf-8-sig"), type=dict[str, Any])
        for keys in _KEYS:
            if all(key in labels for key in keys):
                return LabelMap(*(_classes(labels[key]) for key in keys))
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(place, None, str(error), _REMEDY) from error
    raise InputError(place, None, "it does not list both objects and predicates", _REMEDY)


def _classes(entry: object) -> dict[str, str]:
    listed = msgspec.convert(entry, list[str] | dict[str, str | int])
    renamed = listed if isinstance(listed, dict) else dict.fromkeys(listed, 0)
    classes = {
        normalise(name): normalise(target if isinstance(target, str) else name)
        for name, target in renamed.items()
    }
    return {target: target for target in classes.values()} | classes
