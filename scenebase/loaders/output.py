"""What writers share."""

import gzip
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from scenebase.schema import Document, Graph, Record, ScenebaseError
from scenebase.schema.graph import GraphKind
from scenebase.support.files import atomic_write


@contextmanager
def output(target: Path) -> Iterator[IO[str]]:
    """A text file that takes its name only once it is whole; gzipped if that ends in `.gz`."""
    if target.exists() and not target.is_file():
        # A pipe or device, such as /dev/stdout, must not be replaced.
        with target.open("w", encoding="utf-8", newline="") as device:
            yield device
        return
    with atomic_write(target) as draft, draft.open("wb") as file:
        stream = gzip.GzipFile("", "wb", 6, file, 0) if target.suffix == ".gz" else file
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as text:
            yield text


def documents_in(records: Iterable[Record]) -> Iterator[Document]:
    return (record for record in records if isinstance(record, Document))


def graphs_in(
    records: Iterable[Record], kind: GraphKind | None = None, *, with_authors: bool = False
) -> Iterator[tuple[Document, Graph]]:
    """The graphs that a format can hold. Finding none is an error, and not an empty file."""
    found = False
    for document in documents_in(records):
        if kind and not with_authors:
            check_one_author(document, kind)
        for graph in document.graphs:
            if kind in (None, graph.kind):
                found = True
                yield document, graph
    if not found:
        raise ScenebaseError(
            f"The selection has no {kind + ' ' if kind else ''}graph to write. "
            "Choose another dataset, run or format."
        )


def check_one_author(document: Document, kind: GraphKind) -> None:
    """For a format that cannot say whose a graph is."""
    authors: dict[str | None, set[str]] = {}
    for graph in document.graphs:
        if graph.author and graph.kind == kind:
            authors.setdefault(graph.text, set()).add(graph.author)
    if several := next((names for names in authors.values() if len(names) > 1), None):
        raise ScenebaseError(
            f"{document.key} was annotated by {' and '.join(sorted(several))}, and this format "
            "holds one graph of each thing. Choose with --annotator."
        )


def file_name(identifier: str) -> str:
    """An id as the name of a file that stays in its folder; different ids get different names."""
    return re.sub(r'^\.|[%/\\:*?"<>|\x00-\x1f]', lambda mark: f"%{ord(mark[0]):02X}", identifier)


def claim(taken: set[str], name: str, document: Document) -> None:
    """Refuse to write two graphs where a format has room for one."""
    if name in taken:
        raise ScenebaseError(
            f"{document.key} has several graphs where this format holds one. "
            "Select one dataset or run."
        )
    taken.add(name)
