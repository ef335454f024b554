"""Users' own rows: an `id`, and any of `image`, `text`, `graph` and `objects`."""

import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from scenebase.loaders import containers
from scenebase.loaders.columns import Columns, Entry, Row, chosen_columns, is_usual
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.headers import header_test
from scenebase.loaders.keys import document_key, has_exponent, rounded_id
from scenebase.loaders.metadata import Metadata
from scenebase.loaders.named_pictures import PictureIds, corpus_picture, photo_id
from scenebase.loaders.objects import nodes_of
from scenebase.loaders.photos import (
    absent_picture,
    beside,
    examined,
    has_picture_suffix,
    is_url,
    locate,
)
from scenebase.loaders.rows import whole_id
from scenebase.loaders.sidecars import captions_in, text_sidecars, with_sidecars
from scenebase.loaders.spelling import spelled_graph
from scenebase.loaders.split_names import own_split, split_in
from scenebase.schema import Document, Graph, InputError, Text
from scenebase.schema.document import TextKind, content_id
from scenebase.support.lazy import cached_property

_TEXT_KINDS = {"caption", "paragraph", "phrase", "sentence", "title", "ingredient", "step"}
_RECIPE_KINDS = {"recipe", "ingredient", "step"}
_CAPTION_NUMBERS = ("comment_number", "caption_number", "caption_id")
_MAGIC = {b"\x89PNG": ".png", b"RIFF": ".webp", b"GIF8": ".gif"}
_LONGEST_LIST = 200


def _recognise(head: Head) -> bool:
    return header_test(head.file, {}, head) is not None


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    ids = PictureIds(files)
    tables = []
    for file in files:
        with context.guard(file):
            table = _Table(file, ids, context)
            table.survey()
            tables.append(table)
    for role, names in chosen_columns(context.options.columns).items():
        if tables and not any(role in each.chosen for t in tables for each in t.layouts.values()):
            known = ", ".join(next(iter(tables[0].layouts), ()))
            problem = f"it has no column {names[-1]!r}. Its columns are {known}"
            raise InputError(tables[0].file, None, problem, "Choose from those.")
    for table in tables:
        with context.guard(table.file):
            yield from table.parts()


@dataclass
class _Table:
    file: InputFile
    ids: PictureIds
    context: LoadContext
    layouts: dict[tuple[str, ...], Columns] = field(default_factory=dict)
    rows_left: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.dataset = self.context.options.dataset or root_name(self.file.root)
        self.split = own_split(self.file) if self.file.table is None else None
        self._chosen = chosen_columns(self.context.options.columns)
        self._fits = header_test(self.file, self._chosen, forced=True) or is_usual
        self._others = len(self.context.files[self.context.format]) > 1

    @cached_property
    def is_usual(self) -> bool:
        """Whether it has the documented names for its columns, and so lists its collection."""
        return (
            not containers.is_binary(self.file)
            and any(map(is_usual, self.layouts))
            and not (self._chosen)
        )

    def survey(self) -> None:
        """A first pass finds where each document ends, so that it can be yielded whole."""
        for _, row in self._rows():
            if isinstance(row, Exception):
                continue
            columns = self._columns_of(row)
            try:
                if columns.id:
                    self.rows_left[columns.identifier(row)] += 1
                    continue
                entry = self._with_download(columns.entry(row))
            except BadRecord:
                continue
            identifier = _identifier(entry)
            self.rows_left[identifier] += 1
            if entry.image and self.rows_left[identifier] == 1:
                if isinstance(entry.image, dict):
                    self.ids.add(
                        self.dataset, _embedded_name(entry.image) or identifier, identifier
                    )
                elif self._others and not is_url(entry.image):
                    self.ids.add(self.dataset, identifier, self._path(entry))

    def parts(self) -> Iterator[Part]:
        context, file = self.context, self.file
        by_position = self.rows_left.keys() == {""} and not any(
            each.id or each.image for each in self.layouts.values()
        )
        self._rounded = {id for id, rows in self.rows_left.items() if rows > 1 and has_exponent(id)}
        format = context.format
        context.format = WITHOUT_IDS.name if by_position else format
        context.dataset(self.dataset, file)
        context.format = format
        drafts: dict[str, _Draft] = {}
        for number, (place, entry) in enumerate(self._entries(), 1):
            if isinstance(entry, Exception):
                with context.guard(file, place):
                    raise entry
                continue
            identifier = _identifier(entry)
            if by_position:
                identifier = f"{number}" if file.given else f"{file.relative}/{number}"
                self.rows_left[identifier] = 1
            self.rows_left[identifier] -= 1
            with context.guard(file, place):
                self._add(entry, identifier, drafts)
            if not self.rows_left[identifier]:
                del self.rows_left[identifier]
                if identifier in drafts:
                    part = drafts.pop(identifier).finished()
                    part.by_position = by_position
                    yield part
        # These waited for rows that were skipped.
        yield from (draft.finished() for draft in drafts.values())
        self._advise()
        if file.path not in context.report.incomplete:
            context.report.origins.setdefault(self.dataset, set()).add(file.relative)

    def _add(self, entry: Entry, identifier: str, drafts: dict[str, "_Draft"]) -> None:
        if not identifier:
            raise BadRecord("the row has no id", "Give each row an id or an image.")
        if identifier in self._rounded:
            raise rounded_id(identifier)
        if entry.cells == 1 and entry.id is not None:
            self.context.count("rows with nothing but an id, left out")
            return
        draft = drafts.get(identifier) or _Draft(self._part(entry, identifier), self)
        draft.add(entry)
        drafts[identifier] = draft

    def _part(self, entry: Entry, identifier: str) -> Part:
        part = Part(Document(document_key(self.dataset, identifier)), self.file)
        name = entry.image
        if entry.id is not None or not name:
            return part
        if isinstance(name, dict):
            plain = _embedded_name(name)
            own = identifier if self.ids.clash or not plain else plain
            part.document.key = document_key(self.dataset, own)
        elif not is_url(name):
            part.former_keys, part.by_picture = (part.document.key,), True
            found = locate(name, self.file, self.context, entry.split or self.split)
            # Kaggle's Flickr sets keep their pictures in a folder that the table does not name.
            apart = found and not beside(name, self.file, self.context)
            # A table that only adds to a folder's photos leaves them the ids that they have alone.
            adds = found and found.path in self.context.seen and not self.is_usual
            if "comment_number" in entry.rest and re.fullmatch(r"\d+\.jpg", name):
                part.document.key = f"flickr:{name[:-4]}"
            elif (apart or adds) and (key := corpus_picture(name, found, self.file)):
                part.document.key = key
            elif found and adds:
                part.document.key = document_key(self.dataset, photo_id(found, self.context))
            else:
                own = self.ids.of(identifier, self._path(entry), self.file)
                part.document.key = document_key(self.dataset, own)
        return part

    def _path(self, entry: Entry) -> str:
        name = str(entry.image)
        found = locate(name, self.file, self.context, entry.split or self.split)
        return found.path if found else self.file.beside(name.replace("\\", "/"))

    def _rows(self) -> containers.Rows:
        return containers.rows_of(self.file, self._fits)

    def _columns_of(self, row: Row) -> Columns:
        if "comment_number" in row:
            _mend_kaggle_row(row)
        if (names := tuple(row)) not in self.layouts:
            self.layouts[names] = Columns(names, self._chosen)
        return self.layouts[names]

    def _entries(self) -> Iterator[tuple[str, Entry | Exception]]:
        for place, row in self._rows():
            try:
                entry = row if isinstance(row, Exception) else self._columns_of(row).entry(row)
            except BadRecord as error:
                entry = error
            yield place, entry if isinstance(entry, Exception) else self._with_download(entry)

    def _with_download(self, entry: Entry) -> Entry:
        """img2dataset saves the picture at a row's URL under the row's `key`."""
        key = entry.rest.get("key")
        if isinstance(key, str) and isinstance(entry.image, str) and is_url(entry.image):  # noqa: SIM102
            if found := self.context.finder.find(key, self.file):
                entry.rest["url"], entry.image = entry.image, found.name
        return entry

    def _advise(self) -> None:
        layouts = self.layouts.values()
        if self.layouts and not any(c.texts or c.graph or c.box or c.objects for c in layouts):
            first = next(iter(layouts))
            if fields := [n for n in next(iter(self.layouts)) if n not in first.id + first.image]:
                self.context.note(
                    "no text",
                    f"No column of {self.file} is its text, so {', '.join(fields)} can be "
                    "filtered on but not parsed. To choose one, say --column text=NAME.",
                )
        if len(sheets := containers.sheet_names(self.file)) > 1:
            self.context.note(
                f"sheets of {self.file}",
                f"Of the sheets of {self.file} ({', '.join(sheets)}), only the first with a "
                "header was read. Save each of the others as a file of its own.",
            )


def _mend_kaggle_row(row: Row) -> None:
    """One row of the published `results.csv` lacks the `|` between its number and its caption."""
    number = row.get("comment_number")
    if isinstance(number, str) and not row.get("comment") and " " in number.strip():
        row["comment_number"], row["comment"] = number.split(maxsplit=1)


def _identifier(entry: Entry) -> str:
    if entry.id is not None:
        return entry.id
    if isinstance(entry.image, dict):
        digest = hashlib.sha256(entry.image["bytes"]).hexdigest()[:16]
        return f"{digest}/{_embedded_name(entry.image)}".rstrip("/")
    return whole_id(entry.image)


def _embedded_name(image: dict[str, Any]) -> str:
    return str(image.get("path") or "")


def _embedded_file(image: dict[str, Any], identifier: str, table: InputFile) -> InputFile:
    """A picture that a table holds is copied out, like a member of an archive."""
    name = _embedded_name(image)
    suffix = _MAGIC.get(image["bytes"][:4], ".jpg")
    suffix = f".{name.rpartition('.')[2]}" if has_picture_suffix(name) else suffix
    path = f"{table.path}/{content_id(identifier)}{suffix}"
    return InputFile(path, table.root, partial(io.BytesIO, image["bytes"]), packed=True)


def _holds_bytes(cell: Any) -> bool:
    if isinstance(cell, dict | list):
        return any(map(_holds_bytes, cell.values() if isinstance(cell, dict) else cell))
    return isinstance(cell, bytes)


class _Draft:
    """A document that still has rows to come."""

    def __init__(self, part: Part, table: _Table) -> None:
        self.part, self.document = part, part.document
        self.dataset, self.file, self.context = table.dataset, table.file, table.context
        self.split_of_file, self.lists_pictures = table.split, table.is_usual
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
        own = self.sidecar_captions or [caption] * (not self.texts)
        for content in filter(None, own):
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
                name = _embedded_name(earlier) if isinstance(earlier, dict) else earlier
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
            if self.lists_pictures and isinstance(image, str) and beside(image, self.file, context):
                context.listed.add(found.root)
            picture, embedded = examined(found, context)
            if self.document.kind == "image" and key.startswith(f"{self.dataset}:"):
                self.metadata = with_sidecars(embedded, found, context)
                for sidecar in text_sidecars(found, context) if found.path in context.seen else ():
                    context.used.add(sidecar.path)
                    self.sidecar_captions += captions_in(sidecar)
        if picture:
            picture.id, picture.step = "" if step is None else str(step), step
            self.document.pictures.append(picture)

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


FORMAT = Format("table", _recognise, _read)
WITHOUT_IDS = Format("table-without-ids", has_ids=False)
