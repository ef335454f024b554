"""Rows of CSV and TSV files, as people save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from scenebase.loaders.files import MAX_LINE, InputFile
from scenebase.schema import InputError
from scenebase.schema.document import column_name
from scenebase.support.spreadsheets import unguarded

HeaderTest = Callable[[list[str]], bool]
LINES_ABOVE_HEADER = 20
_ROUGHLY = str.maketrans("\t", ",", '"')


def whole_id(cell: str) -> str:
    """An id without the ".0" that a data frame gives whole numbers."""
    cell = cell.strip()
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def find_header(lines: Iterable[str], fits: HeaderTest) -> tuple[int, str, list[str]] | None:
    """The header's position among the lines, its separator and its columns."""
    for position, line in enumerate(islice(lines, LINES_ABOVE_HEADER)):
        # Thousands of files may be tried, so most lines are turned down without being parsed.
        if not fits(re.split(r"_?[,;|]_?", column_name(line[:10_000].translate(_ROUGHLY)))):
            continue
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            if fits(columns := [column_name(cell) for cell in cells]):
                return position, separator, columns
    return None


def column_names(headings: list[str], file: InputFile, place: str | None) -> list[str]:
    """A name for each column, which is its own."""
    columns = [heading or f"column_{number}" for number, heading in enumerate(headings, 1)]
    if twice := [column for column, count in Counter(columns).items() if count > 1]:
        raise InputError(file, place, f"two columns are named {twice[0]!r}", "Rename one.")
    return columns


def table_rows(
    file: InputFile, fits: HeaderTest, wanted: str
) -> Iterator[tuple[str, dict[str, str] | InputError]]:
    """The place of each row that is not empty, with its cells by column or its fault."""
    lines = _Lines(file)
    top = list(islice(lines, LINES_ABOVE_HEADER))
    if not (header := find_header(top, fits)):
        raise InputError(file, None, "no header was found", f"Name the columns {wanted}.")
    position, separator, headings = header
    columns = column_names(headings, file, f"line {position + 1}")
    # In a file of one column, commas are part of the text.
    separator = separator if len(columns) > 1 else "\t"
    csv.field_size_limit(MAX_LINE)
    lines.give_back(top[position + 1 :])
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"line {lines.count + 1}"
        lines.latest.clear()
        try:
            cells = _next_row(rows, lines, separator, len(columns))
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
        if file.suffix == ".txt" and len(cells) > 2 and headings == ["image", "caption"]:
            # Scripts that make a captions.txt in Kaggle's layout seldom quote.
            cells[1:] = [lines.latest[0].partition(separator)[2].rstrip(f"{separator}\n")]
        if any(map(str.strip, cells[len(columns) :])):
            problem = f"the row has {len(cells)} cells and the header {len(columns)}"
            yield place, InputError(file, place, problem, f"Quote cells that hold {separator!r}.")
        elif any(headings[len(cells) :]) and not lines.latest[-1].endswith("\n"):
            problem = "the file ends in the middle of a row"
            yield place, InputError(file, place, problem, "Complete the row, or copy it again.")
        else:
            named = zip(columns, headings, map(unguarded, cells), strict=False)
            yield place, {column: cell for column, heading, cell in named if heading or cell}


def _next_row(rows: Iterator[list[str]], lines: "_Lines", separator: str, width: int) -> list[str]:
    """Most writers of TSV do not quote, so there a `"` that quotes no whole cell is text."""
    unquoted = separator in "\t|"
    try:
        cells = next(rows)
        if len(lines.latest) == 1 or not _swallows_rows(cells, lines.latest, separator, width):
            return cells
        raise csv.Error(f"it runs on through {len(lines.latest) - 1} lines that look like rows")
    except csv.Error:
        if not unquoted:
            raise
    first, *others = lines.latest
    lines.give_back(others)
    return first.removesuffix("\n").split(separator)


def _swallows_rows(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines is rather a stray `"`, and rows up to the next one."""
    if separator in "\t|":
        return width > 1 and any("\n" in cell and separator in cell for cell in cells)
    # Text seldom starts each of its lines with a number or a file's name, and the separator.
    row = re.compile(rf'[^\s"{separator}]*(\d|\.\w+){separator}(?!\d{{3}})')
    rest = [line for line in lines[1:] if line.strip()]
    return all(row.match(line) and line.count(separator) >= width - 1 for line in rest)


class _Lines(Iterator[str]):
    """A file's lines, which can be taken back."""

    def __init__(self, file: InputFile) -> None:
        self._lines = file.lines()
        self._ahead: deque[str] = deque()
        self.count = 0
        self.latest: list[str] = []

    def __next__(self) -> str:
        line = self._ahead.popleft() if self._ahead else next(self._lines)
        self.count += 1
        self.latest.append(line)
        return line

    def give_back(self, lines: list[str]) -> None:
        self._ahead.extendleft(reversed(lines))
        self.count -= len(lines)
