"""SigLIP (Zhai and colleagues, 2023) as three networks: patches, their pooling, and text."""

from typing import Any

import numpy as np

from scenebase.pretrained.builder import Affine, Floats, NetworkBuilder

_DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}


def patches(network: NetworkBuilder) -> bytes:
    """From the bytes of a square RGB picture to a vector for each patch, row by row."""
    encoder = _Encoder(network, "vision")
    kernel, biases = network.affine("vision_model.embeddings.patch_embedding")
    positions = network.tensor("vision_model.embeddings.position_embedding.weight")
    grid, patch = round(len(positions) ** 0.5), kernel.shape[-1]
    pixels = network.input("pixels", np.uint8, [grid * patch, grid * patch, 3])
    x = network.op("Reshape", network.cast(pixels), [grid, patch, grid, patch, 3])
    x = network.op("Reshape", network.op("Transpose", x, perm=[0, 2, 4, 1, 3]), [1, grid**2, -1])
    # The weights take in the scaling of bytes to the range from -1 to 1.
    kernel = kernel.reshape(len(kernel), -1)
    offsets = positions + biases - kernel.sum(axis=1)
    x = network.linear(
        x, (encoder.writing.T @ kernel / np.float32(127.5), offsets @ encoder.writing)
    )
    x = encoder.finish(encoder.layers(x), "post_layernorm")
    return network.finish(network.op("Squeeze", x, [0]))


def pooling(network: NetworkBuilder) -> bytes:
    """SigLIP's attention pooling, once for each row of `shares`, which weighs the patches."""
    settings, head = _settings(network, "vision"), "vision_model.head"
    heads = settings["num_attention_heads"]
    weights = np.split(network.tensor(f"{head}.attention.in_proj_weight"), 3)
    biases = np.split(network.tensor(f"{head}.attention.in_proj_bias"), 3)
    width = len(biases[0])
    tokens = network.input("patches", np.float32, ["patches", width])
    shares = network.input("shares", np.float32, ["regions", "patches"])
    # The query is a constant, so it folds into the keys' weights.
    query = (weights[0] @ network.tensor(f"{head}.probe").ravel() + biases[0]).reshape(heads, -1)
    folded = np.einsum("hd,hdw->wh", query, weights[1].reshape(heads, -1, width))
    logits = network.op("MatMul", tokens, folded / np.float32(query.shape[1] ** 0.5))
    logits = network.op("Unsqueeze", network.op("Transpose", logits), [1])
    attention = network.op("Softmax", network.op("Add", logits, network.op("Log", shares)))
    values = network.op("Reshape", network.linear(tokens, (weights[2], biases[2])), [0, heads, -1])
    x = network.op("MatMul", attention, network.op("Transpose", values, perm=[1, 0, 2]))
    x = network.op("Reshape", network.op("Transpose", x, perm=[1, 0, 2]), [-1, width])
    x = network.linear(x, network.affine(f"{head}.attention.out_proj"))
    inner = network.layer_norm(x, f"{head}.layernorm", settings["layer_norm_eps"])
    inner = network.contrib("FastGelu", network.linear(inner, network.affine(f"{head}.mlp.fc1")))
    x = network.op("Add", x, network.linear(inner, network.affine(f"{head}.mlp.fc2")))
    return network.finish(network.op("LpNormalization", x))


def text(network: NetworkBuilder) -> bytes:
    """From the ids of one padded text to its unit vector."""
    encoder = _Encoder(network, "text")
    positions = network.tensor("text_model.embeddings.position_embedding.weight")
    ids = network.input("ids", np.int64, [1, len(positions)])
    x = network.lookup(network.tensor("text_model.embeddings.token_embedding.weight"), ids)
    x = network.op("MatMul", network.op("Add", x, positions), encoder.writing)
    x = encoder.finish(encoder.layers(x, last_token_only=True), "final_layer_norm")
    x = network.linear(network.op("Squeeze", x, [0]), network.affine("text_model.head"))
    return network.finish(network.op("LpNormalization", x))


def _settings(network: NetworkBuilder, side: str) -> dict[str, Any]:
    settings: dict[str, Any] = _DEFAULTS | network.config[f"{side}_config"]
    return settings


class _Encoder:
    """A pre-norm transformer whose residual stream is rotated, as in QuaRot (Ashkboos and
    colleagues, 2024). That changes no result, and spreads the outliers that would spoil int8."""

    def __init__(self, network: NetworkBuilder, side: str) -> None:
        self._network, self._prefix = network, f"{side}_model"
        self._settings = _settings(network, side)
        width = len(network.tensor(f"{side}_model.encoder.layers.0.layer_norm1.bias"))
        random = np.random.default_rng(0).normal(size=(width, width))
        self._rotation: Floats = np.linalg.qr(random)[0].astype(np.float32)
        self.writing: Floats = self._rotation - self._rotation.mean(axis=0)
        """Centres and rotates what is added to the stream, so that layer norms commute with it."""

    def layers(self, x: str, *, last_token_only: bool = False) -> str:
        network, count = self._network, self._settings["num_hidden_layers"]
        for number in range(count):
            layer = f"{self._prefix}.encoder.layers.{number}"
            normed = asking = self._normalised(x)
            if last_token_only and number == count - 1:
                x, asking = (network.op("Gather", each, [-1], axis=1) for each in (x, normed))
            query, key, value = (
                self._read(source, f"{layer}.self_attn.{part}_proj", f"{layer}.layer_norm1")
                for part, source in zip("qkv", (asking, normed, normed), strict=True)
            )
            seen = network.attention(query, key, value, self._settings["num_attention_heads"])
            added = network.quantised_linear(seen, self._written(f"{layer}.self_attn.out_proj"))
            x = network.op("Add", x, added)
            inner = self._read(self._normalised(x), f"{layer}.mlp.fc1", f"{layer}.layer_norm2")
            inner = network.contrib("FastGelu", inner)
            x = network.op("Add", x, network.spiky_linear(inner, self._written(f"{layer}.mlp.fc2")))
        return x

    def finish(self, x: str, norm: str) -> str:
        x = self._network.op("MatMul", x, self._rotation.T)
        return self._network.layer_norm(
            x, f"{self._prefix}.{norm}", self._settings["layer_norm_eps"]
        )

    def _normalised(self, x: str) -> str:
        ones, epsilon = np.ones(len(self._rotation), np.float32), self._settings["layer_norm_eps"]
        return self._network.op("SimplifiedLayerNormalization", x, ones, epsilon=epsilon, axis=-1)

    def _read(self, x: str, name: str, norm: str) -> str:
        (weights, biases), (gain, shift) = self._network.affine(name), self._network.affine(norm)
        layer = (weights * gain) @ self._rotation, biases + weights @ shift
        return self._network.quantised_linear(x, layer)

    def _written(self, name: str) -> Affine:
        weights, biases = self._network.affine(name)
        return self.writing.T @ weights, biases @ self.writing
