"""Files of arrays, which are mapped into memory and so open at once whatever their size."""

import mmap
import os
import struct
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from scenebase.retrieval.index.arrays import Array
from scenebase.support.files import atomic_write

T = TypeVar("T")
_ALIGNMENT = 64
_FOOTER = struct.Struct("<QIQ")
"""Where the contents start, the checksum of all before the footer, and the file's time."""


class _Contents(msgspec.Struct):
    origin: str
    header: msgspec.Raw
    arrays: dict[str, tuple[str, tuple[int, ...], int]]
    """The type, shape and offset of each."""


def save_arrays(path: Path, origin: str, header: object, arrays: Mapping[str, Array]) -> None:
    """Replace the file in one step, so that another process reads the old one or the new.

    `origin` names whatever the arrays were derived from.
    """
    contents, checksum = _Contents(origin, msgspec.Raw(msgspec.msgpack.encode(header)), {}), 0
    # In the past, so that any later change shows, and even, which every file system can hold.
    written = int(time.time()) // 2 * 2 - 4
    with atomic_write(path) as draft:
        with draft.open("wb") as file:
            for name, array in arrays.items():
                contents.arrays[name] = array.dtype.str, array.shape, file.tell()
                for chunk in (array.ravel().data, bytes(-array.nbytes % _ALIGNMENT)):
                    file.write(chunk)
                    checksum = zlib.crc32(chunk, checksum)
            listed = msgspec.msgpack.encode(contents)
            file.write(listed + _FOOTER.pack(file.tell(), zlib.crc32(listed, checksum), written))
            file.flush()
            os.fsync(file.fileno())
        os.utime(draft, (written, written))


def load_arrays(path: Path, origin: str, header: type[T]) -> tuple[T, dict[str, Array]] | None:
    """None if the file is missing, damaged or of another origin.

    The checksum is tested only if the file has been changed or copied since it was saved.
    """
    try:
        with path.open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            changed = os.fstat(file.fileno()).st_mtime
        start, checksum, written = _FOOTER.unpack(mapped[-_FOOTER.size :])
        body = mapped[: -_FOOTER.size]
        if changed != written and zlib.crc32(body) != checksum:
            return None
        contents = msgspec.msgpack.decode(body[start:], type=_Contents)
        if contents.origin != origin:
            return None
        arrays: dict[str, Array] = {
            name: np.ndarray(shape, kind, body, offset)
            for name, (kind, shape, offset) in contents.arrays.items()
        }
        return msgspec.msgpack.decode(contents.header, type=header), arrays
    except (OSError, ValueError, TypeError, struct.error):
        return None


def packed(items: object) -> Array:
    return np.frombuffer(msgspec.msgpack.encode(items), np.uint8)


def unpacked_strings(array: Array) -> list[str]:
    return msgspec.msgpack.decode(array.data, type=list[str])
