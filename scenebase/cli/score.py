"""The `score` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenebase.cli.options import json_option, opened, store_option
from scenebase.scoring.settings import AVERAGES, BREAKDOWNS, PROFILES, REFERENCES

if TYPE_CHECKING:
    from collections.abc import Callable

    from scenebase.scoring.result import Score

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, type=_PATH, metavar="[PREDICTED GOLD...]")
@click.option("--run", help="Score this stored run.")
@click.option("--gold", metavar="DATASET", help="Score against this dataset, not the run's own.")
@click.option("--split", help="Only this split.")
@click.option(
    "--profile",
    type=click.Choice(list(PROFILES)),
    help="The rule for matching.  [default: exact, or the one for the graphs' kind]",
)
@click.option("--average", type=click.Choice(AVERAGES), default="macro", show_default=True)
@click.option(
    "--references",
    type=click.Choice(REFERENCES),
    default="union",
    show_default=True,
    help="What several references of one item count as.",
)
@click.option("--labels", type=_PATH, help="Restrict the gold to a detector's labels (JSON).")
@click.option("--captions", is_flag=True, help="PREDICTED holds captions: parse them first.")
@click.option("--model", type=_PATH, help="With --captions, a model folder that `train` wrote.")
@click.option("--compare", metavar="RUN|FILE", help="Test the difference from this baseline.")
@click.option(
    "--by",
    type=click.Choice([*BREAKDOWNS, "confusion", "item"]),
    help="Print a breakdown, the commonest confusions, or each item's tuples, worst first.",
)
@click.option(
    "--limit", type=click.IntRange(1), help="Rows of --by.  [default: 20 in a table, else all]"
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@store_option
@json_option
def score(
    files: tuple[Path, ...],
    run: str | None,
    gold: str | None,
    captions: bool,
    compare: str | None,
    by: str | None,
    limit: int | None,
    store: str | None,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a stored run, or a file of predictions against files of gold graphs.

    Files need no store. They pair by id, or line by line if one has no ids; each further GOLD file
    is another reference. With --captions, GOLD may hold captions too, or be replaced by --gold.
    """
    from scenebase.cli.score_report import report
    from scenebase.library.scoring import api as scoring

    if options.pop("labels" if captions else "model"):
        raise click.UsageError("--model goes with --captions, and --labels does not.")
    if (as_csv and as_json) or (by and compare):
        raise click.UsageError("Choose one of --csv and --json, and one of --by and --compare.")
    form = "json" if as_json else "csv" if as_csv else "table"

    def show(measure: "Callable[[Any], Score]", system: object, baseline: object) -> None:
        report(measure(system), measure(baseline) if compare else None, by, limit, form)

    if run and not (files or captions):
        with opened(store) as library:
            show(lambda name: library.score(name, gold=gold, **options), run, compare)
    elif gold and captions and len(files) == 1 and not run:
        with opened(store) as library:
            show(lambda path: library.score_captions(path, gold=gold, **options), *files, compare)
    elif len(files) > 1 and not (run or gold):
        measure = scoring.score_captions if captions else scoring.score
        show(lambda path: measure(Path(path), files[1:], **options), files[0], compare)
    else:
        raise click.UsageError(
            "Give --run RUN, or two files PREDICTED GOLD, or --captions FILE --gold DATASET."
        )
