"""Batches for the shared network, and their loss.

Short examples share a row and attend only to themselves, so batches are random and nearly free
of padding.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scenebase.parsers.pieces import Pieces
from scenebase.training.examples import Example
from scenebase.training.network import PairNetwork

ROW_WIDTH = 64
IGNORED = -100


class Encoded(NamedTuple):
    example: Example
    ids: list[int]
    firsts: list[int]


Batch = list[list[Encoded]]


def pack(examples: Iterable[Example], pieces: Pieces, batch_pieces: int) -> list[Batch]:
    """Fill batches in order, each example into the first row with room."""
    batches: list[Batch] = []
    room: list[int] = []
    for example in examples:
        encoded = Encoded(example, *pieces.encode(example.words))
        size = len(encoded.ids)
        row = next((row for row, left in enumerate(room) if left >= size), None)
        if row is None:
            if not batches or len(room) * ROW_WIDTH >= batch_pieces:
                batches.append([])
                room = []
            row = len(room)
            batches[-1].append([])
            room.append(ROW_WIDTH)
        batches[-1][row].append(encoded)
        room[row] -= size
    return batches


class PackedLoss:
    def __init__(self, network: PairNetwork) -> None:
        self.network = network
        heads = network.heads
        self.numbers = {
            head: {label: number for number, label in enumerate(labels)}
            for head, labels in (heads.tags | heads.pairs).items()
        }

    def __call__(self, batch: Batch) -> Tensor:
        network = self.network
        ids, places, owner, tags, links, pointers = self._tensors(batch)
        together = owner.unsqueeze(1) == owner.unsqueeze(2)
        states = network.encoder(
            input_ids=ids, position_ids=places, attention_mask=together.unsqueeze(1)
        ).last_hidden_state
        states = network.dropout(states)
        tag_scores = network.tag(states)
        loss = sum(_loss(scores, tags[..., head]) for head, scores in enumerate(tag_scores))

        # The network's own mistakes are paired too, so that it learns to leave them unlinked.
        is_word = tags[..., 0] != IGNORED
        is_gold = network.linkable[tags[..., 0].clamp(min=0)] > 0
        paired = (network.candidates(tag_scores[0].detach()) | is_gold) & is_word
        pairs = (paired.unsqueeze(1) & paired.unsqueeze(2) & together).nonzero(as_tuple=True)
        targets = links[pairs]
        for head, scores in enumerate(network.label(states, *pairs)):
            loss = loss + _loss(scores, targets[:, head])

        row, first, second = (pointers != IGNORED).nonzero(as_tuple=True)
        scores = network.point(states, row, first, second)
        scores = scores.masked_fill(~(together[row, first] & is_word[row]), -1e4)
        loss = loss + functional.cross_entropy(
            scores, pointers[row, first, second], reduction="sum"
        )
        return loss / ids.numel()

    def _tensors(self, batch: Batch) -> list[Tensor]:
        heads = self.network.heads
        shape = len(batch), max(sum(len(each.ids) for each in row) for row in batch)
        ids, places, owner = np.zeros((3, *shape), np.int64)
        tags = np.full((*shape, len(heads.tags)), IGNORED)
        links = np.full((*shape, shape[1], len(heads.pairs)), IGNORED)
        links[..., 0] = 0
        pointers = np.full((*shape, shape[1]), IGNORED)
        for row, members in enumerate(batch):
            start = 0
            for example, example_ids, firsts in members:
                end = start + len(example_ids)
                ids[row, start:end], owner[row, start:end] = example_ids, end
                places[row, start:end] = range(end - start)
                at = [start + first for first in firsts]
                tags[row, at] = 0
                for number, head in enumerate(heads.tags):
                    for word, label in example.tags[head].items():
                        tags[row, at[word], number] = self.numbers[head].get(label, 0)
                for (first, second), labels in example.pairs.items():
                    links[row, at[first], at[second]] = [
                        self.numbers[head].get(labels[head], IGNORED) if head in labels else IGNORED
                        for head in heads.pairs
                    ]
                for (first, second), word in example.pointers.items():
                    pointers[row, at[first], at[second]] = at[word]
                start = end
        arrays = ids, places, owner, tags, links, pointers
        return [torch.from_numpy(array).to(self.network.linkable.device) for array in arrays]


def _loss(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, -2), targets.flatten(), ignore_index=IGNORED, reduction="sum"
    )
