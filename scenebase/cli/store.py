"""Commands that describe, back up and clean a store."""

import click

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
    """Save the whole store, but for picture files, to FILE (gzipped if it ends in .gz)."""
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
@click.option("--with-runs", is_flag=True, help="With --dataset, its runs too.")
@store_option
@json_option
def delete(
    run: str | None,
    dataset: str | None,
    documents: tuple[str, ...],
    with_runs: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """Delete a run, a dataset or documents."""
    if [bool(run), bool(dataset), bool(documents)].count(True) != 1:
        raise click.UsageError("Give one of --run, --dataset and --document.")
    with opened(store, sweep=True) as library:
        if run:
            counts = library.delete_run(run)
        elif dataset:
            counts = library.delete_dataset(dataset, with_runs=with_runs)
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
