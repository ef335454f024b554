"""A pretrained image encoder from the hub or a folder, frozen as an ONNX file."""

import hashlib
import warnings
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

from scenebase.parsers.grounding.crops import SIDE
from scenebase.schema import ScenebaseError
from scenebase.support.cache import cache_folder, cached_file
from scenebase.support.hub import revision_of

# ImageNet's, which ResNet and DINOv2 were both trained with.
_MEAN = torch.tensor([0.485, 0.456, 0.406])
_SPREAD = torch.tensor([0.229, 0.224, 0.225])


class _Features(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        scaled = ((pixels.float() / 255 - _MEAN) / _SPREAD).permute(0, 3, 1, 2)
        return nn.functional.normalize(self.model(scaled).pooler_output.flatten(1))


def frozen_encoder(name: str) -> tuple[Path, str]:
    """The file, which is kept for later runs, and the identity of its weights."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    remedy = "Name a ResNet or DINOv2 with safetensors weights, on the hub or in a folder."
    try:
        model = transformers.AutoModel.from_pretrained(
            name, revision=revision_of(name), use_safetensors=True
        ).eval()
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ScenebaseError(f"Could not load the encoder {name!r}: {reason} {remedy}") from error
    if model.config.model_type not in ("resnet", "dinov2"):
        raise ScenebaseError(f"{name} is a {model.config.model_type} model. {remedy}")
    digest = hashlib.sha256()
    for weights in model.state_dict().values():
        digest.update(weights.numpy().tobytes())
    identity = f"{digest.hexdigest()[:16]}-{SIDE}"

    def export(draft: Path) -> None:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(
                _Features(model).eval(),
                (torch.zeros(2, SIDE, SIDE, 3, dtype=torch.uint8),),
                draft,
                input_names=["pixels"],
                output_names=["features"],
                dynamic_axes={"pixels": {0: "crops"}, "features": {0: "crops"}},
                opset_version=20,
                dynamo=False,
            )

    return cached_file(cache_folder() / f"pictures-{identity}.onnx", export), identity
