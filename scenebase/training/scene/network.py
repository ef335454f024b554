"""The scene network: the shared one, with conventions, pointers from pairs, and coreference."""

import torch
from torch import Tensor, nn

from scenebase.parsers.network import Heads
from scenebase.parsers.scene import coreference
from scenebase.parsers.scene.labels import CONVENTIONS, POINTERS
from scenebase.training.encoder import encode
from scenebase.training.network import (
    MAX_DISTANCE,
    PAIR_WIDTH,
    POINTER_WIDTH,
    PairNetwork,
    clip,
)

OUTPUTS = ["pairs", "links", "predicates", "pointers", "mentions"]
"""What is served, before the tag heads."""
_LEAST_LINK = 0.02
"""Less likely links are not served."""


class SceneNetwork(PairNetwork):
    """Encodes several sentences together, and pairs words only within one of them."""

    def __init__(self, encoder: nn.Module, heads: Heads, stop: int) -> None:
        super().__init__(encoder, heads)
        del self.pointing, self.pointer_distance
        width = encoder.config.hidden_size
        self.stop = stop
        self.conventions = nn.Embedding(len(CONVENTIONS), width)
        self.keys = nn.Linear(width, len(POINTERS) * POINTER_WIDTH)
        self.queries = nn.Linear(PAIR_WIDTH, len(POINTERS) * POINTER_WIDTH)
        self.from_first = nn.Embedding(2 * MAX_DISTANCE + 1, len(POINTERS))
        self.from_second = nn.Embedding(2 * MAX_DISTANCE + 1, len(POINTERS))
        self.referring = nn.Sequential(
            nn.Linear(width, PAIR_WIDTH), nn.GELU(), nn.Linear(PAIR_WIDTH, coreference.WIDTH)
        )
        nn.init.normal_(self.conventions.weight, std=0.02)
        nn.init.zeros_(self.from_first.weight)
        nn.init.zeros_(self.from_second.weight)

    def forward(self, ids: Tensor, words: Tensor, convention: Tensor) -> tuple[Tensor, ...]:
        """For rows of one window each; `words` marks first pieces."""
        places = torch.arange(ids.shape[1]).unsqueeze(0)
        states = encode(self.encoder, ids, places, added=self.conventions(convention))
        tags = [scores.softmax(-1) for scores in self.tag(states)]
        sentences = self.sentences(ids, words)
        # One pair is always kept, since ONNX Runtime mishandles empty tensors.
        paired = (self.candidates(tags[0]) & words) | (places == 0)
        paired = paired & ((places > 0) | (torch.arange(ids.shape[0]).unsqueeze(1) == 0))
        sentences = sentences.masked_fill(places == 0, -1)
        together = sentences.unsqueeze(1) == sentences.unsqueeze(2)
        pairs = (paired.unsqueeze(1) & paired.unsqueeze(2) & together).nonzero()
        joined = self.join(states, *pairs.unbind(1))
        links, *others = self.classify(joined)
        links = links.softmax(-1)
        kept = ((links[:, 0] < 1 - _LEAST_LINK) | (pairs[:, 1] == 0)).nonzero().squeeze(1)
        row, first, second = pairs[kept].unbind(1)
        scores = self.point_from(joined[kept], states, row, first, second)
        possible = words[row] & together[row, first]
        pointers = scores.masked_fill(~possible.unsqueeze(1), -1e4).argmax(-1)
        predicates = torch.cat([each[kept].softmax(-1) for each in others], -1)
        return pairs[kept], links[kept], predicates, pointers, self.refer(states), *tags

    def sentences(self, ids: Tensor, words: Tensor) -> Tensor:
        return ((ids == self.stop) & words).long().cumsum(1)

    def refer(self, states: Tensor) -> Tensor:
        return self.referring(states).float()

    def point_from(
        self, joined: Tensor, states: Tensor, row: Tensor, first: Tensor, second: Tensor
    ) -> Tensor:
        """By pair and pointer, a score for each piece of the pair's row."""
        shape = len(POINTERS), POINTER_WIDTH
        keys = self.keys(states).float().reshape(states.shape[0], -1, *shape).permute(0, 2, 3, 1)
        queries = self.queries(joined).float().reshape(-1, shape[0], 1, shape[1])
        with torch.autocast(states.device.type, enabled=False):
            scores = (queries @ keys.index_select(0, row)).squeeze(2) * POINTER_WIDTH**-0.5
        places = torch.arange(states.shape[1], device=states.device).unsqueeze(0)
        nearness = self.from_first(clip(places - first.unsqueeze(1)))
        nearness = nearness + self.from_second(clip(places - second.unsqueeze(1)))
        return scores + nearness.transpose(1, 2)
