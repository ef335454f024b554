"""A model's scores on its dev data, and the card that records how it was made."""

from collections import Counter

import msgspec

from scenebase import __version__
from scenebase.parsers import Parser
from scenebase.scoring.pairing import score_graphs
from scenebase.training.data import TrainingData
from scenebase.training.settings import Settings

Scores = dict[str, dict[str, float]]
"""By dataset, figures from 0 to 1."""


def dev_scores(parser: Parser, name: str, data: TrainingData) -> Scores:
    scores: Scores = {}
    for dataset in dict.fromkeys(pair.dataset for pair in data.dev):
        pairs = [pair for pair in data.dev if pair.dataset == dataset]
        predicted = parser.parse([pair.text for pair in pairs])
        gold = [pair.graph for pair in pairs]
        if name == "scene":
            spice = score_graphs(predicted, gold, "factual")
            scores[dataset] = {
                "exact tuple F1": score_graphs(predicted, gold, "exact").f1,
                "SPICE": spice.f1,
                "set match": spice.figures["set_match"],
            }
        elif name == "attachment":
            scores[dataset] = {"accuracy": score_graphs(predicted, gold, name).figures["accuracy"]}
        else:
            synsets = score_graphs(predicted, gold, "synset")
            scores[dataset] = {
                "multiset F1": synsets.figures["node_f1"],
                "accuracy": synsets.figures["accuracy"],
                "order accuracy": synsets.figures["order_accuracy"],
            }
            if name == "seq2graph":
                scores[dataset]["F1 with relations"] = synsets.f1
    return scores


def model_card(signature: str, settings: Settings, data: TrainingData, scores: Scores) -> str:
    trained = Counter(pair.dataset for pair in data.train)
    held = Counter(pair.dataset for pair in data.dev)
    chosen = msgspec.structs.asdict(settings)
    lines = [
        f"# Model `{signature}`",
        "",
        f"Made by `scenebase train`, version {__version__}. Use it with `--parser {settings.parser}"
        " --model FOLDER`. The terms of its encoder and of its datasets apply to it.",
        "",
        "| Dataset | Training pairs | Dev pairs | Dev scores of the int8 file |",
        "|---|--:|--:|---|",
        *(
            f"| {name} | {trained[name]:,} | {held[name]:,} | {describe(scores.get(name, {}))} |"
            for name in data.datasets
        ),
        "",
        *(
            [f"Its teacher labelled {len(data.unlabelled):,} more texts.", ""]
            * bool(data.unlabelled)
        ),
        "| Setting | Value |",
        "|---|---|",
        *(f"| {key} | {value} |" for key, value in chosen.items() if value is not None),
    ]
    return "\n".join(lines) + "\n"


def describe(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {100 * value:.1f}" for name, value in figures.items())
