"""PP-Flickr's CoNLL files, `<image>/<image>_<n>.conll`, each with one parsed caption.

Column 7, the parser's governor, gives the tree. Column 10, the governor that people chose for a
preposition, gives a further edge labelled `ATTACHMENT`.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.keys import document_key
from scenebase.loaders.output import claim, file_name, graphs_in, output
from scenebase.loaders.tokens import blocks, check_numbering, governor, joined, row, ten_columns
from scenebase.schema import Document, Edge, Graph, Node, Record, Text
from scenebase.schema.labels import ATTACHMENT


def _recognise(head: Head) -> bool:
    """CoNLL-U has the same ten columns, but no bare numbers in the last two and no ROOT."""
    return head.starts_like(
        r"1\t[^\t]+\t[^\t]+\t_\t[^\t]+\t_\t\d+\t[A-Z][^\t]*(\t(\d+|_)){2}\s*(\n|$)"
    )


def caption_of(name: str) -> tuple[str, str]:
    """The document key and text id for `<image>_<n>`."""
    if not (found := re.fullmatch(r"(.+)_(\w+)", name)):
        raise BadRecord(f"{name[:80]!r} names no caption", "Name it <image id>_<caption number>.")
    return document_key("flickr", found[1]), found[2]


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    key, text_id = caption_of(file.stem)
    rows = [(number, ten_columns(number, line)) for block in blocks(file) for number, line in block]
    check_numbering(rows)
    dataset = context.dataset("pp-flickr", file)
    content, spans = joined(columns[1] for _, columns in rows)
    text = Text(content, text_id, dataset)
    graph = Graph(kind="syntax", source=dataset, text=text.ref)
    attachments = []
    for position, ((number, columns), span) in enumerate(zip(rows, spans, strict=True)):
        _, word, lemma, _, tag, _, parsed, label, chain, gold = columns
        node = Node([word], position + 1, spans=[span], tag=tag, extra={"lemma": lemma})
        graph.nodes.append(node)
        if chain == "0":
            node.extra["visual"] = False
        elif chain != "_":
            node.chain = chain
        if (head := governor(parsed, len(rows), number)) is not None:
            graph.edges.append(Edge(position, label, head))
        elif label != "ROOT":
            node.extra["label"] = label
        if (chosen := governor(gold, len(rows), number)) is not None:
            attachments.append(Edge(position, ATTACHMENT, chosen))
            context.count("attachments where the corpus's parser is wrong", chosen != head)
        elif gold == "0":
            node.extra["attached_to_root"] = True
            context.count("attachments to the root, which give no edge")
    context.count("attachments read", len(attachments))
    context.count("captions with several roots", len(graph.nodes) - len(graph.edges) > 1)
    graph.edges += attachments
    yield Document(key, {dataset: context.split(file)}, texts=[text], graphs=[graph])


def caption_name(document: Document, graph: Graph) -> str:
    """A projection onto another corpus's text says in `extra` which caption it came from."""
    text = document.text_of(graph)
    return f"{document.id}_{graph.extra.get('caption') or (text.id if text else 1)}"


def _write(records: Iterable[Record], target: Path) -> None:
    taken: set[str] = set()
    for document, graph in graphs_in(records, "syntax"):
        claim(taken, name := caption_name(document, graph), document)
        with output(target / file_name(document.id) / f"{file_name(name)}.conll") as file:
            file.writelines(_rows(graph))


def _rows(graph: Graph) -> Iterator[str]:
    tree = {edge.subject: edge for edge in graph.edges if edge.label != ATTACHMENT}
    gold = {edge.subject: edge.object + 1 for edge in graph.edges if edge.label == ATTACHMENT}
    for position, node in enumerate(graph.nodes):
        edge = tree.get(position)
        yield row(
            position + 1,
            next(iter(node.names), None),
            node.extra.get("lemma"),
            None,
            node.tag,
            None,
            edge.object + 1 if edge else 0,
            edge.label if edge else node.extra.get("label", "ROOT"),
            node.chain if node.extra.get("visual", True) else 0,
            0 if node.extra.get("attached_to_root") else gold.get(position),
        )


FORMAT = Format("pp-flickr", _recognise, each_file(_read), _write)
