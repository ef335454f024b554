"""Frozen features of boxes' crops, cached by their pixels."""

import hashlib
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenebase.parsers.session import Session
from scenebase.schema import Box, Document, Picture
from scenebase.support.batching import batched
from scenebase.support.cache import cache_folder
from scenebase.support.pictures import UnreadablePicture, open_picture

ENCODER_FILE = "pictures.onnx"
SIDE = 112
_CROPS_AT_ONCE = 8

Vector = NDArray[np.float32]


class CropEncoder:
    """`identity` stands for the encoder's weights in the cache."""

    def __init__(self, path: Path, identity: str) -> None:
        self._session, self._identity = Session(path), identity

    def encode(self, document: Document, boxes: Sequence[Box]) -> list[Vector | None]:
        """None for a box whose photo is missing or unreadable, which is reported."""
        pictures = {picture.id: picture for picture in document.pictures}
        crops: list[Any] = [None] * len(boxes)
        for id in dict.fromkeys(box.picture for box in boxes):
            picture = pictures.get(id, Picture(id))
            if image := readable_photo(picture, document.key):
                for at, box in enumerate(boxes):
                    if box.picture == id:
                        crops[at] = _crop(image, picture, box)
        features = iter(self._features([crop for crop in crops if crop is not None]))
        return [None if crop is None else next(features) for crop in crops]

    def _features(self, crops: list[NDArray[np.uint8]]) -> list[Vector]:
        keys = [hashlib.sha256(self._identity.encode() + c.tobytes()).digest() for c in crops]
        with closing(sqlite3.connect(cache_folder() / "crops.sqlite", timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS crops (key BLOB PRIMARY KEY, vector BLOB)")
            query = "SELECT key, vector FROM crops WHERE key = ?"
            known = dict(row for key in keys for row in cache.execute(query, [key]))
            fresh = {key: crop for key, crop in zip(keys, crops, strict=True) if key not in known}
            batches = [
                {"pixels": np.stack(some)} for some in batched(fresh.values(), _CROPS_AT_ONCE)
            ]
            vectors = [row.tobytes() for (rows,) in self._session.map(batches) for row in rows]
            known.update(rows := list(zip(fresh, vectors, strict=True)))
            with cache:
                cache.executemany("INSERT OR IGNORE INTO crops VALUES (?, ?)", rows)
        return [np.frombuffer(known[key], np.float32) for key in keys]


def readable_photo(
    picture: Picture, document: str, longest_side: int | None = None
) -> Image.Image | None:
    """None for a photo that is missing or unreadable, which is reported."""
    problem = "was not loaded from a file"
    try:
        if picture.path:
            return open_picture(picture.path, longest_side)
    except UnreadablePicture as error:
        problem = f"{error.problem} ({picture.path!r})"
    which = f" of step {picture.id}" if picture.id else ""
    print(f"Skipped: the photo{which} of {document!r} {problem}.", file=sys.stderr)
    return None


def _crop(image: Image.Image, picture: Picture, box: Box) -> NDArray[np.uint8]:
    """Boxes are pixels of the original, of which the file may be a smaller copy."""
    across = image.width / (picture.width or image.width)
    down = image.height / (picture.height or image.height)
    left = min(max(round(box.x * across), 0), image.width - 1)
    top = min(max(round(box.y * down), 0), image.height - 1)
    right = min(max(round((box.x + box.width) * across), left + 1), image.width)
    bottom = min(max(round((box.y + box.height) * down), top + 1), image.height)
    crop = image.crop((left, top, right, bottom))
    return np.asarray(crop.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
