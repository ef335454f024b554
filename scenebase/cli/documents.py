"""Commands that list documents and their fields, and set those."""

from itertools import islice
from typing import Any

import click

from scenebase.cli.options import (
    field_option,
    json_option,
    note,
    opened,
    print_json,
    print_table,
    store_option,
)
from scenebase.schema.fields import field_text

_CELL_CHARACTERS = 60

_dataset_option = click.option("--dataset", help="Only this dataset's documents.")
_split_option = click.option("--split", help="Only this split.")


@click.command()
@_dataset_option
@click.option("--run", help="Only documents that this run has graphs for.")
@_split_option
@field_option
@click.option("--sort", metavar="FIELD", help="Order by this field, and not as loaded.")
@click.option("--descending", is_flag=True, help="With --sort, the greatest first.")
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="0 is all.")
@store_option
@json_option
def documents(limit: int, store: str | None, as_json: bool, **filters: Any) -> None:
    """List documents with their fields."""
    with opened(store) as library:
        found = list(islice(library.documents(**filters), limit + 1 if limit else None))
    shown = found[: limit or None]
    if as_json:
        print_json(shown)
        return
    names = list(dict.fromkeys(name for document in shown for name in document.fields))
    rows = [
        [document.key, *(_short(document.fields.get(name, "")) for name in names)]
        + [_short(document.texts[0].content) if document.texts else ""]
        for document in shown
    ]
    print_table([["key", *names, "text"], *rows])
    if len(found) > len(shown):
        note("There are more. Raise --limit, or give 0 for all.")


@click.command()
@_dataset_option
@_split_option
@field_option
@click.option("--values", type=click.IntRange(0), default=5, show_default=True, help="For each.")
@store_option
@json_option
def fields(store: str | None, as_json: bool, **options: Any) -> None:
    """List the fields that documents have, with their commonest values."""
    with opened(store) as library:
        found = library.fields(**options)
    if as_json:
        print_json(found)
    elif not found:
        note("These documents have no fields. A table's further columns become fields.")
    else:
        rows = [
            [each.name, each.kind, each.documents, f"{each.low}..{each.high}" if each.low else ""]
            + [", ".join(f"{_short(value)} ({count:,})" for value, count in each.values)]
            for each in found
        ]
        print_table([["field", "kind", "documents", "range", "commonest"], *rows])


@click.command("set-fields")
@click.argument("key")
@click.argument("assignments", nargs=-1, required=True, metavar="NAME=VALUE...")
@store_option
def set_fields(key: str, assignments: tuple[str, ...], store: str | None) -> None:
    """Set fields of the document KEY. An empty value removes one."""
    if not all("=" in each for each in assignments):
        raise click.BadParameter("write each as NAME=VALUE", param_hint="NAME=VALUE")
    given = {name: value or None for name, _, value in (a.partition("=") for a in assignments)}
    with opened(store) as library:
        print_table(
            [(name, _short(v)) for name, v in library.set_fields(key, given).fields.items()]
        )


def _short(value: Any) -> str:
    text = " ".join(field_text(value).split())
    return text if len(text) <= _CELL_CHARACTERS else f"{text[: _CELL_CHARACTERS - 1]}…"
