"""The shared network as a dependency parser, and its loss.

Each word points at its head. The pair classifier then corrects the scores of prepositions.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scenebase.training.encoder import encode
from scenebase.training.network import PairNetwork
from scenebase.training.packing import IGNORED, Batch

_TAG_WEIGHTS = (0.5, 0.25)
# A preposition's weight as pointer and as pair. Where nobody checked its governor, the corpus's
# parser chose it, and is wrong one time in four.
_CHECKED = (1.0, 4.0)
_UNCHECKED = (0.3, 0.15)


class TreeNetwork(PairNetwork):
    def forward(self, ids: Tensor, words: Tensor) -> tuple[Tensor, ...]:
        """By row and piece: the tag, the label's scores, and a score for each piece as its head;
        then (row, preposition, word) triples, and what to add to their scores."""
        places = torch.arange(ids.shape[1]).unsqueeze(0)
        states = encode(self.encoder, ids, places)
        tags, labels = self.tag(states)
        rows, pieces = (ids >= 0).nonzero().unbind(1)
        heads = self.point(states, rows, pieces, pieces)
        # The opening piece is always asked about, since ONNX Runtime mishandles empty tensors.
        asked = self.candidates(tags.softmax(-1)) & words
        pairs = (asked.unsqueeze(2) & words.unsqueeze(1)) | (places + places.T == 0)
        pairs = pairs.nonzero()
        return tags.argmax(-1), labels, heads, pairs, self.label(states, *pairs.unbind(1))[0]

    def loss(self, batch: Batch) -> Tensor:
        arrays = self._arrays(batch)
        ids, places, owners, heads, tags, labels, weights = (
            torch.from_numpy(array).to(self.linkable.device) for array in arrays
        )
        together = owners.unsqueeze(1) == owners.unsqueeze(2)
        states = self.dropout(encode(self.encoder, ids, places, together))
        losses = [
            weight
            * functional.cross_entropy(scores.flatten(0, 1), wanted.flatten(), reduction="sum")
            for scores, wanted, weight in zip(
                self.tag(states), (tags, labels), _TAG_WEIGHTS, strict=True
            )
        ]
        row, word = (heads != IGNORED).nonzero(as_tuple=True)
        is_word = tags != IGNORED
        possible = together[row, word] & (is_word | (places == 0))[row]
        scores = self.point(states, row, word, word).float().masked_fill(~possible, -1e4)
        wanted, (as_pointer, as_pair) = heads[row, word], weights[row, word].unbind(1)
        losses.append(
            (functional.cross_entropy(scores, wanted, reduction="none") * as_pointer).sum()
        )

        asked, other = (possible & is_word[row] & (as_pair > 0).unsqueeze(1)).nonzero(as_tuple=True)
        corrections = self.label(states, row[asked], word[asked], other)[0].squeeze(1)
        scores = scores.index_put((asked, other), corrections, accumulate=True)
        losses.append((functional.cross_entropy(scores, wanted, reduction="none") * as_pair).sum())
        return torch.stack(losses).sum() / ids.numel()

    def _arrays(self, batch: Batch) -> tuple[np.ndarray, ...]:
        shape = len(batch), max(sum(len(each.ids) for each in row) for row in batch)
        ids, places, owners = np.zeros((3, *shape), np.int64)
        heads, *tags = np.full((3, *shape), IGNORED)
        weights = np.zeros((*shape, 2), np.float32)
        for row, members in enumerate(batch):
            start = 0
            for example, pieces, firsts in members:
                end = start + len(pieces)
                ids[row, start:end], owners[row, start:end] = pieces, end
                places[row, start:end] = range(len(pieces))
                # The root, whose position is -1, is the opening piece.
                at = [start + first for first in firsts] + [start]
                for wanted, (head, known) in zip(tags, self.heads.tags.items(), strict=True):
                    for word, label in example.tags[head].items():
                        wanted[row, at[word]] = known.index(label) if label in known else 0
                for (word, _), governor in example.pointers.items():
                    heads[row, at[word]], weights[row, at[word]] = at[governor], (1, 0)
                    if (word, governor) in example.pairs:
                        weights[row, at[word]] = _CHECKED
                    elif example.tags["tag"][word] in self.heads.linkable:
                        weights[row, at[word]] = _UNCHECKED
                start = end
        return ids, places, owners, heads, *tags, weights
