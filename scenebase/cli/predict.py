"""The `predict` command, and the look at photos that `load` and `serve` offer."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from scenebase.cli.options import json_option, note, opened, print_json, printable, store_option
from scenebase.loaders import LoadReport
from scenebase.parsers.registry import SPECS

if TYPE_CHECKING:
    from scenebase.library.api import Library
    from scenebase.library.runs import RunReport

_SKIPPED_SHOWN = 20
_DOWNLOAD = "the first use fetches 1 GB of models"

vision_option = click.option(
    "--vision",
    is_flag=True,
    help=f"Look at the photos, to find them by what they show; {_DOWNLOAD}.",
)


@click.command()
@click.option("--dataset", required=True, help="The dataset whose texts or photos are read.")
@click.option("--run", required=True, help="The name under which the graphs are stored.")
@click.option("--parser", default="scene", show_default=True, help=f"One of {', '.join(SPECS)}.")
@click.option("--split", help="Only this split.")
@click.option(
    "--model",
    type=click.Path(),
    help="A model folder that `train` wrote or, for vision, one with SigLIP's or DETR's files.",
)
@click.option("--conventions", help="For the scene parser, the corpus whose graphs to write like.")
@click.option("--replace", is_flag=True, help="Replace another run of the same name.")
@store_option
@json_option
def predict(store: str | None, as_json: bool, **options: Any) -> None:
    """Parse stored texts, or look at stored photos, and write the graphs back as a run.

    The same command again resumes an interrupted run, or reads only what is new or changed.
    """
    with opened(store, sweep=True) as library:
        report = library.predict(**options)
    if as_json:
        print_json(report)
    else:
        _note_skipped(report)
        click.echo(printable(_summary(report, SPECS[options["parser"]].unit == "picture")))


def look_or_offer(library: "Library", loaded: LoadReport | None, vision: bool) -> Counter[str]:
    """For the datasets just loaded, or else for all. Returns what a look did, as counts."""
    datasets = [each.name for each in library.snapshot().sources() if each.role == "dataset"]
    datasets = [name for name in datasets if loaded is None or name in loaded.files]
    counts: Counter[str] = Counter()
    if not vision:
        for unseen in library.unseen_photos(*datasets) if datasets else ():
            one = unseen.photos == 1
            note(
                f"{unseen.photos:,} {'photo' if one else 'photos'} of {unseen.dataset} "
                f"cannot be found by what {'it shows' if one else 'they show'} yet: add --vision "
                f"({_DOWNLOAD})."
            )
        return counts
    with_photos = list(filter(library.has_photos, datasets))
    if not with_photos:
        note("There is no picture file for --vision to look at.")
    for report in map(library.look, with_photos):
        _note_skipped(report)
        note(_summary(report, pictures=True))
        counts["pictures looked at"] += report.parsed
        counts["pictures that could not be looked at"] += report.unread
    return +counts


def _note_skipped(report: "RunReport") -> None:
    for problem in report.skipped[:_SKIPPED_SHOWN]:
        note(f"Skipped: {problem}")


def _summary(report: "RunReport", pictures: bool) -> str:
    if pictures:
        done = f"Looked at {report.parsed:,} {'picture' if report.parsed == 1 else 'pictures'} for"
        unread = f" Could not read {report.unread:,}."
    else:
        made = f"{report.recipes:,} recipes" if report.recipes else f"{report.parsed:,} texts"
        done = f"Parsed {made} into"
        unread = f" Left out {report.unread:,} that are not in the parser's language."
    kept = f", and kept {report.kept:,} earlier graphs" if report.kept else ""
    return f"{done} the run {report.run}{kept}.{unread if report.unread else ''}"
