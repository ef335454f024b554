"""Mutations that add, change and delete a document."""

from typing import Any

import strawberry
from strawberry.scalars import JSON

from scenebase import schema
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.types import Document, returns
from scenebase.service.graphql.uploads import Upload


def _fields(info: Info, given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise schema.ScenebaseError('Give the fields as an object, such as {album: "home"}.')
    info.context.limits.check("page_size", len(given))
    info.context.limits.check("text_length", len(str(given)))
    return given


@strawberry.type
class DocumentsMutation:
    @returns(Document, "Add a picture. Its `id` is by default a hash. Makes a new dataset.")
    def add_picture(
        self,
        info: Info,
        file: Upload,
        dataset: str,
        id: str | None = None,
        caption: str | None = None,
        fields: JSON | None = None,
        split: str | None = None,
    ) -> schema.Document:
        info.context.limits.check("text_length", len(caption or ""))
        own = None if fields is None else _fields(info, fields)
        added = info.context.library.add_picture(
            file, dataset=dataset, id=id, caption=caption, fields=own, split=split
        )
        info.context.refresh()
        return added

    @returns(Document, "Set some of a document's fields. A null removes one.")
    def set_fields(self, info: Info, document: str, fields: JSON) -> schema.Document:
        changed = info.context.library.set_fields(document, _fields(info, fields))
        info.context.refresh()
        return changed

    @strawberry.mutation(description="Delete it with its texts, graphs and annotations.")
    def delete_document(self, info: Info, key: str) -> str:
        info.context.library.delete_documents(key)
        info.context.refresh()
        return key
