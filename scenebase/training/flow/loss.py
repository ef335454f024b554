"""The loss of one recipe."""

import torch
from torch import Tensor
from torch.nn import functional

from scenebase.parsers.flow.cues import MOST_ENTITIES, Cues
from scenebase.parsers.flow.labels import FlowLabels
from scenebase.parsers.flow.words import windows
from scenebase.parsers.pieces import Pieces
from scenebase.training.flow.examples import Example
from scenebase.training.flow.network import FlowNetwork, head_scores

_MASKED = 0.07
_SMOOTHING = 0.03
_TAG_WEIGHT = 2
_UNTAGGED = 0.1
"""The share of entities whose tag the arcs must do without, since a predicted tag may be wrong."""


class RecipeLoss:
    def __init__(self, network: FlowNetwork, labels: FlowLabels, pieces: Pieces) -> None:
        self._network, self._labels, self._pieces = network, labels, pieces
        self._cues = Cues(labels)
        masks = map(pieces.tokenizer.token_to_id, ("[MASK]", "<mask>"))
        self._mask = next(filter(None, masks), pieces.opening)

    def __call__(self, example: Example) -> Tensor:
        device, words = self._network.linkable.device, example.words
        read = []
        for ids, firsts in windows(words, self._pieces, self._labels.reads_lists):
            masked = torch.tensor(ids).masked_fill(torch.rand(len(ids)) < _MASKED, self._mask)
            read.append(self._network(masked.to(device), torch.tensor(firsts, device=device)))
        states, scores = map(torch.cat, zip(*read, strict=True))
        tags = torch.zeros(len(scores), dtype=torch.long, device=device)
        for first, last, tag in example.entities:
            tags[first : last + 1] = self._labels.word_tags.index(f"I-{tag}")
            tags[first] -= 1
        loss = functional.cross_entropy(scores, tags, reduction="sum", label_smoothing=_SMOOTHING)
        starts = range(0, len(example.entities), MOST_ENTITIES)
        return _TAG_WEIGHT * loss + sum(self._arc_loss(example, states, at) for at in starts)

    def _arc_loss(self, example: Example, word_states: Tensor, start: int) -> Tensor:
        entities = example.entities[start : start + MOST_ENTITIES]
        states = torch.stack([word_states[e.first : e.last + 1].mean(0) for e in entities])
        listed = example.list_flags[start : start + MOST_ENTITIES]
        arrays, _ = self._cues.of(example.words, entities, listed)
        inputs = {name: torch.from_numpy(a).to(states.device) for name, a in arrays.items()}
        inputs["entities"][torch.rand(len(entities)) < _UNTAGGED, : len(self._labels.tags)] = 0
        pairs = inputs["pairs"]
        gold = torch.zeros(len(entities), len(entities), dtype=torch.long, device=states.device)
        for (dependent, head), label in example.arcs.items():
            if start <= min(dependent, head) and max(dependent, head) < start + len(entities):
                gold[dependent - start, head - start] = 1 + self._labels.arcs.index(label)
        labels = gold[pairs[:, 0], pairs[:, 1]]
        apart = pairs[:, 0] != pairs[:, 1]
        heads = torch.zeros_like(gold, dtype=torch.float)
        heads[pairs[:, 0], pairs[:, 1]] = (labels > 0).float()
        heads += torch.diag(~gold.any(1))
        heads /= heads.sum(1, keepdim=True).clamp(min=1)
        losses = [
            functional.cross_entropy(scores[apart], labels[apart], reduction="sum")
            + functional.cross_entropy(head_scores(scores, pairs, states), heads, reduction="sum")
            for scores in self._network.rounds(states, **inputs)
        ]
        return torch.stack(losses).mean()
