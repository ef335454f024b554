"""How the shipped scene model is made from the public corpora."""

import tempfile
from pathlib import Path

from scenebase.library import api
from scenebase.library.training import TrainingReport

CORPORA = {
    "factual-id": ["factual/factual_sg_id"],
    "discosg": ["visual-genome/discosg"],
    # The graphs of `visualsense` are left out, to measure synset accuracy on.
    "synsets": [
        "visual-genome/synsets",
        "visual-genome/v1.4-subset/relationships.json.gz",
        "visual-genome/layout-samples/relationships_v1_2.json",
        "visual-genome/layout-samples/attributes.json",
    ],
}
DISCOSG_DEV = 50
EPOCHS = 12


def rebuild_scene_model(corpora: Path, output: Path, device: str = "auto") -> TrainingReport:
    """Load the corpora into a temporary store and train on them. Resumes like `train`."""
    with tempfile.TemporaryDirectory() as store, api.open(store) as library:
        for dataset, paths in CORPORA.items():
            library.load(*(corpora / path for path in paths), dataset=dataset)
        job = library.training_job(
            list(CORPORA), output, hold_out=DISCOSG_DEV, epochs=EPOCHS, device=device
        )
    return job.run()
