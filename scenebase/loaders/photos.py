"""Pictures on disk: where they are and how large."""

import hashlib
import os
import shutil
import tempfile
import warnings
from pathlib import Path

from scenebase.lexicon import cache_folder
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile
from scenebase.loaders.job import Job
from scenebase.schema import Picture

_ORIENTATION = 0x0112


def picture_named(name: str, file: InputFile, job: Job) -> Picture | None:
    """The picture that a file names, by URL or by a path relative to that file."""
    if name.lower().startswith(("http://", "https://")):
        return Picture(url=name)
    path = os.path.normpath(Path(file.folder, name.replace("\\", "/")))
    if Path(path).suffix.lower() not in PICTURE_SUFFIXES or "\0" in path:
        job.count("image paths that name no picture, left out")
        return None
    job.used.add(path)
    if member := job.by_path.get(path):
        return measured(on_disk(member, job), job)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        job.count("pictures not found")
        return Picture(path=path)
    return measured(path, job)


def on_disk(file: InputFile, job: Job) -> str:
    """A path that can be opened later. A picture in an archive is copied out to get one."""
    if not file.packed:
        return file.path
    folder = (job.options.pictures or cache_folder() / "pictures").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with file.open() as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()[:32]  # type: ignore[arg-type]
    target = folder / digest[:2] / f"{digest}{file.suffix}"
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy, file.open() as stream:
            shutil.copyfileobj(stream, copy)
        Path(copy.name).replace(target)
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
