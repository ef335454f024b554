"""What the formats with a token on each line share."""

from collections.abc import Iterable, Iterator

from scenebase.loaders.context import BadRecord
from scenebase.loaders.files import InputFile
from scenebase.schema import Span


def joined(words: Iterable[str], gap: str = " ") -> tuple[str, list[Span]]:
    """The words as one text, and where each stands in it."""
    words = list(words)
    spans = []
    start = 0
    for word in words:
        spans.append(Span(start, start + len(word)))
        start += len(word) + len(gap)
    return gap.join(words), spans


def blocks(file: InputFile) -> Iterator[list[tuple[int, str]]]:
    """Runs of numbered lines between blank ones."""
    block: list[tuple[int, str]] = []
    for number, line in enumerate(file.lines(), 1):
        if not line.isspace():
            block.append((number, line.rstrip("\n")))
        elif block:
            yield block
            block = []
    if block:
        yield block


def ten_columns(number: int, line: str) -> list[str]:
    columns = line.rstrip().split("\t")
    if len(columns) != 10:
        raise BadRecord(f"the row has {len(columns)} tab-separated columns, not 10", line=number)
    return columns


def check_numbering(rows: list[tuple[int, list[str]]]) -> None:
    for expected, (number, columns) in enumerate(rows, 1):
        if columns[0] != str(expected):
            problem = f"token {columns[0][:20]!r} stands where token {expected} should"
            raise BadRecord(problem, line=number)


def governor(cell: str, tokens: int, number: int) -> int | None:
    """The position of the token that a cell counts from 1; None for the root or a blank."""
    if cell in ("_", "0"):
        return None
    if not (cell.isdecimal() and len(cell) < 10 and 0 < int(cell) <= tokens):
        raise BadRecord(f"the governor {cell[:20]!r} is none of the {tokens} tokens", line=number)
    return int(cell) - 1


def row(*cells: object) -> str:
    """A line of a CoNLL file; what is None is blank."""
    texts = ("_" if cell is None else str(cell) for cell in cells)
    return "\t".join(text.translate(_BREAKS) for text in texts) + "\n"


_BREAKS = str.maketrans("\t\r\n", "   ")
