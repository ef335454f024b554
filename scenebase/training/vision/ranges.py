"""Calibrates the detector's ResNet for int8."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from scenebase.pretrained.detr import ResNet, resnet_digest
from scenebase.pretrained.model import PretrainedModel
from scenebase.support.runtime import inference_session
from scenebase.vision.detector import DEFAULT_DETECTOR, detector_pixels


def measure_ranges(images: Iterable[Image.Image]) -> dict[str, Any]:
    """Each activation's extremes, averaged over the pictures. Clipping more does harm."""
    network = PretrainedModel(DEFAULT_DETECTOR, "detr").builder(None)
    resnet = ResNet(network, None)
    resnet.features()
    session = inference_session(network.finish(*resnet.activations.values()))
    extremes = [
        [(values.min(), values.max()) for values in session.run(None, {"pixels": pixels})]
        for pixels in map(detector_pixels, images)
    ]
    ranges = np.mean(extremes, axis=0, dtype=float).round(4).tolist()
    named = dict(zip(resnet.activations, ranges, strict=True))
    return {"weights": resnet_digest(network), "ranges": named}
