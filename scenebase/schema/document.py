"""A document, with its pictures and texts."""

import hashlib
import json
from typing import Any, Literal

from scenebase.schema.graph import Box, Graph, Model

DocumentKind = Literal["image", "recipe"]
TextKind = Literal["caption", "paragraph", "phrase", "sentence", "title", "ingredient", "step"]


def text_ref(dataset: str, text_id: str) -> str:
    """How a graph, span or translation names a text of its own document."""
    return f"{dataset}/{text_id}"


def content_id(content: str) -> str:
    """An id for a text that has none, which lasts as long as its words do."""
    return hashlib.blake2b(content.encode(errors="replace"), digest_size=6).hexdigest()


def field_text(value: Any) -> str:
    """A field's value as filters compare it, so that `2024` and `"2024"` are one value."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Picture(Model):
    """An image has one picture, with the empty id; a recipe has one for each step."""

    id: str = ""
    path: str | None = None
    url: str | None = None
    width: int | None = None
    height: int | None = None
    step: int | None = None


class Text(Model):
    content: str
    id: str = ""
    """Unique among its dataset's texts of this document."""
    dataset: str = ""
    kind: TextKind = "caption"
    language: str = "en"
    split: str | None = None
    step: int | None = None
    box: Box | None = None
    """The region that a phrase describes."""
    original: str | None = None
    """The `ref` of the text that this one translates."""
    origin: str | None = None
    """The name of a file that users edit. A load that restates this document from that file
    drops the dataset's texts and graphs of that origin which the file no longer has."""
    document: str = ""
    """The document's key; the store fills it in."""
    extra: dict[str, Any] = {}

    @property
    def ref(self) -> str:
        return text_ref(self.dataset, self.id)

    @property
    def key(self) -> str:
        """Unique within a store."""
        return f"{self.document}#{self.ref}"


class Document(Model, tag="document"):
    """One image or recipe. Readers yield parts of documents, and parts with one key are merged."""

    key: str
    """A collection and the corpus's own id, as in `vg:2325192`."""
    datasets: dict[str, str | None] = {}
    """The datasets that hold this document, each with the split it is in there, if any."""
    pictures: list[Picture] = []
    texts: list[Text] = []
    graphs: list[Graph] = []
    fields: dict[str, Any] = {}
    """The user's own columns, or a corpus's (`coco_id`); each can be filtered on."""
    kind: DocumentKind = "image"

    @property
    def id(self) -> str:
        """The corpus's own id."""
        return self.key.partition(":")[2]

    def text_of(self, graph: Graph) -> Text | None:
        return next((text for text in self.texts if text.ref == graph.text), None)


def column_name(heading: str) -> str:
    return "_".join(heading.lower().split())
