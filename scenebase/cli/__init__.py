"""The command line: arguments in, a library call, output."""

from typing import Any

import click

from scenebase import __version__
from scenebase.cli import (
    annotations,
    attachments,
    data,
    documents,
    pairs,
    parse,
    predict,
    recipes,
    score,
    score_check,
    search,
    serve,
    store,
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
def main(**_: object) -> None:
    """A graph store for scene graphs and flow graphs: load, parse, search, score and serve."""


for _command in (
    *(data.load, data.export),
    *(documents.documents, documents.fields, documents.set_fields),
    *(store.info, store.backup, store.restore, store.delete, store.reroot, store.sweep),
    *(store.cypher, store.recover),
    *(parse.parse, predict.predict, train.train, pairs.pairs),
    *(search.search, search.match, search.synsets),
    *(attachments.attach, attachments.list_attachments, attachments.ablate, attachments.project),
    *(recipes.recipe, annotations.list_annotations, annotations.agreement),
    *(score.score, score_check.check),
    serve.serve,
):
    main.add_command(_command)
