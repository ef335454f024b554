"""The lower layers of a multilingual BERT, in numpy: the hub has no ONNX file that shows them."""

import json
import sys
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from scenebase.lexicon.embedding import unit_rows
from scenebase.schema import ScenebaseError

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 6
"""Higher layers blend a sentence's words together."""

_BATCH_PIECES = 768

Array = NDArray[np.float32]


class Encoded(NamedTuple):
    vectors: Array
    """Of unit length, one for each word piece."""
    words: list[int]
    """The word that each piece belongs to."""


class Encoder:
    def __init__(self, model: str) -> None:
        names = ("config.json", "tokenizer.json", "model.safetensors")
        config, tokenizer, weights = (_model_file(model, name) for name in names)
        try:
            settings = json.loads(config.read_bytes())
            self._heads, self._epsilon = settings["num_attention_heads"], settings["layer_norm_eps"]
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._read_weights(weights, min(LAYERS, settings["num_hidden_layers"]))
            if settings["model_type"] != "bert":
                raise ValueError(f"its type is {settings['model_type']}")
        except Exception as error:  # Both libraries raise a bare Exception.
            raise ScenebaseError(
                f"{model} cannot align words: {error}. Name a multilingual model of type bert."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(settings["max_position_embeddings"])

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoded]:
        """Words past the model's longest input get no pieces."""
        pieces = self._tokenizer.encode_batch(list(sentences), is_pretokenized=True)
        ids = [each.ids for each in pieces]
        found: dict[int, Encoded] = {}
        by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        for length, group in groupby(by_length, key=lambda row: len(ids[row])):
            rows, size = list(group), max(1, _BATCH_PIECES // length)
            for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                states = unit_rows(self._states([ids[row] for row in batch]))
                for row, vectors in zip(batch, states, strict=True):
                    words = [word for word in pieces[row].word_ids if word is not None]
                    found[row] = Encoded(vectors[1:-1], words)
        return [found[row] for row in range(len(ids))]

    def _read_weights(self, path: Path, layers: int) -> None:
        self._file = safe_open(path, "numpy")
        stored = {name.removeprefix("bert."): name for name in self._file.keys()}  # noqa: SIM118
        # Most of the file is this table, of which one corpus needs little.
        table = self._file.get_slice(stored.pop("embeddings.word_embeddings.weight"))
        self._embedding = cache(lambda piece: table[piece : piece + 1][0])
        self._layers = [f"encoder.layer.{number}." for number in range(layers)]
        self._weights = {
            name.replace(".gamma", ".weight").replace(".beta", ".bias"): self._file.get_tensor(key)
            for name, key in stored.items()
            if name.startswith(("embeddings.", *self._layers))
        }

    def _states(self, ids: list[list[int]]) -> Array:
        x: Any = np.array([[self._embedding(piece) for piece in row] for row in ids], np.float32)
        rows, length, width = x.shape
        x += self._weights["embeddings.position_embeddings.weight"][:length]
        x += self._weights["embeddings.token_type_embeddings.weight"][0]
        x = self._normalised(x.reshape(-1, width), "embeddings")
        for layer in self._layers:
            query, key, value = (
                self._linear(x, f"{layer}attention.self.{part}")
                .reshape(rows, length, self._heads, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            weights = softmax(query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5, -1)
            attended = (weights @ value).swapaxes(1, 2).reshape(-1, width)
            x += self._linear(attended, f"{layer}attention.output.dense")
            x = self._normalised(x, f"{layer}attention.output")
            inner = _gelu(self._linear(x, f"{layer}intermediate.dense"))
            x = self._normalised(x + self._linear(inner, f"{layer}output.dense"), f"{layer}output")
        states: Array = x.reshape(rows, length, width)
        return states

    def _linear(self, x: Any, name: str) -> Any:
        product = x @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _normalised(self, x: Any, name: str) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self._epsilon)
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return x * scale + shift


def softmax(scores: Any, axis: int) -> Any:
    weights = np.exp(scores - scores.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def _gelu(x: Any) -> Any:
    """The tanh form, in place, since these are the largest arrays."""
    gate = x * x
    gate *= 0.0356774
    gate += 0.7978846
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    x *= 0.5
    x *= gate
    return x


def _model_file(model: str, name: str) -> Path:
    if Path(model).is_dir():
        return Path(model, name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
        print(f"Fetching {name} of {model} (once).", file=sys.stderr)
        return Path(hf_hub_download(model, name))
    except Exception as error:  # The client's errors come from several HTTP libraries.
        raise ScenebaseError(
            f"{model} is not a folder, and its {name} could not be fetched from the Hugging Face "
            f"hub ({type(error).__name__}). Go online for the first use, or name a folder with "
            "--aligner."
        ) from error
