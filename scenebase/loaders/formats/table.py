"""Users' own rows: an `id`, and any of `image`, `text`, `graph` and `objects`."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from scenebase.loaders import containers
from scenebase.loaders.columns import Columns, Entry, Row, chosen_columns, is_usual
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.headers import header_test
from scenebase.loaders.keys import document_key, has_exponent, rounded_id
from scenebase.loaders.named_pictures import PictureIds, corpus_picture, photo_id
from scenebase.loaders.photos import (
    beside,
    is_url,
    locate,
)
from scenebase.loaders.rows import whole_id
from scenebase.loaders.split_names import own_split
from scenebase.loaders.table_documents import Draft, embedded_name
from scenebase.schema import Document, InputError
from scenebase.support.lazy import cached_property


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


class _Table:
    def __init__(self, file: InputFile, ids: PictureIds, context: LoadContext) -> None:
        self.file, self.ids, self.context = file, ids, context
        self.layouts: dict[tuple[str, ...], Columns] = {}
        self.rows_left: Counter[str] = Counter()
        self._rounded: set[str] = set()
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
                    self.ids.add(self.dataset, embedded_name(entry.image) or identifier, identifier)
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
        drafts: dict[str, Draft] = {}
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

    def _add(self, entry: Entry, identifier: str, drafts: dict[str, Draft]) -> None:
        if not identifier:
            raise BadRecord("the row has no id", "Give each row an id or an image.")
        if identifier in self._rounded:
            raise rounded_id(identifier)
        if entry.cells == 1 and entry.id is not None:
            self.context.count("rows with nothing but an id, left out")
            return
        draft = drafts.get(identifier) or Draft(
            self._part(entry, identifier), self.dataset, self.split, self.is_usual, self.context
        )
        draft.add(entry)
        drafts[identifier] = draft

    def _part(self, entry: Entry, identifier: str) -> Part:
        part = Part(Document(document_key(self.dataset, identifier)), self.file)
        name = entry.image
        if entry.id is not None or not name:
            return part
        if isinstance(name, dict):
            plain = embedded_name(name)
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
        return f"{digest}/{embedded_name(entry.image)}".rstrip("/")
    return whole_id(entry.image)


FORMAT = Format("table", _recognise, _read)
WITHOUT_IDS = Format("table-without-ids", has_ids=False)
