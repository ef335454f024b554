"""Commands that put data in, take it out and remove it."""

from typing import Any

import click

from scenebase.cli.options import (
    json_option,
    note,
    opened,
    print_counts,
    print_json,
    store_option,
)
from scenebase.cli.predict import look_or_offer, vision_option
from scenebase.loaders import LoadReport

_IGNORED_SHOWN = 10


def _columns(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, _, name = (part.strip() for part in pair.partition("="))
        if not name:
            raise click.BadParameter(f"{pair!r} is not like text=description.")
        columns.setdefault(role.lower(), []).append(name)
    return columns


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--dataset", help="The dataset's name, in place of the corpus's or the file's.")
@click.option("--run", help="Store the graphs as this run: someone's predictions for --dataset.")
@click.option("--split", help="The split that everything read is in.")
@click.option("--format", help="The format, when the content does not show it.")
@click.option("--skip-bad", is_flag=True, help="Load the rest when a record is malformed.")
@click.option(
    "--replace", is_flag=True, help="Replace what another file stored, or another run of that name."
)
@click.option("--prune", is_flag=True, help="Remove the documents that the files no longer have.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=NAME",
    callback=_columns,
    help="The column of a table that is its id, image, text, graph, objects, split or language.",
)
@click.option("--location", is_flag=True, help="Keep where photos were taken, as fields.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="Leave out detections that score less.  [default: 0.1 for Scene-Graph-Benchmark]",
)
@vision_option
@store_option
@json_option
def load(
    paths: tuple[str, ...], vision: bool, store: str | None, as_json: bool, **options: Any
) -> None:
    """Import files, folders and archives.

    All of it is stored or, after an error, none. The PATH visual-genome downloads that corpus.
    """
    with opened(store, create=True, sweep=True) as library:
        report = library.load(*paths, **options)
        if not as_json:
            note_load(report, options["run"])
        if not options["run"]:
            report.counts.update(look_or_offer(library, report, vision))
    if as_json:
        names = {
            "run": options["run"],
            "datasets": list(report.files),
            "counts": dict(report.counts),
        }
        told = {"skipped": report.skipped, "ignored": report.ignored}
        print_json(names | told | {"missing": report.missing, "notes": [*report.notes.values()]})
    else:
        print_counts(report.counts)


def note_load(report: LoadReport, run: str | None = None) -> None:
    for message in report.skipped:
        note(f"Skipped {message}")
    for path in report.ignored[:_IGNORED_SHOWN]:
        note(f"Passed over {path}: it is in no known format.")
    for message in report.notes.values():
        note(message)
    target = f"the run {run}" if run else ", ".join(report.files)
    changed = any(label.endswith(("added", "changed", "removed")) for label in report.counts)
    note(f"Loaded into {target}." if changed else f"No document of {target} changed.")


@click.command()
@click.argument("target", type=click.Path())
@click.option("--format", help="See docs/formats.md.  [default: by TARGET's suffix, or jsonl]")
@click.option(
    "--table",
    help="For CSV and Parquet: documents, texts, nodes, edges, boxes or captions, which loads "
    "again.  [default: captions]",
)
@click.option("--dataset", help="Only this dataset.")
@click.option("--run", help="Only this run's graphs, with their texts.")
@click.option("--split", help="Only this split.")
@click.option("--document", "documents", multiple=True, metavar="KEY", help="Only these documents.")
@click.option(
    "--annotator", help="Only this person's graphs, by default of the dataset annotations."
)
@click.option("--replace", is_flag=True, help="Write over TARGET if it exists.")
@store_option
def export(target: str, documents: tuple[str, ...], store: str | None, **options: Any) -> None:
    """Write the store, or a selection, to a file.

    The default format is a lossless dump, which `load` reads on either engine.
    """
    with opened(store) as library:
        count = library.export(target, documents=list(documents) or None, **options)
    note(f"Wrote {count:,} documents to {target}.")
