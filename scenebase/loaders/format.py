"""What a format is, and the start of a file, by which one is recognised."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.schema import Document, Record
from scenebase.support.lazy import cached_property

_HEAD_SIZE = 1 << 16
_JSON_KEY = re.compile(r'"([^"\\]{1,80})"\s*:')
_JSON_OPENING = re.compile(r'\[\s*[\[{"\d\]]|\{\s*["}]')


class Head:
    """The first 64 kB of a file."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        with file.open() as stream:
            start = stream.read(_HEAD_SIZE)
        self.text = start.decode("utf-8-sig", "replace").replace("\r", "\n").lstrip()
        self.whole = len(start) < _HEAD_SIZE

    @cached_property
    def opening(self) -> str:
        """The first two marks of JSON, such as `[{`; empty for other text."""
        found = _JSON_OPENING.match(self.text)
        return found[0][0] + found[0][-1] if found else ""

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of JSON objects, at any depth."""
        return frozenset(_JSON_KEY.findall(self.text) if self.opening else ())

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank, unless the file is JSON."""
        lines = [] if self.opening else re.split(r"\n+", self.text, maxsplit=50)[:50]
        return [line for line in lines if line.strip()]

    def has(self, *keys: str) -> bool:
        return self.keys.issuperset(keys)

    def starts_like(self, pattern: str) -> bool:
        return re.match(pattern, self.text) is not None


@dataclass(slots=True)
class Part:
    """What one file says of a document, with what a store needs in order to place it.

    A reader may yield a bare document instead, for the file whose dataset it last asked for.
    """

    document: Document
    file: InputFile
    by_picture: bool = False
    """Whether its key comes from its picture, so that any document of that picture is the same."""
    by_position: bool = False
    """Whether its key stands for no more than a place in the file."""
    former_keys: tuple[str, ...] = ()
    """The keys that an earlier load of the file may have given it."""
    default_fields: Collection[str] = ()
    """The fields that come from a photo's metadata, and give way to those of any other file."""
    other_files: dict[str, InputFile] = field(default_factory=dict)
    """Where it joins several files: the file of a text or graph by its `ref`, and that of a part
    of a graph by the part's name."""


Records = Iterator[Record | Part]


@dataclass(frozen=True)
class Format:
    name: str
    recognise: Callable[[Head], bool] | None = None
    read: Callable[[list[InputFile], LoadContext], Records] | None = None
    """Takes all of a load's files of this format, since some only make sense together."""
    write: Callable[[Iterable[Record], Path], None] | None = None
    has_ids: bool = True
    """False where records have only their place in the file."""


def each_file(
    read: Callable[[InputFile, LoadContext], Records],
) -> Callable[[list[InputFile], LoadContext], Records]:
    """A format's reader, for files that are read one by one."""

    def read_all(files: list[InputFile], context: LoadContext) -> Records:
        for file in files:
            context.file = file
            with context.guard(file):
                yield from read(file, context)

    return read_all
