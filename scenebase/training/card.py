"""The card that records how a model was made."""

from collections import Counter
from typing import Any

import msgspec

from scenebase import __version__
from scenebase.training.data import Gathered, dataset_of
from scenebase.training.settings import Settings

Scores = dict[str, dict[str, float]]
"""By dataset, figures from 0 to 1."""


def model_card(signature: str, settings: Settings, data: Gathered[Any], scores: Scores) -> str:
    trained = Counter(map(dataset_of, data.train))
    held = Counter(map(dataset_of, data.dev))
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
