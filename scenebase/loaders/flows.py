"""What the formats of recipe flow graphs share: tagged tokens, and reports of a graph's shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from scenebase.loaders.context import LoadContext
from scenebase.loaders.tokens import joined
from scenebase.schema import Document, Graph, Node, ScenebaseError, Span, Text
from scenebase.schema.labels import FLOW_LABELS, FLOW_TAGS

DATASET = "flow-graphs"

_KNOWN_LABELS = {label.lower() for label in (*FLOW_LABELS, *FLOW_LABELS.values())}


@dataclass(slots=True)
class Token:
    step: int
    sentence: int
    offset: int
    word: str
    pos: str
    tag: str | None = None
    """The type of the entity that it belongs to."""
    begins: bool = False
    node: int | None = None

    @property
    def id(self) -> str:
        return f"{self.step}-{self.sentence}-{self.offset}"


class FlowBuilder:
    """Makes texts and nodes of tagged tokens."""

    def __init__(self, dataset: str, context: LoadContext) -> None:
        self.dataset = dataset
        self.context = context
        self.texts: list[Text] = []
        self.graph = Graph(kind="flow", source=dataset)
        self._spans: dict[str, Span] = {}

    def add_step(self, tokens: list[Token], language: str) -> None:
        content, spans = joined((token.word for token in tokens), "" if language == "ja" else " ")
        step = tokens[0].step
        text = Text(content, str(step), self.dataset, "step", language, step=step)
        text.extra["tokens"] = []
        self.texts.append(text)
        nodes, ref = self.graph.nodes, text.ref
        open_tag = None
        for token, span in zip(tokens, spans, strict=True):
            start, stray = span.start, None
            self._spans[token.id] = Span(start, span.end, ref)
            if token.begins:
                nodes.append(Node(id=token.id, tag=token.tag))
                open_tag = token.tag
            elif open_tag and token.tag == open_tag:
                start = nodes[-1].spans[0].start
            else:
                open_tag, stray = None, token.tag
                self.context.count(
                    "I tags that continue no entity, kept on their token", bool(stray)
                )
            if open_tag:
                token.node = len(nodes) - 1
                nodes[-1].names = [content[start : span.end]]
                nodes[-1].spans = [Span(start, span.end, ref)]
            kept = [token.sentence, token.offset, span.start, span.end, token.pos, stray]
            text.extra["tokens"].append(kept)

    def node_of(self, token: Token) -> int:
        """The node at an end of an edge. An untagged or missing token gets one of its own."""
        if token.node is None:
            token.node = len(self.graph.nodes)
            node = Node(id=token.id)
            if token.id in self._spans:
                node.names, node.spans = [token.word], [self._spans[token.id]]
            self.context.count(
                "untagged words with edges, kept as nodes"
                if node.names
                else "dangling endpoints, kept as nameless nodes"
            )
            self.graph.nodes.append(node)
        return token.node

    def document(self, key: str, split: str | None) -> Document:
        report_shape(self.graph, self.context)
        return Document(key, {self.dataset: split}, [], self.texts, [self.graph], kind="recipe")


def report_shape(graph: Graph, context: LoadContext) -> None:
    heads: dict[int, list[int]] = {position: [] for position in range(len(graph.nodes))}
    for edge in graph.edges:
        heads[edge.subject].append(edge.object)
    try:
        TopologicalSorter(heads).prepare()
    except CycleError:
        context.count("flow graphs with a cycle")
    context.count(
        "flow graphs with several roots", list(map(bool, heads.values())).count(False) > 1
    )
    context.count(
        "edges with a label outside the scheme",
        sum(edge.label.lower() not in _KNOWN_LABELS for edge in graph.edges),
    )
    context.count(
        "entities with a tag outside the scheme",
        sum(node.tag not in FLOW_TAGS for node in graph.nodes if node.tag),
    )


def texts_of(document: Document, graph: Graph) -> list[Text]:
    """The texts of the recipe as this graph saw it."""
    if text := document.text_of(graph):
        return [text]
    refs = {span.text for node in graph.nodes for span in node.spans}
    known = graph.earlier_texts or document.texts
    datasets = {text.dataset for text in known if text.ref in refs} or {graph.source}
    texts = [text for text in known if text.dataset in datasets]
    if not refs <= {text.ref for text in texts}:
        raise ScenebaseError(f"{document.key} is without the texts that its flow graph points at.")
    return texts


def tagged_tokens(document: Document, graph: Graph) -> list[Token]:
    """The corpus's tokens, or else the words, cut wherever an entity starts or ends."""
    texts = texts_of(document, graph)
    numbered = len({text.step for text in texts} - {None}) == len(texts)
    tokens = []
    for number, text in enumerate(texts, 1):
        spans = [
            (span, position)
            for position, node in enumerate(graph.nodes)
            for span in node.spans[:1]
            if (span.text or graph.text) == text.ref
        ]
        cuts = {end for span, _ in spans for end in (span.start, span.end)}
        owner = {at: position for span, position in spans for at in range(span.start, span.end)}
        step = text.step if numbered and text.step is not None else number
        begun: set[int] = set()
        for token, start in _cut(text, step, cuts):
            if (position := owner.get(start)) is not None:
                token.node = position
                if tag := graph.nodes[position].tag:
                    token.tag, token.begins = tag, position not in begun
                begun.add(position)
            tokens.append(token)
    return tokens


def _cut(text: Text, step: int, cuts: set[int]) -> Iterator[tuple[Token, int]]:
    words = text.extra.get("tokens") or [
        (1, word.start() + 1, *word.span(), "_", None) for word in re.finditer(r"\S+", text.content)
    ]
    for sentence, offset, start, end, pos, stray in words:
        inner = [at for at in range(start + 1, end) if at in cuts]
        for first, last in zip([start, *inner], [*inner, end], strict=True):
            word = text.content[first:last]
            yield Token(step, sentence, offset + first - start, word, pos, stray), first


def first_tokens(tokens: list[Token]) -> dict[int, Token]:
    """The token that stands for each node, by the node's position."""
    return {token.node: token for token in reversed(tokens) if token.node is not None}
