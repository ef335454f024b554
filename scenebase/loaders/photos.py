"""Pictures on disk: where they are and how large."""

import hashlib
import os
import warnings

from scenebase.lexicon import cache_folder
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile
from scenebase.schema import Picture, ScenebaseError
from scenebase.support.files import atomic_write

_ORIENTATION = 0x0112
_MAX_PICTURE = 512 << 20


def picture_named(name: str, file: InputFile, context: LoadContext) -> Picture | None:
    """The picture that a file names, by URL or by a path relative to that file."""
    if name.lower().startswith(("http://", "https://")):
        return Picture(url=name)
    path = _path_from(file, name)
    if f".{path.rpartition('.')[2].lower()}" not in PICTURE_SUFFIXES or "\0" in path:
        context.count("image paths that name no picture, left out")
        return None
    context.used.add(path)
    if not is_there(name, file, context):
        context.count("pictures not found")
        return Picture(path=path)
    return measured(
        on_disk(context.by_path[path], context) if path in context.by_path else path, context
    )


def is_there(name: str, file: InputFile, context: LoadContext) -> bool:
    path = _path_from(file, name)
    return path in context.by_path or os.path.isfile(path)  # noqa: PTH113 (never raises)


def _path_from(file: InputFile, name: str) -> str:
    return file.beside(name.replace("\\", "/"))


def on_disk(file: InputFile, context: LoadContext) -> str:
    """A path that can be opened later. A picture in an archive is copied out to get one."""
    if not file.packed:
        return file.path
    folder = (context.options.pictures or cache_folder() / "pictures").absolute()
    with file.open() as stream:
        content = stream.read(_MAX_PICTURE)
    if len(content) == _MAX_PICTURE:
        raise BadRecord(f"{file.name} is larger than {_MAX_PICTURE >> 20} MB", "Unpack it first.")
    digest = hashlib.sha256(content).hexdigest()[:32]
    target = folder / digest[:2] / f"{digest}{file.suffix}"
    if not target.exists():
        try:
            with atomic_write(target) as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise ScenebaseError(
                f"{file} cannot be unpacked into {folder}: {error.strerror}. Make room there."
            ) from error
    context.count("pictures unpacked from archives")
    return str(target)


def measured(path: str, context: LoadContext) -> Picture | None:
    """A picture with its size as it is shown, or None if the file is no picture."""
    from PIL import Image

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")) as image,
        ):
            width, height = image.size
            # Asking a PNG for its EXIF would decode the pixels, if it has none ahead of them.
            if "exif" in image.info and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8):
                width, height = height, width
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        context.count("pictures that cannot be read, left out")
        return None
    return Picture(path=path, width=width, height=height)
