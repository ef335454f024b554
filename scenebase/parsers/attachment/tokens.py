"""A text made ready to parse, from its characters or from what a document holds of it."""

from msgspec import Struct
from msgspec.structs import replace

from scenebase.parsers.attachment.candidates import OBJECT
from scenebase.parsers.attachment.words import Splitter, parts, sentence_ends
from scenebase.schema import Document, Graph, Node, Span, Text
from scenebase.schema.labels import ATTACHMENT, MENTIONS
from scenebase.schema.mentions import join_entities

_KEPT = ("lemma", "visual", "mention", "types")


class Tokens(Struct, gc=False):
    nodes: list[Node]
    """Parsing tags those that have no tag."""
    sentences: list[range]
    ref: str | None = None
    given: dict[int, int] = {}
    """Heads in the tree that was loaded, which are evidence."""
    fixed: dict[int, int] = {}
    """Heads that the tree must hold."""


def tokens_of(text: str, splitter: Splitter) -> Tokens:
    spans = splitter.spans(text)
    words = [text[start:end] for start, end in spans]
    nodes = [Node([words[at]], at + 1, spans=[Span(*span)]) for at, span in enumerate(spans)]
    return Tokens(nodes, list(parts(sentence_ends(words, spans))))


def tree_tokens(tree: Graph) -> Tokens:
    """A loaded tree's tokens. Its gold attachments are left behind."""
    heads = {edge.subject: edge.object for edge in tree.edges if edge.label != ATTACHMENT}
    # Only where the preposition heads its phrase are a tree's tags and heads like ours.
    is_like_ours = any(edge.label == OBJECT for edge in tree.edges)
    nodes = [
        replace(
            node,
            tag=node.tag if is_like_ours and node.tag == "IN" else None,
            extra={key: node.extra[key] for key in _KEPT if key in node.extra},
        )
        for node in tree.nodes
    ]
    return Tokens(nodes, list(parts([len(nodes)])), tree.text, heads if is_like_ours else {})


def stored_tokens(document: Document, text: Text, splitter: Splitter) -> Tokens:
    """The tokens of the text's own tree, or fresh ones with their mentions' types and boxes."""
    for graph in document.graphs:
        if (graph.kind, graph.source, graph.text) == ("syntax", text.dataset, text.ref):
            return tree_tokens(graph)
    tokens = tokens_of(text.content, splitter)
    tokens.ref = text.ref
    mentions = [graph for graph in document.graphs if graph.id == MENTIONS]
    fresh = Graph(tokens.nodes, kind="syntax", source=text.dataset, text=text.ref)
    join_entities(Document(document.key, texts=document.texts, graphs=[*mentions, fresh]))
    return tokens
