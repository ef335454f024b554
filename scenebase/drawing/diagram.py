"""What a drawing shows: the shapes and links of one graph, or of a prediction over its gold."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from scenebase.schema import Graph, Node, normalise
from scenebase.schema.wording import WRITTEN_TEXT

Key = TypeVar("Key")
Mark = Literal["", "missed", "invented"]
"""What only the gold has is missed, and what only the prediction has is invented."""


@dataclass
class Shape:
    name: str
    mark: Mark = ""
    notes: dict[str, Mark] = field(default_factory=dict)
    """Attributes, written under the name."""
    tag: str | None = None
    negated: bool = False
    node: int | None = None
    """Its position in the graph."""


@dataclass
class Diagram:
    kind: str = "scene"
    shapes: list[Shape] = field(default_factory=list)
    links: dict[tuple[int, int, Mark], list[str]] = field(default_factory=dict)
    """Parallel edges are one link with several labels."""

    def link(self, subject: int, label: str, object: int, mark: Mark = "") -> None:
        self.links.setdefault((subject, object, mark), []).append(label)

    @classmethod
    def of_tuples(cls, tuples: dict[Mark, list[list[str]]]) -> "Diagram":
        diagram = cls()
        places: dict[str, int] = {}

        def place(name: str, mark: Mark = "") -> int:
            if name not in places:
                places[name] = len(diagram.shapes)
                diagram.shapes.append(Shape(name, mark))
            return places[name]

        marked = [(fact, mark) for mark, facts in tuples.items() for fact in facts if fact]
        for (name, *rest), mark in sorted(marked, key=lambda entry: len(entry[0])):
            subject = place(name, "" if rest else mark)
            if len(rest) == 1:
                diagram.shapes[subject].notes.setdefault(rest[0], mark)
            elif rest:
                diagram.link(subject, rest[0], place(rest[-1]), mark)
        return diagram


def diagram_of(graph: Graph) -> Diagram:
    diagram = Diagram(graph.kind, [_shape(node, at) for at, node in enumerate(graph.nodes)])
    for edge in graph.edges:
        diagram.link(edge.subject, normalise(edge.label), edge.object)
    return diagram


def compared(graph: Graph, gold: Graph) -> Diagram:
    """Nodes of scene graphs are the same if their names are; others need the same words too."""
    diagram = Diagram(graph.kind)
    places: dict[Hashable, int] = {}
    notes: list[dict[tuple[int, str], None]] = []
    edges: list[dict[tuple[int, str, int], None]] = []
    nodes: list[list[int]] = []
    for side in (graph, gold):
        own = []
        for at, node in enumerate(side.nodes):
            own.append(places.setdefault(_identity(node, graph.kind), len(places)))
            if own[-1] == len(diagram.shapes):
                diagram.shapes.append(_shape(node, at if side is graph else None))
        nodes.append(own)
        notes.append(
            {(own[at], note): None for at, node in enumerate(side.nodes) for note in _notes(node)}
        )
        edges.append(
            {(own[e.subject], normalise(e.label), own[e.object]): None for e in side.edges}
        )
    for place, mark in _marks(*map(dict.fromkeys, nodes)).items():
        diagram.shapes[place].mark = mark
    for (place, note), mark in _marks(*notes).items():
        diagram.shapes[place].notes[note] = mark
    for edge, mark in _marks(*edges).items():
        diagram.link(*edge, mark)
    return diagram


def _marks(predicted: dict[Key, None], gold: dict[Key, None]) -> dict[Key, Mark]:
    return {
        key: "invented" if key not in gold else "missed" if key not in predicted else ""
        for key in predicted | gold
    }


def _identity(node: Node, kind: str) -> Hashable:
    if kind == "scene":
        return node.name, node.negated, node.tag == WRITTEN_TEXT
    spans = [((span.text or "").partition("/")[2], span.start, span.end) for span in node.spans]
    return node.name, node.tag, *spans


def _shape(node: Node, position: int | None) -> Shape:
    if node.tag == WRITTEN_TEXT and node.names:
        return Shape(f"“{node.names[0]}”", "", _notes(node), None, node.negated, position)
    return Shape(node.name or "?", "", _notes(node), node.tag, node.negated, position)


def _notes(node: Node) -> dict[str, Mark]:
    return {name: "" for each in node.attributes if (name := normalise(each.name))}
