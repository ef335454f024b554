"""Real graphs in FACTUAL's notation, and seeded faulty copies that stand in for predictions."""

import csv
import gzip
import json
import random
from pathlib import Path

from scenebase.lexicon.wordnet import describe, synsets_of
from scenebase.schema.notation import parse_facts


def factual_dev(data: Path, form: str = "factual_sg") -> list[tuple[str, str]]:
    """Captions with their graphs."""
    with (data / "factual" / form / "dev.csv").open(newline="") as file:
        return [(row["caption"], row["scene_graph"]) for row in csv.DictReader(file)]


def discosg(data: Path) -> list[tuple[str, str]]:
    """Paragraphs with their graphs."""
    with gzip.open(data / "visual-genome/discosg/human_anno_train_300.json.gz") as file:
        return [(row["caption"], row["scene_graph"]) for row in json.load(file)]


def faulty_copies(graphs: list[str], rate: float, seed: int = 0) -> list[str]:
    """At this rate a label becomes a synonym, an inflection or another graph's label."""
    chance = random.Random(seed)
    facts = [parse_facts(graph) for graph in graphs]
    labels = [label for graph in facts for fact in graph for label in fact if label != "is"]

    def changed(label: str) -> str:
        if label == "is" or chance.random() >= rate:
            return label
        synonyms = [name.lower() for id in synsets_of(label) for name in describe(id).lemmas]
        inflections = [label + ending for ending in ("s", "ed", "ing", "er", "ful")]
        return chance.choice(chance.choice([synonyms or labels, inflections, labels]))

    return [
        " , ".join(f"( {' , '.join(map(changed, fact))} )" for fact in graph) for graph in facts
    ]
