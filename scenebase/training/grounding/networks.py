"""Small networks over frozen vectors. Each answers in full, ablated, and without the images."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scenebase.lexicon.embedding import DIMENSIONS

_JOINT_WIDTH = 256
_HIDDEN_WIDTH = 64
_DROPOUT = 0.3
_CONTEXT_DROPOUT = 0.5


def _classifier(inputs: int, outputs: int = 2) -> nn.Module:
    hidden = nn.Linear(inputs, _HIDDEN_WIDTH)
    return nn.Sequential(hidden, nn.GELU(), nn.Linear(_HIDDEN_WIDTH, outputs))


def _spread(vectors: Tensor) -> Tensor:
    """Unit vectors scaled so that their numbers are near 1."""
    return vectors * DIMENSIONS**0.5


class _JointEmbedding(nn.Module):
    def __init__(self, crop_width: int, node_width: int) -> None:
        super().__init__()
        self.crop = nn.Linear(crop_width, _JOINT_WIDTH)
        self.node = nn.Linear(node_width, _JOINT_WIDTH)
        # A node starts as its own words, so that alike words start alike whatever is around them.
        nn.init.orthogonal_(self.node.weight[:, :DIMENSIONS])
        nn.init.zeros_(self.node.weight[:, DIMENSIONS:])
        nn.init.normal_(self.crop.weight, std=0.01)

    def forward(self, crops: Tensor, nodes: Tensor) -> Tensor:
        return functional.normalize(self.crop(crops)) @ functional.normalize(self.node(nodes)).T


class GroundingNetwork(nn.Module):
    """By crop and node, the cosine of their joint embeddings."""

    def __init__(self, crop_width: int) -> None:
        super().__init__()
        self.full = _JointEmbedding(crop_width, 3 * DIMENSIONS)
        self.without_context = _JointEmbedding(crop_width, DIMENSIONS)
        self.prior = _classifier(3 * DIMENSIONS, 1)

    def forward(self, crops: Tensor, words: Tensor) -> tuple[Tensor, ...]:
        crops = functional.dropout(_spread(crops), _DROPOUT, self.training)
        own, context = _spread(words[:, :DIMENSIONS]), words[:, DIMENSIONS:]
        context = functional.dropout(context, _CONTEXT_DROPOUT, self.training)
        nodes = torch.cat([own, context], 1)
        prior = self.prior(nodes).tanh().T.expand(crops.shape[0], -1)
        return self.full(crops, nodes), self.without_context(crops, own), prior


class _Classifiers(nn.Module):
    def __init__(self, seen_width: int, told_width: int) -> None:
        super().__init__()
        self.full = _classifier(seen_width + told_width)
        self.images_only = _classifier(seen_width)
        self.without_images = _classifier(told_width)

    def classify(self, seen: Tensor, told: Tensor) -> tuple[Tensor, ...]:
        told = functional.dropout(told, _DROPOUT, self.training)
        return (
            self.full(torch.cat([seen, told], 1)),
            self.images_only(seen),
            self.without_images(told),
        )


class LinkingNetwork(_Classifiers):
    """`crops` and `words` each hold the earlier step's vector, and then the later one's."""

    def __init__(self, crop_width: int) -> None:
        width = crop_width // 2
        super().__init__(_HIDDEN_WIDTH + 1 + 2 * width, 2 * DIMENSIONS)
        self._width = width
        self.narrow = nn.Linear(width, _HIDDEN_WIDTH)

    def forward(self, crops: Tensor, words: Tensor) -> tuple[Tensor, ...]:
        before, after = crops[:, : self._width], crops[:, self._width :]
        similarity = 10 * (before * after).sum(1, keepdim=True)
        first, second = (
            self.narrow(functional.dropout(_spread(each), _DROPOUT, self.training))
            for each in (before, after)
        )
        return self.classify(torch.cat([first * second, similarity, crops], 1), words)


class EventNetwork(_Classifiers):
    def __init__(self, crop_width: int) -> None:
        super().__init__(crop_width, 3 * DIMENSIONS)

    def forward(self, crops: Tensor, words: Tensor) -> tuple[Tensor, ...]:
        return self.classify(functional.dropout(_spread(crops), _DROPOUT, self.training), words)
