"""Options and output that the commands share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
import msgspec

from scenebase.schema.conditions import parse_conditions

if TYPE_CHECKING:
    from scenebase.library.api import Library

store_option = click.option(
    "--store",
    metavar="FOLDER|URL",
    help="A folder, or a bolt:// or neo4j:// URL.  [default: $SCENEBASE_STORE or ./scenebase-data]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

field_option = click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda _, __, written: parse_conditions(written),
    help="Only documents with this value; or NAME=LOW..HIGH, NAME>=LOW, NAME<=HIGH for numbers "
    "and dates. Repeat a name for alternatives.",
)

_SWEEP_SECONDS = 2


@contextmanager
def opened(store: str | None, *, create: bool = False, sweep: bool = False) -> Iterator["Library"]:
    """The library of a command. `sweep` spends a moment, afterwards, on hidden data."""
    from scenebase.library import api

    store = store or click.get_current_context().find_root().params.get("store")
    with api.open(store, create=create) as library:
        yield library
        if sweep:
            library.sweep(_SWEEP_SECONDS)


def print_json(value: Any) -> None:
    """One line of JSON; dataclasses and the model's records may be inside."""
    click.echo(msgspec.json.encode(value))


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would act on."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Columns of text flush left and of numbers flush right."""
    numeric = {i for row in rows for i, cell in enumerate(row) if isinstance(cell, int | float)}
    cells = [[f"{c:,}" if isinstance(c, int) else printable(str(c)) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [
            cell.rjust(width) if i in numeric else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        click.echo("  ".join(padded).rstrip())


def print_counts(counts: Mapping[str, int]) -> None:
    print_table([(count, label) for label, count in counts.items()])
