"""What a look keeps beside a photo's nodes and edges, in its graph's `extra`."""

import hashlib
import os
from pathlib import Path

import msgspec

from scenebase.schema import Graph

PARSER = "vision"
SCENE, CLOTHING = "scene", "clothing"
"""Tags of nodes: a thing that has no box, and what a person wears."""
LIKELIHOODS = "likelihoods"
"""In a node's `extra`: the probability of each likely colour and kind of person."""
SIGHT = "picture"
"""In a graph's `extra`: its `Sight`."""


class Fingerprint(msgspec.Struct, array_like=True):
    size: int
    modified: int
    """In milliseconds."""
    digest: str

    @classmethod
    def of(cls, path: str) -> "Fingerprint":
        return cls(*_stamp(path), _digest(path))

    def fits(self, path: str) -> bool:
        """A copy has another date, but need not be looked at again."""
        size, modified = _stamp(path)
        return size == self.size and (modified == self.modified or _digest(path) == self.digest)


class Sight(msgspec.Struct, omit_defaults=True):
    vector: bytes
    """Little-endian float16."""
    embedder: str
    width: int
    height: int
    faint: dict[str, float] = {}
    """For each class, the probability that there is an object that was too unsure for a node."""
    hubness: float = 0
    """How much nearer than usual the vector lies to texts of any kind."""
    fingerprint: Fingerprint | None = None

    def into(self, graph: Graph) -> Graph:
        graph.extra[SIGHT] = msgspec.json.decode(msgspec.json.encode(self))
        return graph


def sight_of(graph: Graph) -> Sight | None:
    """None for a graph that no look made."""
    try:
        return msgspec.convert(graph.extra[SIGHT], Sight) if SIGHT in graph.extra else None
    except msgspec.ValidationError:
        return None


def is_sight(graph: Graph) -> bool:
    return sight_of(graph) is not None


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116 (twice as fast, and called for every photo)
    return status.st_size, status.st_mtime_ns // 1_000_000


def _digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]
