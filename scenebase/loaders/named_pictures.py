"""The identity of a record that has no id but the name of its picture."""

import os
import posixpath
from collections.abc import Iterable

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.keys import corpus_key, flickr_key


class PictureIds:
    """Ids are kept as files give them, unless two files give one id to different pictures.

    Then every such id in the load is the picture's path below the loaded folder.
    """

    def __init__(self, files: Iterable[InputFile]) -> None:
        roots = {str(file.root.parent if file.given else file.root) for file in files}
        self._top = os.path.commonpath(roots) if roots else ""
        self._paths: dict[tuple[str, str], str] = {}
        self.clash = False

    def add(self, dataset: str, identifier: str, path: str) -> None:
        self.clash |= self._paths.setdefault((dataset, identifier), path) != path

    def of(self, identifier: str, path: str, file: InputFile) -> str:
        if not self.clash:
            return identifier
        if file.packed:
            inner = posixpath.join(posixpath.dirname(file.relative), _below(path, file.folder))
            return posixpath.normpath(inner)
        return _below(path, self._top)


def _below(path: str, folder: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def photo_id(file: InputFile, context: LoadContext) -> str:
    """A photo's path below the loaded folder, with its suffix only where that tells it apart."""
    first = context.first_of_stem.get((file.folder, file.stem), file)
    return file.relative[: -len(file.suffix)] if first is file or file.given else file.relative


def corpus_picture(name: str, found: InputFile | None, file: InputFile) -> str | None:
    """The key of a Flickr, COCO or Visual Genome photo that a corpus's file names."""
    base = name.replace("\\", "/").rpartition("/")[2]
    folders = (found or file).folder.split(os.sep)[-2:]  # noqa: PTH206
    places = "/".join([*folders, base]), f"{file.name}/{name}"
    if file.name == "results_20130124.token":
        return f"flickr:{base.partition('.')[0]}"
    return flickr_key(base) or next(filter(None, map(corpus_key, places)), None)
