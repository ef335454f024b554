"""Print scenebase beside each alternative: `python -m benchmarks [NAME...] [--quick]`."""

import importlib
from pathlib import Path

import click

from benchmarks.options import data_option
from benchmarks.table import HEADER

NAMES = [
    "readers",
    "store",
    "service",
    "parsing",
    "retrieval",
    "scoring",
    "attachment",
    "recipes",
    "vision",
    "pages",
]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Use small inputs.")
@data_option
def main(names: tuple[str, ...], quick: bool, data: Path) -> None:
    print(HEADER)
    for name in names or NAMES:
        for row in importlib.import_module(f"benchmarks.{name}").rows(data, quick):
            print(row, flush=True)


if __name__ == "__main__":
    main()
