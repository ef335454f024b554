"""What the trainer needs to know of a parser."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from msgspec import Struct
from torch import Tensor, nn

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.pieces import Pieces


class Task(ABC):
    network: nn.Module
    """Has an `encoder`; its `forward` is what is served."""
    pieces: Pieces
    labels: Struct
    """What the parser needs beside the network. It has a `parser` field."""
    outputs: list[str]
    """Names for what `network.forward` returns."""

    @abstractmethod
    def batches(self, rng: random.Random) -> Sequence[Any]:
        """One epoch."""

    @abstractmethod
    def loss(self, batch: Any) -> Tensor: ...

    @abstractmethod
    def samples(self) -> list[dict[str, Any]]:
        """Typical arguments of `network.forward`, as arrays, to fix the int8 scales."""

    def finish(self, folder: ModelFolder) -> None:  # noqa: B027
        """Add anything else to a folder that now holds the exported network and its labels."""


def tensors(arrays: dict[str, Any], network: nn.Module) -> list[Tensor]:
    """Arrays on the device of a network."""
    device = next(network.parameters()).device
    return [torch.from_numpy(array).to(device) for array in arrays.values()]
