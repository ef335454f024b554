"""From paths to records: find the files, tell their formats, and run the readers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from scenebase.loaders import containers
from scenebase.loaders.columns import Columns, chosen_columns
from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile, find_files
from scenebase.loaders.format import Format, Head, Part, Records
from scenebase.loaders.formats import pascal_voc, yolo
from scenebase.loaders.headers import header_test, unknown_table
from scenebase.loaders.jsonstream import json_stream
from scenebase.loaders.options import LoadReport, ReadOptions
from scenebase.loaders.registry import FORMATS, format_named
from scenebase.loaders.sidecars import text_names
from scenebase.schema import Document, InputError, Record, ScenebaseError

Paths = str | Path | Iterable[str | Path] | Any
"""Files, folders and archives, or Arrow tables and data frames."""

_DATA_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl")


def read(
    paths: Paths, options: ReadOptions | None = None, report: LoadReport | None = None
) -> Iterator[Record]:
    """Stream parts of documents, lookups and, from dumps, sources; `report` fills meanwhile."""
    for record in read_parts(paths, options or ReadOptions(), report or LoadReport()):
        yield record.document if isinstance(record, Part) else record


def read_parts(paths: Paths, options: ReadOptions, report: LoadReport) -> Records:
    """As `read`, with each part of a document in a `Part`."""
    if options.dataset is not None and not re.fullmatch("[^/#:]+", options.dataset):
        raise ScenebaseError(
            f"{options.dataset!r} cannot name a dataset. Choose a name without '/', '#' or ':'."
        )
    single = isinstance(paths, str | Path) or containers.is_table_in_memory(paths)
    given: Any = [paths] if single else paths
    with ExitStack() as cleanup:
        context = LoadContext(options, report, cleanup)
        for path in given:
            if containers.is_table_in_memory(path):
                _add_table(containers.table_in_memory(path), context)
            else:
                _sort_files(_locate(path), context, cleanup)
        for format in FORMATS.values():
            if format.read and format.name in context.files:
                context.format = format.name
                yield from _counted(format.read(context.files[format.name], context), context)
        _report_ignored(context)


def _add_table(file: InputFile, context: LoadContext) -> None:
    if not context.options.dataset:
        raise ScenebaseError('A table in memory has no name. Say dataset="NAME".')
    if not header_test(file, chosen := chosen_columns(context.options.columns)):
        raise unknown_table(file) or ScenebaseError("The table has no columns. Add id and text.")
    # A later table with the same kinds of column is taken for a new version of this one.
    tables = context.files.setdefault("table", [])
    kinds = Columns(containers.top_rows(file)[0], chosen).kinds()
    name = f"table of {', '.join(kinds)}" + f" for {context.options.split}" * bool(
        context.options.split
    )
    path = Path.cwd() / (name + f" ({len(tables) + 1})" * bool(tables)).replace("/", " ")
    tables.append(replace(file, path=str(path), root=path))


def _locate(path: str | Path) -> Path:
    if str(path) == "visual-genome" and not Path(path).exists():
        from scenebase.loaders.download import download_visual_genome

        return download_visual_genome()
    return Path(path)


def _sort_files(path: Path, context: LoadContext, cleanup: ExitStack) -> None:
    forced = format_named(context.options.format, "read") if context.options.format else None
    skipped = len(context.report.skipped)
    files = []
    for found in find_files(path, cleanup):
        if isinstance(found, InputError):
            context.fail(found)
        else:
            files.append(found)
    if len(files) == 1 and files[0].given and files[0].suffix in (".yaml", ".yml"):  # noqa: SIM102
        if yolo.is_settings(Head(files[0])):
            return _sort_files(files[0].root.parent, context, cleanup)
    pictures = (file for file in files if file.suffix in PICTURE_SUFFIXES)
    sidecars = {(file.folder, name) for file in pictures for name in text_names(file)}
    known = 0
    for file in files:
        if file.path in context.seen:
            known += 1
            continue
        context.seen.add(file.path)
        with context.guard(file):
            if (file.folder, file.name) in sidecars:
                format = yolo.FORMAT if yolo.recognise(Head(file)) else None
            else:
                format = forced if forced and file.given else _recognise(file, forced, context)
            (context.files.setdefault(format.name, []) if format else context.unknown).append(file)
            known += format is not None
    if not known and len(context.report.skipped) == skipped:
        context.fail(_unknown_format(path, files))
    return None


def _recognise(file: InputFile, forced: Format | None, context: LoadContext) -> Format | None:
    if file.suffix in PICTURE_SUFFIXES:
        return FORMATS["pictures"]
    chosen = chosen_columns(context.options.columns)
    if containers.is_binary(file) or chosen:
        fits = header_test(file, chosen)
        if containers.is_binary(file) or (fits and (file.given or not header_test(file, {}))):
            return FORMATS["table"] if fits else None
    head = Head(file)
    found = next(
        (each for each in FORMATS.values() if each.recognise and each.recognise(head)), None
    )
    if not found and "\0" in head.text[:4] and (file.given or file.suffix in _DATA_SUFFIXES):
        with file.open() as stream:
            if stream.read(2) in (b"\xff\xfe", b"\xfe\xff"):
                next(file.lines())  # It names the encoding in its error.
    if not found and head.whole and head.opening and file.suffix == ".json":
        # A download may have stopped before the keys that would show its format.
        with json_stream(file) as stream:
            while stream.peek():
                stream.value()
    # In a folder, a forced format claims what looks like data, and leaves the README alone.
    return forced if forced and (found or head.opening) else found


def _report_ignored(context: LoadContext) -> None:
    ignored = [file for file in context.unknown if file.path not in context.used]
    if "pascal-voc" in context.files:
        ignored = [file for file in ignored if not pascal_voc.is_list(file)]
    context.report.ignored += [file.path for file in ignored]
    context.count("files of no known format", len(ignored))
    if error := next(filter(None, map(unknown_table, ignored[:100])), None):
        context.note("unknown table", str(error))


def _unknown_format(path: Path, files: list[InputFile]) -> InputError:
    if path.is_file() and not path.stat().st_size:
        return InputError(path, None, "the file is empty", "Download or save it again.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        return InputError(path, None, "such workbooks are not read", "Save it as .xlsx or CSV.")
    return next(filter(None, map(unknown_table, files[:100])), None) or InputError(
        path,
        None,
        "it is in no known format" if path.is_file() else "it holds no file of a known format",
        "Your own data loads from UTF-8 CSV or JSON Lines with the columns id and any of image, "
        "text and graph. Otherwise name the format with --format: "
        f"{', '.join(sorted(name for name, format in FORMATS.items() if format.read))}.",
    )


def _counted(records: Records, context: LoadContext) -> Records:
    texts = nodes = edges = 0
    for record in records:
        if isinstance(record, Document):
            assert context.file, "A reader asks for a file's dataset before it yields."
            record = Part(record, context.file, by_position=not FORMATS[context.format].has_ids)
        if isinstance(record, Part):
            texts += len(record.document.texts)
            for graph in record.document.graphs:
                nodes += len(graph.nodes)
                edges += len(graph.edges)
        yield record
    context.count("texts read", texts)
    context.count("nodes read", nodes)
    context.count("edges read", edges)
