"""The `vision` parser: a scene graph and a vector for each picture."""

import hashlib
from pathlib import Path
from threading import Lock

from PIL import Image

from scenebase.parsers.base import Parser
from scenebase.schema import Graph, Picture, ScenebaseError
from scenebase.support.hub import model_signature
from scenebase.support.pictures import open_picture, picture_size
from scenebase.vision.describer import Describer
from scenebase.vision.heads import MODEL_FOLDER
from scenebase.vision.photo import LONGEST_SIDE, Models
from scenebase.vision.sight import PARSER, Fingerprint, Sight


class PictureParser(Parser):
    """Nothing is fetched or loaded until there is a picture to look at."""

    name: str

    def __init__(self, folder: Path | None) -> None:
        self.models = Models(folder)
        shipped = sorted(path for path in MODEL_FOLDER.iterdir() if path.suffix != ".md")
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in shipped)).hexdigest()[:12]
        pretrained = map(model_signature, (self.models.embedder_name, self.models.detector_name))
        self.signature = f"{self.name}:{'+'.join([*pretrained, digest])}"

    def _parse(self, texts: list[str]) -> list[Graph]:
        raise ScenebaseError(
            f"The {self.name} model reads pictures, not text alone. Load them, and use "
            f"`scenebase predict --parser {self.name}`."
        )


class VisionParser(PictureParser):
    name = PARSER

    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder)
        self._describer: Describer | None = None
        self._preparing = Lock()

    def look(self, picture: Picture) -> Graph:
        """Raises `UnreadablePicture`. Boxes are in pixels of the picture's stated size."""
        path = picture.path or ""
        stated = (picture.width, picture.height) if picture.width and picture.height else None
        size = picture_size(path)
        # Taken before the pixels, so that a file which changes meanwhile is looked at again.
        fingerprint = Fingerprint.of(path)
        graph, sight = self.see(open_picture(path, LONGEST_SIDE), stated or size, picture.id)
        sight.fingerprint = fingerprint
        return sight.into(graph)

    def see(
        self, image: Image.Image, size: tuple[int, int], picture: str = ""
    ) -> tuple[Graph, Sight]:
        with self._preparing:
            self._describer = self._describer or Describer(self.models)
        return self._describer.describe(self.models.read(image), size, picture)
