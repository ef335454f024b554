"""The `predict` command."""

from typing import Any

import click

from scenebase.cli.options import json_option, opened, print_json, printable, store_option


@click.command()
@click.option("--dataset", required=True, help="The dataset whose texts are parsed.")
@click.option("--run", required=True, help="The name under which the graphs are stored.")
@click.option("--parser", default="scene", show_default=True, help="The parser.")
@click.option("--split", help="Only this split.")
@click.option("--model", type=click.Path(), help="A model folder that `train` wrote.")
@click.option("--replace", is_flag=True, help="Replace another run of the same name.")
@store_option
@json_option
def predict(store: str | None, as_json: bool, **options: Any) -> None:
    """Parse stored texts and write the graphs back as a run.

    The same command again resumes an interrupted run, or parses only new and edited texts.
    """
    with opened(store, sweep=True) as library:
        report = library.predict(**options)
    if as_json:
        print_json(report)
    else:
        kept = f", and kept {report.kept:,} earlier graphs" if report.kept else ""
        click.echo(printable(f"Parsed {report.parsed:,} texts into the run {report.run}{kept}."))
