"""A graph in FACTUAL's notation on each line; a blank line is an empty graph."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.keys import document_key
from scenebase.loaders.output import graphs_in, output
from scenebase.loaders.spelling import as_written, spelled_graph
from scenebase.schema import Document, Record


def _recognise(head: Head) -> bool:
    if not head.text:
        return head.file.given and head.file.root.stat().st_size > 0
    return head.starts_like(r"\([^()\n]*\)[ \t]*(,|\(|\n|$)")


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset(root_name(file.root), file)
    prefix = "" if file.given else f"{file.relative}/"
    for number, line in enumerate(file.lines(), 1):
        with context.guard(file, f"line {number}"):
            graph = spelled_graph(line)
            graph.source = dataset
            key = document_key(dataset, f"{prefix}{number}")
            yield Document(
                key, {dataset: context.options.split}, graphs=[graph], fields={"line": number}
            )


def _write(records: Iterable[Record], target: Path) -> None:
    with output(target) as file:
        for _, graph in graphs_in(records, "scene"):
            file.write(" ".join(as_written(graph).splitlines()) + "\n")


FORMAT = Format("graph-lines", _recognise, each_file(_read), _write, has_ids=False)
