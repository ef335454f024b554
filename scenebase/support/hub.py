"""Files of pretrained models, from a folder or from the Hugging Face hub at a pinned revision."""

import os
import sys
from pathlib import Path

from scenebase.schema import ScenebaseError

# The hub's client reads the variable when it is imported, which transformers may have done.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
if _settings := sys.modules.get("huggingface_hub.constants"):
    vars(_settings)["HF_HUB_DISABLE_TELEMETRY"] = True

_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "microsoft/resnet-50": "34c2154c194f829b11125337b98c8f5f9965ff19",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}


def revision_of(model: str) -> str | None:
    """The commit to which a model that scenebase uses by default is pinned."""
    return _REVISIONS.get(model)


def model_signature(model: str) -> str:
    """The model's short name and pinned revision, as in `all-MiniLM-L6-v2@751bff37`."""
    name, revision = Path(model).name, revision_of(model)
    return f"{name}@{revision[:8]}" if revision else name


def fetch(model: str, name: str, remedy: str = "") -> Path:
    """One file of a folder or a hub model. `remedy` tells a user who is offline what else to do."""
    if Path(model).is_dir():
        if not (path := Path(model, name)).is_file():
            raise ScenebaseError(f"{model} has no {name}. Copy all of the model's files into it.")
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = revision_of(model)
    try:
        if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
            return Path(cached)
        print(f"Fetching {name} of {model} (once).", file=sys.stderr)
        return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # The client's errors come from several HTTP libraries.
        raise ScenebaseError(
            f"{model} is not a folder, and its {name} could not be fetched from the Hugging Face "
            f"hub ({type(error).__name__}). Go online for the first use"
            + (f", or {remedy}." if remedy else ".")
        ) from error
