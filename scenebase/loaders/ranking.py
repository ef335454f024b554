"""A detector's best triplets, kept beside its graph so that no threshold changes its recall."""

import zlib

import msgspec
from msgspec import Struct

from scenebase.schema import Edge, Graph, LinkedBox, Node

MOST_TRIPLETS = 100
"""The largest K of Recall@K."""
_KEY = "ranking"


class Ranking(Struct):
    objects: list[tuple[str, float, float, float, float]]
    """Each label, with its box's x, y, width and height."""
    constrained: list[tuple[int, str, int]]
    """Best first, with one predicate for each pair of objects."""
    unconstrained: list[tuple[int, str, int]]
    of_graph: int = 0
    """A checksum, by which an edited graph is scored as it stands."""

    def graph(self, triplets: list[tuple[int, str, int]]) -> Graph:
        nodes = [Node([label], boxes=[LinkedBox(*box)]) for label, *box in self.objects]  # type: ignore[arg-type]
        return Graph(nodes, [Edge(*triplet) for triplet in triplets])


def attach_ranking(graph: Graph, ranking: Ranking) -> None:
    ranking.of_graph = _checksum(graph)
    graph.extra[_KEY] = msgspec.json.decode(msgspec.json.encode(ranking))


def ranking_of(graph: Graph) -> Ranking | None:
    try:
        ranking = msgspec.convert(graph.extra[_KEY], Ranking)
    except (KeyError, msgspec.ValidationError):
        return None
    known = range(len(ranking.objects))
    triplets = (*ranking.constrained, *ranking.unconstrained)
    whole = all(a in known and b in known for a, _, b in triplets)
    return ranking if whole and ranking.of_graph == _checksum(graph) else None


def _checksum(graph: Graph) -> int:
    boxes = (box for node in graph.nodes for box in node.boxes)
    corners = [round(side) for box in boxes for side in (box.x, box.y, box.width, box.height)]
    edges = [(edge.subject, edge.label, edge.object) for edge in graph.edges]
    return zlib.crc32(msgspec.json.encode(([node.names for node in graph.nodes], corners, edges)))
