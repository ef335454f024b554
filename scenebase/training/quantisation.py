"""Int8 layers with fixed scales, which export to ONNX Runtime's integer kernels."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

# One bit is given up, since x86 processors without VNNI overflow on full-range weights.
_WEIGHT_LIMIT = 63
_LARGE_TABLE = 100


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(
        _: Any, x: Tensor, step: Tensor, zero: Tensor, weight: Tensor, steps: Tensor, bias: Tensor
    ) -> Tensor:
        levels = (x / step + zero).round().clamp(0, 255) - zero
        return levels @ weight.float() * step * steps + bias

    @staticmethod
    def symbolic(
        graph: Any, x: Any, step: Any, zero: Any, weight: Any, steps: Any, bias: Any
    ) -> Any:
        levels = graph.op("QuantizeLinear", x, step, zero)
        no_offset = graph.op("Constant", value_t=torch.zeros((), dtype=torch.int8))
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat",
            levels,
            weight,
            step,
            steps,
            zero,
            no_offset,
            bias,
        )
        return product.setType(x.type().with_sizes([None] * x.type().dim()))


class Int8Linear(nn.Module):
    """`low` and `high` are the range of each input channel on calibration data."""

    def __init__(self, linear: nn.Linear, low: Tensor, high: Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach().T
        low, high = low.min().clamp(max=0), high.max().clamp(min=1e-3)
        step = (high - low) / 255
        steps = weight.abs().amax(0).clamp(min=1e-8) / _WEIGHT_LIMIT
        self.register_buffer("step", step)
        self.register_buffer("zero", (-low / step).round().to(torch.uint8))
        self.register_buffer("weight", (weight / steps).round().to(torch.int8).contiguous())
        self.register_buffer("steps", steps)
        self.register_buffer("bias", linear.bias.detach())

    def forward(self, x: Tensor) -> Tensor:
        return _IntegerProduct.apply(x, self.step, self.zero, self.weight, self.steps, self.bias)


class Int8Embedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        weight = embedding.weight.detach()
        steps = weight.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.register_buffer("weight", (weight / steps).round().to(torch.int8))
        self.register_buffer("steps", steps)

    def forward(self, ids: Tensor) -> Tensor:
        return self.weight[ids].float() * self.steps[ids]


def quantise(network: nn.Module, calibrate: Callable[[], object]) -> None:
    """Swap in int8 layers, scaled to the inputs that they meet while `calibrate` runs."""
    ranges: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def observe(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        if inputs[0].numel():
            low, high = inputs[0].flatten(0, -2).aminmax(dim=0)
            seen = ranges.get(layer, (low, high))
            ranges[layer] = torch.minimum(low, seen[0]), torch.maximum(high, seen[1])

    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            layer.register_forward_pre_hook(observe)
    with torch.no_grad():
        calibrate()
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if layer in ranges:
                setattr(parent, name, Int8Linear(layer, *ranges[layer]))
            elif isinstance(layer, nn.Embedding) and layer.num_embeddings > _LARGE_TABLE:
                setattr(parent, name, Int8Embedding(layer))
