"""A photo as the two pretrained models have read it."""

import os
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from PIL import Image

from scenebase.schema import NotFound
from scenebase.support.lazy import cached_property
from scenebase.vision.detector import DEFAULT_DETECTOR, Detector, Queries
from scenebase.vision.embedder import DEFAULT_EMBEDDER, Embedder
from scenebase.vision.geometry import Floats

LONGEST_SIDE = 1024
"""Neither model reads more than this."""

_EMBEDDER_VARIABLE = "SCENEBASE_EMBEDDER"
_loading = Lock()


class Photo(NamedTuple):
    image: Image.Image
    patches: Floats
    queries: Queries


class Models:
    """By hub name or folder. The defaults give way to the environment's, and those to `folder`."""

    def __init__(self, folder: Path | None = None) -> None:
        found = _models_in(folder) if folder else {}
        self.embedder_name = found.get("siglip") or _named(_EMBEDDER_VARIABLE, DEFAULT_EMBEDDER)
        self.detector_name = found.get("detr") or _named("SCENEBASE_DETECTOR", DEFAULT_DETECTOR)

    @cached_property
    def embedder(self) -> Embedder:
        return load_embedder(self.embedder_name)

    @cached_property
    def detector(self) -> Detector:
        with _loading:
            return _detector(self.detector_name)

    def read(self, image: Image.Image) -> Photo:
        return Photo(image, self.embedder.patches(image), self.detector.queries(image))


def load_embedder(name: str) -> Embedder:
    """One for the whole process, which looking and searching share."""
    with _loading:
        return _embedder(name)


def embedder_for(stored: str) -> Embedder:
    """The model that made a stored vector, whose folder may have moved since."""
    if Path(stored).is_absolute() and not Path(stored).is_dir():
        if not os.environ.get(_EMBEDDER_VARIABLE):
            raise NotFound(
                f"The photos were looked at with the model in {stored}, which is not there. Set "
                f"{_EMBEDDER_VARIABLE} to the same model's folder or its name on the hub."
            )
        return Models().embedder
    return load_embedder(stored)


_embedder, _detector = lru_cache(maxsize=2)(Embedder), lru_cache(maxsize=1)(Detector)


def _named(variable: str, default: str) -> str:
    name = os.environ.get(variable) or default
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def _models_in(folder: Path) -> dict[str, str]:
    """The folder, or those in it, by the type of model that each holds."""
    found = {
        kind: str(config.parent.resolve())
        for config in sorted([*folder.glob("config.json"), *folder.glob("*/config.json")])
        for kind in ("siglip", "detr")
        if f'"{kind}"'.encode() in config.read_bytes()
    }
    if not found:
        raise NotFound(
            f"{folder} holds no SigLIP or DETR model. Give a folder with the files of either, as "
            "the Hugging Face hub has them, or with a folder for each."
        )
    return found
