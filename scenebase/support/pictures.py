"""Opens a picture as a viewer shows it: upright, in sRGB, with transparency on white."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

from PIL import ExifTags, Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from scenebase.schema import ScenebaseError

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns of odd metadata and large sizes. `catch_warnings` is not safe between threads.
warnings.filterwarnings("ignore", module=r"PIL\.")

# Pillow's other readers include some that start outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)

PictureFile = str | os.PathLike[str] | IO[bytes]


class UnreadablePicture(ScenebaseError):
    """`problem` completes a sentence about the picture, as in "is missing"."""

    def __init__(self, file: PictureFile, problem: str) -> None:
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else "The picture"
        super().__init__(f"{name} {problem}. Give a JPEG, PNG, WebP, HEIC, AVIF, GIF, BMP or TIFF.")
        self.problem = problem


@contextmanager
def picture_header(file: PictureFile) -> Iterator[Image.Image]:
    """The file as Pillow opens it, with its metadata and no pixels decoded yet."""
    try:
        with Image.open(file, formats=_FORMATS) as image:
            yield image
    except FileNotFoundError as error:
        raise UnreadablePicture(file, "is missing") from error
    except Image.DecompressionBombError as error:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0)
        raise UnreadablePicture(file, f"has over {limit:,} pixels") from error
    except PermissionError as error:
        raise UnreadablePicture(file, "may not be read by this user") from error
    except _DAMAGE as error:
        raise UnreadablePicture(file, "is damaged, or is no picture") from error


def upright_size(image: Image.Image) -> tuple[int, int]:
    """The width and height at which a `picture_header` is shown."""
    # Asking a PNG for its EXIF would decode the pixels, if it has none ahead of them.
    turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (image.height, image.width) if turned else image.size


def picture_size(file: PictureFile) -> tuple[int, int]:
    """The upright width and height, without decoding any pixels."""
    with picture_header(file) as image:
        return upright_size(image)


def open_picture(file: PictureFile | Image.Image, longest_side: int | None = None) -> Image.Image:
    """RGB pixels with no metadata, shrunk if need be to `longest_side`."""
    opened = nullcontext(file.copy()) if isinstance(file, Image.Image) else picture_header(file)
    with opened as stored:
        if longest_side and (shrink := longest_side / max(stored.size)) < 1:
            # A JPEG decodes several times faster at a half, a quarter or an eighth of its size.
            stored.draft(
                None, (round(stored.width * shrink) or 1, round(stored.height * shrink) or 1)
            )
        image = _eight_bit(ImageOps.exif_transpose(stored))
        if image.has_transparency_data:
            coloured = image.convert("RGBA")
            image = Image.new("RGB", image.size, "white")
            image.paste(coloured, mask=coloured)
        elif image.mode not in ("RGB", "CMYK"):
            image = image.convert("RGB")
        if longest_side:
            image.thumbnail((longest_side, longest_side))
        image = _in_srgb(image, stored.info.get("icc_profile"))
    image.info = {}
    return image


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deeper greys at 255, which leaves them white."""
    if not image.mode.startswith(("I", "F")):
        return image
    import numpy as np

    levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0).clip(0)
    # Scanners and cameras fill 10, 12 or 14 of the bits; floats run from 0 to 1 or to 255.
    depths = (1, 255, 1023, 4095, 16383, 65535)
    white = next((depth for depth in depths if depth >= levels.max()), levels.max())
    return Image.fromarray((levels * (255 / white)).round().astype(np.uint8))


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and b"sRGB" not in profile:
        with suppress(ImageCms.PyCMSError):
            target = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, io.BytesIO(profile), target, outputMode="RGB")
                or image
            )
    return image.convert("RGB")
