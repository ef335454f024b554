"""CoNLL-U treebanks. Each sentence is a document, so parallel treebanks meet by `sent_id`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.keys import document_key
from scenebase.loaders.output import graphs_in, output
from scenebase.loaders.tokens import blocks, check_numbering, governor, joined, row, ten_columns
from scenebase.schema import Document, Edge, Graph, Node, Record, Span, Text
from scenebase.schema.labels import ATTACHMENT

_EXTRA_COLUMNS = {"lemma": 2, "xpos": 4, "feats": 5, "deps": 8, "misc": 9}
_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*(.*)")


def _recognise(head: Head) -> bool:
    first = next((line for line in head.lines if not line.startswith("#")), "")
    return re.match(r"(1|1-\d+|0\.1)(\t[^\t]*){9}\s*$", first) is not None


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    seen: set[tuple[str, str, str]] = set()
    for file in files:
        dataset, split = context.dataset(root_name(file.root), file), context.split(file)
        named = re.match(r"([a-z]{2,3})_\w+-ud", file.name)
        language = named[1] if named else "en"
        with context.guard(file):
            for number, block in enumerate(blocks(file), 1):
                with context.guard(file, f"line {block[0][0]}"):
                    name, text, graph = _sentence(block)
                    # A bare number tells sentences apart only within their file.
                    if by_position := not name or name.isdecimal():
                        name = f"{file.stem}-{name or number}"
                    if (dataset, name, language) in seen:
                        name = f"{file.relative}-{number}"
                        context.count("repeated sentence ids, kept apart")
                    seen.add((dataset, name, language))
                    text.id, text.dataset, text.language = language, dataset, language
                    graph.source, graph.text = dataset, text.ref
                    key = document_key(dataset, name or "")
                    document = Document(key, {dataset: split}, [], [text], [graph])
                    yield Part(document, file, by_position=by_position)


def _sentence(block: list[tuple[int, str]]) -> tuple[str | None, Text, Graph]:
    comments = {found[1]: found[2] for _, line in block if (found := _COMMENT.match(line))}
    rows: list[tuple[int, list[str]]] = []
    # Comments, multiword tokens and empty nodes, each with the number of words before it.
    others: list[list[int | str]] = []
    surface: dict[int, str] = {}
    for number, line in block:
        columns = [] if line.startswith("#") else ten_columns(number, line)
        if columns and columns[0].isdecimal():
            rows.append((number, columns))
            continue
        others.append([len(rows), line])
        if columns and (extent := re.fullmatch(r"(\d{1,6})-(\d{1,6})", columns[0])):
            surface[len(rows)] = columns[1]
            inside = range(int(extent[1]), min(int(extent[2]), len(block)))
            surface |= dict.fromkeys(inside, "")
    if not rows:
        raise BadRecord("the sentence has no words")
    check_numbering(rows)
    words = [columns[1] for _, columns in rows]
    content = comments.get("text", "").strip()
    spans = _find_words(content, [surface.get(at, word) for at, word in enumerate(words)])
    if not spans:
        content, spans = joined(words)
    graph = Graph(kind="syntax", extra={"lines": others} if others else {})
    for position, ((number, columns), span) in enumerate(zip(rows, spans, strict=True)):
        extra = {name: columns[at] for name, at in _EXTRA_COLUMNS.items() if columns[at] != "_"}
        tag = None if columns[3] == "_" else columns[3]
        graph.nodes.append(Node([columns[1]], position + 1, spans=[span], tag=tag, extra=extra))
        if (head := governor(columns[6], len(rows), number)) is not None:
            graph.edges.append(Edge(position, columns[7], head))
        elif columns[6:8] != ["0", "root"]:
            extra |= {"head": columns[6], "label": columns[7]}
    return comments.get("sent_id", "").strip(), Text(content, kind="sentence"), graph


def _find_words(content: str, tokens: list[str]) -> list[Span]:
    """Each token's place; an empty one is a further word of the token before. Empty on a miss."""
    spans: list[Span] = []
    for token in tokens:
        if spans and not token:
            spans.append(spans[-1])
        elif (start := content.find(token, spans[-1].end if spans else 0)) >= 0:
            spans.append(Span(start, start + len(token)))
        else:
            return []
    return spans


def _write(records: Iterable[Record], target: Path) -> None:
    with output(target) as file:
        for _, graph in graphs_in(records, "syntax"):
            file.writelines([*_lines(graph), "\n"])


def _lines(graph: Graph) -> Iterator[str]:
    others: dict[int, str] = {}
    for position, line in graph.extra.get("lines", ()):
        others[position] = f"{others.get(position, '')}{line}\n"
    tree = {edge.subject: edge for edge in graph.edges if edge.label != ATTACHMENT}
    moved = _corrected(graph, tree) if graph.author else {}
    tree |= moved
    for position, node in enumerate(graph.nodes):
        yield others.get(position, "")
        edge, extra = tree.get(position), node.extra.get
        head = (edge.object + 1, edge.label) if edge else (extra("head", 0), extra("label", "root"))
        word = next(iter(node.names), None)
        tags = (node.tag, extra("xpos"), extra("feats"))
        enhanced = None if position in moved else extra("deps")
        yield row(position + 1, word, extra("lemma"), *tags, *head, enhanced, extra("misc"))
    yield others.get(len(graph.nodes), "")


def _corrected(graph: Graph, tree: dict[int, Edge]) -> dict[int, Edge]:
    """The arcs that an annotator's chosen governors change. The format has one head a word."""
    moved = {}
    for chosen in (edge for edge in graph.edges if edge.label == ATTACHMENT):
        word, arc = chosen.subject, tree.get(chosen.subject)
        label = arc.label if arc else "dep"
        if arc and arc.label == "case" and arc.object != chosen.object:
            # In Universal Dependencies a preposition hangs from its noun, and the noun attaches.
            word, arc = arc.object, tree.get(arc.object)
            nominal = graph.nodes[chosen.object].tag in ("NOUN", "PROPN", "PRON", "NUM")
            label = "nmod" if nominal else "obl"
        if not arc or arc.object != chosen.object:
            moved[word] = Edge(word, label, chosen.object)
    return moved


FORMAT = Format("conllu", _recognise, _read, _write)
