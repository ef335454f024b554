"""The `annotations` and `agreement` commands."""

from textwrap import shorten

import click

from scenebase.cli.options import json_option, note, opened, print_json, print_table, store_option
from scenebase.schema import Graph
from scenebase.schema.source import ANNOTATIONS


@click.command("annotations")
@click.argument("key", required=False)
@click.option("--dataset", default=ANNOTATIONS, show_default=True, help="Where they were saved.")
@click.option("--annotator", help="Only this annotator's.")
@store_option
@json_option
def list_annotations(
    key: str | None, dataset: str, annotator: str | None, store: str | None, as_json: bool
) -> None:
    """List the annotations of the document KEY, or of all documents.

    `scenebase delete --annotation` takes the key that is listed.
    """
    with opened(store) as library:
        found = library.annotations(key, dataset=dataset)
    found = [each for each in found if annotator in (None, each.annotator)]
    if as_json:
        names = "key", "annotator", "version", "earlier_texts", "graph"
        print_json([{name: getattr(each, name) for name in names} for each in found])
    elif found:
        rows = [[a.key, a.annotator, len(a.graph.nodes), _made_on(a.graph)] for a in found]
        print_table([["key", "annotator", "nodes", ""], *rows])
    else:
        note("There are none. Make one on the Annotate page of `scenebase serve`.")


def _made_on(graph: Graph) -> str:
    words = shorten(" ".join(text.content for text in graph.earlier_texts), 80, placeholder="…")
    return f"made on an earlier text: {words}" if graph.earlier_texts else ""


@click.command()
@click.argument("key", required=False)
@click.option("--dataset", help="The dataset that holds both annotators' graphs.")
@click.option("--annotator", "annotators", multiple=True, help="Give two, if there are more.")
@click.option("--keep", metavar="NAME", help="Make a dataset of the agreed links.")
@click.option("--iou", default=0.7, show_default=True, help="The least overlap that --keep keeps.")
@store_option
@json_option
def agreement(
    key: str | None,
    dataset: str | None,
    annotators: tuple[str, ...],
    keep: str | None,
    iou: float,
    store: str | None,
    as_json: bool,
) -> None:
    """Compare two annotators' boxes and attachments on the document KEY, or on a whole dataset."""
    from msgspec import to_builtins

    if keep and (key or not dataset):
        raise click.UsageError("--keep filters a whole dataset. Give --dataset, and no KEY.")
    with opened(store) as library:
        found = library.agreement(dataset, document=key, annotators=annotators)
        kept = keep and library.keep_agreed(dataset or "", keep, annotators=annotators, iou=iou)
    if as_json:
        print_json(to_builtins(found) | ({"kept": kept} if kept else {}))
        return
    first, second = found.annotators
    nodes = f"{found.shared_nodes:,} of {found.linked_nodes:,} nodes"
    governors = _share(found.governor_agreement), f"{found.prepositions:,} prepositions"
    print_table(
        [
            ["documents", f"{found.documents:,}", ""],
            ["IoU of linked nodes", _share(found.node_iou), nodes],
            ["mean box IoU", _share(found.box_iou), f"{found.box_pairs:,} pairs of boxes"],
            ["same event attribute", _share(found.event_agreement), ""],
            *([["same governor", *governors]] if found.prepositions else []),
        ]
    )
    if found.event_agreement is not None:
        rows = [[state, *row.values()] for state, row in found.confusion.items()]
        click.echo()
        print_table([[f"{first} \\ {second}", *found.confusion], *rows])
    if kept:
        note(f"Kept {kept.links:,} links in the dataset {keep}, and left out {kept.dropped:,}.")


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
