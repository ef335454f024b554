"""Users' own rows, in CSV or JSON Lines: `id`, and any of `image`, `text` and `graph`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.keys import document_key
from scenebase.loaders.photos import picture_named
from scenebase.loaders.rows import find_header, table_rows, whole_id
from scenebase.loaders.spelling import spelled_graph
from scenebase.schema import Document, Graph, InputError, Record, Text
from scenebase.schema.document import TextKind, column_name, content_id

Row = dict[str, Any]

# Another name stands in only where a file has no column of the first.
_NAMES = {
    "id": ("id", "image_id"),
    "image": ("image", "image_path", "file_name", "filename"),
    "text": ("text", "caption"),
    "graph": ("graph", "scene_graph"),
}
_TEXT_KINDS = {"caption", "paragraph", "phrase", "sentence", "title", "ingredient", "step"}
_RECIPE_KINDS = {"recipe", "ingredient", "step"}
_decode = msgspec.json.Decoder(Row).decode


def _fits(columns: list[str]) -> bool:
    present = [not set(names).isdisjoint(columns) for names in _NAMES.values()]
    return sum(present) >= 2


def _recognise(head: Head) -> bool:
    if head.opening:
        return head.opening in ("[{", '{"') and _fits([column_name(key) for key in head.keys])
    return find_header(head.lines, _fits) is not None


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset(root_name(file.root), file)
    # A first pass finds where each document ends, so that it is yielded whole and then forgotten.
    rows_left = Counter(_identifier(row) for _, row in _rows(file) if isinstance(row, dict))
    drafts: dict[str, _Draft] = {}
    skipped = len(context.report.skipped)
    for place, row in _rows(file):
        if isinstance(row, Exception):
            with context.guard(file, place):
                raise row
            continue
        identifier = _identifier(row)
        rows_left[identifier] -= 1
        with context.guard(file, place):
            if not identifier:
                raise BadRecord("the row has no id", "Give each row an id or an image.")
            if row.keys() == {"id"}:
                context.count("rows with nothing but an id, left out")
            else:
                draft = drafts.get(identifier) or _Draft(identifier, dataset, file, context)
                draft.add(row)
                drafts[identifier] = draft
        if not rows_left[identifier]:
            del rows_left[identifier]
            if identifier in drafts:
                yield drafts.pop(identifier).finished()
    if len(context.report.skipped) == skipped:
        context.report.origins.setdefault(dataset, set()).add(file.relative)


def _rows(file: InputFile) -> Iterator[tuple[str, Row | Exception]]:
    """Rows with the usual names for their columns, and errors in the place of unreadable ones."""
    if not Head(file).opening:
        for place, cells in table_rows(file, _fits, "id and any of image, text and graph"):
            yield place, cells if isinstance(cells, InputError) else _renamed(cells)
        return
    for place, raw in json_records(file):
        try:
            yield place, _renamed({column_name(key): cell for key, cell in _decode(raw).items()})
        except (ValueError, RecursionError) as error:
            yield place, error


def _renamed(row: Row) -> Row:
    for name, others in _NAMES.items():
        if name not in row and (other := next((key for key in others if key in row), None)):
            row[name] = row.pop(other)
    return {key: cell.strip() if isinstance(cell, str) else cell for key, cell in row.items()}


def _identifier(row: Row) -> str:
    identifier = row["id"] if "id" in row else row.get("image")
    return whole_id(str(identifier)) if isinstance(identifier, str | int | float) else ""


def _string(row: Row, column: str) -> str:
    cell = row.pop(column, None)
    if isinstance(cell, dict | list):
        raise BadRecord(
            f"the {column} is a JSON {'list' if isinstance(cell, list) else 'object'}",
            "Make it a string; for several, write a row for each with the same id.",
        )
    return "" if cell is None else str(cell)


class _Draft:
    """A document that still has rows to come."""

    def __init__(
        self, identifier: str, dataset: str, file: InputFile, context: LoadContext
    ) -> None:
        self.document = Document(document_key(dataset, identifier))
        self.dataset = dataset
        self.file = file
        self.context = context
        self.splits: set[str | None] = set()
        self.texts: dict[str, Text] = {}
        self.images: dict[int | None, str] = {}
        self.graphs_of: Counter[str | None] = Counter()

    def add(self, row: Row) -> None:
        row.pop("id", None)
        has_graph = row.get("graph") is not None
        image, content, notation = (_string(row, name) for name in ("image", "text", "graph"))
        # An empty cell is a graph without nodes only where the row can mean nothing else.
        graph = spelled_graph(notation) if notation or (has_graph and not image + content) else None
        split = self.context.options.split or _string(row, "split").lower() or None
        row.pop("split", None)
        kind, step = self._kind_and_step(row)
        if image:
            self._add_picture(image, step)
        text = self._text(content, kind, step, split, row) if content else None
        if graph:
            self._add_graph(graph, text, split)
        self.splits.add(split)
        self._add_fields(row, text)

    def finished(self) -> Document:
        self.document.texts = list(self.texts.values())
        self.document.datasets[self.dataset] = self.splits.pop() if len(self.splits) == 1 else None
        return self.document

    def _kind_and_step(self, row: Row) -> tuple[TextKind, int | None]:
        """A `kind` of the user's own, such as "portrait", stays a field like any other."""
        kind = str(row.get("kind")).lower()
        if kind not in _TEXT_KINDS | _RECIPE_KINDS:
            return "caption", None
        del row["kind"]
        if kind not in _RECIPE_KINDS:
            return cast(TextKind, kind), None
        self.document.kind = "recipe"
        number = _string(row, "step")
        if number and not re.fullmatch(r"[0-9]{1,6}(\.0*)?", number):
            raise BadRecord(f"the step {number[:40]!r} is not a whole number")
        step = int(float(number)) if number else None
        if kind == "ingredient":
            return "ingredient", step
        if step is None and kind == "step":
            step = 1 + max((text.step or 0 for text in self.texts.values()), default=0)
        return "step", step

    def _add_picture(self, image: str, step: int | None) -> None:
        if step not in self.images:
            self.images[step] = image
            if picture := picture_named(image, self.file, self.context):
                picture.id, picture.step = "" if step is None else str(step), step
                self.document.pictures.append(picture)
        elif self.images[step] != image:
            raise BadRecord(
                f"an earlier row gave this id the image {self.images[step]!r}",
                "Give each image an id of its own.",
            )

    def _text(
        self, content: str, kind: TextKind, step: int | None, split: str | None, row: Row
    ) -> Text:
        identifier = content_id(content if step is None else f"{step} {content}")
        language = _string(row, "language").lower() or "en"
        self.context.count("repeated texts, kept once", identifier in self.texts)
        text = Text(content, identifier, self.dataset, kind, language, split, step)
        text.origin = self.file.relative
        return self.texts.setdefault(identifier, text)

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
            # None stands for a cell that is empty, and removes what an earlier load stored.
            if (first := self.document.fields.get(column)) is None:
                self.document.fields[column] = None if cell == "" else cell
            elif cell not in (None, "", first):
                self.context.count(f"rows whose {column!r} differs from their document's first")
                if text:
                    text.extra[column] = cell


FORMAT = Format("table", _recognise, each_file(_read))
