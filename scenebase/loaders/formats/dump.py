"""The lossless dump: JSON Lines with a record of the model on each line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.output import output
from scenebase.schema import Document, Lookup, Record, Source
from scenebase.schema.source import PictureFile

_LONGEST_LINE = 700 << 20
"""Room for the largest picture that an archive may hold, in Base64."""


class _Start(msgspec.Struct, tag="scenebase"):
    version: Literal[1]


class _End(msgspec.Struct, tag="end"):
    """Without it, a dump that was cut at the end of a line would pass for a whole one."""


_decode = msgspec.json.Decoder(Document | Source | Lookup | PictureFile | _Start | _End).decode


def _recognise(head: Head) -> bool:
    return head.starts_like(
        r'\{\s*"type"\s*:\s*"(scenebase|document|source|lookup)"\s*,\s*"(version|key|name|source)"'
    )


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    if context.options.dataset:
        raise BadRecord("a dump names its own datasets and runs", "Leave out --dataset and --run.")
    awaits_end = False
    for number, line in enumerate(file.lines(_LONGEST_LINE), 1):
        if line.isspace():
            continue
        with context.guard(file, f"line {number}"):
            match record := _decode(line):
                case _Start() | _End():
                    awaits_end = isinstance(record, _Start)
                    continue
                case Document():
                    _check(record)
                    for name in record.datasets:
                        context.dataset(name, file)
            yield record
    if awaits_end:
        raise BadRecord("the dump is cut short", "Export or copy it again.")


def _check(document: Document) -> None:
    collection, _, identifier = document.key.partition(":")
    if not collection or not identifier or "#" in document.key:
        raise BadRecord(f"the key {document.key[:80]!r} is not a collection and an id, as in vg:1")
    for graph in document.graphs:
        nodes = range(len(graph.nodes))
        if not all(edge.subject in nodes and edge.object in nodes for edge in graph.edges):
            raise BadRecord(f"an edge of the graph {graph.ref} ends at no node")


def _write(records: Iterable[Record], target: Path) -> None:
    encode = msgspec.json.Encoder().encode
    with output(target) as file:
        for part in ([_Start(1)], records, [_End()]):
            file.writelines(encode(record).decode() + "\n" for record in part)


FORMAT = Format("jsonl", _recognise, each_file(_read), _write)
