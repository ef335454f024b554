"""Batches for the scene network, and their loss.

Windows share a row and attend only to themselves, so batches are random and nearly free of padding.
"""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scenebase.parsers.pieces import Pieces
from scenebase.parsers.scene import coreference, labels
from scenebase.training.encoder import encode
from scenebase.training.packing import IGNORED
from scenebase.training.scene.network import SceneNetwork
from scenebase.training.scene.passages import Labelled, Passage, SoftTargets

_ROW_WIDTH = 84

Batch = list[Passage]


def batched_by_size(passages: Iterable[Passage], words: int) -> list[Batch]:
    """A passage stays in one batch, since its chains join its windows."""
    batches: list[Batch] = []
    size = words
    for passage in passages:
        if size >= words:
            batches.append([])
            size = 0
        batches[-1].append(passage)
        size += sum(len(window.words) + 1 for window in passage.parts)
    return batches


def _lay_out(sizes: list[int]) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Each window's row and first column, and the batch's shape: longest first, to the emptiest."""
    filled = [0] * max(1, sum(sizes) // max(_ROW_WIDTH, *sizes))
    corners = [(0, 0)] * len(sizes)
    for number in sorted(range(len(sizes)), key=lambda number: -sizes[number]):
        row = filled.index(min(filled))
        corners[number] = row, filled[row]
        filled[row] += sizes[number]
    return corners, (len(filled), max(filled))


class _Targets:
    """A batch as arrays by row and piece. Spans and links have probabilities as targets, so that
    a teacher's can be mixed in; the other heads have label numbers."""

    def __init__(self, batch: Batch, pieces: Pieces, network: SceneNetwork) -> None:
        heads = network.heads
        self._numbers = {
            head: {label: number for number, label in enumerate(names)}
            for head, names in (heads.tags | heads.pairs).items()
        }
        self._tag_heads, self._pair_heads = list(heads.tags)[1:], list(heads.pairs)[1:]
        encoded = [pieces.encode(window.words) for passage in batch for window in passage.parts]
        corners, shape = _lay_out([len(ids) for ids, _ in encoded])
        square = *shape, shape[1]
        self.ids, self.places, self.owners, self.conventions = np.zeros((4, *shape), np.int64)
        self.spans = np.zeros((*shape, len(labels.SPAN_TAGS)), np.float32)
        self.tags = np.full((*shape, len(self._tag_heads)), IGNORED)
        self.links = np.zeros((*square, len(labels.LINKS)), np.float32)
        self.links[..., 0] = 1
        self.labels = np.full((*square, len(self._pair_heads)), IGNORED)
        self.pointers = np.full((*square, len(labels.POINTERS)), IGNORED)
        self.mentions: list[list[tuple[int, str, coreference.Place]]] = []
        """By passage: where each mention lies in the flattened batch, its chain and its place."""
        laid = zip(encoded, corners, strict=True)
        for passage in batch:
            self.mentions.append([])
            sentence = 0
            for number, window in enumerate(passage.parts):
                (ids, firsts), (row, start) = next(laid)
                own = row, slice(start, start + len(ids))
                self.ids[own], self.places[own] = ids, range(len(ids))
                self.owners[own], self.conventions[own] = start + 1, passage.convention
                at = [start + first for first in firsts]
                self._add_labels(window, row, at)
                if window.soft:
                    self._add_soft_targets(window.soft, row, at)
                for last, chain in sorted(window.tags[labels.CHAIN].items()):
                    name = " ".join(window.words[max(0, window.start(last)) : last + 1])
                    within = window.words[:last].count(labels.STOP)
                    place = coreference.Place(name, sentence + within, number)
                    self.mentions[-1].append((row * shape[1] + at[last], chain, place))
                sentence += window.words.count(labels.STOP) + 1

    def _add_labels(self, window: Labelled, row: int, at: list[int]) -> None:
        numbers, spans = self._numbers, window.tags[labels.SPAN]
        self.spans[row, at, [numbers[labels.SPAN][spans.get(w, "")] for w in range(len(at))]] = 1
        self.tags[row, at] = 0
        for column, head in enumerate(self._tag_heads):
            for word, label in window.tags[head].items():
                self.tags[row, at[word], column] = numbers[head].get(label, 0)
        for (first, second), given in window.pairs.items():
            pair = row, at[first], at[second]
            self.links[pair] = [label == given.get(labels.LINK) for label in labels.LINKS]
            self.labels[pair] = [
                numbers[head].get(given[head], IGNORED) if head in given else IGNORED
                for head in self._pair_heads
            ]
        for (first, second), pointers in window.pointers.items():
            self.pointers[row, at[first], at[second]] = [
                at[pointers[head]] if head in pointers else IGNORED for head in labels.POINTERS
            ]

    def _add_soft_targets(self, soft: SoftTargets, row: int, at: list[int]) -> None:
        self.spans[row, at] += (soft.spans - self.spans[row, at]) * soft.weight
        own = self.links[row, at[0] : at[-1] + 1, at[0] : at[-1] + 1]
        taught = np.zeros_like(own)
        taught[..., 0] = 1
        for (first, second), probabilities in soft.links.items():
            taught[at[first] - at[0], at[second] - at[0]] = probabilities
        own += (taught - own) * soft.weight


def scene_loss(network: SceneNetwork, pieces: Pieces, batch: Batch) -> Tensor:
    t = _Targets(batch, pieces, network)
    ids, places, owners, conventions, spans, tags, links, described, pointers = (
        torch.from_numpy(array).to(network.linkable.device)
        for array in (
            *(t.ids, t.places, t.owners, t.conventions),
            *(t.spans, t.tags, t.links, t.labels, t.pointers),
        )
    )
    together = owners.unsqueeze(1) == owners.unsqueeze(2)
    states = encode(network.encoder, ids, places, together, network.conventions(conventions))
    states = network.dropout(states)
    span_scores, *tag_scores = network.tag(states)
    losses = [_soft_loss(span_scores, spans)]
    losses += [_loss(scores, tags[..., head]) for head, scores in enumerate(tag_scores)]

    is_word = spans.sum(-1) > 0
    sentences = network.sentences(ids, is_word)
    together = together & (sentences.unsqueeze(1) == sentences.unsqueeze(2))
    # The network's own mistakes are paired too, so that it learns to leave them unlinked.
    paired = (network.candidates(span_scores.softmax(-1)) | network.candidates(spans)) & is_word
    pairs = (paired.unsqueeze(1) & paired.unsqueeze(2) & together).nonzero(as_tuple=True)
    joined = network.join(states, *pairs)
    link_scores, *label_scores = network.classify(joined)
    losses.append(_soft_loss(link_scores, links[pairs]))
    losses += [_loss(scores, described[pairs][:, head]) for head, scores in enumerate(label_scores)]

    pointing = (pointers[pairs] != IGNORED).any(1)
    row, first, second = (each[pointing] for each in pairs)
    scores = network.point_from(joined[pointing], states, row, first, second)
    scores = scores.masked_fill(~(together[row, first] & is_word[row]).unsqueeze(1), -1e4)
    losses.append(_loss(scores, pointers[row, first, second]))

    vectors = network.refer(states).flatten(0, 1)
    with torch.autocast(ids.device.type, enabled=False):
        losses += [_chain_loss(vectors, each) for each in t.mentions if len(each) > 1]
    return torch.stack(losses).sum() / ids.numel()


def _chain_loss(vectors: Tensor, mentions: list[tuple[int, str, coreference.Place]]) -> Tensor:
    """Marginal likelihood: any earlier mention of the same thing is a right antecedent."""
    at, chains, places = zip(*mentions, strict=True)
    earlier, features = coreference.candidates(places)
    right = (np.array(chains)[earlier] == np.array(chains)[:, None]) & (earlier >= 0)
    right = np.concatenate([~right.any(1, keepdims=True), right], 1)
    before, weighed, wanted = (
        torch.from_numpy(each).to(vectors.device) for each in (earlier, features, right)
    )
    queries, keys, weights = vectors[list(at)].split(coreference.KEY_WIDTH, 1)
    scores = (queries @ keys.T).gather(1, before.clamp(min=0))
    scores = scores + (weighed @ weights.unsqueeze(2)).squeeze(2)
    scores = functional.pad(scores.masked_fill(before < 0, -1e4), (1, 0))
    return (scores.logsumexp(1) - scores.masked_fill(~wanted, -1e4).logsumexp(1)).sum()


def _soft_loss(scores: Tensor, probabilities: Tensor) -> Tensor:
    return -(scores.log_softmax(-1) * probabilities).sum()


def _loss(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        scores.flatten(0, -2), targets.flatten(), ignore_index=IGNORED, reduction="sum"
    )
