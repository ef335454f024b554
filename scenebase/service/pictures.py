"""Pictures that were loaded, as upright JPEGs of a few sizes.

A file is always decoded and encoded again, so nothing but pixels leaves the server.
"""

import hashlib
from pathlib import Path
from urllib.parse import urlencode

from scenebase.schema import Picture
from scenebase.support import pictures
from scenebase.support.files import atomic_write

_SIZES = (240, 480, 960, 1600)
_RENDERING = 2
"""Raise it whenever a change of code gives a file another thumbnail."""


def picture_address(document: str, picture: Picture, size: int) -> str | None:
    if not picture.path or not Path(picture.path).is_file():
        return None
    return "/picture?" + urlencode({"document": document, "id": picture.id, "size": size})


def picture_size(picture: Picture) -> tuple[int | None, int | None]:
    if picture.width and picture.height or not picture.path:
        return picture.width, picture.height
    try:
        return pictures.picture_size(picture.path)
    except pictures.UnreadablePicture:
        return None, None


def thumbnail(picture: Picture, size: int, cache: Path) -> Path | None:
    """The cached file, or None if the picture is missing or unreadable."""
    size = next((step for step in _SIZES if step >= size), _SIZES[-1])
    source = Path(picture.path or "")
    if not source.is_file():
        return None
    identity = ascii((_RENDERING, source, source.stat().st_mtime_ns, source.stat().st_size, size))
    target = cache / "thumbnails" / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.jpg"
    if not target.exists():
        try:
            image = pictures.open_picture(source, size)
        except pictures.UnreadablePicture:
            return None
        with atomic_write(target) as draft:
            image.save(draft, "JPEG", quality=80)
    return target
