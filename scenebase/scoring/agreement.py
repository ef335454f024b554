"""How far two annotators agree on boxes, and the links on which they do."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from scenebase.schema import Document, Graph, LinkedBox, Node
from scenebase.schema.boxes import iou, node_key
from scenebase.scoring.profile import check_comparisons

STATES = ("doing", "done", "uncertain")

Links = dict[Hashable, list[LinkedBox]]
"""One annotator's boxes, by the text that their graph describes and by node."""


class Agreement(Struct):
    annotators: tuple[str, str]
    document: str | None
    """Its key, if there is only one."""
    documents: int
    shared_nodes: int
    linked_nodes: int
    node_iou: float | None
    """Nodes that both linked to a box, over nodes that either did."""
    box_pairs: int
    box_iou: float | None
    """The mean over those pairs: a shared node's boxes, matched one to one."""
    confusion: dict[str, dict[str, int]]
    """Pairs by the first annotator's event attribute, and then by the second's."""
    event_agreement: float | None
    by_document: list["Agreement"] = []
    """The least agreed first."""


class BoxPair(NamedTuple):
    first: LinkedBox
    second: LinkedBox
    iou: float


def links_by_annotator(graphs: Iterable[Graph]) -> dict[str, Links]:
    """A box is its own author's, or else its graph's."""
    links: dict[str, Links] = {}
    for graph in graphs:
        if graph.author:
            links.setdefault(graph.author, {})
        for node in graph.nodes:
            for box in node.boxes:
                if author := box.author or graph.author:
                    own = links.setdefault(author, {})
                    own.setdefault((graph.text, node_key(node)), []).append(box)
    return links


def agreement(annotators: tuple[str, str], documents: Iterable[Document]) -> Agreement:
    """Over documents that both annotators worked on."""
    each, pairs = [], []
    for document in documents:
        links = links_by_annotator(document.graphs)
        first, second = (links[name] for name in annotators)
        own = list(box_pairs(first, second))
        shared, either = len(first.keys() & second.keys()), len(first.keys() | second.keys())
        each.append(_summed(annotators, [document.key], shared, either, own))
        pairs += own
    shared, either = sum(a.shared_nodes for a in each), sum(a.linked_nodes for a in each)
    total = _summed(annotators, [a.document for a in each], shared, either, pairs)
    total.by_document = sorted(each, key=lambda a: a.node_iou or 0)
    return total


def _summed(
    annotators: tuple[str, str],
    keys: Sequence[str | None],
    shared: int,
    either: int,
    pairs: list[BoxPair],
) -> Agreement:
    states = ((pair.first.state, pair.second.state) for pair in pairs)
    events: Counter[tuple[str, str]] = Counter((a, b) for a, b in states if a and b)
    return Agreement(
        annotators,
        keys[0] if len(keys) == 1 else None,
        len(keys),
        shared,
        either,
        shared / either if either else None,
        len(pairs),
        sum(pair.iou for pair in pairs) / len(pairs) if pairs else None,
        {first: {second: events[first, second] for second in STATES} for first in STATES},
        sum(events[state, state] for state in STATES) / events.total() if events else None,
    )


def box_pairs(first: Links, second: Links) -> Iterator[BoxPair]:
    """For each node that both chose, their boxes paired so that they overlap most."""
    for node, ours in first.items():
        theirs = second.get(node, [])
        check_comparisons(len(ours) * len(theirs))
        overlaps = [[iou(a, b) for b in theirs] for a in ours]
        matched: Iterable[tuple[int, int]] = [(0, 0)] if theirs else []
        if len(ours) * len(theirs) > 1:
            from scipy.optimize import linear_sum_assignment

            matched = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
        yield from (BoxPair(ours[a], theirs[b], overlaps[a][b]) for a, b in matched)


def agreed_graphs(
    graphs: Sequence[Graph], annotators: tuple[str, str], least_iou: float
) -> list[Graph]:
    """The first annotator's graphs with only the agreed links. Both annotators' boxes count."""
    links = links_by_annotator(graphs)
    agreed: dict[int, list[LinkedBox]] = {}
    for pair in box_pairs(*(links[name] for name in annotators)):
        if pair.iou >= least_iou and "uncertain" not in (pair.first.state, pair.second.state):
            agreed[id(pair.first)] = [
                replace(box, author=name, id=box.id and f"{name}-{box.id}")
                for name, box in zip(annotators, (pair.first, pair.second), strict=True)
            ]

    def narrowed(node: Node) -> Node:
        return replace(node, boxes=[each for box in node.boxes for each in agreed.get(id(box), [])])

    return [
        replace(graph, nodes=list(map(narrowed, graph.nodes)), boxes=[], author=None, id="")
        for graph in graphs
        if annotators[0] in links_by_annotator([graph])
    ]
