"""The splits that the names of users' files and folders give."""

import re

from scenebase.loaders.files import InputFile

_SPLIT = r"(train|validation|valid|val|dev|test)(?:ing)?(?:\d{4})?"
_SPLIT_FOLDER = re.compile(_SPLIT, re.IGNORECASE)
# `train_station.csv` and `test-photos.csv` name no split.
_SPLIT_FILE = re.compile(
    rf"(?:.*[-_.])?{_SPLIT}(?:[-_.](?:\d.*|captions?|annotations?|labels?|(?:meta)?data|set))?",
    re.IGNORECASE,
)


def folder_split(file: InputFile) -> str | None:
    """The split that the nearest of a file's folders names, from the loaded one down."""
    return split_in(file.folder[len(str(file.root.parent)) :] or file.root.parent.name)


def split_in(folders: str) -> str | None:
    names = reversed(re.split(r"[/\\]", folders))
    found = next(filter(None, map(_SPLIT_FOLDER.fullmatch, names)), None)
    return found[1].lower() if found else None


def own_split(file: InputFile) -> str | None:
    """The split that the name of a user's file gives, or else its folders."""
    found = _SPLIT_FILE.fullmatch(file.stem)
    return found[1].lower() if found else folder_split(file)
