"""Recipe flow graphs as `<name>.list` (tokens) and `<name>.flow` (edges), and beside them an
optional `<name>.boxes.json` (photos, boxes and links)."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec

from scenebase.lexicon.language import language_of
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.flows import (
    DATASET,
    FlowBuilder,
    Token,
    first_tokens,
    tagged_tokens,
)
from scenebase.loaders.format import Format, Head
from scenebase.loaders.grounding import Grounding, add_grounding, grounding_of
from scenebase.loaders.jsonstream import json_whole, whole_number_decoder
from scenebase.loaders.keys import document_key
from scenebase.loaders.output import claim, file_name, graphs_in, output
from scenebase.schema import Document, Edge, Graph, InputError, Record

# Only ASCII spaces and tabs divide fields: words hold other spaces, and a POS may be empty.
_ID = r"(\d{1,9})[ \t]+(\d{1,9})[ \t]+(\d{1,9})"
_TOKEN = re.compile(rf"{_ID}[ \t]+([^ \t]+)[ \t]+(?:([^ \t]+)[ \t]+)?(?:O|([^ \t]+)-([BI]))")
_EDGE = re.compile(rf"{_ID}[ \t]+([^ \t]+)[ \t]+{_ID}")
_BOXES = ".boxes.json"


def _recognise(head: Head) -> bool:
    first = next((line.strip(" \t") for line in head.lines if not line.startswith("#")), "")
    return bool(_TOKEN.fullmatch(first) or _EDGE.fullmatch(first)) or head.file.name.endswith(
        _BOXES
    )


def _name(file: InputFile) -> str:
    return file.name.removesuffix(_BOXES) if file.name.endswith(_BOXES) else file.stem


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Record]:
    recipes = {(file.folder, _name(file)): file for file in files}
    seen: dict[str, str] = {}
    for (folder, name), file in recipes.items():
        with context.guard(file):
            tokens, edges = (
                _partner(file, name + suffix, files, context) for suffix in (".list", ".flow")
            )
            if seen.setdefault(name, tokens.path) != tokens.path:
                raise BadRecord(f"{seen[name]} has the same name", "Rename one of the recipes.")
            if tokens.folder != folder and (tokens.folder, name) in recipes:
                continue
            builder = FlowBuilder(context.dataset(DATASET, tokens), context)
            _add_edges(edges, _add_tokens(tokens, builder), builder)
            document = builder.document(document_key("recipe", name), context.options.split)
            if boxes := context.companion(tokens, name + _BOXES):
                skipped = len(context.report.skipped)
                with context.guard(boxes):
                    grounding = whole_number_decoder(Grounding)(json_whole(boxes))
                    add_grounding(document, grounding, boxes, context)
                if len(context.report.skipped) > skipped:
                    continue
            yield document


def _partner(file: InputFile, name: str, files: list[InputFile], context: LoadContext) -> InputFile:
    """The file of that name beside this one, or elsewhere in the load."""
    if found := context.companion(file, name) or next((f for f in files if f.name == name), None):
        return found
    raise BadRecord(f"{name} is missing", "Put a recipe's .list and .flow files side by side.")


def _fields(file: InputFile, pattern: re.Pattern[str], example: str) -> Iterator[tuple[str, ...]]:
    for number, line in enumerate(file.lines(), 1):
        if line.isspace() or line.startswith("#"):
            continue
        if not (found := pattern.fullmatch(line.strip(" \t\n"))):
            problem = f"the line is not like {example!r}"
            raise InputError(file, f"line {number}", problem, "Correct it, or pass --skip-bad.")
        yield found.groups("")


def _add_tokens(file: InputFile, builder: FlowBuilder) -> dict[str, Token]:
    tokens: dict[str, Token] = {}
    for step, sentence, offset, word, pos, tag, place in _fields(
        file, _TOKEN, "1 1 9 oven NN1 T-B"
    ):
        token = Token(int(step), int(sentence), int(offset), word, pos, tag or None, place == "B")
        if tokens.setdefault(token.id, token) is not token:
            problem = "two tokens have this step, sentence and offset"
            raise InputError(file, f"token {token.id}", problem, "Renumber one.")
    language = language_of(" ".join(token.word for token in tokens.values()))
    in_steps = sorted(tokens.values(), key=attrgetter("step"))
    for _, step_tokens in groupby(in_steps, key=attrgetter("step")):
        builder.add_step(list(step_tokens), language)
    return tokens


def _add_edges(file: InputFile, tokens: dict[str, Token], builder: FlowBuilder) -> None:
    def node_at(step: str, sentence: str, offset: str) -> int:
        missing = Token(int(step), int(sentence), int(offset), "", "")
        return builder.node_of(tokens.setdefault(missing.id, missing))

    for fields in _fields(file, _EDGE, "1 1 9 t 1 1 1"):
        builder.graph.edges.append(Edge(node_at(*fields[:3]), fields[3], node_at(*fields[4:])))


def _write(records: Iterable[Record], target: Path) -> None:
    taken: set[str] = set()
    for document, graph in graphs_in(records, "flow"):
        claim(taken, name := file_name(document.id), document)
        for suffix, lines in _files(document, graph).items():
            with output(target / f"{name}{suffix}") as file:
                file.writelines(f"{line}\n" for line in lines)


def _files(document: Document, graph: Graph) -> dict[str, list[str]]:
    tokens = tagged_tokens(document, graph)
    ids = {
        position: node.id
        for position, node in enumerate(graph.nodes)
        if isinstance(node.id, str) and re.fullmatch(r"\d+-\d+-\d+", node.id)
    } | {position: token.id for position, token in first_tokens(tokens).items()}
    spaced = {position: id.replace("-", " ") for position, id in ids.items()}
    files = {
        ".list": [
            f"{token.step} {token.sentence} {token.offset} {token.word} {token.pos} "
            + (f"{token.tag}-{'B' if token.begins else 'I'}" if token.tag else "O")
            for token in tokens
        ],
        ".flow": [
            f"{spaced[edge.subject]} {edge.label} {spaced[edge.object]}"
            for edge in graph.edges
            if edge.subject in ids and edge.object in ids
        ],
    }
    if (grounding := grounding_of(document, graph, ids)) != Grounding():
        files[_BOXES] = [msgspec.json.format(msgspec.json.encode(grounding)).decode()]
    return files


FORMAT = Format("list-flow", _recognise, _read, _write)
