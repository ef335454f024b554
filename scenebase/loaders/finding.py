"""Finds the picture that a file names but does not lie beside, such as one in `Images/`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile, file_at
from scenebase.loaders.split_names import split_in

_PICTURE_FOLDER = re.compile(
    r"(.*[-_ ])?(jpeg)?(images?|imgs?|photos?|pictures?|pics|dataset)([-_ ].*)?"
    r"|(train|val|valid|validation|test)(\d{4})?|data",
    re.IGNORECASE,
)
_ANNOTATION_FOLDER = re.compile(r".*(annotations?|labels?|captions?|metadata|_text)", re.IGNORECASE)
_DEPTH = 3


class _Pictures:
    def __init__(self, files: Iterable[InputFile]) -> None:
        self.by_name: dict[str, list[InputFile]] = defaultdict(list)
        self.folders: set[str] = set()
        for file in files:
            self.by_name[_folded(file.name)].append(file)
            self.by_name[_folded(file.stem)].append(file)
            self.folders.add(file.folder + os.sep)
        self._holders: dict[str, bool] = {}

    def any_below(self, folder: str) -> bool:
        if folder not in self._holders:
            self._holders[folder] = any(each.startswith(folder) for each in self.folders)
        return self._holders[folder]


class PictureFinder:
    """Looks among the load's pictures and, failing that, in the usual folders near the file."""

    def __init__(self, pictures: list[InputFile]) -> None:
        self._loaded = _Pictures(pictures)
        self._roots = {file.root for file in pictures}
        self._nearby: dict[str, _Pictures] = {}

    def find(self, name: str, file: InputFile, split: str | None = None) -> InputFile | None:
        """The one picture that `name` can mean. Its letter case and suffix need not be given."""
        name = _folded(name.replace("\\", "/"))
        found = _only_match(self._loaded, name, file, split)
        if found or file.packed or file.root in self._roots:
            return found
        if file.folder not in self._nearby:
            base = _base_folder(file)
            self._nearby[file.folder] = self._nearby.get(base) or _Pictures(_walk(base, _DEPTH))
            self._nearby[base] = self._nearby[file.folder]
        return _only_match(self._nearby[file.folder], name, file, split)


def _only_match(
    pictures: _Pictures, name: str, file: InputFile, split: str | None
) -> InputFile | None:
    found = pictures.by_name.get(name.rpartition("/")[2], [])
    if not found:
        return None
    if pictures.any_below(home := file.folder + os.sep):
        # A picture that is missing from its own folder is not its namesake in another.
        found = [each for each in found if each.path.startswith(home)]
    folders = [part for part in name.split("/")[:-1] if part.strip(".")]
    split = _short(split or split_in("/".join(folders)))
    ranked = []
    for each in found:
        shared = len(os.path.commonprefix([each.folder + os.sep, home]).rpartition(os.sep)[0])
        own = [part for part in re.split(r"[/\\]", _folded(each.folder[shared:])) if part]
        own_split = _short(split_in("/".join(own)))
        agree = all(a == b for a, b in zip(reversed(own), reversed(folders), strict=False))
        if (agree or name.startswith("/") or ":" in name) and (
            own_split in (split, None) or not split
        ):
            ranked.append(((agree, shared, own_split == split), each))
    best = max((rank for rank, _ in ranked), default=None)
    winners = [each for rank, each in ranked if rank == best]
    outer = min(winners, key=lambda each: len(each.folder), default=None)
    # Archives of corpora hold their folder of pictures once more inside itself.
    inner = outer and os.path.join(outer.folder, Path(outer.folder).name)  # noqa: PTH118
    return outer if all(each is outer or each.folder == inner for each in winners) else None


def _folded(name: str) -> str:
    """macOS writes an accent as a character of its own, and ignores case as Windows does."""
    return normalize("NFC", name).lower()


def _short(split: str | None) -> str | None:
    return "val" if split in ("valid", "validation", "dev") else split


def _base_folder(file: InputFile) -> str:
    folder = Path(file.folder)
    labelled = (each for each in (folder, folder.parent) if _ANNOTATION_FOLDER.fullmatch(each.name))
    return str(next((each.parent for each in labelled), folder))


def _walk(folder: str, depth: int) -> Iterator[InputFile]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if f".{entry.name.rpartition('.')[2].lower()}" in PICTURE_SUFFIXES:
                yield file_at(entry.path)
            elif depth and _PICTURE_FOLDER.fullmatch(entry.name) and entry.is_dir():
                yield from _walk(entry.path, depth - 1)
