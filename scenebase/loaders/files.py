"""Files as readers see them, wherever they lie: in folders, in archives or compressed."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from scenebase.schema import InputError

MAX_EXPANSION = 200
"""Times its own size that an archive or compressed file may expand to, beyond `FREE_EXPANSION`."""
FREE_EXPANSION = 64 << 20
MAX_NESTING = 4
MAX_LINE = 64 << 20

PICTURE_SUFFIXES = frozenset(
    f".{name}"
    for name in "jpg jpeg jfif png gif webp bmp tif tiff heic heif avif".split()  # noqa: SIM905
)

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_PACKING = re.compile(r"(\.(gz|xz|bz2|tar|tgz|txz|zip))+$", re.IGNORECASE)
_DAMAGE = (
    EOFError,
    OSError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


class _Allowance:
    """How many more bytes one file on disk may expand to, through all its layers together."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.left = FREE_EXPANSION + MAX_EXPANSION * path.stat().st_size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            problem = f"it expands to more than {MAX_EXPANSION} times its size"
            raise InputError(self.path, None, problem, "If you trust it, unpack it and load that.")


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], allowance: _Allowance) -> None:
        self.stream = stream
        self.allowance = allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.stream.read(min(len(buffer), 1 << 20))
        self.allowance.spend(len(chunk))
        buffer[: len(chunk)] = chunk
        return len(chunk)


@dataclass(slots=True, eq=False)
class InputFile:
    path: str
    """Absolute. An archive counts as a folder, so the path of a member names no real file."""
    root: Path
    """The path that the user gave."""
    opener: Callable[[], Any]
    packed: bool = False
    """Whether it is a member of an archive."""
    table: Any = None
    """An Arrow table, for rows that come from memory and not from a file."""
    folder: str = field(init=False)
    name: str = field(init=False)
    """Without the suffixes of compression."""

    def __post_init__(self) -> None:
        self.folder, _, name = self.path.rpartition(os.sep)
        self.name = _PACKING.sub("", name)

    def __str__(self) -> str:
        return self.path if self.table is None else "The table"

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    @property
    def suffix(self) -> str:
        return self.name[len(self.stem) :].lower()

    def beside(self, name: str) -> str:
        """The path that `name` means, relative to this file."""
        return os.path.normpath(os.path.join(self.folder, name))  # noqa: PTH118 (Path is slow)

    @property
    def archives(self) -> list[str]:
        """The names of the archives that it lies in."""
        return list(filter(_PACKING.search, self.folder.split(os.sep))) if self.packed else []  # noqa: PTH206

    @property
    def given(self) -> bool:
        """Whether the user named this very file."""
        return self.path == str(self.root)

    @property
    def relative(self) -> str:
        """Its path below what the user gave, which stays the same when that is moved."""
        below = self.folder[len(str(self.root)) + 1 :].replace(os.sep, "/")
        path = f"{below}/{self.name}" if below else self.name
        # Zipping a folder puts the folder itself into the archive.
        return path.removeprefix(f"{root_name(self.root)}/") if self.packed else path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _explained(self), self.opener() as stream:
            yield stream

    def lines(self, longest: int = MAX_LINE) -> Iterator[str]:
        """The lines with their ends, which are always `\\n`."""
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
            for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
                if len(line) == longest:
                    problem = f"the line is longer than {longest >> 20} MB"
                    raise InputError(self, f"line {number}", problem, "Split the record.")
                if not line.isascii() and re.search("[\udc80-\udcff]", line):
                    wide = number == 1 and line.startswith(("\udcff\udcfe", "\udcfe\udcff"))
                    problem = f"the text is {'UTF-16, ' * wide}not UTF-8"
                    raise InputError(self, f"line {number}", problem, "Save the file as UTF-8.")
                yield line


def file_at(path: str) -> InputFile:
    """A file on disk that is no part of what the user gave."""
    return InputFile(path, Path(path), partial(open, path, "rb"))


def root_name(root: Path) -> str:
    """The stem of a path, as the name of a dataset."""
    name = root.name if root.is_dir() else Path(_PACKING.sub("", root.name)).stem
    return re.sub("[/#:]", "-", name) or "data"


def find_files(path: Path, cleanup: ExitStack) -> Iterator[InputFile | InputError]:
    """Every file at or below `path`, and an error for each that cannot be unpacked."""
    root = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100 (a link keeps its own name)
    if root.is_dir():
        paths = _walk(root)
    elif root.is_file():
        paths = iter([root])
    else:
        raise InputError(path, None, "there is no such file or folder", "Check the path.")
    for found in paths:
        file = InputFile(str(found), root, partial(found.open, "rb"))
        yield from _unpack(file, None, cleanup, 0)


def _walk(root: Path) -> Iterator[Path]:
    seen: set[Path] = set()
    for folder, folders, names in os.walk(root, followlinks=True, onerror=_refuse_folder):
        if (real := Path(folder).resolve()) in seen or (seen and _is_store(names)):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _hidden(name))
        paths = (Path(folder, name) for name in sorted(names) if not _hidden(name))
        yield from (path for path in paths if path.is_file())


def _is_store(names: list[str]) -> bool:
    """By default a store lies in the working folder, and it holds thumbnails and uploads."""
    return {"records.sqlite", "open.lock"}.issubset(names) or "graph.lbug" in names


def _refuse_folder(error: OSError) -> None:
    raise InputError(error.filename, None, str(error.strerror), "Check its permissions.")


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "@eaDir", "Thumbs.db")


@contextmanager
def _explained(file: InputFile) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise InputError(file, None, "it may not be read", "Check its permissions.") from error
    except _DAMAGE as error:
        problem = f"it is cut short or damaged ({error})"
        raise InputError(file, None, problem, "Download or copy it again.") from error


def _unpack(
    file: InputFile, allowance: _Allowance | None, cleanup: ExitStack, depth: int
) -> Iterator[InputFile | InputError]:
    if file.suffix in PICTURE_SUFFIXES:
        yield file
        return
    try:
        with file.open() as stream:
            magic = stream.read(262)
        opens = next(
            (opens for mark, opens in _DECOMPRESSORS.items() if magic.startswith(mark)), None
        )
        # Workbooks, model weights and the like are zip files too, but hold nothing to load.
        is_zip = magic.startswith(b"PK\x03\x04") and file.suffix not in _ZIPPED_DOCUMENTS
        if not (opens or is_zip or magic[257:] == b"ustar"):
            yield file
            return
        if depth == MAX_NESTING:
            problem = f"it is packed more than {MAX_NESTING} layers deep"
            raise InputError(file, None, problem, "Unpack it and load that.")
        allowance = allowance or _Allowance(Path(file.path))
        if opens:
            inner = [replace(file, opener=partial(_expand, file.opener, opens, allowance))]
        else:
            with _explained(file):
                archive = _seekable(file, depth, cleanup)
                members = _zip_members(archive, allowance) if is_zip else _tar_members(archive)
                inner = list(_as_files(file, members))
    except InputError as error:
        yield error
        return
    for member in inner:
        yield from _unpack(member, allowance, cleanup, depth + 1)


_ZIPPED_DOCUMENTS = frozenset(
    {".xlsx", ".xlsm", ".ods", ".docx", ".odt", ".pptx", ".pt", ".pth", ".npz"}
)
_Member = tuple[str, Callable[[], Any]]


@contextmanager
def _expand(
    opener: Callable[[], Any], opens: Callable[[IO[bytes]], Any], allowance: _Allowance
) -> Iterator[IO[bytes]]:
    with opener() as packed, opens(packed) as stream:
        yield io.BufferedReader(_Metered(stream, allowance))


def _seekable(file: InputFile, depth: int, cleanup: ExitStack) -> IO[bytes]:
    """Members are read in any order, so a compressed archive is first copied to a nameless file."""
    if depth == 0:
        return cleanup.enter_context(file.open())
    copy = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with file.open() as stream:
        shutil.copyfileobj(stream, copy, 1 << 20)
    copy.seek(0)
    return copy


def _zip_members(stream: IO[bytes], allowance: _Allowance) -> Iterator[_Member]:
    archive = zipfile.ZipFile(stream)
    for member in archive.infolist():
        # zipfile reads no more than the declared size, so the declaration can be trusted.
        allowance.spend(member.file_size)
        if not member.is_dir():
            yield member.filename, partial(_open_zip_member, archive, member)


def _open_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError as error:
        problem = "it is encrypted, or compressed in a way that cannot be read"
        raise InputError(archive.filename, member.filename, problem, "Unpack it first.") from error


def _tar_members(stream: IO[bytes]) -> Iterator[_Member]:
    archive = tarfile.TarFile(fileobj=stream)
    for member in archive:
        if member.isreg() and not member.issparse():
            yield member.name, partial(archive.extractfile, member)
    # tarfile takes a file that is cut between two members for a whole one.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError("the archive has no end mark")


def _as_files(archive: InputFile, members: Iterator[_Member]) -> Iterator[InputFile]:
    """A member's name only labels it: nothing is ever written under that name."""
    for name, opener in sorted(members, key=lambda member: member[0]):
        parts = [part for part in PurePosixPath(name).parts if part.strip("/.")]
        if parts and not any(map(_hidden, parts)):
            path = str(Path(archive.path, *parts))
            yield InputFile(path, archive.root, opener, packed=True)
