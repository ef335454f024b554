"""Pictures on disk: where they are and how large."""

import hashlib
import os
import tempfile
import warnings
from pathlib import Path

from scenebase.lexicon import cache_folder
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile
from scenebase.loaders.job import BadRecord, Job
from scenebase.schema import Picture, ScenebaseError

_ORIENTATION = 0x0112
_MAX_PICTURE = 512 << 20


def picture_named(name: str, file: InputFile, job: Job) -> Picture | None:
    """The picture that a file names, by URL or by a path relative to that file."""
    if name.lower().startswith(("http://", "https://")):
        return Picture(url=name)
    path = _path_from(file, name)
    if f".{path.rpartition('.')[2].lower()}" not in PICTURE_SUFFIXES or "\0" in path:
        job.count("image paths that name no picture, left out")
        return None
    job.used.add(path)
    if not is_there(name, file, job):
        job.count("pictures not found")
        return Picture(path=path)
    return measured(on_disk(job.by_path[path], job) if path in job.by_path else path, job)


def is_there(name: str, file: InputFile, job: Job) -> bool:
    path = _path_from(file, name)
    return path in job.by_path or os.path.isfile(path)  # noqa: PTH113 (never raises)


def _path_from(file: InputFile, name: str) -> str:
    return file.beside(name.replace("\\", "/"))


def on_disk(file: InputFile, job: Job) -> str:
    """A path that can be opened later. A picture in an archive is copied out to get one."""
    if not file.packed:
        return file.path
    folder = (job.options.pictures or cache_folder() / "pictures").absolute()
    with file.open() as stream:
        content = stream.read(_MAX_PICTURE)
    if len(content) == _MAX_PICTURE:
        raise BadRecord(f"{file.name} is larger than {_MAX_PICTURE >> 20} MB", "Unpack it first.")
    digest = hashlib.sha256(content).hexdigest()[:32]
    target = folder / digest[:2] / f"{digest}{file.suffix}"
    if not target.exists():
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
                copy.write(content)
            Path(copy.name).replace(target)
        except OSError as error:
            raise ScenebaseError(
                f"{file} cannot be unpacked into {folder}: {error.strerror}. Make room there."
            ) from error
    job.count("pictures unpacked from archives")
    return str(target)


def measured(path: str, job: Job) -> Picture | None:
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
        job.count("pictures that cannot be read, left out")
        return None
    return Picture(path=path, width=width, height=height)
