"""Writes an ONNX graph, layer by layer, from the tensors of a safetensors file."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import safe_open

Floats = NDArray[np.float32]
Affine = tuple[Floats, Floats]
"""A layer's weights, with a row for each output, and its biases."""

_CONTRIB = "com.microsoft"
_HADAMARD_BLOCK = 32


class NetworkBuilder:
    """Values are named by strings. `levels` is the largest integer weight, or None for floats."""

    def __init__(self, weights: Path | None, config: dict[str, Any], levels: int | None) -> None:
        self.config, self.levels = config, levels
        self._file = safe_open(weights, "numpy") if weights else None
        self.names: set[str] = set(self._file.keys()) if self._file else set()
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []

    def tensor(self, name: str) -> Floats:
        assert self._file
        tensor: Floats = self._file.get_tensor(name).astype(np.float32, copy=False)
        return tensor

    def affine(self, name: str) -> Affine:
        if f"{name}.gamma" in self.names:
            return self.tensor(f"{name}.gamma"), self.tensor(f"{name}.beta")
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def input(self, name: str, dtype: Any, shape: list[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not a value's name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def contrib(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """One of ONNX Runtime's own fused operators."""
        return self.op(kind, *inputs, domain=_CONTRIB, **attributes)

    def cast(self, x: str, dtype: Any = np.float32) -> str:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def linear(self, x: str, layer: Affine) -> str:
        weights, biases = layer
        return self.op("Add", self.op("MatMul", x, weights.T), biases)

    def quantised_linear(self, x: str, layer: Affine) -> str:
        """The input's scale is found at each call, so a call must hold one picture or text."""
        if not self.levels:
            return self.linear(x, layer)
        weights, scales = self.quantised(layer[0])
        return self.contrib("DynamicQuantizeMatMul", x, weights.T, scales, "", layer[1])

    def spiky_linear(self, x: str, layer: Affine) -> str:
        """For inputs with outliers: a Hadamard transform spreads them, and each token is scaled."""
        if not self.levels:
            return self.linear(x, layer)
        from scipy.linalg import hadamard

        mixing = (hadamard(_HADAMARD_BLOCK) / _HADAMARD_BLOCK**0.5).astype(np.float32)
        mixed = (layer[0].reshape(-1, _HADAMARD_BLOCK) @ mixing).reshape(layer[0].shape)
        weights, scales = self.quantised(mixed)
        blocks = self.op("MatMul", self.op("Reshape", x, [-1, _HADAMARD_BLOCK]), mixing)
        x = self.op("Reshape", blocks, [1, -1, mixed.shape[1]])
        peaks = self.op("Max", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), np.float32(1e-9))
        product = self.contrib("DynamicQuantizeMatMul", self.op("Div", x, peaks), weights.T, scales)
        return self.op("Add", self.op("Mul", product, peaks), layer[1])

    def quantised(self, weights: Floats) -> tuple[NDArray[np.int8], Floats]:
        """Symmetric integers, and a scale for each output."""
        rows = weights.reshape(len(weights), -1)
        scales = (np.abs(rows).max(axis=1).clip(1e-12) / self.levels).astype(np.float32)
        return np.rint(rows / scales[:, None]).astype(np.int8).reshape(weights.shape), scales

    def layer_norm(self, x: str, name: str, epsilon: float) -> str:
        return self.op("LayerNormalization", x, *self.affine(name), epsilon=epsilon)

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.contrib("MultiHeadAttention", query, key, value, num_heads=heads)

    def lookup(self, table: Floats, ids: str) -> str:
        """Embeddings. Their table is most of a text model, so it is kept in half precision."""
        return self.cast(self.op("Gather", table.astype(np.float16), ids))

    def finish(self, *outputs: str) -> bytes:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, "network", self._inputs, results, self._constants)
        self._constants.clear()
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        model: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=9
        ).SerializeToString()
        return model

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        array = np.asarray(value, np.int64 if isinstance(value, int | list) else None)
        self._constants.append(numpy_helper.from_array(array, name))
        return name
