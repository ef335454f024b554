"""An attachment as users see it, read from a syntax graph and its gold."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, to_builtins

from scenebase.drawing.tree import tree_svg
from scenebase.parsers.attachment.candidates import OBJECT, is_ambiguous, kind_of
from scenebase.schema import Graph, LinkedBox, Text
from scenebase.schema.labels import ATTACHMENT, PARSED


class Word(Struct, gc=False):
    index: int
    """Its position among the graph's nodes."""
    word: str
    tag: str | None
    kind: str
    types: list[str]
    boxes: list[LinkedBox]


class Candidate(Struct, gc=False):
    word: Word
    probability: float
    projective: bool


class Attachment(Struct, gc=False):
    preposition: Word
    object: Word | None
    governor: Word | None
    """The parser's choice; in a dataset, that of the corpus's own parser."""
    gold: Word | None
    probability: float | None
    candidates: list[Candidate]
    ambiguous: bool
    graph: Graph
    text: Text | None = None

    def __repr__(self) -> str:
        words = [
            each and each.word for each in (self.preposition, self.object, self.governor, self.gold)
        ]
        return "Attachment(preposition={!r}, object={!r}, governor={!r}, gold={!r})".format(*words)

    @property
    def correct(self) -> bool | None:
        return self.governor == self.gold if self.gold else None

    @property
    def language(self) -> str:
        return self.text.language if self.text else "en"

    def svg(self) -> str:
        """The tree, with the chosen arc and this preposition's gold one."""
        gold = {self.preposition.index: self.gold.index} if self.gold else {}
        return tree_svg(self.graph, self.text and self.text.content or None, gold)

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in self.__struct_fields__[:-2]}
        place = {"document": self.graph.document or None, "source": self.graph.source or None}
        said = {"text": self.text and self.text.content, "language": self.language}
        return dict(to_builtins(place | said | own | {"correct": self.correct}))


def attachments_in(graph: Graph, gold: Graph | None = None) -> Iterator[Attachment]:
    """In word order. A dataset's graph is its own `gold`."""
    marked = {edge.subject: edge for edge in graph.edges if edge.label == ATTACHMENT}
    tree = {edge.subject: edge for edge in graph.edges if edge.label != ATTACHMENT}
    objects = {edge.object: edge.subject for edge in graph.edges if edge.label == OBJECT}
    wanted = _governors(gold, graph) if gold else {}
    wanted |= {at: edge.object for at, edge in marked.items() if edge.extra.get("gold")}
    chosen = tree | {
        at: edge for at, edge in marked.items() if not (gold is graph or edge.extra.get("gold"))
    }
    tags = [node.tag for node in graph.nodes]

    def word(at: int | None) -> Word | None:
        return None if at is None else _word(graph, at)

    for at in sorted({*marked, *wanted, *(at for at in tree if tree[at].label == PARSED)}):
        edge = chosen.get(at)
        listed = edge.extra.get("candidates", ()) if edge else ()
        yield Attachment(
            _word(graph, at),
            word(objects.get(at)),
            word(edge.object if edge else None),
            word(wanted.get(at)),
            edge.score if edge else None,
            [Candidate(_word(graph, other), *rest) for other, *rest in listed],
            is_ambiguous(at, tags),
            graph,
        )


def _word(graph: Graph, at: int) -> Word:
    node = graph.nodes[at]
    name, types = next(iter(node.names), ""), node.extra.get("types", [])
    return Word(at, name, node.tag, kind_of(node.tag), types, node.boxes)


def _governors(gold: Graph, graph: Graph) -> dict[int, int]:
    """The gold attachments as positions in `graph`, whose tokens may be cut differently."""
    arcs = {edge.subject: edge.object for edge in gold.edges if edge.label == ATTACHMENT}
    if len(gold.nodes) == len(graph.nodes):
        return arcs
    starts = {node.spans[0].start: at for at, node in enumerate(graph.nodes) if node.spans}
    ours = {
        at: starts[node.spans[0].start]
        for at, node in enumerate(gold.nodes)
        if node.spans and node.spans[0].start in starts
    }
    return {ours[word]: ours[head] for word, head in arcs.items() if word in ours and head in ours}
