"""Training the small network that links foods in the steps to lines of the ingredient list."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scenebase.parsers.flow.decoding import NAMING
from scenebase.parsers.flow.labels import LINKS_FILE
from scenebase.parsers.flow.linking import (
    BUCKETS,
    LINK_CUES,
    MOST_MENTIONS,
    link_inputs,
    mentions_in,
)
from scenebase.parsers.folder import ModelFolder
from scenebase.support.batching import batched
from scenebase.training.export import export
from scenebase.training.flow.examples import Example
from scenebase.training.flow.rewording import reworded
from scenebase.training.settings import Settings
from scenebase.training.task import Task, tensors
from scenebase.training.trainer import Trainer

_EPOCHS = 20
_LEARNING_RATE = 7e-4
_RECIPES_IN_BATCH = 4
_WORD_WIDTH = 16
_WIDTH = 128
_REWORDINGS = 3
_RIVALRY = 0.5
_ROUNDS = 3
_DRAFT_CUES = 15
_DROPPED_WORDS = 0.6
_MISREAD = 0.1
"""The share of mentions whose `fed` is made up, since the arcs that it comes from may be wrong."""


class LinkNetwork(nn.Module):
    """Scores each pair of a mention and a line in several rounds. Each round sees what the last one
    gave to the other pairs, and so knows which lines "the remaining spices" are."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(BUCKETS, _WORD_WIDTH)
        self.cued = nn.Linear(LINK_CUES + 1 + 3 * _WORD_WIDTH, _WIDTH)
        self.drafted = nn.Linear(_DRAFT_CUES, _WIDTH)
        self.hidden = nn.Linear(_WIDTH, _WIDTH)
        self.score = nn.Linear(_WIDTH, 1)
        nn.init.normal_(self.words.weight, std=0.02)
        nn.init.constant_(self.score.bias, -3)

    def forward(
        self, cues: Tensor, mentions: Tensor, lines: Tensor, together: Tensor, fed: Tensor
    ) -> Tensor:
        return self.rounds(cues, mentions, lines, together, fed)[-1].sigmoid()

    def rounds(
        self, cues: Tensor, mentions: Tensor, lines: Tensor, together: Tensor, fed: Tensor
    ) -> list[Tensor]:
        said, listed = self._bag(mentions).unsqueeze(1), self._bag(lines).unsqueeze(0)
        both = said * listed
        fed = fed[:, None, None].expand_as(cues[..., :1])
        cued = self.cued(
            torch.cat([cues, fed, both, said.expand_as(both), listed.expand_as(both)], -1)
        )
        scores: list[Tensor] = []
        for _ in range(_ROUNDS):
            state = cued
            if scores:
                state = state + self.drafted(
                    _draft_cues(scores[-1].detach().sigmoid(), cues, together)
                )
            hidden = self.hidden(state.relu()).relu()
            scores.append(self.score(hidden)[..., 0])
        return scores

    def _bag(self, ids: Tensor) -> Tensor:
        kept = ids > 0
        if self.training:
            kept = kept & (torch.rand(ids.shape, device=ids.device) > _DROPPED_WORDS)
        return (self.words(ids) * kept.unsqueeze(-1)).sum(1) / 4


def _draft_cues(chances: Tensor, cues: Tensor, together: Tensor) -> Tensor:
    earlier = chances.cumsum(0) - chances
    others = chances.sum(0, keepdim=True) - chances
    by_name = chances * cues[..., 0]
    in_sentence, in_step = (together @ chances - chances).unbind(0)
    seen = [
        chances,
        earlier,
        others - earlier,
        by_name.sum(0, keepdim=True) - by_name,
        chances.sum(1, keepdim=True) - chances,
        in_sentence,
        in_step,
        chances / (chances.sum(0, keepdim=True) + 0.05),
        chances / (chances.sum(1, keepdim=True) + 0.05),
    ]
    for own in (chances, in_step, earlier):
        beside = functional.pad(own, (1, 1))
        seen += [beside[:, :-2], beside[:, 2:]]
    return torch.stack(seen, -1).clamp(max=1.5)


class LinkTask(Task):
    network: LinkNetwork

    def __init__(self, examples: Sequence[Example]) -> None:
        self.network = LinkNetwork()
        self.outputs = ["chances"]
        usable = [e for e in examples if any(e.entities[at].tag == "F" for at, _ in e.links)]
        rng = random.Random(0)
        self._versions = [
            [_arrays(example), *(_arrays(reworded(example, rng)) for _ in range(_REWORDINGS))]
            for example in usable
        ]

    def batches(self, rng: random.Random) -> Sequence[Any]:
        recipes = [rng.choice([own[0], *own]) for own in self._versions]
        return list(batched(rng.sample(recipes, len(recipes)), _RECIPES_IN_BATCH))

    def loss(self, batch: list[dict[str, Any]]) -> Tensor:
        losses = []
        for arrays in batch:
            cues, mentions, lines, together, fed, gold = tensors(arrays, self.network)
            fed = torch.where(torch.rand_like(fed) < 2 * _MISREAD, torch.rand_like(fed), fed)
            # Layers this small only lose time in bfloat16.
            with torch.autocast(gold.device.type, enabled=False):
                scores = torch.stack(self.network.rounds(cues, mentions, lines, together, fed))
            # Beside each pair's own loss, the mentions of a line compete for it.
            shares = gold / gold.sum(0).clamp(min=1)
            pairs = functional.binary_cross_entropy_with_logits(
                scores, gold.expand_as(scores), reduction="sum"
            )
            losses.append(pairs - _RIVALRY * (scores.log_softmax(1) * shares).sum())
        return torch.stack(losses).mean() / _ROUNDS

    def samples(self) -> list[dict[str, Any]]:
        return [{k: v for k, v in own[0].items() if k != "gold"} for own in self._versions[:100]]


def train_linker(examples: Sequence[Example], settings: Settings, folder: ModelFolder) -> None:
    torch.manual_seed(settings.seed)
    task, path = LinkTask(examples), folder.path / LINKS_FILE
    own = Settings(
        epochs=_EPOCHS, learning_rate=_LEARNING_RATE, seed=settings.seed, device=settings.device
    )
    checkpoint = path.with_suffix(".checkpoint")
    checkpoint.unlink(missing_ok=True)
    Trainer(task, own, checkpoint, "").fit()
    export(task.network, task.samples(), task.outputs, path)
    checkpoint.unlink(missing_ok=True)


def _arrays(example: Example) -> dict[str, Any]:
    entities, lines = example.entities, range(len(example.words.listed))
    mentions = mentions_in(example.words, entities)[:MOST_MENTIONS]
    fed = {entities[head] for (_, head), label in example.arcs.items() if label in NAMING}
    links = {(entities[at], line) for at, line in example.links}
    return link_inputs(example.words, mentions, np.zeros(len(lines), np.float32)) | {
        "fed": np.array([mention in fed for mention in mentions], np.float32),
        "gold": np.array([[(m, line) in links for line in lines] for m in mentions], np.float32),
    }
