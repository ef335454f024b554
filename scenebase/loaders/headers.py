"""Whether a file is a user's table, and by which test its header is found."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from scenebase.loaders import containers
from scenebase.loaders.columns import REMEDY, Columns, is_usual
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile
from scenebase.loaders.format import Head
from scenebase.loaders.photos import has_picture_suffix
from scenebase.loaders.rows import HeaderTest, find_header
from scenebase.loaders.split_names import own_split
from scenebase.schema import InputError
from scenebase.schema.document import column_name

_DELIMITED = (".csv", ".tsv")
_SUFFIXES = (*_DELIMITED, ".json", ".ndjson")
"""How the suffixes of tables start: `.tsv000` and `.jsonlines` occur."""
_PICTURES = re.compile("|".join(["https?://", *map(re.escape, PICTURE_SUFFIXES)]), re.IGNORECASE)
_COLUMNS_SHOWN = 30
_MOST_COLUMNS = 500


def header_test(
    file: InputFile, chosen: Mapping[str, list[str]], head: Head | None = None, forced: bool = False
) -> HeaderTest | None:
    """The strictest test that one of the file's first rows passes; None if it is no table.

    One known column is enough only where the user has plainly meant the file to be read.
    """
    binary = containers.is_binary(file)
    tabular = binary or file.suffix.startswith(_SUFFIXES)
    meant = forced or file.given or file.stem.lower() == "metadata" or bool(own_split(file))

    def columns_of(names: list[str]) -> Columns:
        return Columns(names[:_MOST_COLUMNS], chosen) if chosen else _columns(tuple(names))

    def has_chosen(names: list[str]) -> bool:
        return bool(columns_of(names).chosen)

    def has_two(names: list[str]) -> bool:
        columns = columns_of(names)
        if columns.hangs_on_a_vague_name() and not (
            meant or binary or _PICTURES.search(Head(file).text)
        ):
            return False
        return len(columns.kinds()) >= 2 and columns.holds_something()

    def has_one(names: list[str]) -> bool:
        columns = columns_of(names)
        return bool(columns.image) or (meant and columns.holds_something())

    tests = [has_chosen] * bool(chosen) + [is_usual]
    tests += [has_two] * (tabular or meant or file.suffix == ".txt") + [has_one] * tabular
    if binary:
        rows = containers.top_rows(file)
        return next((test for test in tests if any(map(test, rows))), None)
    head = head or Head(file)
    if not head.opening:
        return next((test for test in tests if find_header(head.lines, test)), None)
    if head.opening not in ("[{", '{"'):
        return None
    if not containers.is_one_object(head):
        if is_usual(map(column_name, head.keys)) and not chosen:
            return is_usual
    elif not (head.whole or file.given or _may_hold_rows(head)):
        return None
    place, keys = _first_row(file)
    if containers.is_one_object(head) and place in ("line 1", "record 1"):
        # An object with no rows within it is more often a sidecar, or settings, than a row.
        tests = tests[: 1 + bool(chosen)]
    return next((test for test in tests if test(keys)), None)


def unknown_table(file: InputFile) -> InputError | None:
    """For a file that looks like a table of unknown columns, the error that lists them."""
    names: list[str] = []
    if containers.is_binary(file):
        names = max(containers.top_rows(file)[:5], key=lambda row: sum(map(bool, row)), default=[])
    elif file.suffix.startswith(_SUFFIXES) and (head := Head(file)).opening:
        names = _first_row(file)[1] if head.opening == "[{" or file.suffix != ".json" else []
    elif file.suffix.startswith(_DELIMITED) and "\0" not in head.text:
        found = find_header(head.lines, lambda row: sum(map(bool, row)) > 1)
        names = found[2] if found else list(map(column_name, head.lines[:1]))
    if not (shown := ", ".join([name[:40] for name in names if name][:_COLUMNS_SHOWN])):
        return None
    problem = f"it is in no known format, and no column is a text or an image. Its columns: {shown}"
    return InputError(file, None, problem, REMEDY)


@lru_cache(maxsize=256)
def _columns(names: tuple[str, ...]) -> Columns:
    return Columns(names[:_MOST_COLUMNS], {})


def _may_hold_rows(head: Head) -> bool:
    return any(has_picture_suffix(key) or _columns((key.lower(),)).texts for key in head.keys)


def _first_row(file: InputFile) -> tuple[str, list[str]]:
    with suppress(InputError):
        for place, row in containers.json_rows(file):
            return place, list(row) if isinstance(row, dict) else []
    return "", []
