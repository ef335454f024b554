"""SigLIP and DETR in transformers, at full precision."""

import json
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file

from scenebase.support.batching import batched
from scenebase.support.cache import cache_folder
from scenebase.support.hub import fetch, revision_of
from scenebase.support.pictures import open_picture
from scenebase.vision.detector import DEFAULT_DETECTOR
from scenebase.vision.embedder import DEFAULT_EMBEDDER


class ReferenceEmbedder:
    def __init__(self) -> None:
        pinned = {"revision": revision_of(DEFAULT_EMBEDDER)}
        self._model = transformers.SiglipModel.from_pretrained(DEFAULT_EMBEDDER, **pinned).eval()
        # Its own tokenizer class needs SentencePiece, and gives the same ids.
        self._tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_file=str(fetch(DEFAULT_EMBEDDER, "tokenizer.json")), pad_token="</s>"
        )

    @torch.inference_mode()
    def pictures(self, images: list[Image.Image]) -> np.ndarray:
        pixels = np.stack([each.resize((224, 224), Image.Resampling.BICUBIC) for each in images])
        scaled = torch.tensor(pixels).permute(0, 3, 1, 2) / 127.5 - 1
        return _unit(self._model.vision_model(scaled).pooler_output)

    @torch.inference_mode()
    def texts(self, texts: list[str]) -> np.ndarray:
        options = {"padding": "max_length", "max_length": 64, "truncation": True}
        ids = self._tokenizer(texts, return_tensors="pt", **options).input_ids
        return _unit(self._model.text_model(ids).pooler_output)


class ReferenceDetector:
    def __init__(self) -> None:
        # transformers' own ResNet computes the same as timm's, and spares that dependency.
        config = json.loads(fetch(DEFAULT_DETECTOR, "config.json").read_bytes())
        backbone = transformers.ResNetConfig(out_features=["stage4"])
        config = transformers.DetrConfig(
            backbone_config=backbone, num_labels=len(config["id2label"])
        )
        weights = load_file(fetch(DEFAULT_DETECTOR, "model.safetensors"))
        renamed = {_resnet_name(name): tensor for name, tensor in weights.items()}
        self._model = transformers.DetrForObjectDetection.from_pretrained(
            None, config=config, state_dict=renamed
        ).eval()

    @torch.inference_mode()
    def queries(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
        scaled = ((torch.tensor(pixels) / 255 - mean) / deviation).permute(2, 0, 1)
        found = self._model(scaled[None])
        centres, sizes = found.pred_boxes[0].split(2, dim=1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, 1)
        return found.logits[0].softmax(-1)[:, :-1].numpy(), corners.numpy()


reference_embedder, reference_detector = cache(ReferenceEmbedder), cache(ReferenceDetector)


def _resnet_name(name: str) -> str:
    for pattern, replacement in (
        (r"model\.(conv|bn)1", r"model.embedder.embedder.\1"),
        (r"layer(\d)\.(\d+)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers.{m[2]}"),
        (r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{m[1]}"),
        (r"downsample\.(\d)", lambda m: f"shortcut.{('conv', 'bn')[int(m[1])]}"),
        (r"\.conv\.", ".convolution."),
        (r"\.bn\.", ".normalization."),
    ):
        name = re.sub(pattern, replacement, name) if ".backbone." in name else name
    return name


def _unit(vectors: torch.Tensor) -> np.ndarray:
    return torch.nn.functional.normalize(vectors, dim=-1).numpy()


def picture_vectors(files: list[Path]) -> np.ndarray:
    def embedded(some: list[Path]) -> np.ndarray:
        return reference_embedder().pictures([open_picture(file) for file in some])

    return _kept([file.name for file in files], files, embedded)


def text_vectors(texts: list[str]) -> np.ndarray:
    return _kept(texts, texts, lambda some: reference_embedder().texts(some))


def _kept(names: list[str], items: list, embedded: Callable[[list], np.ndarray]) -> np.ndarray:
    """Full-precision vectors are slow to make, so the cache keeps them between runs."""
    with closing(sqlite3.connect(cache_folder() / "reference-siglip.sqlite")) as kept:
        kept.execute("CREATE TABLE IF NOT EXISTS vectors (name TEXT PRIMARY KEY, vector BLOB)")
        known = dict(kept.execute("SELECT * FROM vectors"))
        missing = {name: item for name, item in zip(names, items, strict=True) if name not in known}
        for some in batched(missing, 8):
            vectors = map(np.ndarray.tobytes, embedded([missing[name] for name in some]))
            known.update(rows := list(zip(some, vectors, strict=True)))
            with kept:
                kept.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
    return np.array([np.frombuffer(known[name], np.float32) for name in names])
