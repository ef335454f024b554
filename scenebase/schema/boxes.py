"""Links from boxes to nodes, told apart in the same way whoever drew them."""

from collections.abc import Sequence

from msgspec.structs import replace

from scenebase.schema import Box, Graph, Node

BOXED_TAGS = ("F", "T", "Ac")


def node_key(node: Node) -> str:
    """A node is known by its place in the text, or else by its name."""
    places = (f"{(s.text or '').partition('/')[2]}:{s.start}-{s.end}" for s in node.spans)
    return " ".join(places) or node.name


def box_key(box: Box) -> str:
    return f"{box.picture} {box.x:g},{box.y:g} {box.width:g}x{box.height:g}"


def pooled(graphs: Sequence[Graph]) -> Graph:
    """The first annotator's graph, with the others' boxes on it too."""
    first, *others = graphs
    nodes = [replace(node, boxes=list(node.boxes)) for node in first.nodes]
    by_key = {node_key(node): node for node in nodes}
    for graph in others:
        for node in graph.nodes:
            if own := by_key.get(node_key(node)):
                drawn = set(map(box_key, own.boxes))
                own.boxes += [box for box in node.boxes if box_key(box) not in drawn]
    return replace(first, nodes=nodes, boxes=[box for graph in graphs for box in graph.boxes])


def iou(a: Box, b: Box) -> float:
    """Intersection over union."""
    width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
    if a.picture != b.picture or width <= 0 or height <= 0:
        return 0.0
    return width * height / (a.width * a.height + b.width * b.height - width * height)
