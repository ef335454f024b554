"""PP-Flickr's attachments without trees: the English TSV, and the French and German JSON.

A preposition gets an `ATTACHMENT` edge to the human choice and a `PARSED` edge to the parser's.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.formats.pp_flickr import caption_name, caption_of
from scenebase.loaders.jsonstream import json_members
from scenebase.loaders.output import claim, graphs_in, output
from scenebase.loaders.tokens import joined
from scenebase.schema import Document, Edge, Graph, Node, Record, Text, text_ref
from scenebase.schema.document import column_name
from scenebase.schema.labels import ATTACHMENT, PARSED

# The published headings are the wrong way round: `hyp` is the human choice.
_WORDS = ("preposition", "hyp_governor", "gold_governor")
_COLUMNS = {"id", "sentence", *_WORDS, *(f"{word}_index" for word in _WORDS)}
_LANGUAGES = {
    "fr": (r"(?<![a-z])fr(ench|a|e)?(?![a-z])", '"(une?|dans|avec)"'),
    "de": (r"(?<![a-z])(deu?|ger(man)?)(?![a-z])", '"(eine?[mnr]?|auf|mit)"'),
}

_encode = msgspec.json.encode

Word = tuple[int | None, str]
"""An index and the word there. An unaligned word has None or, as published, a negative index."""


class _Attachment(msgspec.Struct):
    preposition: Word
    silver_governor: Word
    hyp_governor: Word


class _Translation(msgspec.Struct):
    words: list[str]
    attachments: _Attachment | list[_Attachment]


def _caption(
    name: str, words: list[str], attachments: list[_Attachment], dataset: str, context: LoadContext
) -> Document:
    key, text_id = caption_of(name)
    content, spans = joined(words)
    text = Text(content, text_id, dataset)
    nodes = [
        Node([word], number, spans=[span])
        for number, (word, span) in enumerate(zip(words, spans, strict=True), 1)
    ]
    graph = Graph(nodes, kind="syntax", source=dataset, text=text.ref)
    for attachment in attachments:
        preposition, chosen, parsed = (
            -1 if index is None else index for index, _ in msgspec.structs.astuple(attachment)
        )
        if (beyond := max(preposition, chosen, parsed)) >= len(words):
            raise BadRecord(f"the index {beyond} is beyond the {len(words)} words")
        if min(preposition, chosen, parsed) < 0:
            context.count("attachments with an unaligned word, which gets no edge")
            graph.extra.setdefault("unaligned", []).append(msgspec.json.decode(_encode(attachment)))
        for label, head in ((PARSED, parsed), (ATTACHMENT, chosen)):
            if min(preposition, head) >= 0:
                graph.edges.append(Edge(preposition, label, head))
    context.count("attachments read", len(attachments))
    return Document(key, texts=[text], graphs=[graph])


def _headings(line: str) -> list[str]:
    return [column_name(cell) for cell in line.split("\t")]


def _recognise_tsv(head: Head) -> bool:
    return any(set(_headings(line)) >= _COLUMNS for line in head.lines[:20])


def _read_tsv(file: InputFile, context: LoadContext) -> Iterator[Record]:
    """The file does not quote, and captions hold quotation marks, so only tabs divide cells."""
    dataset = context.dataset("pp-flickr-tsv", file)
    lines = ((number, line) for number, line in enumerate(file.lines(), 1) if not line.isspace())
    header = next(filter(_COLUMNS.issubset, (_headings(line) for _, line in lines)), None)
    if not header:
        raise BadRecord("no header was found", "Keep the published first line.")
    captions: dict[str, tuple[int, str, list[_Attachment]]] = {}
    for number, line in lines:
        with context.guard(file, f"line {number}"):
            cells = dict(zip(header, map(str.strip, line.split("\t")), strict=False))
            if not cells.keys() >= _COLUMNS:
                raise BadRecord(f"the row has {len(cells)} cells and the header {len(header)}")
            words = [(cells[f"{word}_index"], cells[word]) for word in _WORDS]
            attachment = _Attachment(*msgspec.convert(words, list[tuple[int, str]], strict=False))
            captions.setdefault(cells["id"], (number, cells["sentence"], []))[2].append(attachment)
    for name, (number, sentence, attachments) in captions.items():
        with context.guard(file, f"line {number}"):
            tokens = _without_empty_tokens(_tokens(sentence, attachments), attachments)
            document = _caption(name, tokens, attachments, dataset, context)
            document.datasets[dataset] = context.split(file)
            yield document


def _tokens(sentence: str, attachments: list[_Attachment]) -> list[str]:
    """Indices count "in front of" as one token, but the sentence has only spaces. So words are
    grouped until each named token stands at its index."""
    named = sorted({word for each in attachments for word in msgspec.structs.astuple(each)})
    # The indices also count the empty tokens between spaces in a row.
    words = sentence.split(" ")
    tokens: list[str] = []
    for index, token in named:
        if index < len(tokens):
            continue
        parts, gap = token.split() or [token], index - len(tokens)
        found = (at for at in range(gap, len(words)) if words[at : at + len(parts)] == parts)
        if (at := next(found, None)) is None:
            if words[gap : gap + 1] != ["_".join(parts)]:
                raise BadRecord(f"{token[:40]!r} is not word {index} of the sentence")
            at, parts = gap, parts[:1]
        before = _compounded(words[:at], gap)
        tokens += [*before, " ".join(words[at : at + len(parts)])]
        words = words[at + len(parts) :]
    return tokens + words


def _without_empty_tokens(tokens: list[str], attachments: list[_Attachment]) -> list[str]:
    """The tokens that are words, with the attachments' indices moved to match."""
    empty = [at for at, token in enumerate(tokens) if not token]
    for attachment in attachments if empty else ():
        for role in attachment.__struct_fields__:
            index, word = getattr(attachment, role)
            setattr(attachment, role, (index - bisect_left(empty, index), word))
    return list(filter(None, tokens))


def _compounded(words: list[str], count: int) -> list[str]:
    """The words as `count` tokens, by joining those that end a compound preposition."""
    if words and not count:
        raise BadRecord(f"the indices leave no room for {' '.join(words)[:40]!r}")
    tokens = list(words)
    for ending in (r"(in front|on top) of$", r"\w (to|of|from|with)$", ""):
        if not ending and len(tokens) > count:
            # Or else the file's indices count only words.
            tokens = _without_last_blanks(tokens, len(tokens) - count)
        at = len(tokens) - 1
        while at > 0 and len(tokens) > count:
            if re.search(ending, " ".join(tokens[max(at - 2, 0) : at + 1]).lower()):
                tokens[at - 1 : at + 1] = [f"{tokens[at - 1]} {tokens[at]}"]
            at -= 1
    return tokens


def _without_last_blanks(tokens: list[str], most: int) -> list[str]:
    blanks = [at for at, token in enumerate(tokens) if not token][-most:]
    return [token for at, token in enumerate(tokens) if at not in blanks]


def _recognise_json(head: Head) -> bool:
    return head.has("words", "attachments", "silver_governor")


def _language(file: InputFile) -> str:
    text = Head(file).text.lower()
    uses = {language: len(re.findall(words, text)) for language, (_, words) in _LANGUAGES.items()}
    for language, (name, _) in _LANGUAGES.items():
        if re.search(name, file.name.lower()) or uses[language] > 0.9 * sum(uses.values()):
            return language
    raise BadRecord("it is not clear which language it is in", "Put fr or de in the file's name.")


def _read_json(file: InputFile, context: LoadContext) -> Iterator[Record]:
    language = _language(file)
    dataset = context.dataset(f"pp-flickr-{language}", file)
    for place, name, raw in json_members(file):
        with context.guard(file, place):
            record = msgspec.json.decode(raw, type=_Translation)
            listed = record.attachments
            attachments = listed if isinstance(listed, list) else [listed]
            document = _caption(name, record.words, attachments, dataset, context)
            (text,), (graph,) = document.texts, document.graphs
            text.language = language
            text.original = text_ref(context.options.dataset or "pp-flickr", text.id)
            text.id += f".{language}"
            graph.text, document.datasets[dataset] = text.ref, context.split(file)
            yield document


def _write_json(records: Iterable[Record], target: Path) -> None:
    taken: set[str] = set()
    with output(target) as file:
        for document, graph in graphs_in(records, "syntax"):
            name = re.sub(r"\.[a-z]{2}$", "", caption_name(document, graph))
            file.write(",\n" if taken else "{")
            claim(taken, name, document)
            file.write(f"{_encode(name).decode()}:{_encode(_translation(graph)).decode()}")
        file.write("}\n")


def _translation(graph: Graph) -> _Translation:
    words = [next(iter(node.names), "") for node in graph.nodes]
    parsed = {edge.subject: edge.object for edge in graph.edges if edge.label != ATTACHMENT}
    attachments = msgspec.convert(graph.extra.get("unaligned", []), list[_Attachment])
    partial = {attachment.preposition[0] for attachment in attachments}
    for edge in graph.edges:
        if edge.label == ATTACHMENT and edge.subject not in partial:
            indices = (edge.subject, edge.object, parsed.get(edge.subject))
            attachments.append(
                _Attachment(*((at, "" if at is None else words[at]) for at in indices))
            )
    return _Translation(words, attachments[0] if len(attachments) == 1 else attachments)


TSV = Format("pp-flickr-tsv", _recognise_tsv, each_file(_read_tsv))
JSON = Format("pp-flickr-json", _recognise_json, each_file(_read_json), _write_json)
