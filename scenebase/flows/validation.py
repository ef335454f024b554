"""A flow graph checked against the annotation scheme."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from scenebase.flows.graph import ACTIONS
from scenebase.flows.recipe import RecipeGraph
from scenebase.schema.boxes import BOXED_TAGS
from scenebase.schema.labels import FLOW_LABELS, FLOW_TAGS, short_label

# An action stands for its result, so it may be the dependent wherever a food or a tool may.
_FOODS, _TOOLS = ("F", *ACTIONS), ("T", *ACTIONS)
_CLAUSES = (*ACTIONS, "Sf", "St")
_ENDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "a": (("T", *_FOODS), _CLAUSES),
    "t": (("T", *_FOODS), _CLAUSES),
    "d": (("T", *_FOODS), _CLAUSES),
    "f-comp": (_FOODS, _CLAUSES),
    "t-comp": (("St", *_TOOLS), _CLAUSES),
    "f-eq": (_FOODS, _FOODS),
    "f-part-of": (_FOODS, _FOODS),
    "f-set": (_FOODS, _FOODS),
    "t-eq": (_TOOLS, _TOOLS),
    "t-part-of": (_TOOLS, _TOOLS),
    "a-eq": (ACTIONS, ACTIONS),
    "v-tm": (_CLAUSES, tuple(FLOW_TAGS)),
}


class Fault(Struct):
    kind: str
    message: str
    nodes: list[int]
    """Positions in the graph."""


def find_faults(recipe: RecipeGraph) -> list[Fault]:
    checks = (_of_nodes, _of_arcs, _of_shape, _of_boxes)
    return [
        Fault(kind, f"{_listed(recipe, nodes, kind)}{message}", nodes)
        for check in checks
        for kind, nodes, message in check(recipe)
    ]


_Found = Iterator[tuple[str, list[int], str]]


def _listed(recipe: RecipeGraph, nodes: list[int], kind: str) -> str:
    joint = " -> " if kind.startswith("arc") else ", "
    return joint.join(f"{recipe.graph.nodes[node].name}[{node}]" for node in nodes) + ": " * bool(
        nodes
    )


def _of_nodes(recipe: RecipeGraph) -> _Found:
    nodes = recipe.graph.nodes
    for at, node in enumerate(nodes):
        if node.tag not in FLOW_TAGS:
            said = f"the tag {node.tag!r} is not in the scheme" if node.tag else "it has no tag"
            yield "tag", [at], said
        if not node.name:
            yield "words", [at], "it has no words"
    spans = sorted(
        (span.text or "", span.start, span.end, at)
        for at, node in enumerate(nodes)
        for span in node.spans
    )
    for (text, _, end, first), (next_text, start, _, second) in pairwise(spans):
        if text == next_text and start < end:
            yield "overlap", [first, second], "they share words"


def _of_arcs(recipe: RecipeGraph) -> _Found:
    tags, seen = recipe.flow.tags, set()
    for edge in recipe.graph.edges:
        ends, label = [edge.subject, edge.object], short_label(edge.label)
        if label not in FLOW_LABELS:
            yield "arc label", ends, f"the label {edge.label!r} is not in the scheme"
        for end, role, allowed in zip(ends, ("start", "end"), _ENDS.get(label, ()), strict=False):
            if tags[end] in FLOW_TAGS and tags[end] not in allowed:
                yield "arc ends", ends, f"{FLOW_LABELS[label]} cannot {role} at {tags[end]}"
        if (edge.subject, edge.object) in seen:
            yield "arc repeated", ends, "there is more than one arc between them"
        seen.add((edge.subject, edge.object))


def _of_shape(recipe: RecipeGraph) -> _Found:
    import networkx as nx

    flow = recipe.flow
    if not flow.tags:
        yield "root", [], "the graph has no nodes"
        return
    arcs = nx.empty_graph(len(flow.tags), nx.DiGraph)
    arcs.add_edges_from((edge.subject, edge.object) for edge in recipe.graph.edges)
    for group in sorted(map(sorted, nx.strongly_connected_components(arcs))):
        if len(group) > 1 or arcs.has_edge(group[0], group[0]):
            yield "cycle", group, "they form a cycle"
    roots = flow.in_text_order(node for node, heads in arcs.out_degree if not heads)
    if len(roots) != 1:
        yield "root", roots, f"the graph has {len(roots)} roots, and only the dish should be one"
    for part in sorted(map(sorted, nx.weakly_connected_components(arcs)), key=len)[:-1]:
        yield "unconnected", part, "no arc leads to or from the rest of the recipe"


def _of_boxes(recipe: RecipeGraph) -> _Found:
    pictures = {picture.id: picture for picture in recipe.document.pictures}
    for at, node in enumerate(recipe.graph.nodes):
        counts = Counter(box.id for box in node.boxes if box.id)
        for id in (id for id, count in counts.items() if count > 1):
            yield "box", [at], f"box {id} is linked to it more than once"
        for box in node.boxes:
            picture = pictures.get(box.picture)
            step = int(box.picture) if box.picture.isdecimal() else picture and picture.step
            if node.tag not in BOXED_TAGS:
                yield "box", [at], f"box {box.id} is linked to a node that is not F, T or Ac"
            if step is not None and step != recipe.step_of[at]:
                yield "box", [at], f"box {box.id} is on step {step}, and the node is not"
            if bool(box.state) != (node.tag == "Ac"):
                problem = "only actions have" if box.state else "lacks"
                yield "event", [at], f"box {box.id}: {problem} an event attribute"
            if picture and picture.width and picture.height:
                inside = 0 <= box.x < box.x + box.width <= picture.width
                if not (inside and 0 <= box.y < box.y + box.height <= picture.height):
                    yield "box", [at], f"box {box.id} is empty or crosses the picture's edge"
