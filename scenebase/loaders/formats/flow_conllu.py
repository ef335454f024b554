"""Recipe flow graphs as CoNLL-U: a block is a recipe, and column 9 lists further heads."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from scenebase.lexicon.language import language_of
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.flows import FlowBuilder, Token, first_tokens, tagged_tokens
from scenebase.loaders.format import Format, Head, Part, each_file
from scenebase.loaders.output import graphs_in, output
from scenebase.loaders.tokens import blocks, check_numbering, governor, row, ten_columns
from scenebase.schema import Document, Edge, Graph, Record
from scenebase.schema.document import content_id

_TAG = re.compile(r"O|([BI])-(\S+)")
_HEAD = re.compile(r"""\(\s*(\d+)\s*,\s*['"]([^'"]*)['"]\s*\)""")


def _recognise(head: Head) -> bool:
    rows = [line.split("\t") for line in head.lines[:10] if not line.startswith("#")]
    return bool(rows) and all(len(cells) >= 10 and _TAG.fullmatch(cells[4]) for cells in rows[:3])


def _read(file: InputFile, context: LoadContext) -> Iterator[Part]:
    """The files name no recipe, so each is known by its words."""
    dataset = context.dataset("flow-graphs-conllu", file)
    seen: set[str] = set()
    for count, block in enumerate(blocks(file), 1):
        with context.guard(file, f"line {block[0][0]}"):
            rows = [(at, ten_columns(at, line)) for at, line in block if not line.startswith("#")]
            if not rows:
                continue
            builder = _recipe(rows, FlowBuilder(dataset, context))
            name = content_id(builder.texts[0].content)
            if name in seen:
                name += f"-{count}"
                context.count("repeated recipes, kept apart")
            seen.add(name)
            document = builder.document(f"recipe:{name}", context.split(file))
            document.fields["record"] = count
            yield Part(document, file, by_position=True)


def _recipe(rows: list[tuple[int, list[str]]], builder: FlowBuilder) -> FlowBuilder:
    check_numbering(rows)
    tokens = []
    offset = 1
    for number, columns in rows:
        if not (tag := _TAG.fullmatch(columns[4])):
            raise BadRecord(f"the tag {columns[4][:20]!r} is not O, B-... or I-...", line=number)
        tokens.append(Token(1, 1, offset, columns[1], columns[3], tag[2], tag[1] == "B"))
        offset += len(columns[1]) + 1
    builder.add_step(tokens, language_of(" ".join(token.word for token in tokens)))
    for token, (number, columns) in zip(tokens, rows, strict=True):
        if _HEAD.sub("", columns[8]).strip("[], _"):
            raise BadRecord("column 9 is not a list like [(208, 'f-eq')]", line=number)
        for cell, label in [(columns[6], columns[7]), *_HEAD.findall(columns[8])]:
            if (head := governor(cell, len(rows), number)) is not None:
                edge = Edge(builder.node_of(token), label, builder.node_of(tokens[head]))
                builder.graph.edges.append(edge)
    return builder


def _write(records: Iterable[Record], target: Path) -> None:
    with output(target) as file:
        for document, graph in graphs_in(records, "flow"):
            file.writelines([*_lines(document, graph), "\n"])


def _lines(document: Document, graph: Graph) -> Iterator[str]:
    tokens = tagged_tokens(document, graph)
    numbers = {token.id: number for number, token in enumerate(tokens, 1)}
    first = {position: numbers[token.id] for position, token in first_tokens(tokens).items()}
    heads: dict[int, list[tuple[int, str]]] = {}
    for edge in graph.edges:
        if edge.subject in first and edge.object in first:
            heads.setdefault(first[edge.subject], []).append((first[edge.object], edge.label))
    for number, token in enumerate(tokens, 1):
        tag = f"{'B' if token.begins else 'I'}-{token.tag}" if token.tag else "O"
        head, *further = heads.get(number, [(0, "root")])
        yield row(number, token.word, None, token.pos, tag, None, *head, further or None, None)


FORMAT = Format("flow-conllu", _recognise, each_file(_read), _write)
