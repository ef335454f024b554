"""A document, with its pictures and texts."""

import hashlib
from importlib import import_module
from typing import Any, Literal

from scenebase.schema.graph import Graph, Model
from scenebase.schema.graph import Text as Text
from scenebase.schema.graph import TextKind as TextKind
from scenebase.schema.graph import text_ref as text_ref

DocumentKind = Literal["image", "recipe"]


def content_id(content: str) -> str:
    """An id for a text that has none, which lasts as long as its words do."""
    return hashlib.blake2b(content.encode(errors="replace"), digest_size=6).hexdigest()


class Picture(Model):
    """An image has one picture, with the empty id; a recipe has one for each step."""

    id: str = ""
    path: str | None = None
    url: str | None = None
    width: int | None = None
    height: int | None = None
    step: int | None = None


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

    def _repr_html_(self) -> str:
        """For Jupyter, as `Graph._repr_svg_` is."""
        html: str = import_module("scenebase.drawing.notebook").document_html(self)
        return html

    def text_of(self, graph: Graph) -> Text | None:
        """The text that a graph describes, in the words that the graph was made on."""
        return next((text for text in self.texts_as_of(graph) if text.ref == graph.text), None)

    def texts_as_of(self, graph: Graph) -> list[Text]:
        """The document's texts, with a graph's `earlier_texts` in place of the present ones."""
        if not graph.earlier_texts:
            return self.texts
        return list({text.ref: text for text in [*self.texts, *graph.earlier_texts]}.values())


def column_name(heading: str) -> str:
    return "_".join(heading.lower().split())
