"""The `attach`, `attachments`, `ablate` and `project` commands."""

from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from scenebase.cli.options import (
    json_option,
    note,
    opened,
    print_counts,
    print_json,
    print_table,
    printable,
    store_option,
)

if TYPE_CHECKING:
    from scenebase.library.attachments.index import TableRow
    from scenebase.library.attachments.records import Attachment, Word

_SHOWN = 20
_model_option = click.option(
    "--model", type=click.Path(), help="An attachment model that `train` wrote."
)
_split_option = click.option("--split", help="Only this split.")


def _arcs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[int, int | None]:
    arcs: dict[int, int | None] = {}
    for arc in given:
        word, _equals, head = arc.partition("=")
        try:
            position, governor = int(word), None if head.lower() == "root" else int(head)
        except ValueError:
            raise click.BadParameter(f"write two positions as in 8=2, not {arc!r}.") from None
        if arcs.setdefault(position, governor) != governor:
            raise click.BadParameter(f"token {position} is given two heads.")
    return arcs


@click.command()
@click.argument("text")
@click.option(
    "--fix",
    "fixed",
    multiple=True,
    callback=_arcs,
    metavar="TOKEN=HEAD",
    help="An arc that the tree must hold, by positions from 0; HEAD may be `root`. Repeatable.",
)
@click.option("--svg", is_flag=True, help="Print the tree as SVG.")
@_model_option
@json_option
def attach(text: str, svg: bool, as_json: bool, **options: Any) -> None:
    """Say what each preposition of an English TEXT attaches to. Needs no store."""
    from scenebase.library.attachments import api as attachments

    if svg and as_json:
        raise click.UsageError("Give either --svg or --json.")
    result = attachments.attach(text, **options)
    if svg:
        click.echo(result.svg())
    elif as_json:
        listed = [each.to_dict() for each in result.attachments]
        print_json({"text": text, "attachments": listed, "graph": result.graph})
    else:
        for each in result.attachments:
            odds = ", ".join(f"{_named(c.word)} {c.probability:.2f}" for c in each.candidates)
            click.echo(printable(f"{_phrase(each)} -> {_named(each.governor)}  ({odds})"))
        if not result.attachments:
            note("No preposition attaches to anything here.")


@click.command("attachments")
@click.option("--dataset", help="A dataset's gold attachments, beside its own parser's.")
@click.option("--run", help="A run's attachments, beside the gold.")
@_split_option
@click.option("--document", "documents", multiple=True, help="A document's key; repeatable.")
@click.option("--preposition", help='Such as at, or "in front of".')
@click.option("--language", help="Such as en, fr or de.")
@click.option("--entity-type", help="Of the governor or the object, such as people or clothing.")
@click.option("--governor-kind", help="noun, verb or other.")
@click.option("--ambiguous", is_flag=True, help="Only after two nouns, or a verb and a noun.")
@click.option("--differing", is_flag=True, help="Only where the choice and the gold differ.")
@click.option("--table", is_flag=True, help="Count them by preposition.")
@click.option("--svg", is_flag=True, help="Print the first one's tree as SVG.")
@click.option(
    "--limit",
    type=click.IntRange(0),
    help=f"List at most so many; 0 is all.  [default: {_SHOWN}, or all with --json]",
)
@store_option
@json_option
def list_attachments(
    store: str | None, as_json: bool, table: bool, svg: bool, limit: int | None, **conditions: Any
) -> None:
    """List stored attachments, with the boxes of governor and object, or count them."""
    if svg and (table or as_json):
        raise click.UsageError("--svg goes with neither --table nor --json.")
    conditions["documents"] = conditions["documents"] or None
    with opened(store) as library:
        if table:
            rows = library.attachment_table(**conditions)
            print_json(rows) if as_json else _print_table(rows)
            return
        found = library.attachments(**conditions)
        limit = 1 if svg else (0 if as_json else _SHOWN) if limit is None else limit
        shown = 0
        for each in islice(found, limit or None):
            shown += 1
            if as_json:
                print_json(each.to_dict())
            else:
                click.echo(each.svg() if svg else printable(_described(each)))
        if not shown:
            note("No attachment matches.")
        elif not svg and next(found, None):
            note(f"These are the first {shown:,}. --limit 0 lists all, and --table counts them.")


@click.command()
@click.option("--dataset", required=True, help="Trees with gold attachments, such as pp-flickr.")
@_split_option
@_model_option
@store_option
@json_option
def ablate(store: str | None, as_json: bool, **options: Any) -> None:
    """Print the attachment parser's accuracy with text, entity types, box geometry and all."""
    with opened(store) as library:
        result = library.attachment_ablation(**options)
    if as_json:
        print_json(result)
        return
    rows = [(evidence, _percent(share)) for evidence, share in result.accuracy.items()]
    print_table([("preposition with", "accuracy"), *rows])
    click.echo(
        f"{result.attachments:,} attachments, {result.with_mentions:,} in captions with mentions. "
        f"{result.mean_candidates:.2f} candidates on average hold {result.candidate_recall:.1%} "
        "of the gold governors."
    )
    if not result.with_mentions:
        note("Load Flickr30k Entities too: without it there are no types or boxes to weigh.")


@click.command()
@click.option("--dataset", required=True, help="A dataset with translations, such as multi30k.")
@click.option("--language", required=True, help="The translations' language, such as fr or de.")
@click.option("--run", required=True, help="The name under which the graphs are stored.")
@_split_option
@_model_option
@click.option("--aligner", help="A multilingual BERT on the Hugging Face hub, or its folder.")
@click.option("--replace", is_flag=True, help="Replace another run of the same name.")
@store_option
@json_option
def project(store: str | None, as_json: bool, **options: Any) -> None:
    """Align translations with their English originals, and carry over mentions and attachments."""
    with opened(store, sweep=True) as library:
        report = library.project(**options)
    if as_json:
        print_json(report)
    else:
        click.echo(printable(f"Stored the run {report.run}."))
        print_counts(report.counts)


def _named(word: "Word | None") -> str:
    return f"{word.word}[{word.index}]" if word else "(none)"


def _phrase(attachment: "Attachment") -> str:
    noun = f" {attachment.object.word}" if attachment.object else ""
    return _named(attachment.preposition) + noun


def _described(attachment: "Attachment") -> str:
    graph, chance, gold = attachment.graph, attachment.probability, attachment.gold
    choice = _named(attachment.governor) + ("" if chance is None else f" {chance:.2f}")
    lines = [
        f"{graph.document} ({graph.source})  {attachment.text.content if attachment.text else ''}",
        f"  {_phrase(attachment)} -> {choice}" + (f", gold {_named(gold)}" if gold else ""),
    ]
    words = [attachment.governor, None if attachment.correct else gold, attachment.object]
    for word in words:
        if word and (word.types or word.boxes):
            boxes = "".join(f" {b.width:g}x{b.height:g}+{b.x:g}+{b.y:g}" for b in word.boxes)
            lines.append(f"    {_named(word)}: {'/'.join(word.types)}{boxes}")
    return "\n".join(lines)


def _percent(share: float | None) -> float | str:
    return "-" if share is None else round(100 * share, 1)


def _print_table(rows: list["TableRow"]) -> None:
    heading = ("preposition", "count", "verb %", "distance", "checked", "right %")
    body = [
        (
            row.preposition or "(all)",
            row.count,
            _percent(row.verb_share),
            "-" if row.mean_distance is None else round(row.mean_distance, 1),
            row.checked,
            *map(_percent, (row.accuracy, row.corpus_accuracy, row.nearest_accuracy)),
        )
        for row in rows
    ]
    print_table([(*heading, "corpus's parser %", "nearest %"), *body])
