"""Cross-validate the flow parser on the English corpus: `python -m benchmarks.recipes_folds`.

Each fold goes on from START, a model that has learnt only the web recipes.
"""

import argparse
import random
import tempfile
from pathlib import Path

from scenebase import loaders
from scenebase.parsers.flow.parser import FlowParser
from scenebase.parsers.folder import ModelFolder
from scenebase.schema import Document
from scenebase.training.data import AnnotatedData
from scenebase.training.flow.scores import flow_scores
from scenebase.training.run import train
from scenebase.training.settings import Settings


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("start")
    options.add_argument("--folds", type=int, default=3)
    options.add_argument("--epochs", type=int, default=6)
    given = options.parse_args()
    records = loaders.read([given.data / "recipes/english-flow-graphs/list-flow.tar.xz"])
    recipes = sorted((each for each in records if isinstance(each, Document)), key=lambda d: d.key)
    random.Random(0).shuffle(recipes)
    settings = Settings(parser="flow", epochs=given.epochs, start_from=given.start)
    for fold in range(given.folds):
        others = [recipe for at, recipe in enumerate(recipes) if at % given.folds != fold]
        with tempfile.TemporaryDirectory() as path:
            train(
                AnnotatedData(["flow-graphs"], others), settings, folder := ModelFolder(Path(path))
            )
            scores = flow_scores(FlowParser(folder), recipes[fold :: given.folds])
        print(
            f"Fold {fold + 1}:", {name: round(100 * f, 1) for name, f in scores.items()}, flush=True
        )


if __name__ == "__main__":
    main()
