"""The document that the rows of one id make."""

import io
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, cast

from scenebase.loaders.columns import Entry, Row
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Part
from scenebase.loaders.metadata import Metadata
from scenebase.loaders.objects import nodes_of
from scenebase.loaders.photos import (
    absent_picture,
    beside,
    examined,
    has_picture_suffix,
    locate,
)
from scenebase.loaders.sidecars import captions_in, text_sidecars, with_sidecars
from scenebase.loaders.spelling import spelled_graph
from scenebase.loaders.split_names import split_in
from scenebase.schema import Graph, Text
from scenebase.schema.document import TextKind, content_id

_TEXT_KINDS = {"caption", "paragraph", "phrase", "sentence", "title", "ingredient", "step"}
_RECIPE_KINDS = {"recipe", "ingredient", "step"}
_CAPTION_NUMBERS = ("comment_number", "caption_number", "caption_id")
_MAGIC = {b"\x89PNG": ".png", b"RIFF": ".webp", b"GIF8": ".gif"}
_LONGEST_LIST = 200


def embedded_name(image: dict[str, Any]) -> str:
    return str(image.get("path") or "")


def _embedded_file(image: dict[str, Any], identifier: str, table: InputFile) -> InputFile:
    """A picture that a table holds is copied out, like a member of an archive."""
    name = embedded_name(image)
    suffix = _MAGIC.get(image["bytes"][:4], ".jpg")
    suffix = f".{name.rpartition('.')[2]}" if has_picture_suffix(name) else suffix
    path = f"{table.path}/{content_id(identifier)}{suffix}"
    return InputFile(path, table.root, partial(io.BytesIO, image["bytes"]), packed=True)


def _holds_bytes(cell: Any) -> bool:
    if isinstance(cell, dict | list):
        return any(map(_holds_bytes, cell.values() if isinstance(cell, dict) else cell))
    return isinstance(cell, bytes)


class Draft:
    """A document that still has rows to come."""

    def __init__(
        self,
        part: Part,
        dataset: str,
        split: str | None,
        lists_pictures: bool,
        context: LoadContext,
    ) -> None:
        """`split` is the file's. A table that `lists_pictures` leaves out its folder's others."""
        self.part, self.document = part, part.document
        self.dataset, self.file, self.context = dataset, part.file, context
        self.split_of_file, self.lists_pictures = split, lists_pictures
        self.sidecar_captions: list[str] = []
        self.splits: set[str | None] = set()
        self.texts: dict[str, Text] = {}
        self.images: dict[int | None, str | dict[str, Any]] = {}
        self.graphs_of: Counter[str | None] = Counter()
        self.boxes: Graph | None = None
        self.metadata = Metadata()

    def add(self, entry: Entry) -> None:
        row, image, notation = entry.rest, entry.image, entry.graph
        # An empty cell is a graph without nodes only where the row can mean nothing else.
        alone = notation is not None and not image and not entry.texts
        graph = spelled_graph(notation or "") if notation or alone else None
        if graph and len(entry.texts) > 1:
            raise BadRecord("the row has one graph and several texts", "Write a row for each text.")
        split = self.context.options.split or entry.split or self.split_of_file
        kind, step = self._kind_and_step(row)
        if image:
            self._add_picture(image, step, split)
        if not split and self.part.by_picture:
            folders = self.document.id.rpartition("/")[0]
            split = None if folders.startswith("/") else split_in(folders)
        if entry.objects is not None:
            self._add_objects(entry.objects, split)
        language = (entry.texts and str(row.pop("language", None) or "").lower()) or "en"
        texts = [self._text(content, kind, step, split, language) for content in entry.texts]
        text = texts[0] if len(texts) == 1 else None
        if graph:
            self._add_graph(graph, text, split)
        self.splits.add(split)
        self._add_fields(row, text)

    def finished(self) -> Part:
        document, caption = self.document, self.metadata.caption
        split = self.splits.pop() if len(self.splits) == 1 else None
        own = self.sidecar_captions or ([caption] if caption and not self.texts else [])
        for content in own:
            if content_id(content) not in self.texts:
                self._text(content, "caption", None, split, "en")
        document.texts = list(self.texts.values())
        document.datasets[self.dataset] = split
        defaults = self.metadata.fields(self.context.options.location)
        defaults = {k: v for k, v in defaults.items() if document.fields.get(k) is None}
        document.fields |= defaults
        self.part.default_fields = defaults.keys()
        return self.part

    def _kind_and_step(self, row: Row) -> tuple[TextKind, int | None]:
        """A `kind` of the user's own, such as "portrait", stays a field like any other."""
        kind = str(row.get("kind")).lower()
        if kind not in _TEXT_KINDS | _RECIPE_KINDS:
            return "caption", None
        del row["kind"]
        if kind not in _RECIPE_KINDS:
            return cast(TextKind, kind), None
        self.document.kind = "recipe"
        number = str(given) if (given := row.pop("step", None)) is not None else ""
        if number and not re.fullmatch(r"[0-9]{1,6}(\.0*)?", number):
            raise BadRecord(f"the step {number[:40]!r} is not a whole number")
        step = int(float(number)) if number else None
        if kind == "ingredient":
            return "ingredient", step
        if step is None and kind == "step":
            step = 1 + max((text.step or 0 for text in self.texts.values()), default=0)
        return "step", step

    def _add_picture(
        self, image: str | dict[str, Any], step: int | None, split: str | None
    ) -> None:
        if step in self.images:
            if (earlier := self.images[step]) != image:
                name = embedded_name(earlier) if isinstance(earlier, dict) else earlier
                raise BadRecord(
                    f"an earlier row gave this id the image {name!r}",
                    "Give each image an id of its own, or say --column id=image.",
                )
            return
        self.images[step] = image
        context, key = self.context, self.document.key
        found = (
            _embedded_file(image, f"{key} {step}", self.file)
            if isinstance(image, dict)
            else locate(image, self.file, context, split)
        )
        if not found:
            picture = absent_picture(str(image), self.file, context)
        else:
            context.named[found.path] = self.dataset, key
            unsure = self.lists_pictures and found.root not in context.listed and not found.given
            if unsure and isinstance(image, str) and beside(image, self.file, context):
                context.listed.add(found.root)
            picture, embedded = examined(found, context)
            if self.document.kind == "image" and key.startswith(f"{self.dataset}:"):
                self.metadata = with_sidecars(embedded, found, context)
                for sidecar in (
                    text_sidecars(found, context) if self._in_loaded_folder(found) else ()
                ):
                    context.used.add(sidecar.path)
                    self.sidecar_captions += captions_in(sidecar)
        if picture:
            picture.id, picture.step = "" if step is None else str(step), step
            self.document.pictures.append(picture)

    def _in_loaded_folder(self, picture: InputFile) -> bool:
        """Now or earlier, so that loading only the table again keeps the sidecars' captions."""
        earlier = self.context.options.loaded_before.get(self.dataset, ())
        return picture.path in self.context.seen or any(
            Path(picture.folder).resolve().is_relative_to(path) for path in earlier
        )

    def _text(
        self, content: str, kind: TextKind, step: int | None, split: str | None, language: str
    ) -> Text:
        identifier = content_id(content if step is None else f"{step} {content}")
        self.context.count("repeated texts, kept once", identifier in self.texts)
        text = Text(content, identifier, self.dataset, kind, language, split, step)
        text.origin = self.file.relative
        return self.texts.setdefault(identifier, text)

    def _add_objects(self, objects: Any, split: str | None) -> None:
        nodes = nodes_of(objects, next(iter(self.document.pictures), None))
        if self.boxes is None:
            self.boxes = Graph()
            self._add_graph(self.boxes, None, split)
        self.boxes.nodes += nodes

    def _add_graph(self, graph: Graph, text: Text | None, split: str | None) -> None:
        graph.source, graph.split, graph.origin = self.dataset, split, self.file.relative
        graph.text = text.ref if text else None
        self.graphs_of[graph.text] += 1
        marks = [] if self.file.given or text else [content_id(self.file.relative)]
        if self.graphs_of[graph.text] > 1:
            marks.append(str(self.graphs_of[graph.text]))
        graph.id = "-".join(marks)
        self.document.graphs.append(graph)

    def _add_fields(self, row: Row, text: Text | None) -> None:
        for column, cell in row.items():
            if _holds_bytes(cell) or (isinstance(cell, list) and len(cell) > _LONGEST_LIST):
                self.context.count(f"cells of {column!r} with bytes or a long list, left out")
            elif text and column in _CAPTION_NUMBERS and self.part.by_picture:
                text.extra[column] = cell
            # None stands for a cell that is empty, and removes what an earlier load stored.
            elif (first := self.document.fields.get(column)) is None:
                self.document.fields[column] = None if cell == "" else cell
            elif cell not in (None, "", first):
                self.context.count(f"rows whose {column!r} differs from their document's first")
                if text:
                    text.extra[column] = cell
