"""From paths to records: find the files, tell their formats, and run the readers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile, find_files
from scenebase.loaders.format import Format, Head
from scenebase.loaders.formats.pictures import sidecar_names
from scenebase.loaders.jsonstream import json_stream
from scenebase.loaders.options import LoadReport, ReadOptions
from scenebase.loaders.registry import FORMATS, format_named
from scenebase.schema import Document, InputError, Record, ScenebaseError

Paths = str | Path | Iterable[str | Path]


def read(
    paths: Paths, options: ReadOptions | None = None, report: LoadReport | None = None
) -> Iterator[Record]:
    """Stream parts of documents, lookups and, from dumps, sources; `report` fills meanwhile."""
    options = options or ReadOptions()
    if options.dataset is not None and not re.fullmatch("[^/#:]+", options.dataset):
        raise ScenebaseError(
            f"{options.dataset!r} cannot name a dataset. Choose a name without '/', '#' or ':'."
        )
    with ExitStack() as cleanup:
        context = LoadContext(options, report or LoadReport(), cleanup)
        for path in [paths] if isinstance(paths, str | Path) else paths:
            _sort_files(_locate(path), context, cleanup)
        for format in FORMATS.values():
            if format.read and format.name in context.files:
                context.format = format.name
                yield from _counted(format.read(context.files[format.name], context), context)
        ignored = [file.path for file in context.unknown if file.path not in context.used]
        context.report.ignored += ignored
        context.count("files of no known format", len(ignored))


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
    pictures = (file for file in files if file.suffix in PICTURE_SUFFIXES)
    sidecars = {(file.folder, name) for file in pictures for name in sidecar_names(file)}
    known = 0
    for file in files:
        if file.path in context.seen:
            known += 1
            continue
        context.seen.add(file.path)
        with context.guard(file):
            if (file.folder, file.name) in sidecars:
                format = None
            else:
                format = forced if forced and file.given else _recognise(file, forced)
            (context.files.setdefault(format.name, []) if format else context.unknown).append(file)
            known += format is not None
    if not known and len(context.report.skipped) == skipped:
        context.fail(_unknown_format(path))


def _recognise(file: InputFile, forced: Format | None) -> Format | None:
    if file.suffix in PICTURE_SUFFIXES:
        return FORMATS["pictures"]
    head = Head(file)
    found = next(
        (each for each in FORMATS.values() if each.recognise and each.recognise(head)), None
    )
    if not found and head.whole and head.opening and file.suffix == ".json":
        # A download may have stopped before the keys that would show its format.
        with json_stream(file) as stream:
            while stream.peek():
                stream.value()
    # In a folder, a forced format claims what looks like data, and leaves the README alone.
    return forced if forced and (found or head.opening) else found


def _unknown_format(path: Path) -> InputError:
    if path.is_file() and not path.stat().st_size:
        return InputError(path, None, "the file is empty", "Download or save it again.")
    return InputError(
        path,
        None,
        "it is in no known format" if path.is_file() else "it holds no file of a known format",
        "Your own data loads from UTF-8 CSV or JSON Lines with the columns id and any of image, "
        "text and graph. Otherwise name the format with --format: "
        f"{', '.join(sorted(name for name, format in FORMATS.items() if format.read))}.",
    )


def _counted(records: Iterator[Record], context: LoadContext) -> Iterator[Record]:
    texts = nodes = edges = 0
    for record in records:
        if isinstance(record, Document):
            texts += len(record.texts)
            for graph in record.graphs:
                nodes += len(graph.nodes)
                edges += len(graph.edges)
        yield record
    context.count("texts read", texts)
    context.count("nodes read", nodes)
    context.count("edges read", edges)
