"""How each shipped parser is made from the public corpora."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from scenebase.library import api
from scenebase.library.training.api import TrainingReport
from scenebase.schema import ScenebaseError


class Recipe(NamedTuple):
    datasets: dict[str, list[str]]
    """The files of each dataset, within the folder of corpora."""
    options: dict[str, Any]
    beside: tuple[str, ...] = ()
    """Files that are joined to those datasets, and loaded under their usual names."""


RECIPES = {
    "scene": Recipe(
        {
            "factual-id": ["factual/factual_sg_id"],
            "discosg": ["visual-genome/discosg"],
            # The graphs of `visualsense` are left out, to measure synset accuracy on.
            "synsets": [
                "visual-genome/synsets",
                "visual-genome/v1.4-subset/relationships.json.gz",
                "visual-genome/layout-samples/relationships_v1_2.json",
                "visual-genome/layout-samples/attributes.json",
            ],
        },
        {"hold_out": 50, "epochs": 12},
    ),
    "attachment": Recipe(
        {"pp-flickr": ["attachment/pp-flickr"]},
        {"layers": 3, "epochs": 4, "learning_rate": 5e-4},
        ("attachment/flickr30k-entities",),
    ),
    "flow": Recipe(
        {
            "flow-graphs": [
                "recipes/english-flow-graphs/list-flow.tar.xz",
                "recipes/english-flow-graphs/split.derived.tsv",
            ]
        },
        {"epochs": 36},
    ),
}


def rebuild_model(
    corpora: Path, output: Path, parser: str = "scene", device: str = "auto"
) -> TrainingReport:
    """Load the corpora into a temporary store and train on them. Resumes like `train`."""
    if parser not in RECIPES:
        raise ScenebaseError(f"No {parser} model ships. Those that do: {', '.join(RECIPES)}.")
    datasets, options, beside = RECIPES[parser]
    with tempfile.TemporaryDirectory() as store, api.open(store) as library:
        for dataset, paths in datasets.items():
            library.load(*(corpora / path for path in paths), dataset=dataset)
        for path in beside:
            library.load(corpora / path)
        job = library.training_job(list(datasets), output, parser=parser, device=device, **options)
    return job.run()
