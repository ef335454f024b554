"""Nodes and edges across graphs, at one commit.

The property graph says which graphs hold matches. It may be a few commits behind or ahead, so the
graphs of the documents that differ are searched directly.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar

from scenebase.schema import Graph
from scenebase.schema.checks import MOST_GRAPH_PARTS
from scenebase.schema.graph import is_denial
from scenebase.store.filters import Filter
from scenebase.store.graph.rows import stored_label
from scenebase.store.tables import GRAPHS
from scenebase.store.visible import VisibleRows
from scenebase.support.batching import batched
from scenebase.support.deadline import check_deadline

MOST_SEARCHED_DIRECTLY = 1000
"""Reading this many graphs costs about as much as a query of the property graph."""
MOST_BEHIND = 2000
"""Changed documents, past which it is better to bring the property graph up to date."""
_GRAPHS_AT_ONCE = 100
_IDS_AT_FIRST, _IDS_AT_ONCE = 500, 20_000


@dataclass(frozen=True)
class NodeFilter:
    """By a node's first name, its first synset and any of its attributes."""

    name: str | None = None
    synset: str | None = None
    attribute: str | None = None
    negated: bool = False
    """Find absent things, and not those that are there."""

    size: ClassVar = "nodes"
    tests: ClassVar = {
        "name": "s.name = $name",
        "synset": "s.synset = $synset",
        "attribute": "$attribute IN s.attributes",
    }

    @property
    def pattern(self) -> str:
        return "-[:HAS_ABSENT]->(s:SbAbsent)" if self.negated else "-[:HAS_NODE]->(s:SbNode)"

    def positions(self, graph: Graph) -> list[int]:
        return [
            position
            for position, node in enumerate(graph.nodes)
            if node.negated == self.negated
            and _among(self.name, node.names[:1])
            and _among(self.synset, node.synsets[:1])
            and _among(self.attribute, (each.name for each in node.attributes))
        ]


@dataclass(frozen=True)
class EdgeFilter:
    """By an edge's label and first synset, and the first names of its ends.

    A denied relation between things that are there is also found by its own label, as `not on`.
    """

    label: str | None = None
    synset: str | None = None
    subject: str | None = None
    object: str | None = None
    negated: bool = False
    """Find denied relations and those of absent things, and not the facts."""

    size: ClassVar = "edges"
    tests: ClassVar = {
        "label": "e.label = $label",
        "synset": "e.synset = $synset",
        "subject": "s.name = $subject",
        "object": "o.name = $object",
    }

    @property
    def pattern(self) -> str:
        if self.negated:
            return "-[:HAS_NODE|HAS_ABSENT]->(s)-[e:SbDenied]->(o)"
        kind = "SbDenied" if is_denial(self.label or "") else "SbEdge"
        return f"-[:HAS_NODE]->(s:SbNode)-[e:{kind}]->(o:SbNode)"

    def positions(self, graph: Graph) -> list[int]:
        nodes = graph.nodes
        return [
            position
            for position, edge in enumerate(graph.edges)
            if _among(self.label, [edge.label])
            and _among(self.subject, nodes[edge.subject].names[:1])
            and _among(self.object, nodes[edge.object].names[:1])
            and _among(self.synset, edge.synsets[:1])
            and (
                not (nodes[edge.subject].negated or nodes[edge.object].negated)
                if self.label and not self.negated
                else graph.affirms(edge) != self.negated
            )
        ]


Wanted = NodeFilter | EdgeFilter


def _among(wanted: str | None, labels: Iterable[str]) -> bool:
    return wanted is None or stored_label(wanted) in map(stored_label, labels)


def count(rows: VisibleRows, wanted: Wanted, graphs: Filter) -> int:
    if wanted == type(wanted)():
        column = 3 if isinstance(wanted, NodeFilter) else 4
        everything = sum(row[column] for row in rows.tally(GRAPHS, graphs))
        return everything - count(rows, replace(wanted, negated=True), graphs)
    indexed, unsure = _candidates(rows, wanted, graphs)
    found = sum(indexed[graph] for graph in _selected(rows, graphs, sorted(indexed)))
    return found + sum(len(wanted.positions(graph)) for _, graph in _read(rows, iter(unsure)))


def page(
    rows: VisibleRows, wanted: Wanted, graphs: Filter, after: int, limit: int
) -> list[tuple[int, Graph, int]]:
    # The graph in which the last page ended may have more.
    start = after - MOST_GRAPH_PARTS - 1
    unfinished = f"r.id + r.{wanted.size} > $after"
    if wanted == type(wanted)():
        ids = _in_order(rows, graphs, start, unfinished, after=after)
    else:
        indexed, unsure = _candidates(rows, wanted, graphs)
        later = sorted(graph for graph in {*indexed, *unsure} if graph > start)
        ids = _selected(rows, graphs, later, unfinished, after=after)
    matches = (
        (graph_id + 1 + position, graph, position)
        for graph_id, graph in _read(rows, ids)
        for position in wanted.positions(graph)
        if graph_id + 1 + position > after
    )
    return list(islice(matches, limit))


def _candidates(
    rows: VisibleRows, wanted: Wanted, graphs: Filter
) -> tuple[dict[int, int], list[int]]:
    """The number of matches in each graph that has any, which need not be visible or selected;
    and the selected graphs of which the property graph may know nothing."""
    few = rows.select(GRAPHS, graphs, "r.id", limit=MOST_SEARCHED_DIRECTLY + 1)
    if len(few) <= MOST_SEARCHED_DIRECTLY or rows.totals is None:
        return {}, [row[0] for row in rows.select(GRAPHS, graphs, "r.id")]
    graph = rows.shared.engine.graph
    held = graph.commit()
    if held is None or held < rows.state.commit:
        behind = None if held is None else rows.changed_since(held)
        if behind is None or len(behind) > MOST_BEHIND:
            graph.catch_up()
            held = graph.commit()
    given = {name: value for name in wanted.tests if (value := getattr(wanted, name)) is not None}
    conditions = " AND ".join(wanted.tests[name] for name in given)
    _, [[pairs]] = graph.query(
        f"MATCH (g:SbGraph){wanted.pattern} {conditions and 'WHERE'} {conditions} "
        "WITH g.id AS graph, count(*) AS matches RETURN collect([graph, matches])",
        {name: stored_label(value) for name, value in given.items()},
    )
    changed = rows.latest().changed_since(min(held or 0, rows.state.commit))
    if changed is None:
        return {}, [row[0] for row in rows.select(GRAPHS, graphs, "r.id")]
    of_changed = rows.select(GRAPHS, Filter(documents=list(changed)), "r.id")
    unsure = list(_selected(rows, graphs, [row[0] for row in of_changed]))
    indexed = dict(pairs or ())
    for graph_id in unsure:
        indexed.pop(graph_id, None)
    return indexed, unsure


def _selected(
    rows: VisibleRows, graphs: Filter, ids: list[int], *where: str, **parameters: Any
) -> Iterator[int]:
    """Those of the ids that are visible and match the filter. A page needs only the first few."""
    for some in (ids[:_IDS_AT_FIRST], *batched(ids[_IDS_AT_FIRST:], _IDS_AT_ONCE)):
        conditions = ["r.id IN $ids", *where]
        found = rows.select(
            GRAPHS, graphs, "r.id", conditions, "id", None, "id", ids=some, **parameters
        )
        yield from (row[0] for row in found)


def _in_order(
    rows: VisibleRows, graphs: Filter, start: int, *where: str, **parameters: Any
) -> Iterator[int]:
    conditions, index = ["r.id > $start", *where], None if graphs.is_confined else "id"
    while found := rows.select(
        GRAPHS, graphs, "r.id", conditions, "id", _IDS_AT_FIRST, index, start=start, **parameters
    ):
        yield from (row[0] for row in found)
        if len(found) < _IDS_AT_FIRST:
            return
        start = found[-1][0]


def _read(rows: VisibleRows, ids: Iterator[int]) -> Iterator[tuple[int, Graph]]:
    for some in batched(ids, _GRAPHS_AT_ONCE):
        check_deadline()
        yield from zip(some, rows.records(Graph, some), strict=True)
