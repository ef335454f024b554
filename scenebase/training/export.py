"""A trained network as an int8 ONNX file."""

import copy
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from scenebase.training.quantisation import quantise


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        split = (each.unflatten(-1, (heads, -1)).transpose(1, 2) for each in (query, key, value))
        return nn.functional.scaled_dot_product_attention(*split).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        attended = graph.op(
            "com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads
        )
        return attended.setType(query.type())


class _FusedAttention(nn.Module):
    """BERT's self-attention without a mask, as one kernel."""

    def __init__(self, attention: nn.Module) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.heads = attention.num_attention_heads

    def forward(self, x: Tensor, *_: object, **__: object) -> tuple[Tensor, None]:
        return _Attend.apply(self.query(x), self.key(x), self.value(x), self.heads), None


def export(
    network: nn.Module, samples: Sequence[dict[str, Any]], outputs: list[str], path: Path
) -> None:
    """`samples` are arrays for the arguments of `network.forward`; they fix the int8 scales."""
    network = copy.deepcopy(network).cpu().eval()
    for module in list(network.modules()):
        if hasattr(getattr(module, "self", None), "query"):
            module.self = _FusedAttention(module.self)
    batches = [tuple(map(torch.from_numpy, sample.values())) for sample in samples]
    quantise(network, lambda: [network(*batch) for batch in batches])
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(array.ndim)}
        for name, array in samples[0].items()
    }
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter takes a second, and follows shapes that depend on the data.
        torch.onnx.export(
            network,
            batches[0],
            path,
            input_names=list(axes),
            output_names=outputs,
            dynamic_axes=axes | {name: {0: f"{name}_0"} for name in outputs},
            opset_version=20,
            dynamo=False,
        )
