"""The `train` command."""

from pathlib import Path
from typing import Any

import click

from scenebase.cli.options import json_option, opened, print_json, printable, store_option
from scenebase.parsers import PARSERS
from scenebase.training.settings import DEFAULT_ENCODER

_FOLDER = click.Path(exists=True, file_okay=False)


@click.command()
@click.option("--dataset", "datasets", multiple=True, help="A dataset to learn from; repeatable.")
@click.option("--output", required=True, type=click.Path(), help="The model folder to write.")
@click.option("--parser", type=click.Choice(PARSERS), help="The parser.  [default: scene]")
@click.option("--split", help="Train on this split, and on what has none.  [default: train]")
@click.option(
    "--hold-out",
    type=click.IntRange(0),
    metavar="N",
    help="Score on the last N documents of each dataset that has no dev split.",
)
@click.option("--epochs", type=click.IntRange(0), help="Passes over the data.  [default: 10]")
@click.option("--seed", type=int, help="Fixes every random choice.  [default: 0]")
@click.option("--learning-rate", type=float, help="The encoder's peak rate.  [default: 0.0003]")
@click.option("--encoder", help=f"A hub model or a folder.  [default: {DEFAULT_ENCODER}]")
@click.option("--layers", type=click.IntRange(1), help="Keep only so many encoder layers.")
@click.option("--start-from", type=_FOLDER, help="Go on training this model.")
@click.option("--teacher", type=_FOLDER, help="Also learn from this model's predictions.")
@click.option("--unlabelled", multiple=True, help="A dataset whose texts the teacher labels.")
@click.option(
    "--head",
    type=click.Choice(["presence", "counts"]),
    help="How multiset predicts.  [default: presence]",
)
@click.option("--device", help="cpu, cuda, mps, ...  [default: a GPU if there is one]")
@click.option("--replace", is_flag=True, default=None, help="Replace a model in the output folder.")
@click.option(
    "--rebuild",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="CORPORA",
    help="Rebuild the shipped model of --parser from this folder of public corpora.",
)
@store_option
@json_option
def train(
    store: str | None,
    as_json: bool,
    datasets: tuple[str, ...],
    output: str,
    rebuild: Path | None,
    **options: Any,
) -> None:
    """Fit a parser to stored datasets, and write a folder that --model accepts.

    The same command again resumes an interrupted run. The store is free while it trains.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if rebuild:
        from scenebase.library.training.shipped import rebuild_model

        if datasets or given.keys() - {"parser", "device"}:
            raise click.UsageError(
                "--rebuild has its own settings; it takes --parser, --output and --device."
            )
        report = rebuild_model(rebuild, Path(output), **given)
    elif datasets:
        with opened(store) as library:
            job = library.training_job(datasets, output, **given)
        report = job.run()
    else:
        raise click.UsageError("Say what to learn from, with --dataset.")
    if as_json:
        print_json(report)
        return
    from scenebase.training.card import describe

    click.echo(printable(f"Trained on {report.pairs:,} pairs. The model is in {report.model}."))
    for dataset, figures in report.scores.items():
        click.echo(printable(f"{dataset}, dev: {describe(figures)}"))
