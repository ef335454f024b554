"""Rows of CSV and TSV files, as people save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from scenebase.loaders.files import MAX_LINE, InputFile
from scenebase.schema import InputError
from scenebase.schema.document import column_name
from scenebase.support.spreadsheets import unguarded

HeaderTest = Callable[[list[str]], bool]
_LINES_ABOVE_HEADER = 20
_ROUGHLY = str.maketrans("\t", ",", '"')


def whole_id(cell: str) -> str:
    """An id without the ".0" that a data frame gives whole numbers."""
    return re.sub(r"^([0-9]+)\.0$", r"\1", cell.strip())


def find_header(lines: Iterable[str], fits: HeaderTest) -> tuple[int, str, list[str]] | None:
    """The header's position among the lines, its separator and its columns."""
    for position, line in enumerate(islice(lines, _LINES_ABOVE_HEADER)):
        # Thousands of files may be tried, so most lines are turned down without being parsed.
        if not fits(re.split(r"_?[,;|]_?", column_name(line[:10_000].translate(_ROUGHLY)))):
            continue
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            if fits(columns := [column_name(cell) for cell in cells]):
                return position, separator, columns
    return None


def table_rows(
    file: InputFile, fits: HeaderTest, wanted: str
) -> Iterator[tuple[str, dict[str, str] | InputError]]:
    """The place of each row that is not empty, with its cells by column or its fault."""
    lines = _Lines(file)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    if not (header := find_header(top, fits)):
        raise InputError(file, None, "no header was found", f"Name the columns {wanted}.")
    position, separator, headings = header
    columns = [heading or f"column_{number}" for number, heading in enumerate(headings, 1)]
    if twice := {column for column in columns if columns.count(column) > 1}:
        problem = f"two columns are named {min(twice)!r}"
        raise InputError(file, f"line {position + 1}", problem, "Rename one.")
    csv.field_size_limit(MAX_LINE)
    body = chain(top[position + 1 :], lines)
    rows = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"line {position + 2 + rows.line_num}"
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            problem = f"a quoted cell is not closed properly ({error})"
            remedy = 'Double each " inside a quoted cell, and check that the file is whole.'
            yield place, InputError(file, place, problem, remedy)
            continue
        if not any(map(str.strip, cells)) or (
            column_name(cells[0]) == headings[0] and list(map(column_name, cells)) == headings
        ):
            continue
        last = position + 1 + rows.line_num == lines.count and not lines.ended
        if any(map(str.strip, cells[len(columns) :])):
            problem = f"the row has {len(cells)} cells and the header {len(columns)}"
            yield place, InputError(file, place, problem, f"Quote cells that hold {separator!r}.")
        elif last and any(headings[len(cells) :]):
            problem = "the file ends in the middle of a row"
            yield place, InputError(file, place, problem, "Complete the row, or copy it again.")
        else:
            named = zip(columns, headings, map(unguarded, cells), strict=False)
            yield place, {column: cell for column, heading, cell in named if heading or cell}


class _Lines(Iterator[str]):
    """A file's lines, with how many were taken and whether the latest had its line end."""

    def __init__(self, file: InputFile) -> None:
        self._lines = file.lines()
        self.count = 0
        self.ended = True

    def __next__(self) -> str:
        line = next(self._lines)
        self.count += 1
        self.ended = line.endswith("\n")
        return line
