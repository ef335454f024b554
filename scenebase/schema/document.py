"""A document, with its pictures and texts."""

import hashlib
from typing import Any, Literal

from msgspec.structs import replace

from scenebase.schema.graph import Box, Graph, Model

DocumentKind = Literal["image", "recipe"]
TextKind = Literal["caption", "paragraph", "phrase", "sentence", "title", "ingredient", "step"]


def text_ref(dataset: str, text_id: str) -> str:
    """How a graph, span or translation names a text of its own document."""
    return f"{dataset}/{text_id}"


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
        """The text that a graph describes, in the words that the graph was made on."""
        return next((text for text in self.texts_as_of(graph) if text.ref == graph.text), None)

    def texts_as_of(self, graph: Graph) -> list[Text]:
        """The document's texts, with a graph's `earlier_texts` in place of the present ones."""
        if not graph.earlier_texts:
            return self.texts
        texts = {text.ref: text for text in self.texts}
        for ref, content in graph.earlier_texts.items():
            dataset, _, text_id = ref.partition("/")
            present = texts.get(ref) or Text("", text_id, dataset, document=self.key)
            texts[ref] = replace(present, content=content)
        return list(texts.values())


def column_name(heading: str) -> str:
    return "_".join(heading.lower().split())
