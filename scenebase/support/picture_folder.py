"""Pictures of which the store has the only file: those out of archives, and uploads.

They are named by their content, so a store that was moved or restored finds them in its own folder.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scenebase.schema import Document, Picture, ScenebaseError
from scenebase.schema.source import PictureFile
from scenebase.support.files import atomic_write

_NAME = r"[0-9a-f]{32}\.\w{1,5}"
_KEPT = re.compile(rf"[/\\]pictures[/\\][0-9a-f]{{2}}[/\\]({_NAME})\Z", re.ASCII)


def kept_name(picture: Picture) -> str | None:
    """The file's name, if it lies in the folder of this or any other store."""
    found = _KEPT.search(picture.path) if picture.path else None
    return found[1] if found else None


def named_by_content(content: bytes, suffix: str) -> PictureFile:
    digest = hashlib.sha256(content).hexdigest()[:32]
    is_usual = re.fullmatch(_NAME, digest + suffix, re.ASCII)
    return PictureFile(digest + (suffix if is_usual else ".image"), content)


class PictureFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def localise(self, document: Document) -> None:
        """Point a document at this store's copies of its pictures."""
        for picture, own in self._kept(document):
            if picture.path != str(own) and own.exists():
                picture.path = str(own)

    def adopt(self, document: Document) -> None:
        """Copy the pictures that lie in another store, which may delete them."""
        for picture, own in self._kept(document):
            if not own.exists() and os.access(picture.path or "", os.R_OK):
                with self._writing(own) as draft:
                    shutil.copyfile(picture.path or "", draft)

    def files(self, document: Document) -> Iterator[PictureFile]:
        for picture, own in self._kept(document):
            if file := next(filter(Path.is_file, (own, Path(picture.path or ""))), None):
                yield PictureFile(own.name, file.read_bytes())

    def put(self, file: PictureFile) -> Path:
        if not re.fullmatch(_NAME, file.name, re.ASCII):
            raise ScenebaseError(
                f"{file.name[:80]!r} is not the name of a stored picture. Make the backup again."
            )
        if not (own := self._path(file.name)).exists():
            with self._writing(own) as draft:
                draft.write_bytes(file.content)
        return own

    def stored(self) -> list[Path]:
        return [file for file in self.folder.glob("??/*") if _KEPT.search(str(file))]

    def _kept(self, document: Document) -> Iterator[tuple[Picture, Path]]:
        for picture in document.pictures:
            if name := kept_name(picture):
                yield picture, self._path(name)

    def _path(self, name: str) -> Path:
        return self.folder / name[:2] / name

    @contextmanager
    def _writing(self, target: Path) -> Iterator[Path]:
        try:
            with atomic_write(target) as draft:
                yield draft
        except OSError as error:
            raise ScenebaseError(
                f"A picture cannot be saved in {self.folder}: {error.strerror}. "
                "Check that it is writable and has disk space."
            ) from error
