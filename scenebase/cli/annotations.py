"""The `agreement` command."""

import click

from scenebase.cli.options import json_option, note, opened, print_json, print_table, store_option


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
    """Compare two annotators' boxes on the document KEY, or on a whole dataset."""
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
    print_table(
        [
            ["documents", f"{found.documents:,}", ""],
            ["IoU of linked nodes", _share(found.node_iou), nodes],
            ["mean box IoU", _share(found.box_iou), f"{found.box_pairs:,} pairs of boxes"],
            ["same event attribute", _share(found.event_agreement), ""],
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
