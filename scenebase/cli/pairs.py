"""The command that makes the training set of paragraph and graph pairs."""

from typing import Any

import click

from scenebase.cli.options import json_option, note, opened, print_json, print_table, store_option


@click.command(context_settings={"show_default": True})
@click.option("--dataset", default="paragraph-pairs", help="The name to store the pairs under.")
@click.option("--paragraphs", default="paragraphs", help="The dataset with the paragraphs.")
@click.option("--graphs", default="visual-genome", help="The dataset with the images' graphs.")
@click.option("--min-count", type=click.IntRange(1), default=2, help="Drop rarer synsets.")
@click.option("--min-nodes", type=click.IntRange(1), default=2, help="Drop smaller graphs.")
@click.option(
    "--split-by",
    type=click.Choice(["official", "random"]),
    help="The official split, or a seeded 90/7/3 one.  [default: official, if loaded]",
)
@click.option("--seed", default=0, help="For the random split.")
@store_option
@json_option
def pairs(store: str | None, as_json: bool, **options: Any) -> None:
    """Pair each paragraph with its image's graph of synsets, as a dataset to train on."""
    with opened(store, sweep=True) as library:
        made = library.pairs(**options)
    if as_json:
        print_json(made)
        return
    note(f"Stored the dataset {made.dataset}, with the {made.split_by} split.")
    print_table(
        [
            (made.pairs, "pairs"),
            *((count, f"in {split}") for split, count in made.splits.most_common()),
            (made.object_synsets, "object synsets"),
            (made.attribute_synsets, "attribute synsets"),
            (made.relation_synsets, "relation synsets"),
            (round(made.mean_words, 1), "words in a paragraph, on average"),
            (round(made.mean_nodes, 1), "nodes in a graph, on average"),
            (round(made.mean_edges, 1), "edges in a graph, on average"),
            *((count, label) for label, count in made.notes.items()),
        ]
    )
