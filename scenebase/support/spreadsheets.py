"""CSV that a spreadsheet cannot take for formulas (CSV injection), and the way back."""

import csv
import re
from collections.abc import Iterable
from typing import IO

_SIGNS = "=+@＝＋－＠-"
# Some spreadsheets split rows at semicolons and tabs whatever the quotes say, so a cell may also
# start after one of those. The sign is optional so that each run of blanks is scanned only once.
_LEAD_IN = re.compile(rf"""(^|[;\t\r\n])([\s"']*)([{_SIGNS}]?)""")
_BREAK = re.compile(r"[\t\r\n]")
_GUARDED_BREAK = re.compile(r"([\t\r\n])'")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def guarded(cell: str) -> str:
    """The cell with an apostrophe wherever a formula could start."""
    return cell if _NUMBER.fullmatch(cell) else _LEAD_IN.sub(_guard, cell)


def unguarded(cell: str) -> str:
    """The inverse of `guarded`."""
    return _LEAD_IN.sub(_unguard, cell) if "'" in cell else cell


def _guard(found: re.Match[str]) -> str:
    start, blanks, sign = found.groups()
    return start + "'" + _BREAK.sub(r"\g<0>'", blanks) + sign if sign else found[0]


def _unguard(found: re.Match[str]) -> str:
    start, blanks, sign = found.groups()
    if not (sign and blanks.startswith("'")):
        return found[0]
    return start + _GUARDED_BREAK.sub(r"\1", blanks[1:]) + sign


class CsvWriter:
    """`csv.writer` with every text cell guarded. Numbers stay numbers."""

    def __init__(self, file: IO[str], separator: str = ",") -> None:
        self._rows = csv.writer(file, delimiter=separator, lineterminator="\n")

    def writerow(self, cells: Iterable[object]) -> None:
        self._rows.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in cells])
