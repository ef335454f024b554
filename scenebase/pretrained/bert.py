"""The lower layers of a BERT, which no ONNX file on the hub shows."""

import numpy as np

from scenebase.pretrained.builder import NetworkBuilder

LAYERS = 6
"""Higher layers blend a sentence's words together."""


def lower_layers(network: NetworkBuilder) -> bytes:
    """From rows of word piece ids, which have no padding, to a unit vector for each piece."""
    config = network.config
    prefix = "bert." if any(name.startswith("bert.") for name in network.names) else ""

    def dense(x: str, name: str) -> str:
        return network.linear(x, network.affine(prefix + name))

    def normalised(x: str, added: str, name: str) -> str:
        total = network.op("Add", x, added)
        return network.layer_norm(total, f"{prefix}{name}.LayerNorm", config["layer_norm_eps"])

    words, positions, types = (
        network.tensor(f"{prefix}embeddings.{name}_embeddings.weight")
        for name in ("word", "position", "token_type")
    )
    ids = network.input("ids", np.int64, ["rows", "length"])
    places = network.op("Slice", positions + types[0], [0], network.op("Shape", ids, start=1))
    x = normalised(network.lookup(words, ids), places, "embeddings")
    for number in range(min(LAYERS, config["num_hidden_layers"])):
        layer = f"encoder.layer.{number}"
        query, key, value = (
            dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")
        )
        seen = network.attention(query, key, value, config["num_attention_heads"])
        x = normalised(
            x, dense(seen, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        inner = network.contrib("Gelu", dense(x, f"{layer}.intermediate.dense"))
        x = normalised(x, dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return network.finish(network.op("LpNormalization", x))
