"""Flickr30k Entities' mentions and boxes, and their join to other analyses of the same captions."""

import re
from itertools import accumulate

from scenebase.schema import Document, Graph, LinkedBox, Node, Span
from scenebase.schema.labels import BOXES, MENTIONS

_OPENING = re.compile(r"\[/EN#(\d+)/(\S+)")


def parse_mentions(line: str) -> tuple[str, list[Node], int]:
    """A caption without its markup, its mentions, and how many brackets did not pair up."""
    words: list[str] = []
    nodes: list[Node] = []
    length = unpaired = 0
    opened: tuple[re.Match[str], int, int] | None = None

    def close() -> None:
        if opened and (name := " ".join(words[opened[1] :])):
            chain, types = opened[0].groups()
            spans = [Span(opened[2], opened[2] + len(name))]
            # Chain 0 marks what cannot be seen, and joins nothing.
            nodes.append(Node([name], spans=spans, tag=types, chain=chain if int(chain) else None))

    for word in line.split():
        if opening := _OPENING.fullmatch(word):
            unpaired += opened is not None
            close()
            opened = opening, len(words), length
            continue
        closes = word.endswith("]") and (opened is not None or len(word) > 1)
        if bare := word.rstrip("]") if closes else word:
            words.append(bare)
            length += len(bare) + 1
        if closes:
            unpaired += opened is None
            close()
            opened = None
    close()
    return " ".join(words), nodes, unpaired + (opened is not None)


def join_entities(document: Document) -> None:
    """Give mentions their chain's boxes, and the tokens of syntax graphs their mention's.

    It works in place on whatever the document holds so far, so the corpora load in any order.
    """
    texts = {text.ref: text for text in document.texts}
    boxes = next((graph for graph in document.graphs if graph.id == BOXES), None)
    captions = [graph for graph in document.graphs if graph.id == MENTIONS and graph.text in texts]
    if boxes:
        for graph in captions:
            _link_boxes(graph, boxes)
    for tree in document.graphs:
        text = texts.get(tree.text or "")
        if tree.kind != "syntax" or not text or tree.source != text.dataset:
            continue
        same = [
            (texts[graph.text], graph)
            for graph in captions
            if graph.text and _letters(texts[graph.text].content) == _letters(text.content)
        ]
        if same:
            caption, graph = max(same, key=lambda pair: pair[0].id == text.id)
            _link_tokens(tree, text.content, graph, caption.content)


def _link_boxes(mentions: Graph, boxes: Graph) -> None:
    by_id = {box.id: box for box in boxes.boxes}
    for node in mentions.nodes:
        node.boxes = [
            LinkedBox(box.x, box.y, box.width, box.height, box.id)
            for box in map(by_id.get, boxes.extra.get("chains", {}).get(node.chain, ()))
            if box
        ]


def _letters(content: str) -> str:
    return "".join(filter(str.isalnum, content)).casefold()


def _link_tokens(tree: Graph, content: str, mentions: Graph, caption: str) -> None:
    """The corpora cut words differently, so places are compared by the letters before them."""
    ours, theirs = (
        list(accumulate(map(str.isalnum, each), initial=0)) for each in (content, caption)
    )
    extents = [
        (theirs[span.start], theirs[span.end], number, mention)
        for number, mention in enumerate(mentions.nodes)
        for span in mention.spans
    ]
    for token in tree.nodes:
        for span in token.spans:
            start, end = ours[span.start], ours[span.end]
            for first, last, number, mention in extents:
                if start < last and first < end:
                    token.boxes = list(mention.boxes)
                    token.extra |= {"mention": number, "types": (mention.tag or "").split("/")}
                    break
