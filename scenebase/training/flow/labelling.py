"""Label more web recipes: `python -m scenebase.training.flow.labelling FOLDER IDENTIFIER`.

It prints the recipe with its words numbered. Given an answer in the notation of labels/README.md,
it checks the answer and prints the line to add to labels/web.jsonl.
"""

from pathlib import Path
from typing import TextIO

import click
import msgspec

from scenebase.flows.passages import recipe_of
from scenebase.training.flow.notation import numbered, read_answer
from scenebase.training.flow.web import web_recipes


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("identifier")
@click.argument("answer", type=click.File(encoding="utf-8"), required=False)
def main(folder: Path, identifier: str, answer: TextIO | None) -> None:
    if not (document := web_recipes(folder).get(identifier)):
        raise click.ClickException(f"{folder} has no recipe {identifier!r}.")
    lines, steps = ([each.content for each in part] for part in recipe_of(document.texts))
    if not answer:
        click.echo(" | ".join(f"#{number} {line}" for number, line in enumerate(lines, 1)))
        click.echo("\n".join(numbered(steps)))
        return
    label, faults = read_answer(answer.read(), steps, len(lines))
    if faults:
        raise click.ClickException("\n".join(faults))
    click.echo(msgspec.json.encode({"identifier": identifier, **label}))


if __name__ == "__main__":
    main()
