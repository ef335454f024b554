"""How far two annotators agree on boxes and attachments, and the links on which they do."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from scenebase.lexicon import wordnet
from scenebase.schema import Document, Graph, LinkedBox, Node
from scenebase.schema.boxes import box_key, iou, node_key
from scenebase.schema.labels import ATTACHMENT
from scenebase.scoring.profile import check_comparisons
from scenebase.support.deadline import check_deadline

STATES = ("doing", "done", "uncertain")


class Agreement(Struct):
    annotators: tuple[str, str]
    document: str | None
    """Its key, if there is only one."""
    documents: int
    shared_nodes: int
    linked_nodes: int
    node_iou: float | None
    """Nodes that both linked to a box, over nodes that either did. Each of its boxes counts."""
    box_pairs: int
    box_iou: float | None
    """The mean over those pairs: a shared node's boxes, matched one to one."""
    confusion: dict[str, dict[str, int]]
    """Pairs by the first annotator's event attribute, and then by the second's."""
    event_agreement: float | None
    prepositions: int
    """Those for which both chose a governor."""
    governor_agreement: float | None
    by_document: list["Agreement"] = []
    """The least agreed first."""


class Link(NamedTuple):
    graph: Graph
    node: Node
    box: LinkedBox


class BoxPair(NamedTuple):
    first: LinkedBox
    second: LinkedBox
    iou: float


class _Compared(NamedTuple):
    document: str
    links: int
    """Of both annotators."""
    pairs: list[BoxPair]
    same_governors: list[bool]


def links_by_annotator(graphs: Iterable[Graph]) -> dict[str, list[Link]]:
    """A box is its own author's, or else its graph's.

    One that an annotator gave the same thing in two graphs, a caption's and the image's, is one.
    """
    links: dict[str, list[Link]] = {}
    first_drawn_in: dict[Hashable, Graph] = {}
    for graph in graphs:
        if graph.author:
            links.setdefault(graph.author, [])
        for link in (Link(graph, node, box) for node in graph.nodes for box in node.boxes):
            if author := link.box.author or graph.author:
                drawn = author, _name(link) or _place(link), box_key(link.box)
                if first_drawn_in.setdefault(drawn, graph) is graph:
                    links.setdefault(author, []).append(link)
    return links


def agreement(annotators: tuple[str, str], documents: Iterable[Document]) -> Agreement:
    """Over documents that both annotators worked on."""
    each = [_compare(annotators, document) for document in documents]
    total = _summed(annotators, each)
    total.by_document = sorted(
        (_summed(annotators, [one]) for one in each),
        key=lambda found: (found.node_iou or 0, found.governor_agreement or 0),
    )
    return total


def _compare(annotators: tuple[str, str], document: Document) -> _Compared:
    check_deadline()
    links = links_by_annotator(document.graphs)
    first, second = (links[name] for name in annotators)
    ours, theirs = (_governors(document.graphs, name) for name in annotators)
    same = [head == theirs[word] for word, head in ours.items() if word in theirs]
    return _Compared(document.key, len(first) + len(second), box_pairs(first, second), same)


def _governors(graphs: Iterable[Graph], annotator: str) -> dict[Hashable, str]:
    return {
        (graph.text, node_key(graph.nodes[edge.subject])): node_key(graph.nodes[edge.object])
        for graph in graphs
        if graph.author == annotator and graph.kind == "syntax"
        for edge in graph.edges
        if edge.label == ATTACHMENT
    }


def _summed(annotators: tuple[str, str], compared: Sequence[_Compared]) -> Agreement:
    pairs = [pair for each in compared for pair in each.pairs]
    either = sum(each.links for each in compared) - len(pairs)
    governors = [same for each in compared for same in each.same_governors]
    states = ((pair.first.state, pair.second.state) for pair in pairs)
    events: Counter[tuple[str, str]] = Counter((a, b) for a, b in states if a and b)
    return Agreement(
        annotators,
        compared[0].document if len(compared) == 1 else None,
        len(compared),
        len(pairs),
        either,
        _share(len(pairs), either),
        len(pairs),
        _share(sum(pair.iou for pair in pairs), len(pairs)),
        {first: {second: events[first, second] for second in STATES} for first in STATES},
        _share(sum(events[state, state] for state in STATES), events.total()),
        len(governors),
        _share(sum(governors), len(governors)),
    )


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def box_pairs(first: list[Link], second: list[Link]) -> list[BoxPair]:
    """Links of the same thing, matched one to one so that their boxes overlap most.

    Things are the same by their names in scene graphs, and in any graph by their words.
    """
    pairs: list[BoxPair] = []
    for identity in (_name, _place):
        theirs = _grouped(second, identity)
        for thing, ours in _grouped(first, identity).items():
            pairs += _matched(ours, theirs.get(thing, []))
        paired = {id(box) for pair in pairs for box in pair[:2]}
        first, second = ([k for k in side if id(k.box) not in paired] for side in (first, second))
    return pairs


def _name(link: Link) -> Hashable:
    """A recipe's "onion" in two steps is two things, so only scene graphs go by name."""
    return wordnet.lemma(link.node.name, "n") if link.graph.kind == "scene" else None


def _place(link: Link) -> Hashable:
    return link.graph.text, node_key(link.node)


def _grouped(
    links: list[Link], identity: Callable[[Link], Hashable]
) -> dict[Hashable, list[LinkedBox]]:
    boxes = defaultdict(list)
    for link in links:
        if thing := identity(link):
            boxes[thing].append(link.box)
    return boxes


def _matched(ours: list[LinkedBox], theirs: list[LinkedBox]) -> Iterator[BoxPair]:
    check_comparisons(len(ours) * len(theirs))
    overlaps = [[iou(a, b) for b in theirs] for a in ours]
    matched: Iterable[tuple[int, int]] = [(0, 0)] if theirs else []
    if len(ours) * len(theirs) > 1:
        from scipy.optimize import linear_sum_assignment

        matched = zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
    return (BoxPair(ours[a], theirs[b], overlaps[a][b]) for a, b in matched)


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
