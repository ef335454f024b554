"""The pairs of entities that may be joined, and what their places in the recipe say of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.parsers.flow.labels import FlowLabels
from scenebase.parsers.flow.words import Entity, Words

REACHES = ("back", "within", "onward")
"""Where a head's sentence stands, seen from its dependent's."""
MOST_ENTITIES = 256
"""Read at once; a longer recipe is read in overlapping stretches."""
ENTITY_FLAGS = 7
PAIR_CUES = 52

_GAPS = [1, 2, 3, 4, 7]
_FAR = 64
"""Entities ahead, past which only the last action of a sentence has heads."""
_STEM = 5
_ENDINGS = ("ing", "ed", "es", "s", "e")


def stem(word: str) -> str:
    """Rough, but alike for "tomatoes" and "tomato", or "sliced" and "slice"."""
    word = word.lower()
    ending = next((e for e in _ENDINGS if word.endswith(e) and len(word) > len(e) + 2), "")
    return word.removesuffix(ending)[:_STEM]


class Cues:
    def __init__(self, labels: FlowLabels) -> None:
        self._numbers = {tag: number for number, tag in enumerate(labels.tags)}
        self._reads_lists = labels.reads_lists
        size = len(labels.tags)
        self.allowed = np.zeros((size, size, len(REACHES), len(labels.arcs)), bool)
        for place, arcs in labels.seen.items():
            dependent, head, reach = place.split("\t")
            at = self._numbers[dependent], self._numbers[head], REACHES.index(reach)
            self.allowed[at] = [arc in arcs for arc in labels.arcs]

    def of(
        self, words: Words, entities: Sequence[Entity], listed: NDArray[Any]
    ) -> tuple[dict[str, Any], NDArray[Any]]:
        """The arc network's inputs but for the words' states, and each pair's possible labels.

        `listed` are the entities' `list_flags`.
        """
        firsts, lasts = np.array([entity[:2] for entity in entities]).T
        tags = np.array([self._numbers.get(entity.tag, 0) for entity in entities])
        sentences, steps = (
            np.array([column[first] for first in firsts])
            for column in (words.sentences, words.passages)
        )
        reach = np.sign(sentences - sentences[:, None]) + 1
        together, same_step = reach == 1, steps == steps[:, None]
        actions = tags == self._numbers.get("Ac", -1)
        action_after = np.triu(together, 1) @ actions
        acts = np.array([entity.tag.startswith("A") for entity in entities])
        places = np.arange(len(tags))
        near = (np.abs(places - places[:, None]) <= _FAR) | (acts & ~action_after)[:, None]
        # Each entity is paired with itself, which stands for having no head.
        itself = np.eye(len(tags), dtype=bool)
        joinable = np.asarray(self.allowed.any(-1))
        first, second = (joinable[tags[:, None], tags, reach] & near | itself).nonzero()
        low, high, onward = np.minimum(first, second), np.maximum(first, second), second > first

        def between(counted: NDArray[Any], *column: NDArray[Any]) -> Any:
            sums = counted.cumsum(0)
            return np.maximum(sums[high - 1, *column] - sums[low, *column], 0) * (low < high)

        similarity = _similarity(words, entities) & ~itself
        earlier = np.triu(similarity[1])
        by_tag = np.eye(len(self._numbers), dtype=int)[tags]
        commas = np.cumsum([0, *(word in ",;、" for word in words.words[firsts[0] : lasts[-1]])])
        commas = commas[firsts - firsts[0]]
        apart = np.abs(steps[second] - steps[first]).clip(max=2) + 1
        categories = [
            ((sentences[second] - sentences[first]).clip(-1, 4) + 1, 6),
            (apart * (words.passages[0] != words.passages[-1]), 4),
            (between(actions).clip(max=4) + 5 * onward, 10),
            (between(by_tag, tags[first]).clip(max=2), 3),
            (between(by_tag, tags[second]).clip(max=2), 3),
            (np.digitize(firsts[high] - lasts[low] - 1, _GAPS) + 6 * onward, 12),
            ((commas[high] - commas[low]).clip(max=2), 3),
            (between(similarity[1], second).clip(max=2), 3),
        ]
        named = earlier.astype(np.float32)
        flags = [
            *similarity,
            together @ named > 0,
            same_step @ named > 0,
            tags == tags[:, None],
            itself,
            together @ np.triu(similarity[2]).astype(np.float32) > 0,
        ]
        cues = [np.eye(size, dtype=bool)[value] for value, size in categories]
        cues += [flag[first, second, None] for flag in flags]
        own = [
            earlier.any(0),
            earlier.any(1),
            np.triu(similarity[2]).any(0),
            action_after,
            np.tril(together, -1) @ actions,
            np.triu(same_step, 1) @ actions,
            np.diff(sentences, prepend=-1) > 0,
            *(listed.T if self._reads_lists else ()),
        ]
        inputs = {
            "entities": np.column_stack([by_tag, *own]).astype(np.float32),
            "pairs": np.column_stack([first, second]),
            "cues": np.hstack(cues).astype(np.float32),
            "named": np.triu(similarity[1:]).astype(np.float32),
        }
        allowed = self.allowed[tags[first], tags[second], reach[first, second]]
        return inputs, allowed & (first != second)[:, None]


def _similarity(words: Words, entities: Sequence[Entity]) -> NDArray[Any]:
    """Which pairs of entities have the same words, the same last word, and any word in common."""
    stems = [[stem(word) for word in words.words[e.first : e.last + 1]] for e in entities]
    numbers: dict[str, int] = {}
    rows, columns = np.array(
        [
            (row, numbers.setdefault(each, len(numbers)))
            for row, own in enumerate(stems)
            for each in own
        ]
    ).T
    holds = np.zeros((len(stems), len(numbers)), np.float32)
    holds[rows, columns] = 1
    names = np.unique([" ".join(own) for own in stems], return_inverse=True)[1]
    lasts = np.array([numbers[own[-1]] for own in stems])
    return np.stack([names == names[:, None], lasts == lasts[:, None], holds @ holds.T > 0])
