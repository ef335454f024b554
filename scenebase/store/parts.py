"""Nodes and edges across graphs: the Cypher that finds them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scenebase.schema import normalise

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


def part_ids(graph_id: int, count: int) -> Sequence[int]:
    return range(graph_id + 1, graph_id + 1 + count)
