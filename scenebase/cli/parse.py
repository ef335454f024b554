"""The `parse` command."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import tee
from pathlib import Path
from typing import IO

import click
import msgspec

from scenebase.cli.options import json_option, printable
from scenebase.parsers import PARSERS, load_parser
from scenebase.parsers.base import UNREAD
from scenebase.schema import Graph, InputError, Node
from scenebase.support.progress import progress

_MAX_LINE = 16 << 20


@click.command()
@click.argument("text", required=False)
@click.option(
    "--input",
    "file",
    type=click.File("rb"),
    help="A UTF-8 file with a text on each line; - is standard input.",
)
@click.option(
    "--to",
    "form",
    type=click.Choice(["text", "factual", "factual-id", "json"]),
    help="A summary (the default), or a line for each graph. factual-id tells apart two things "
    "of one name.",
)
@click.option("--parser", type=click.Choice(PARSERS), default="scene", show_default=True)
@click.option("--model", type=click.Path(path_type=Path), help="A folder that `train` wrote.")
@click.option(
    "--conventions",
    type=click.Choice(["descriptions", "factual", "discosg"]),
    help="Write scene graphs as this corpus does.  [default: descriptions]",
)
@json_option
def parse(
    text: str | None,
    file: IO[bytes] | None,
    form: str | None,
    parser: str,
    model: Path | None,
    conventions: str | None,
    as_json: bool,
) -> None:
    """Print the graph of TEXT, or of each line of a file. Needs no store."""
    from scenebase.schema.notation import format_graph

    if (text is None) == (file is None):
        raise click.UsageError("Give either a TEXT in quotes or --input FILE.")
    if as_json and form not in (None, "json"):
        raise click.UsageError("Give either --json or --to.")
    texts, again = tee(_lines(file) if file else [text or ""])
    loaded = load_parser(parser, model, conventions)
    graphs = loaded.stream(texts) if file else map(loaded.parse_one, texts)
    unread = 0
    for content, graph in progress(zip(again, graphs, strict=True), label="Parsing", unit="texts"):
        unread += UNREAD in graph.extra
        if as_json or form == "json":
            parts = msgspec.to_builtins(graph)
            line = msgspec.json.encode(
                {"text": content, "nodes": [], "edges": [], **parts}
            ).decode()
        elif form in ("factual", "factual-id"):
            line = format_graph(graph, identifiers=form == "factual-id")
        else:
            line = printable(
                "\n".join([content, *_summary(graph, "  ")] if file else _summary(graph))
            )
        sys.stdout.write(line + "\n")
    if unread:
        click.echo(f"Left without a graph, as not English: {unread:,} lines.", err=True)


def _lines(file: IO[bytes]) -> Iterator[str]:
    name = getattr(file, "name", "standard input")
    for number, raw in enumerate(iter(partial(file.readline, _MAX_LINE), b""), 1):
        place = f"line {number}"
        if len(raw) == _MAX_LINE:
            raise InputError(name, place, f"is over {_MAX_LINE >> 20} MB", "Split the text.")
        try:
            line = raw.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(name, place, "is not UTF-8", "Save it as UTF-8 text.") from error
        yield line.rstrip("\r\n")


def _summary(graph: Graph, indent: str = "") -> list[str]:
    names = [f"{node.name}[{position}]" for position, node in enumerate(graph.nodes)]
    lines = [f"{name}{_details(node)}" for name, node in zip(names, graph.nodes, strict=True)]
    lines += [f"{names[e.subject]} --{e.label}--> {names[e.object]}" for e in graph.edges]
    nothing = "(not English)" if UNREAD in graph.extra else "(no objects)"
    return [indent + line for line in lines or [nothing]]


def _details(node: Node) -> str:
    kinds = "".join(f" {kind}" for kind in (node.tag, *node.synsets) if kind)
    attributes = ", ".join(attribute.name for attribute in node.attributes)
    kinds += f" (also {', '.join(node.names[1:])})" if node.names[1:] else ""
    return kinds + " (negated)" * node.negated + (f": {attributes}" if attributes else "")
