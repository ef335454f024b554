"""Training the `multiset` baseline."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.multiset import MAX_COUNT, MultisetInputs, MultisetLabels
from scenebase.training.baselines.targets import map_names_to_synsets, shuffled_batches, vocabulary
from scenebase.training.data import Pair, TrainingData
from scenebase.training.encoder import encode_windows, load_encoder
from scenebase.training.settings import Settings
from scenebase.training.task import Task, tensors

_VOCABULARY = 2000
_TEXT_GAIN = 0.3
"""Damps the many weights of the whole text, which would learn a small corpus by heart."""
_COUNT_WEIGHT = 0.3
_MENTION_GAIN = {"presence": 30.0, "counts": 5.0}
"""The few weights that all synsets share must move further than the others in as many steps."""


class MultisetNetwork(nn.Module):
    """Each synset's score comes from the text as a whole, and from how often the text names it."""

    def __init__(self, encoder: nn.Module, prior: Tensor, head: str) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head
        self.whole = nn.Linear(encoder.config.hidden_size, 2 * len(prior))
        self.mention = nn.Parameter(torch.zeros(2, 2))
        nn.init.zeros_(self.whole.weight)
        start = prior.logit(1e-4) if head == "presence" else prior
        self.whole.bias.data = torch.stack([start, torch.ones_like(prior)]).flatten()

    def scores(self, ids: Tensor, named: Tensor) -> tuple[Tensor, Tensor]:
        text = encode_windows(self.encoder, ids).mean(0, keepdim=True)
        by_text = self.whole(text * _TEXT_GAIN).float().view(2, -1)
        evidence = self.mention[:, :1] * named.clamp(max=1) + self.mention[:, 1:] * named.log1p()
        first, second = (by_text + evidence * _MENTION_GAIN[self.head]).unbind()
        return first, second

    def forward(self, ids: Tensor, named: Tensor) -> tuple[Tensor, Tensor]:
        first, second = self.scores(ids, named)
        return (first.sigmoid(), second) if self.head == "presence" else (first.clamp(0, 1), first)


class MultisetTask(Task):
    outputs = ["probabilities", "counts"]

    def __init__(self, data: TrainingData, settings: Settings) -> None:
        encoder, self.pieces = load_encoder(settings.encoder, settings.layers)
        priors = map_names_to_synsets(data)
        nodes = (node for pair in data.train for node in pair.graph.nodes)
        synsets = vocabulary(((node.synsets, node.name) for node in nodes), _VOCABULARY)
        if settings.start_from:
            synsets = ModelFolder(Path(settings.start_from)).read_labels(MultisetLabels).synsets
        self.labels = labels = MultisetLabels(synsets, priors, settings.head)
        self._synsets, self._pairs = list(synsets), data.train
        self._inputs = MultisetInputs(labels, self.pieces)
        prior = sum(self._counts(pair).clamp(max=1) for pair in data.train) / len(data.train)
        self.network = MultisetNetwork(encoder, prior, settings.head)

    def _counts(self, pair: Pair) -> Tensor:
        found = Counter(node.synsets[0] for node in pair.graph.nodes if node.synsets)
        return torch.tensor([float(found[synset]) for synset in self._synsets]).clamp(max=MAX_COUNT)

    def batches(self, rng: random.Random) -> Sequence[list[Pair]]:
        return shuffled_batches(self._pairs, rng)

    def loss(self, batch: list[Pair]) -> Tensor:
        losses = []
        for pair in batch:
            first, second = self.network.scores(*tensors(self._inputs(pair.text), self.network))
            counts = self._counts(pair).to(first.device)
            if self.network.head == "counts":
                losses.append((first - counts).square().sum())
            else:
                present = counts.clamp(max=1)
                loss = functional.binary_cross_entropy_with_logits(first, present, reduction="sum")
                losses.append(loss + _COUNT_WEIGHT * ((second - counts).square() * present).sum())
        return torch.stack(losses).mean()

    def samples(self) -> list[dict[str, Any]]:
        return [self._inputs(pair.text) for pair in self._pairs[:: len(self._pairs) // 32 + 1]]
