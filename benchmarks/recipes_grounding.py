"""The three grounding models against chance and their baselines, on stand-ins for r-FG-BB."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import scenebase
from benchmarks.recipes_photos import food_photos, write_datasets
from benchmarks.table import Row
from scenebase.library.api import Library
from scenebase.parsers.grounding.crops import CropEncoder
from scenebase.parsers.registry import IMAGE_ENCODER
from scenebase.training.grounding.encoder import frozen_encoder

_HELD_PHOTOS = 20
_TASKS = {
    "grounding": "Symbol grounding, named food photos",
    "linking": "Box linking, synthetic sequences",
    "events": "Event attribute, whole against cut food",
}


def rows(data: Path, quick: bool) -> Iterator[Row]:
    """`quick` leaves out Visual Genome's 2,800 crops."""
    with tempfile.TemporaryDirectory() as name, scenebase.open(Path(name, "store")) as library:
        folder = Path(name)
        photos = food_photos(data, folder, CropEncoder(*frozen_encoder(IMAGE_ENCODER)))
        for task, file in write_datasets(photos, folder).items():
            library.load(file, dataset=task)
            yield from _trained(library, _TASKS[task], task, task, folder)
        if not quick:
            library.load(data / "visual-genome/visualsense")
            title = "Symbol grounding, Visual Genome photos"
            yield from _trained(library, title, "grounding", "visual-genome", folder)


def _trained(library: Library, title: str, task: str, dataset: str, folder: Path) -> Iterator[Row]:
    report = library.train(dataset, folder / f"{dataset}-model", parser=task, hold_out=_HELD_PHOTOS)
    figures = report.scores[dataset]
    ours = figures.pop("accuracy")
    for name, figure in figures.items():
        yield Row(title, "dev accuracy", ours, name, figure, higher_is_better=True)
