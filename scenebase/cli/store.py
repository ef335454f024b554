"""Commands that describe, back up and clean a store."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
import msgspec

from scenebase.cli.options import (
    json_option,
    note,
    opened,
    print_counts,
    print_json,
    print_table,
    store_option,
)


@click.command()
@store_option
@json_option
def info(store: str | None, as_json: bool) -> None:
    """Show what the store holds."""
    with opened(store, create=True) as library:
        held = library.info()
    if as_json:
        print_json(held)
        return
    print_counts({name: count for name, count in held.items() if isinstance(count, int)})
    for role in ("dataset", "run"):
        if sources := held[f"{role}s"]:
            sizes = ("texts", "graphs", "nodes", "edges")
            rows: list[list[object]] = [[role, *sizes, "splits"]]
            for name, counts in sources.items():
                splits = ", ".join(f"{split} {n:,}" for split, n in counts["splits"].items())
                rows.append([name, *(counts[size] for size in sizes), splits])
            click.echo()
            print_table(rows)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--replace", is_flag=True, help="Write over FILE if it exists.")
@store_option
def backup(file: str, replace: bool, store: str | None) -> None:
    """Save the whole store to FILE (gzipped if it ends in .gz).

    Pictures out of archives and uploads are included. Of the others it holds the paths.
    """
    with opened(store) as library:
        note(f"Saved {library.backup(file, replace=replace):,} documents to {file}.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@store_option
def restore(file: str, store: str | None) -> None:
    """Fill an empty store from a backup."""
    with opened(store, create=True) as library:
        print_counts(library.restore(file).counts)


@click.command()
@click.option("--run", help="This run.")
@click.option("--dataset", help="This dataset, and documents that no other holds.")
@click.option("--document", "documents", multiple=True, metavar="KEY", help="These documents.")
@click.option("--annotation", metavar="KEY", help="This annotation, as `annotations` lists it.")
@click.option("--with-runs", is_flag=True, help="With --dataset, its runs too.")
@store_option
@json_option
def delete(
    run: str | None,
    dataset: str | None,
    documents: tuple[str, ...],
    annotation: str | None,
    with_runs: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """Delete a run, a dataset, documents or an annotation."""
    if [bool(run), bool(dataset), bool(documents), bool(annotation)].count(True) != 1:
        raise click.UsageError("Give one of --run, --dataset, --document and --annotation.")
    with opened(store, sweep=True) as library:
        if run:
            counts = library.delete_run(run)
        elif dataset:
            counts = library.delete_dataset(dataset, with_runs=with_runs)
        elif annotation:
            counts = library.delete_annotation(annotation)
        else:
            counts = library.delete_documents(*documents)
    (print_json if as_json else print_counts)(counts)


@click.command()
@click.argument("old", type=click.Path())
@click.argument("new", type=click.Path())
@store_option
def reroot(old: str, new: str, store: str | None) -> None:
    """Follow pictures that were moved from the folder OLD to NEW."""
    with opened(store, sweep=True) as library:
        note(f"{library.reroot(old, new):,} pictures are now below {new}.")


@click.command()
@store_option
def sweep(store: str | None) -> None:
    """Remove deleted and replaced data now.

    `serve` and the commands that write do this by themselves, a little at a time.
    """
    with opened(store) as library:
        note(f"Removed {library.sweep():,} hidden records.")


@click.command()
@click.argument("query")
@click.option(
    "--parameter",
    "-p",
    "given",
    multiple=True,
    metavar="NAME=VALUE",
    help="The value of $NAME: JSON, or else text.",
)
@store_option
@json_option
def cypher(query: str, given: tuple[str, ...], store: str | None, as_json: bool) -> None:
    """Run a read-only Cypher QUERY on the property graph; `-` reads it from standard input."""
    parameters = dict(map(_parameter, given))
    query = sys.stdin.read() if query == "-" else query
    with opened(store) as library, _interruptible():
        rows = library.cypher(query, **parameters)
    if as_json:
        print_json(rows)
    elif rows:
        print_table([list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)])
    else:
        note("No rows.")


def _parameter(given: str) -> tuple[str, Any]:
    name, equals, value = given.partition("=")
    if not equals:
        raise click.BadParameter(f"{given!r} is not NAME=VALUE.", param_hint="--parameter")
    try:
        return name, msgspec.json.decode(value)
    except msgspec.DecodeError:
        return name, value


def _cell(value: Any) -> object:
    if isinstance(value, str):
        return " ".join(value.split())
    if type(value) in (int, float):
        # A table would group an id's digits.
        return value if abs(value) < 10**9 else str(value)
    return "" if value is None else msgspec.json.encode(value).decode()


@contextmanager
def _interruptible() -> Iterator[None]:
    """Python would act on Ctrl-C only once LadybugDB's query has ended."""
    earlier = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


@click.command()
@click.option("--store", required=True, metavar="FOLDER", help="The embedded store.")
def recover(store: str) -> None:
    """Go on with a store whose log is damaged, giving up the commits that it lost.

    A copy of the log is kept in the store's folder.
    """
    from scenebase.store import store as stores

    stores.recover(store)
    with opened(store) as library:
        note(f"The store opens, with {library.info()['documents']:,} documents.")
