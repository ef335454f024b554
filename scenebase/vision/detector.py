"""DETR: boxes for the objects of its classes."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from scenebase.pretrained.model import PretrainedModel
from scenebase.vision.geometry import Floats

DEFAULT_DETECTOR = "facebook/detr-resnet-50"

_REMEDY = "set SCENEBASE_DETECTOR to a folder with its files"
_PIXELS = 360_000
_STRIDE = 32
_LONGEST_SIDE = 1344


class Queries(NamedTuple):
    """DETR answers 100 queries, most of them with "no object"."""

    probabilities: Floats
    """By query and class. What is left to 1 is the probability of no object."""
    boxes: Floats


class Detector:
    def __init__(self, name: str = DEFAULT_DETECTOR, *, quantised: bool = True) -> None:
        self.model = PretrainedModel(name, "detr", _REMEDY)
        self._session = self.model.session("detector", quantised=quantised)
        labels = self.model.config["id2label"]
        self.classes = [labels.get(str(at), "N/A") for at in range(max(map(int, labels)) + 1)]

    def queries(self, image: Image.Image) -> Queries:
        probabilities, boxes = self._session.run(None, {"pixels": detector_pixels(image)})
        corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
        return Queries(probabilities[:, :-1], corners.clip(0, 1))


def detector_pixels(image: Image.Image) -> np.ndarray:
    """Every picture gets about the same number of pixels, whatever its shape."""
    scale = (_PIXELS / image.width / image.height) ** 0.5
    width, height = (
        min(max(round(side * scale / _STRIDE), 1) * _STRIDE, _LONGEST_SIDE) for side in image.size
    )
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
