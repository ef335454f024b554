"""Training a parser on stored datasets."""

import importlib.util
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from scenebase.library.base import LibraryBase, select
from scenebase.parsers import load_parser
from scenebase.parsers.registry import resolve, spec_of
from scenebase.schema import ScenebaseError
from scenebase.training.data import Gathered, dataset_of, gather, gather_unlabelled
from scenebase.training.settings import Settings

if TYPE_CHECKING:
    from scenebase.parsers.folder import ModelFolder

_NEEDED = {
    "texts": "no text has a {kind} graph",
    "documents": "no document has a {kind} graph",
    "boxes": "no document has boxes",
}


@dataclass
class TrainingReport:
    model: str
    signature: str
    pairs: int
    scores: dict[str, dict[str, float]]
    """By dataset, the int8 model's figures on the dev pairs, from 0 to 1."""


@dataclass
class TrainingJob:
    """Holds its own copy of the data, so the store may be closed while it runs."""

    data: Gathered[Any]
    settings: Settings
    folder: "ModelFolder"

    def run(self) -> TrainingReport:
        from scenebase.training.card import model_card
        from scenebase.training.run import train

        train(self.data, self.settings, self.folder)
        parser = load_parser(self.settings.parser, self.folder.path)
        score = resolve(spec_of(self.settings.parser).scores)
        scores = {
            dataset: score(parser, [each for each in self.data.dev if dataset_of(each) == dataset])
            for dataset in dict.fromkeys(map(dataset_of, self.data.dev))
        }
        card = model_card(parser.signature, self.settings, self.data, scores)
        self.folder.card.write_text(card, encoding="utf-8")
        return TrainingReport(str(self.folder.path), parser.signature, len(self.data.train), scores)


class Training(LibraryBase):
    def train(
        self, datasets: str | Sequence[str], output: str | os.PathLike[str], **options: Any
    ) -> TrainingReport:
        """Fit a parser and write a model folder. The options are those of `training_job`.

        After an interruption, the same call resumes.
        """
        return self.training_job(datasets, output, **options).run()

    def training_job(
        self,
        datasets: str | Sequence[str],
        output: str | os.PathLike[str],
        *,
        split: str | None = None,
        hold_out: int = 0,
        unlabelled: Sequence[str] = (),
        excluded: Collection[str] = (),
        replace: bool = False,
        **settings: Any,
    ) -> TrainingJob:
        """Check a request and copy its data out. `settings` are the fields of `Settings`.

        A `teacher` labels the texts of the `unlabelled` datasets, but for `excluded` documents.
        """
        from scenebase.parsers.folder import ModelFolder

        chosen = _checked(settings)
        folder = ModelFolder(Path(output))
        _check_output(folder, replace)
        if unlabelled and not chosen.teacher:
            raise ScenebaseError("Unlabelled texts need a model to label them. Add --teacher.")
        names = [datasets] if isinstance(datasets, str) else list(dict.fromkeys(datasets))
        snapshot = self.snapshot()
        for name in (*names, *unlabelled):
            select(snapshot, name)
        spec = spec_of(chosen.parser)
        data = gather(snapshot, names, split, hold_out, spec)
        if not data.train:
            raise ScenebaseError(
                f"{', '.join(names)}: {_NEEDED[spec.learns_from].format(kind=spec.kind)} to train "
                f"on, in the split {split or 'train'!r} or in none. Name the datasets of both the "
                "texts and the graphs, another --split, or a smaller --hold-out."
            )
        data.unlabelled = gather_unlabelled(snapshot, unlabelled, excluded, data.dev, spec)
        return TrainingJob(data, chosen, folder)


def _checked(given: dict[str, Any]) -> Settings:
    plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in given.items()}
    try:
        settings = msgspec.convert(plain, Settings)
    except msgspec.ValidationError as error:
        raise ScenebaseError(f"A training setting is wrong: {error}.") from error
    spec = spec_of(settings.parser)
    if not spec.task:
        raise ScenebaseError(f"{settings.parser} is pretrained, and cannot be trained here.")
    if settings.teacher and not spec.takes_teacher:
        raise ScenebaseError(f"{settings.parser} learns from no teacher. Leave out --teacher.")
    if spec.encoder and "encoder" not in given:
        settings = msgspec.structs.replace(settings, encoder=spec.encoder)
    for model in filter(None, (settings.teacher, settings.start_from)):
        load_parser(settings.parser, model)
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "onnx"))):
        raise ScenebaseError(
            "Training needs PyTorch. In scenebase's clone, run: pip install '.[train]'"
        )
    return settings


def _check_output(folder: "ModelFolder", replace: bool) -> None:
    path = folder.path
    if path.exists() and not path.is_dir():
        raise ScenebaseError(f"{path} is a file. Name a folder with --output.")
    if folder.weights.exists() and folder.labels.exists():
        if not replace:
            raise ScenebaseError(f"{path} already holds a model. Name another, or say --replace.")
    elif not folder.checkpoint.exists() and any(
        file.exists() for file in (folder.card, folder.labels, folder.tokenizer, folder.weights)
    ):
        raise ScenebaseError(f"{path} holds files that a model would overwrite. Name a new folder.")
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ScenebaseError(f"{path} cannot be made: {error.strerror}. Name another.") from error
