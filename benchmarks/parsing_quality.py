"""The scene parser's scores on its three dev sets, each in that corpus's conventions."""

import csv
import gzip
import json
import re
from functools import cache
from pathlib import Path

from nltk.stem.snowball import SnowballStemmer

import scenebase
from scenebase.schema.notation import format_graph, parse_facts
from scenebase.scoring.pairing import score_graphs

_stem = cache(SnowballStemmer("english").stem)
_KINDS = {"": (1, 2, 3), ", objects": (1,), ", attributes": (2,), ", relations": (3,)}


def dev_figures(data: Path, model: Path | None = None) -> dict[str, float]:
    with gzip.open(data / "descriptions/dev.jsonl.gz") as lines:
        described = [json.loads(line) for line in lines]
    with (data / "factual/factual_sg/dev.csv").open(encoding="utf-8") as file:
        captions = list(csv.DictReader(file))
    with gzip.open(data / "visual-genome/discosg/human_anno_train_300.json.gz") as file:
        paragraphs = json.load(file)[-50:]

    def spice(rows: list[dict[str, str]], conventions: str):
        texts = [row["caption"] for row in rows]
        graphs = scenebase.parse(texts, model=model, conventions=conventions)
        return score_graphs(graphs, [row["scene_graph"] for row in rows], "factual")

    graphs = scenebase.parse([row["text"] for row in described], model=model)
    factual = spice(captions, "factual")
    return description_f1(list(map(format_graph, graphs)), [row["graph"] for row in described]) | {
        "FACTUAL SPICE": 100 * factual.f1,
        "FACTUAL set match": 100 * factual.figures["set_match"],
        "DiscoSG SPICE": 100 * spice(paragraphs, "discosg").f1,
    }


def description_f1(predicted: list[str], gold: list[str]) -> dict[str, float]:
    """Micro F1 of stemmed tuples, in which a name counts by its last word."""
    ours, theirs = (
        {(number, fact) for number, graph in enumerate(graphs) for fact in _tuples(graph)}
        for graphs in (predicted, gold)
    )

    def count(facts: set[tuple[int, tuple[str, ...]]], lengths: tuple[int, ...]) -> int:
        return sum(len(fact) in lengths for _, fact in facts)

    return {
        f"Descriptions F1{kind}": 200
        * count(ours & theirs, n)
        / (count(ours, n) + count(theirs, n))
        for kind, n in _KINDS.items()
    }


def _tuples(notation: str) -> set[tuple[str, ...]]:
    found: set[tuple[str, ...]] = set()
    for subject, *rest in parse_facts(notation):
        found.add((_name(subject),))
        if len(rest) == 2 and rest[0] != "is":
            found |= {(_name(rest[1]),), (_name(subject), _stems(rest[0]), _name(rest[1]))}
        elif rest:
            found.add((_name(subject), _stems(rest[-1])))
    return found


def _stems(label: str) -> str:
    return " ".join(map(_stem, re.sub(r"^p?v:|:\d+$", "", label.lower()).split()))


def _name(name: str) -> str:
    return _stems(name).rpartition(" ")[2]
