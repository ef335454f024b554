"""How each shipped parser is made from the public corpora."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from scenebase.library import api
from scenebase.library.training.api import TrainingReport
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.registry import SPECS, ShippedModel, resolve, spec_of
from scenebase.schema import NotFound, ScenebaseError


def rebuild_model(
    corpora: Path, output: Path, parser: str = "scene", device: str = "auto"
) -> TrainingReport:
    """Load the corpora into a temporary store and train on them. Resumes like `train`."""
    if not (shipped := spec_of(parser).shipped):
        able = ", ".join(name for name, spec in SPECS.items() if spec.shipped)
        raise ScenebaseError(f"No {parser} model ships. Those that do: {able}.")
    for path in (*(path for paths in shipped.datasets.values() for path in paths), *shipped.beside):
        if not (corpora / path).exists():
            raise NotFound(f"{corpora} has no {path}, which the {parser} model learns from.")
    drafts = [output / f"round-{number}" for number in range(1, len(shipped.rounds))]
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "store")
        _load(shipped, corpora, store, Path(scratch))
        start = None
        for folder, options in zip([*drafts, output], shipped.rounds, strict=True):
            if folder == output or not ModelFolder(folder).card.exists():
                with api.open(store) as library:
                    usual: dict[str, Any] = {"datasets": [*shipped.datasets, *shipped.labelled]}
                    usual |= {"teacher": start} if "unlabelled" in options else {}
                    job = library.training_job(
                        output=folder,
                        parser=parser,
                        device=device,
                        start_from=start,
                        **usual | options,
                    )
                report = job.run()
            start = folder
    for folder in drafts:
        shutil.rmtree(folder)
    return report


def _load(shipped: ShippedModel, corpora: Path, store: Path, scratch: Path) -> None:
    with api.open(store) as library:
        for dataset, paths in shipped.datasets.items():
            library.load(*(corpora / path for path in paths), dataset=dataset)
        for path in shipped.beside:
            library.load(corpora / path)
        for dataset, writer in shipped.labelled.items():
            (folder := scratch / "labelled" / dataset).mkdir(parents=True)
            library.load(*resolve(writer)(corpora, folder), dataset=dataset)
        for writer in shipped.dumps:
            library.load(*resolve(writer)(corpora, Path(tempfile.mkdtemp(dir=scratch))))
