"""The shared network: an encoder, classifiers of words, and classifiers of pairs of words."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scenebase.parsers.network import Heads

PAIR_WIDTH = 256
POINTER_WIDTH = 64
MAX_DISTANCE = 12
CANDIDATE_THRESHOLD = 0.05
"""Words less likely than this to be linkable are not paired."""


class PairNetwork(nn.Module):
    """Works on word pieces; a word is its first piece. A pair is a row and two places in it."""

    def __init__(self, encoder: nn.Module, heads: Heads) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = heads
        width = encoder.config.hidden_size
        self.tag_sizes = [len(labels) for labels in heads.tags.values()]
        self.pair_sizes = [len(labels) for labels in heads.pairs.values()]
        self.tagger = nn.Linear(width, sum(self.tag_sizes))
        self.ends = nn.Linear(width, 3 * PAIR_WIDTH)
        self.pointing = nn.Linear(width, 3 * POINTER_WIDTH)
        self.distance = nn.Embedding(2 * MAX_DISTANCE + 1, PAIR_WIDTH)
        self.pointer_distance = nn.Embedding(2 * MAX_DISTANCE + 1, 2)
        self.mixer = nn.Linear(2 * PAIR_WIDTH, PAIR_WIDTH)
        self.labeller = nn.Linear(PAIR_WIDTH, sum(self.pair_sizes))
        self.dropout = nn.Dropout(0.1)
        nn.init.normal_(self.distance.weight, std=0.1)
        nn.init.zeros_(self.pointer_distance.weight)
        first_tags = next(iter(heads.tags.values()))
        linkable = torch.tensor([float(label in heads.linkable) for label in first_tags])
        self.register_buffer("linkable", linkable, persistent=False)

    def tag(self, states: Tensor) -> list[Tensor]:
        return list(self.tagger(states).float().split(self.tag_sizes, -1))

    def candidates(self, probabilities: Tensor) -> Tensor:
        return (probabilities * self.linkable).sum(-1) > CANDIDATE_THRESHOLD

    def label(
        self, states: Tensor, row: Tensor, first: Tensor, second: Tensor, cues: Tensor | float = 0
    ) -> list[Tensor]:
        """Scores under each pair head."""
        return self.classify(self.join(states, row, first, second, cues))

    def classify(self, pairs: Tensor) -> list[Tensor]:
        return list(self.labeller(pairs).float().split(self.pair_sizes, -1))

    def join(
        self, states: Tensor, row: Tensor, first: Tensor, second: Tensor, cues: Tensor | float = 0
    ) -> Tensor:
        """Each pair's state, from both ends and the mean of what lies between them."""
        offset = row * states.shape[1]
        subjects, objects, inner = self.ends(states).float().split(PAIR_WIDTH, -1)
        subject, target = pick(subjects, offset + first), pick(objects, offset + second)
        sums = inner.cumsum(1)
        steps = second - first
        span = pick(sums, offset + second) - pick(sums, offset + first)
        between = span / torch.where(steps == 0, 1, steps).unsqueeze(-1)
        joined = functional.gelu(subject + target + between + self.distance(clip(steps)) + cues)
        mixed = self.mixer(torch.cat([joined, subject * target], -1))
        return self.dropout(functional.gelu(mixed) + joined)

    def point(self, states: Tensor, row: Tensor, first: Tensor, second: Tensor) -> Tensor:
        """For each pair, a score for each piece of its row."""
        offset = row * states.shape[1]
        from_first, from_second, keys = self.pointing(states).float().split(POINTER_WIDTH, -1)
        keys = keys.transpose(1, 2) * POINTER_WIDTH**-0.5
        places = torch.arange(states.shape[1], device=states.device)
        nearness = self.pointer_distance(clip(places.unsqueeze(0) - places.unsqueeze(1)))
        by_first = from_first @ keys + nearness[..., 0]
        by_second = from_second @ keys + nearness[..., 1]
        return pick(by_first, offset + first) + pick(by_second, offset + second)


def pick(rows: Tensor, places: Tensor) -> Tensor:
    return rows.flatten(0, 1).index_select(0, places)


def clip(steps: Tensor) -> Tensor:
    return steps.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
