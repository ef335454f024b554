"""The command line: arguments in, a library call, output."""

from typing import Any

import click

from scenebase import __version__
from scenebase.cli import (
    attachments,
    data,
    pairs,
    parse,
    predict,
    recipes,
    score,
    search,
    serve,
    train,
)
from scenebase.schema import ScenebaseError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ScenebaseError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="scenebase")
@click.option("--store", metavar="FOLDER|URL", help="The store; commands take this option too.")
def main(store: str | None) -> None:
    """A graph store for scene graphs and flow graphs: load, parse, search, score and serve."""


for _module in (attachments, data, pairs, parse, predict, recipes, score, search, serve, train):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
