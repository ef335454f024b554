"""A record as the bytes that are stored, and back."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
import zstandard

from scenebase.schema import ScenebaseError
from scenebase.store.engines.base import StoreError

T = TypeVar("T")


class _Codec(threading.local):
    """zstandard's objects must not be shared between threads."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = _Codec()
_decoder: Callable[[Any], Any] = cache(msgspec.json.Decoder)


def to_json(record: Any) -> bytes:
    try:
        return msgspec.json.encode(record)
    except (TypeError, UnicodeEncodeError) as error:
        raise ScenebaseError(
            f"{getattr(record, 'key', 'A record')!r} cannot be stored: {error}. "
            "Use valid Unicode text and plain Python numbers, lists and dicts."
        ) from error


def pack(record: Any) -> bytes:
    return _codec.compress(to_json(record))


def json_of(body: bytes) -> bytes:
    try:
        return _codec.decompress(body)
    except zstandard.ZstdError as error:
        raise _damaged(error) from error


def holds(body: bytes, record: Any) -> bool:
    return json_of(body) == to_json(record)


def unpack(body: bytes, model: type[T]) -> T:
    try:
        record: T = _decoder(model).decode(json_of(body))
    except msgspec.DecodeError as error:
        raise _damaged(error) from error
    return record


def _damaged(error: Exception) -> StoreError:
    return StoreError(f"A record in the store is damaged ({error}). Restore it from a backup.")
