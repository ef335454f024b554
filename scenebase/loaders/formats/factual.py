"""FACTUAL's CSV files of region captions with graphs, in the plain form and the one with ids."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head
from scenebase.loaders.keys import document_key
from scenebase.loaders.output import graphs_in, output
from scenebase.loaders.rows import find_header, table_rows, whole_id
from scenebase.loaders.spelling import as_written, spelled_graph
from scenebase.schema import Document, InputError, Record, Text
from scenebase.support.spreadsheets import CsvWriter

_COLUMNS = ["image_id", "region_id", "caption", "scene_graph"]
_MARKS_OF_IDS = re.compile(r", ?p?v:|[a-z]:\d+ ?[,)]")


def _fits(columns: list[str]) -> bool:
    return set(_COLUMNS) <= set(columns)


def _recognise(head: Head) -> bool:
    return find_header(head.lines, _fits) is not None


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Record]:
    seen: dict[tuple[str, str, str], InputFile] = {}
    for file in files:
        with context.guard(file):
            yield from _read_file(file, context, seen)


def _read_file(
    file: InputFile, context: LoadContext, seen: dict[tuple[str, str, str], InputFile]
) -> Iterator[Document]:
    # A caption may hold a time or a score, so one mark is not enough to tell the form by.
    head = Head(file).text
    with_ids = len(_MARKS_OF_IDS.findall(head)) > head.count("(") / 40
    dataset = context.dataset("factual-id" if with_ids else "factual", file)
    split = context.split(file)
    for place, row in table_rows(file, _fits, ", ".join(_COLUMNS)):
        with context.guard(file, place):
            if isinstance(row, InputError):
                raise row
            if missing := [column for column in _COLUMNS if column not in row]:
                raise BadRecord(f"the row has no {missing[0]}")
            key = document_key("vg", whole_id(row.pop("image_id")))
            graph = spelled_graph(row.pop("scene_graph"))
            region = identifier = whole_id(row.pop("region_id"))
            text = Text(row.pop("caption"), region, dataset, "phrase", split=split)
            repeats = 1
            # The corpus repeats a few ids. A file of no other split is left to contradict this one.
            while (other := seen.get((dataset, key, identifier))) and (
                other is file or (split and context.split(other) not in (None, split))
            ):
                repeats += 1
                identifier = f"{region}-{repeats}"
            seen[dataset, key, identifier] = file
            text.extra = {column: cell for column, cell in row.items() if cell}
            if repeats > 1:
                context.count("repeated region ids, kept apart")
                text.id, text.extra["region_id"] = identifier, region
            graph.source, graph.text, graph.split = dataset, text.ref, split
            yield Document(key, {dataset: None}, texts=[text], graphs=[graph])


def _write(records: Iterable[Record], target: Path, identifiers: bool) -> None:
    with output(target) as file:
        rows = CsvWriter(file)
        rows.writerow(_COLUMNS)
        for document, graph in graphs_in(records, "scene"):
            text = document.text_of(graph) or Text("")
            region = text.extra.get("region_id", text.id)
            rows.writerow([document.id, region, text.content, as_written(graph, identifiers)])


FORMAT = Format("factual", _recognise, _read, partial(_write, identifiers=False))
FORMAT_WITH_IDS = Format("factual-id", write=partial(_write, identifiers=True))
