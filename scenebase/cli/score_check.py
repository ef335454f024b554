"""The `check` command."""

from pathlib import Path

import click

from scenebase.cli.options import json_option, opened, print_json, print_table, store_option


@click.command()
@click.argument("picture", metavar="PHOTO|KEY")
@click.argument("caption")
@click.option("--source", help="With a key, the dataset or run whose graph of the picture is used.")
@store_option
@json_option
def check(picture: str, caption: str, source: str | None, store: str | None, as_json: bool) -> None:
    """Say which facts of a caption or a prompt are seen in a picture, with no reference.

    A photo's file is looked at with the vision models. A key names a stored document, whose
    picture must have a graph.
    """
    from msgspec.structs import asdict

    from scenebase.library.scoring.api import check_caption

    if Path(picture).exists() or ":" not in picture:
        checked = check_caption(caption, picture)
    else:
        with opened(store) as library:
            checked = library.check_caption(caption, picture, source=source)
    if as_json:
        print_json(
            asdict(checked) | {"facts": list(checked.facts), "seen_share": checked.seen_share}
        )
        return
    rows = [
        (each.verdict, f"( {' , '.join(each.fact)} )", ", ".join(each.seen_as))
        for each in checked.facts
    ]
    print_table([("verdict", "fact", "in the graph"), *rows])
    if (share := checked.seen_share) is None:
        click.echo("\nNone of the caption's facts could be checked.")
    else:
        click.echo(f"\nSeen: {share:.0%} of the facts that could be checked.")
