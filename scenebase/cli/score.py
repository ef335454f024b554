"""The `score` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenebase.cli.options import json_option, opened, store_option
from scenebase.scoring.settings import (
    AVERAGES,
    BREAKDOWNS,
    CAPTION_PROFILES,
    ORDERS,
    PROFILES,
    REFERENCES,
)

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
@click.option(
    "--classes",
    metavar="coco|gold|all|FILE",
    help="The things that the chair profile judges.  [default: what fits the gold]",
)
@click.option("--captions", is_flag=True, help="PREDICTED holds captions: parse them first.")
@click.option("--model", type=_PATH, help="With --captions, a model folder that `train` wrote.")
@click.option("--compare", metavar="RUN|FILE", help="Test the difference from this baseline.")
@click.option(
    "--by",
    type=click.Choice([*BREAKDOWNS, "confusion", "item"]),
    help="Print a breakdown, the commonest confusions, or each item's tuples, worst first.",
)
@click.option(
    "--order",
    type=click.Choice(ORDERS),
    default="count",
    show_default=True,
    help="Rows of a breakdown: the commonest, the lowest F1 or the most errors first.",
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
    order: str,
    limit: int | None,
    store: str | None,
    as_csv: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Score a stored run, or a file of predictions against files of gold graphs.

    Files need no store. They pair by id, or line by line if one has no ids; each further GOLD file
    is another reference. With --captions, GOLD may hold captions too, or be replaced by --gold.
    The chair and detail profiles take captions without --captions.
    """
    from scenebase.cli.score_report import View, report
    from scenebase.library.scoring import api as scoring

    if options["profile"] in CAPTION_PROFILES and files and not captions:
        from scenebase.scoring.files import holds_graphs

        captions = not holds_graphs(files[0])
    if options.pop("labels" if captions else "model"):
        raise click.UsageError("--model goes with --captions, and --labels does not.")
    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    if compare and by in ("confusion", "item"):
        raise click.UsageError(f"--compare does not go with --by {by}. Choose a breakdown.")
    view = View("json" if as_json else "csv" if as_csv else "table", by, order, limit)

    def show(measure: "Callable[[Any], Score]", system: object, baseline: object) -> None:
        report(measure(system), measure(baseline) if compare else None, view)

    if run and not (files or captions):
        with opened(store) as library:
            show(lambda name: library.score(name, gold=gold, **options), run, compare)
    elif gold and captions and len(files) == 1 and not run:
        with opened(store) as library:
            show(lambda path: library.score_captions(path, gold=gold, **options), *files, compare)
    elif len(files) + captions > 1 and not (run or gold):
        measure = scoring.score_captions if captions else scoring.score
        show(lambda path: measure(Path(path), files[1:], **options), files[0], compare)
    else:
        raise click.UsageError(
            "Give --run RUN, or two files PREDICTED GOLD, or --captions FILE --gold DATASET."
        )
