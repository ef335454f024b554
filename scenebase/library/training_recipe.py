"""How the shipped scene model is made from the public corpora."""

import tempfile
from pathlib import Path
from typing import Any

from scenebase.library import api
from scenebase.library.training import TrainingReport
from scenebase.parsers.folder import ModelFolder
from scenebase.training.exclusions import excluded_documents

CORPORA = {
    "factual-id": ["factual/factual_sg_id"],
    "discosg": ["visual-genome/discosg"],
    "synsets": [
        "visual-genome/synsets",
        "visual-genome/v1.4-subset/relationships.json.gz",
        "visual-genome/layout-samples/relationships_v1_2.json",
        "visual-genome/layout-samples/attributes.json",
    ],
    "phrases": [
        "visual-genome/context-eval",
        "visual-genome/emma",
        "visual-genome/layout-samples/region_descriptions_v1.json",
    ],
    "paragraphs": ["visual-genome/paragraphs"],
    "flickr30k": ["attachment/flickr30k-entities/train.tar.xz"],
}
LABELLED = ["factual-id", "discosg"]
DISCOSG_DEV = 50

TEACHER: dict[str, Any] = {
    "encoder": "google-bert/bert-base-uncased",
    "layers": 8,
    "epochs": 3,
    "learning_rate": 1.2e-4,
}
STUDENT: dict[str, Any] = {"epochs": 9, "unlabelled": ["phrases", "paragraphs", "flickr30k"]}


def rebuild_scene_model(corpora: Path, output: Path, device: str = "auto") -> TrainingReport:
    """Train a large teacher in `output/teacher`, then the small model. Resumes like `train`."""
    teacher = ModelFolder(output / "teacher")
    shared: dict[str, Any] = {"hold_out": DISCOSG_DEV, "device": device}
    with tempfile.TemporaryDirectory() as store, api.open(store) as library:
        for dataset, paths in CORPORA.items():
            library.load(*(corpora / path for path in paths), dataset=dataset)
        if not teacher.weights.exists():
            library.train(LABELLED, teacher.path, **shared, **TEACHER)
        return library.train(
            [*LABELLED, "synsets"],
            output,
            teacher=teacher.path,
            excluded=excluded_documents(corpora),
            **shared,
            **STUDENT,
        )
