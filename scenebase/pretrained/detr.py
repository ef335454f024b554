"""DETR (Carion and colleagues, 2020) on a ResNet with bottleneck blocks."""

import hashlib
import json
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebase.pretrained.builder import Affine, Floats, NetworkBuilder

RANGES_FILE = Path(__file__).with_name("detr_ranges.json")
"""The calibrated range of each activation in the default model's ResNet."""

_RESNET = "model.backbone.conv_encoder.model"
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_EPSILON = 1e-5


def detector(network: NetworkBuilder) -> bytes:
    """From the bytes of an RGB picture to each query's class probabilities and its box, as
    centre, width and height in fractions of the picture."""
    calibration = json.loads(RANGES_FILE.read_bytes())
    # Other weights have other ranges, so their ResNet stays in floats.
    fits = network.levels and calibration["weights"] == resnet_digest(network)
    features = ResNet(network, calibration["ranges"] if fits else None).features()
    return network.finish(*_Transformer(network).predictions(features))


def resnet_digest(network: NetworkBuilder) -> str:
    return hashlib.sha256(network.tensor(f"{_RESNET}.layer4.0.conv1.weight").data).hexdigest()[:16]


class _Activation(NamedTuple):
    """A value and, if it is quantised, its scale and zero point."""

    value: str
    scale: np.float32 = np.float32(1)
    zero: np.uint8 = np.uint8(0)


class ResNet:
    """With `ranges`, it runs in integers throughout, at those fixed scales."""

    def __init__(self, network: NetworkBuilder, ranges: dict[str, list[float]] | None) -> None:
        self._network, self._ranges = network, ranges
        self.activations: dict[str, str] = {}
        """What calibration has to measure."""

    def features(self) -> str:
        network = self._network
        x = network.cast(network.input("pixels", np.uint8, ["height", "width", 3]))
        x = network.op("Mul", network.op("Sub", x, 255 * _MEAN), 1 / (255 * _DEVIATION))
        x = network.op("Unsqueeze", network.op("Transpose", x, perm=[2, 0, 1]), [0])
        self.activations["pixels"] = x
        if self._ranges:
            x = network.op("QuantizeLinear", x, *self._scale("pixels"))
        stem = self._convolved(_Activation(x, *self._scale("pixels")), "conv1", "bn1", 2)
        pooled = network.op(
            "MaxPool", stem.value, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4
        )
        found = stem._replace(value=pooled)
        for stage in range(1, 5):
            blocks = (f"layer{stage}.{number}" for number in count())
            for block in takewhile(lambda b: f"{_RESNET}.{b}.bn1.bias" in network.names, blocks):
                found = self._block(found, block, 2 if stage > 1 and block.endswith(".0") else 1)
        return network.op("DequantizeLinear", *found) if self._ranges else found.value

    def _block(self, x: _Activation, name: str, stride: int) -> _Activation:
        y = self._convolved(x, f"{name}.conv1", f"{name}.bn1")
        y = self._convolved(y, f"{name}.conv2", f"{name}.bn2", stride)
        y = self._convolved(y, f"{name}.conv3", f"{name}.bn3", relu=False)
        if name.endswith(".0"):
            x = self._convolved(x, f"{name}.downsample.0", f"{name}.downsample.1", stride, False)
        if self._ranges:
            total = self._network.contrib("QLinearAdd", *x, *y, *self._scale(name))
        else:
            total = self._network.op("Relu", self._network.op("Add", x.value, y.value))
        self.activations[name] = total
        return _Activation(total, *self._scale(name))

    def _convolved(
        self, x: _Activation, name: str, norm: str, stride: int = 1, relu: bool = True
    ) -> _Activation:
        network, (kernel, biases) = self._network, self._with_batch_norm(name, norm)
        shape = {"strides": [stride] * 2, "pads": [kernel.shape[-1] // 2] * 4}
        if self._ranges:
            # A range that starts at zero does the ReLU's work.
            weights, scales = network.quantised(kernel)
            offsets = np.rint(biases / (scales * x.scale)).clip(-(2**30), 2**30).astype(np.int32)
            zeros, output = np.zeros(len(scales), np.int8), self._scale(name)
            y = network.op("QLinearConv", *x, weights, scales, zeros, *output, offsets, **shape)
        else:
            y = network.op("Conv", x.value, kernel, biases, **shape)
            y = network.op("Relu", y) if relu else y
        self.activations[name] = y
        return _Activation(y, *self._scale(name))

    def _with_batch_norm(self, name: str, norm: str) -> Affine:
        gain, shift = self._network.affine(f"{_RESNET}.{norm}")
        mean, variance = (
            self._network.tensor(f"{_RESNET}.{norm}.running_{part}") for part in ("mean", "var")
        )
        gain = gain / np.sqrt(variance + _EPSILON)
        kernel = self._network.tensor(f"{_RESNET}.{name}.weight") * gain[:, None, None, None]
        return kernel, shift - mean * gain

    def _scale(self, name: str) -> tuple[np.float32, np.uint8]:
        low, high = self._ranges[name] if self._ranges else (0, 255)
        scale = (high - low) / 255
        return np.float32(scale), np.uint8(round(-low / scale))


class _Transformer:
    def __init__(self, network: NetworkBuilder) -> None:
        self._network, self._config = network, network.config

    def predictions(self, features: str) -> tuple[str, str]:
        network, width = self._network, self._config["d_model"]
        positions = self._positions(features)
        kernel, biases = network.affine("model.input_projection")
        x = network.op("Transpose", network.op("Reshape", features, [0, 0, -1]), perm=[0, 2, 1])
        memory = network.linear(x, (kernel.reshape(width, -1), biases))
        for number in range(self._config["encoder_layers"]):
            layer, placed = f"model.encoder.layers.{number}", network.op("Add", memory, positions)
            memory = self._attended(memory, placed, placed, memory, f"{layer}.self_attn")
            memory = self._fed_forward(memory, layer)
        keys = network.op("Add", memory, positions)
        queries = network.tensor("model.query_position_embeddings.weight")[None]
        x = network.op("Identity", np.zeros_like(queries))
        for number in range(self._config["decoder_layers"]):
            layer, placed = f"model.decoder.layers.{number}", network.op("Add", x, queries)
            x = self._attended(x, placed, placed, x, f"{layer}.self_attn")
            placed = network.op("Add", x, queries)
            x = self._attended(x, placed, keys, memory, f"{layer}.encoder_attn")
            x = self._fed_forward(x, layer)
        x = network.op("Squeeze", network.layer_norm(x, "model.decoder.layernorm", _EPSILON), [0])
        classes = network.linear(x, network.affine("class_labels_classifier"))
        for number, activation in enumerate(("Relu", "Relu", "Sigmoid")):
            x = network.linear(x, network.affine(f"bbox_predictor.layers.{number}"))
            x = network.op(activation, x)
        return network.op("Softmax", classes), x

    def _positions(self, features: str) -> str:
        """Sines and cosines of each cell's row, and then of its column."""
        network, half = self._network, self._config["d_model"] // 2
        steps = np.arange(half)
        rates: Floats = (2 * np.pi / 10_000 ** (steps // 2 * 2 / half)).astype(np.float32)
        phases = (steps % 2 * np.pi / 2).astype(np.float32)
        ones = network.op("ConstantOfShape", network.op("Shape", features, start=2))
        ones = network.op("Unsqueeze", network.op("Add", ones, np.float32(1)), [2])
        waves = []
        for axis in (0, 1):
            places = network.op("CumSum", ones, axis)
            places = network.op("Div", places, network.op("ReduceMax", places))
            angles = network.op("Add", network.op("Mul", places, rates), phases)
            waves.append(network.op("Sin", angles))
        return network.op("Reshape", network.op("Concat", *waves, axis=2), [1, -1, 2 * half])

    def _attended(self, x: str, query: str, key: str, value: str, name: str) -> str:
        network = self._network
        query, key, value = (
            network.linear(source, network.affine(f"{name}.{part}_proj"))
            for part, source in zip("qkv", (query, key, value), strict=True)
        )
        heads = self._config[f"{name.split('.')[1]}_attention_heads"]
        seen = network.attention(query, key, value, heads)
        x = network.op("Add", x, network.linear(seen, network.affine(f"{name}.out_proj")))
        return network.layer_norm(x, f"{name}_layer_norm", _EPSILON)

    def _fed_forward(self, x: str, layer: str) -> str:
        network = self._network
        inner = network.op("Relu", network.quantised_linear(x, network.affine(f"{layer}.fc1")))
        x = network.op("Add", x, network.quantised_linear(inner, network.affine(f"{layer}.fc2")))
        return network.layer_norm(x, f"{layer}.final_layer_norm", _EPSILON)
