"""What the readers of one load share: options, the report, and the other files."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

import msgspec

from scenebase.loaders.files import InputFile, find_files
from scenebase.loaders.finding import PictureFinder
from scenebase.loaders.options import LoadReport, ReadOptions
from scenebase.schema import InputError
from scenebase.schema.notation import NotationError
from scenebase.support.lazy import cached_property

if TYPE_CHECKING:
    from scenebase.loaders.photo_keys import PhotoKeys

_SPLIT = re.compile(r"(?<![a-z])(train|dev|valid|val|test)(?:ing|ation)?(?![a-z])")
_REMEDY = "Correct it, or pass --skip-bad to load the rest."


class BadRecord(Exception):
    """A record is malformed. The guard around it adds its place."""

    def __init__(self, problem: str, remedy: str = _REMEDY, line: int | None = None) -> None:
        super().__init__(problem)
        self.remedy = remedy
        self.line = line


class LoadContext:
    def __init__(self, options: ReadOptions, report: LoadReport, cleanup: ExitStack) -> None:
        self.options = options
        self.report = report
        self.files: dict[str, list[InputFile]] = {}
        """By the name of their format."""
        self.format = ""
        """The one being read."""
        self.file: InputFile | None = None
        """The one being read."""
        self.named: dict[str, tuple[str, str] | None] = {}
        """The paths of the pictures that records have named, with any dataset and key."""
        self.listed: set[Path] = set()
        """Given folders whose files list their pictures, so that the others are left out."""
        self.photo_keys: PhotoKeys | None = None
        self.used: set[str] = set()
        """Paths of the files that a reader took as companions of its own."""
        self.seen = report.found
        self.unknown: list[InputFile] = []
        self._cleanup = cleanup
        self._listings: dict[str, set[str]] = {}

    def count(self, label: str, number: int = 1) -> None:
        if number:
            self.report.counts[label] += number

    def note(self, topic: str, message: str) -> None:
        """Tell the user something, once for each topic."""
        self.report.notes.setdefault(topic, message)

    def dataset(self, default: str, file: InputFile) -> str:
        """The dataset that a file feeds; asking puts the file in the report."""
        name, self.file = self.options.dataset or default, file
        fed_by = self.report.files.setdefault(name, [])
        if (entry := (str(file.root), self.format)) not in fed_by:
            fed_by.append(entry)
        return name

    def split(self, file: InputFile) -> str | None:
        """The split that the name of a corpus's file gives, or else that of its archive."""
        names = [file.name, *file.archives]
        found = next(filter(None, (_SPLIT.search(name.lower()) for name in names)), None)
        return self.options.split or (found[1] if found else None)

    def guard(self, file: InputFile, place: str | None = None) -> "_Guard":
        """Turns what goes wrong with a record, or a whole file, into an error or a skip."""
        return _Guard(self, file, place)

    def fail(self, error: InputError, *, ends_file: bool = False) -> None:
        if not self.options.skip_bad:
            raise error
        message = str(error).removesuffix(f" {_REMEDY}")
        self.report.skipped.append(message + " The rest of the file was not read." * ends_file)
        self.count("records or files skipped")

    @cached_property
    def by_path(self) -> dict[str, InputFile]:
        """Every file of the load, by its path without the suffixes of compression."""
        files = [*self.unknown, *(file for files in self.files.values() for file in files)]
        return {file.beside(file.name): file for file in files}

    @cached_property
    def unclaimed(self) -> dict[tuple[str, str], InputFile]:
        """The files of no format of their own, by folder and name."""
        return {(file.folder, file.name): file for file in self.unknown}

    def names_beside(self, file: InputFile) -> set[str]:
        """The names of the files that may be a picture's sidecars. A folder is listed once."""
        if not file.given:
            return self._unclaimed_names.get(file.folder, set())
        if file.folder not in self._listings:
            try:
                names = os.listdir(file.folder)  # noqa: PTH208 (Path is slow)
            except OSError:
                names = []
            self._listings[file.folder] = {name.removesuffix(".gz") for name in names}
        return self._listings[file.folder]

    @cached_property
    def _unclaimed_names(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for file in self.unknown:
            names.setdefault(file.folder, set()).add(file.name)
        return names

    @cached_property
    def first_of_stem(self) -> dict[tuple[str, str], InputFile]:
        """Of the pictures in a folder that differ only in their suffix, the first."""
        return {(file.folder, file.stem): file for file in reversed(self.files.get("pictures", []))}

    @cached_property
    def finder(self) -> PictureFinder:
        return PictureFinder(self.files.get("pictures", []))

    def companion(self, file: InputFile, name: str) -> InputFile | None:
        """A file of a fixed name that belongs with `file`, even if the user gave only that one."""
        path = file.beside(name)
        found = self.by_path.get(path)
        for candidate in () if found or file.packed else (Path(path), Path(f"{path}.gz")):
            if not found and candidate.is_file():
                first = next(find_files(candidate, self._cleanup), None)
                if isinstance(first, InputError):
                    raise first
                found = first
        if found:
            self.used.add(found.path)
        return found


class _Guard:
    __slots__ = ("file", "context", "place")

    def __init__(self, context: LoadContext, file: InputFile, place: str | None) -> None:
        self.context = context
        self.file = file
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        place = self.place
        if error:
            self.context.report.incomplete.add(self.file.path)
        match error:
            case InputError():
                self.context.fail(error, ends_file=not place)
                return True
            case BadRecord():
                problem, remedy = str(error), error.remedy
                place = f"line {error.line}" if error.line else place
            case msgspec.DecodeError() if "invalid character" in str(error):
                problem, remedy = f"{error}; JSON has null, but no NaN or None", _REMEDY
            case msgspec.DecodeError() | NotationError():
                problem, remedy = str(error), _REMEDY
            case UnicodeError():
                problem, remedy = "the text is not UTF-8", "Save the file as UTF-8."
            case RecursionError():
                problem, remedy = "values are nested too deeply", _REMEDY
            case _:
                return False
        self.context.fail(InputError(self.file, place, problem, remedy), ends_file=not self.place)
        return True
