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

from scenebase.parsers.network import Heads
from scenebase.parsers.pieces import Pieces
from scenebase.training.encoder import encode
from scenebase.training.examples import Example, Lesson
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


class _Targets:
    """A batch as arrays by row and piece. The first tag head and the first pair head have chances
    as targets, so that a teacher's can be mixed in; the others have label numbers."""

    def __init__(self, batch: Batch, numbers: dict[str, dict[str, int]], heads: Heads) -> None:
        self._numbers = numbers
        self._span, *self._tag_heads = heads.tags
        self._link, *self._pair_heads = heads.pairs
        width = max(sum(len(each.ids) for each in row) for row in batch)
        shape = len(batch), width
        self.ids, self.places, self.owners = np.zeros((3, *shape), np.int64)
        self.spans = np.zeros((*shape, len(numbers[self._span])), np.float32)
        self.tags = np.full((*shape, len(self._tag_heads)), IGNORED)
        self.links = np.zeros((*shape, width, len(numbers[self._link])), np.float32)
        self.links[..., 0] = 1
        self.labels = np.full((*shape, width, len(self._pair_heads)), IGNORED)
        self.pointers = np.full((*shape, width), IGNORED)
        for row, members in enumerate(batch):
            start = 0
            for example, ids, firsts in members:
                end = start + len(ids)
                self.ids[row, start:end], self.owners[row, start:end] = ids, end
                self.places[row, start:end] = range(len(ids))
                at = [start + first for first in firsts]
                self._add_gold(example, row, at)
                if example.lesson:
                    self._add_lesson(example.lesson, row, at)
                start = end

    def _add_gold(self, example: Example, row: int, at: list[int]) -> None:
        numbers, spans = self._numbers, example.tags[self._span]
        self.spans[
            row, at, [numbers[self._span].get(spans.get(w, ""), 0) for w in range(len(at))]
        ] = 1
        self.tags[row, at] = 0
        for column, head in enumerate(self._tag_heads):
            for word, label in example.tags[head].items():
                self.tags[row, at[word], column] = numbers[head].get(label, 0)
        for (first, second), labels in example.pairs.items():
            pair = row, at[first], at[second]
            self.links[pair] = [label == labels.get(self._link) for label in numbers[self._link]]
            self.labels[pair] = [
                numbers[head].get(labels[head], IGNORED) if head in labels else IGNORED
                for head in self._pair_heads
            ]
        for (first, second), word in example.pointers.items():
            self.pointers[row, at[first], at[second]] = at[word]

    def _add_lesson(self, lesson: Lesson, row: int, at: list[int]) -> None:
        self.spans[row, at] = (
            self.spans[row, at] * (1 - lesson.weight) + lesson.tags * lesson.weight
        )
        own = self.links[row, at[0] : at[-1] + 1, at[0] : at[-1] + 1]
        taught = np.zeros_like(own)
        taught[..., 0] = 1
        for (first, second), chances in lesson.links.items():
            taught[at[first] - at[0], at[second] - at[0]] = chances
        own += (taught - own) * lesson.weight


class PackedLoss:
    def __init__(self, network: PairNetwork) -> None:
        self.network = network
        self._numbers = {
            head: {label: number for number, label in enumerate(labels)}
            for head, labels in (network.heads.tags | network.heads.pairs).items()
        }

    def __call__(self, batch: Batch) -> Tensor:
        network = self.network
        t = _Targets(batch, self._numbers, network.heads)
        ids, places, owners, spans, tags, links, labels, pointers = (
            torch.from_numpy(array).to(network.linkable.device)
            for array in (t.ids, t.places, t.owners, t.spans, t.tags, t.links, t.labels, t.pointers)
        )
        together = owners.unsqueeze(1) == owners.unsqueeze(2)
        states = network.dropout(encode(network.encoder, ids, places, together))
        span_scores, *tag_scores = network.tag(states)
        losses = [_soft_loss(span_scores, spans)]
        losses += [_loss(scores, tags[..., head]) for head, scores in enumerate(tag_scores)]

        # The network's own mistakes are paired too, so that it learns to leave them unlinked.
        is_word = spans.sum(-1) > 0
        paired = (network.candidates(span_scores.softmax(-1)) | network.candidates(spans)) & is_word
        pairs = (paired.unsqueeze(1) & paired.unsqueeze(2) & together).nonzero(as_tuple=True)
        link_scores, *label_scores = network.label(states, *pairs)
        losses.append(_soft_loss(link_scores, links[pairs]))
        losses += [
            _loss(scores, labels[pairs][:, head]) for head, scores in enumerate(label_scores)
        ]

        row, first, second = (pointers != IGNORED).nonzero(as_tuple=True)
        scores = network.point(states, row, first, second).float()
        scores = scores.masked_fill(~(together[row, first] & is_word[row]), -1e4)
        losses.append(_loss(scores, pointers[row, first, second]))
        return torch.stack(losses).sum() / ids.numel()


def _soft_loss(scores: Tensor, chances: Tensor) -> Tensor:
    return -(scores.log_softmax(-1) * chances).sum()


def _loss(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, -2), targets.flatten(), ignore_index=IGNORED, reduction="sum"
    )
