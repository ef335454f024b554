"""Pictures on disk: where they are and how large."""

import os

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile, file_at
from scenebase.loaders.metadata import Metadata, embedded_metadata
from scenebase.schema import Picture
from scenebase.support.cache import cache_folder
from scenebase.support.picture_folder import PictureFolder, named_by_content

_MAX_PICTURE = 512 << 20


def is_url(name: str) -> bool:
    return name[:8].lower().startswith(("http://", "https://"))


def has_picture_suffix(name: str) -> bool:
    return f".{name.rpartition('.')[2].lower()}" in PICTURE_SUFFIXES


def picture_named(name: str, file: InputFile, context: LoadContext) -> Picture | None:
    """The picture that a file names, by URL or by a path relative to that file."""
    if not (found := beside(name, file, context)):
        return absent_picture(name, file, context)
    context.named.setdefault(found.path, None)
    context.listed.add(found.root)
    return examined(found, context)[0]


def absent_picture(name: str, file: InputFile, context: LoadContext) -> Picture | None:
    """What is known of a picture that is not on disk. Its path is kept, to be re-rooted."""
    if is_url(name):
        return Picture(url=name)
    if not has_picture_suffix(name) or "\0" in name:
        context.count("image paths that name no picture, left out")
        return None
    context.count("pictures not found")
    return Picture(path=file.beside(name.replace("\\", "/")))


def is_there(name: str, file: InputFile, context: LoadContext) -> bool:
    return beside(name, file, context) is not None


def beside(name: str, file: InputFile, context: LoadContext) -> InputFile | None:
    """The picture at a path relative to a file."""
    if is_url(name) or not has_picture_suffix(name):
        return None
    path = file.beside(name.replace("\\", "/"))
    if path in context.by_path:
        return context.by_path[path]
    return file_at(path) if os.path.isfile(path) else None  # noqa: PTH113 (never raises)


def locate(
    name: str, file: InputFile, context: LoadContext, split: str | None = None
) -> InputFile | None:
    """The picture that a file names, beside that file or in a folder of pictures."""
    if is_url(name):
        return None
    return beside(name, file, context) or context.finder.find(name, file, split)


def on_disk(file: InputFile, context: LoadContext) -> str:
    """A path that can be opened later. A picture in an archive is copied out to get one."""
    if not file.packed:
        return file.path
    with file.open() as stream:
        content = stream.read(_MAX_PICTURE)
    if len(content) == _MAX_PICTURE:
        raise BadRecord(f"{file.name} is larger than {_MAX_PICTURE >> 20} MB", "Unpack it first.")
    folder = context.options.pictures or cache_folder() / "pictures"
    target = PictureFolder(folder.absolute()).put(named_by_content(content, file.suffix))
    context.count("pictures unpacked from archives", file.path not in context.used)
    context.used.add(file.path)
    return str(target)


def examined(file: InputFile, context: LoadContext) -> tuple[Picture | None, Metadata]:
    """A picture with its size as it is shown, or None if the file is none; and what it says."""
    from scenebase.support.pictures import UnreadablePicture, picture_header, upright_size

    path = on_disk(file, context)
    context.used.add(file.path)
    try:
        with picture_header(path) as image:
            width, height = upright_size(image)
            return Picture(path=path, width=width, height=height), embedded_metadata(image)
    except UnreadablePicture:
        context.count("pictures that cannot be read, left out")
        context.note("unreadable picture", f"{file} cannot be read as a picture.")
        return None, Metadata()
