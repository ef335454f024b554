"""Adding one picture, of which the store keeps a copy."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scenebase.library.base import LibraryBase, find_document
from scenebase.library.editing import checked_fields, ensure_dataset
from scenebase.loaders.context import BadRecord
from scenebase.loaders.keys import document_key
from scenebase.schema import Conflict, Document, Picture, ScenebaseError, Text
from scenebase.schema.checks import check_name
from scenebase.schema.document import content_id
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.picture_folder import named_by_content

_CHECKED_SIDE = 64


class Pictures(LibraryBase):
    def add_picture(
        self,
        picture: bytes | str | os.PathLike[str],
        *,
        dataset: str,
        id: str | None = None,
        caption: str | None = None,
        fields: Mapping[str, Any] | None = None,
        split: str | None = None,
    ) -> Document:
        """Add a picture, from its bytes or its file, with its own caption, date and camera.

        The `id` is by default the file's stem, or a hash of the bytes. Another picture of that id
        is never replaced.
        """
        from scenebase.loaders.metadata import embedded_metadata
        from scenebase.support.pictures import open_picture, picture_header, upright_size

        check_name(dataset)
        # A header can be whole in a file that was cut short.
        open_picture(io.BytesIO(picture) if isinstance(picture, bytes) else picture, _CHECKED_SIDE)
        if not isinstance(picture, bytes):
            id, picture = id or Path(picture).stem, Path(picture).read_bytes()
        content = picture
        with picture_header(io.BytesIO(content)) as image:
            (width, height), own = upright_size(image), embedded_metadata(image)
            suffix = {"JPEG": ".jpg", "MPO": ".jpg"}.get(image.format or "", f".{image.format}")
        words = (caption or own.caption or "").strip()
        texts = [Text(words, content_id(words), dataset, split=split)] if words else []
        values = own.fields() | checked_fields(fields or {})

        def change(work: WriteTransaction, snapshot: Snapshot) -> str:
            ensure_dataset(work, snapshot, dataset)
            path = work.put_picture_file(named_by_content(content, suffix.lower()))
            key = _key(dataset, id or path.stem[:16])
            for held in snapshot.documents(Filter(keys=[key])):
                if any(each.path != str(path) for each in held.pictures):
                    raise Conflict(f"{key} has another picture. Give this one another id.")
            shown = Picture(path=str(path), width=width, height=height)
            work.put([Document(key, {dataset: split}, [shown], texts, fields=values)])
            return key

        key = self._edit(change)
        return find_document(self.store.snapshot(), key)


def _key(dataset: str, identifier: str) -> str:
    try:
        return document_key(dataset, identifier)
    except BadRecord as error:
        raise ScenebaseError(f"{identifier!r} cannot be a picture's id. Give another.") from error
