"""The shared network for recipes: it tags the words, then labels pairs of whole entities."""

import torch
from torch import Tensor, nn

from scenebase.parsers.flow.cues import ENTITY_FLAGS, PAIR_CUES
from scenebase.parsers.flow.labels import FlowLabels
from scenebase.parsers.flow.matching import LIST_FLAGS
from scenebase.training.encoder import encode
from scenebase.training.network import PAIR_WIDTH, PairNetwork

_MEMORY_WIDTH = 80
_MESSAGE_WIDTH = 96
_DRAFT_CUES = 12
_DOUBLINGS = 5


class FlowNetwork(PairNetwork):
    """Pairs are labelled twice. The second time sees the graph that the first one drafted, and so
    knows, say, which earlier action's result holds the beef."""

    def __init__(self, encoder: nn.Module, labels: FlowLabels) -> None:
        super().__init__(encoder, labels.heads)
        width = encoder.config.hidden_size
        flags = ENTITY_FLAGS + LIST_FLAGS * labels.reads_lists
        self.described = nn.Linear(len(labels.tags) + flags, width)
        self.narrow = nn.Linear(width, 2 * _MEMORY_WIDTH)
        self.memory = nn.LSTM(2 * _MEMORY_WIDTH, _MEMORY_WIDTH, bidirectional=True)
        self.widen = nn.Linear(2 * _MEMORY_WIDTH, width)
        self.cued = nn.Linear(PAIR_CUES, PAIR_WIDTH)
        self.message = nn.Linear(width, _MESSAGE_WIDTH)
        self.received = nn.Linear(3 * _MESSAGE_WIDTH + 2 * len(labels.arcs), width)
        self.drafted = nn.Linear(_DRAFT_CUES, PAIR_WIDTH)
        self.entity_dropout = nn.Dropout(0.25)
        # Masked words keep the encoder from learning by heart, at less cost than its own dropout.
        for layer in encoder.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = 0
        for layer in (self.described, self.cued, self.drafted):
            nn.init.normal_(layer.weight, std=0.2)

    def forward(self, ids: Tensor, firsts: Tensor) -> tuple[Tensor, Tensor]:
        """For one window, each word's state and the log chances of its tags."""
        places = torch.arange(ids.shape[0], device=ids.device).unsqueeze(0)
        states = encode(self.encoder, ids.unsqueeze(0), places)[0].index_select(0, firsts)
        return states, self.tag(self.dropout(states))[0].log_softmax(-1)

    def rounds(
        self, states: Tensor, entities: Tensor, pairs: Tensor, cues: Tensor, named: Tensor
    ) -> list[Tensor]:
        """The pairs' label scores in the draft, and in its revision. `states` are the entities'."""
        first, second = pairs.unbind(1)
        states = self.entity_dropout(states) + self.described(entities)
        narrow = self.narrow(states).float().unsqueeze(1)
        with torch.autocast(states.device.type, enabled=False):
            remembered = self.memory(narrow)[0].squeeze(1)
        states = states + self.widen(self.entity_dropout(remembered))
        row, cued = torch.zeros_like(first), self.cued(cues)
        draft = self.label(states.unsqueeze(0), row, first, second, cued)[0]

        shares = head_scores(draft.detach(), pairs, states).softmax(1)
        places = torch.arange(states.shape[0], device=states.device)
        itself = (places.unsqueeze(0) == places.unsqueeze(1)).float()
        heads = shares * (1 - itself)
        reach = _closure(heads, itself)
        holds = (reach.T @ named).float().clamp(max=1)
        still_open = 1 - (heads.cumsum(1) - heads)
        rivals = (heads.sum(0, keepdim=True) - heads).clamp(max=2)
        fed = (heads * (places.unsqueeze(0) > places.unsqueeze(1))).sum(0, keepdim=True)
        seen = [heads, heads.T, reach, reach.T, still_open, rivals, *holds.unbind(0)]
        seen += [
            holds[0] * still_open,
            holds[1] * still_open,
            heads @ heads.T,
            fed.expand_as(heads),
        ]
        drafted = torch.stack([each.float() for each in seen], -1).flatten(0, 1)
        at = first * states.shape[0] + second
        labelled = draft.detach()[:, 1:].softmax(-1) * heads.flatten()[at].unsqueeze(1)
        message = self.message(states)
        received = [
            heads @ message,
            heads.T @ message,
            (reach / reach.sum(0, keepdim=True)).T @ message,
            itself[first].T @ labelled,
            (itself[second].T @ labelled).clamp(max=2),
        ]
        states = states + self.received(self.dropout(torch.cat(received, -1)))
        cued = cued + self.drafted(drafted[at].clamp(max=2))
        return [draft, self.label(states.unsqueeze(0), row, first, second, cued)[0]]


class ArcReader(nn.Module):
    """The second half of the network, served apart since entities are decoded in between."""

    def __init__(self, network: FlowNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, states: Tensor, entities: Tensor, pairs: Tensor, cues: Tensor, named: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For each pair, the chances of its labels, and that of being its dependent's one head."""
        scores = self.network.rounds(states, entities, pairs, cues, named)[-1]
        shares = head_scores(scores, pairs, states).softmax(1)
        return scores.softmax(-1), shares[pairs[:, 0], pairs[:, 1]]


def head_scores(scores: Tensor, pairs: Tensor, states: Tensor) -> Tensor:
    """By dependent and head, the log odds of an arc."""
    size = states.shape[0]
    odds = scores[:, 1:].logsumexp(-1) - scores[:, 0]
    square = torch.full((size * size,), -1e4, device=scores.device)
    return square.scatter(0, pairs[:, 0] * size + pairs[:, 1], odds).view(size, size)


def _closure(heads: Tensor, itself: Tensor) -> Tensor:
    """By two entities, the chance that the first flows into the second."""
    reach, stride = itself, heads
    for _ in range(_DOUBLINGS):
        reach, stride = (reach + reach @ stride).float().clamp(max=1), stride @ stride
    return reach
