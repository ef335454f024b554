"""Options that several benchmarks take."""

from pathlib import Path

import click

data_option = click.option(
    "--data",
    envvar="SCENEBASE_DATA",
    default=Path(__file__).parents[2] / "shared" / "data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of public corpora.",
)
