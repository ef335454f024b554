"""Pictures that were loaded, as upright JPEGs of a few sizes.

A file is always decoded and encoded again, so nothing but pixels leaves the server.
"""

import hashlib
import io
import uuid
from pathlib import Path
from urllib.parse import urlencode

from PIL import Image, ImageOps

from scenebase.schema import Picture

_SIZES = (240, 480, 960, 1600)
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")


def picture_address(document: str, picture: Picture, size: int) -> str | None:
    if not picture.path or not Path(picture.path).is_file():
        return None
    return "/picture?" + urlencode({"document": document, "id": picture.id, "size": size})


def picture_size(picture: Picture) -> tuple[int | None, int | None]:
    if picture.width and picture.height or not picture.path:
        return picture.width, picture.height
    try:
        with Image.open(picture.path, formats=_FORMATS) as image:
            turned = image.getexif().get(0x0112, 1) > 4
            return (image.height, image.width) if turned else image.size
    except (OSError, Image.DecompressionBombError):
        return None, None


def thumbnail(picture: Picture, size: int, cache: Path) -> Path | None:
    """The cached file, or None if the picture is missing or unreadable."""
    size = next((step for step in _SIZES if step >= size), _SIZES[-1])
    source = Path(picture.path or "")
    if not source.is_file():
        return None
    identity = ascii((source, source.stat().st_mtime_ns, source.stat().st_size, size))
    target = cache / "thumbnails" / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.jpg"
    if not target.exists():
        encoded = io.BytesIO()
        try:
            with Image.open(source, formats=_FORMATS) as image:
                image.thumbnail((size, size))
                upright = ImageOps.exif_transpose(image).convert("RGB")
                upright.save(encoded, "JPEG", quality=80, comment=b"")
        except (OSError, ValueError, Image.DecompressionBombError):
            return None
        target.parent.mkdir(exist_ok=True)
        partial = target.with_name(uuid.uuid4().hex)
        partial.write_bytes(encoded.getvalue())
        partial.replace(target)
    return target
