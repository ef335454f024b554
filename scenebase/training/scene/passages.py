"""A labelled text as the scene network learns it: sentences, joined into windows."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenebase.parsers.scene import labels
from scenebase.parsers.scene.sentences import WINDOW_WORDS

Pair = tuple[int, int]

_TAGGED = (labels.SPAN, labels.IMPLIED, labels.STATUS, labels.CHAIN)
_EARLY_CUT = 0.15
"""So that chains are learnt across windows too, though most training texts fit in one."""


@dataclass
class SoftTargets:
    """A teacher's probabilities under the span head and the link head."""

    spans: NDArray[np.float32]
    links: dict[Pair, list[float]]
    weight: float
    """Their share of the target; the labels have the rest."""


@dataclass
class Labelled:
    """Words with their labels. Each head's first label is the default."""

    words: list[str]
    tags: dict[str, dict[int, str]] = field(default_factory=lambda: {head: {} for head in _TAGGED})
    """For each tag head, and for chains, the labels of words by position."""
    pairs: dict[Pair, dict[str, str]] = field(default_factory=dict)
    """For a linked pair, its label under each pair head that applies. A pair with no labels may
    or may not be linked, and teaches nothing."""
    pointers: dict[Pair, dict[str, int]] = field(default_factory=dict)
    """The words that a pair's verb and particle are copied from."""
    soft: SoftTargets | None = None

    def role(self, at: int) -> str:
        return self.tags[labels.SPAN].get(at, "").partition(" ")[0]

    def start(self, at: int) -> int:
        """The first word of the span that ends here."""
        return at + 1 - int(self.tags[labels.SPAN][at].partition(" ")[2])

    def moved(self, words: list[str], places: Mapping[int, int]) -> "Labelled":
        """The labels at new places; those of a word that has none are lost."""
        return Labelled(
            words,
            {
                head: {places[at]: tag for at, tag in tags.items() if at in places}
                for head, tags in self.tags.items()
            },
            {
                (places[first], places[second]): label
                for (first, second), label in self.pairs.items()
                if first in places and second in places
            },
            {
                (places[first], places[second]): {
                    head: places[at] for head, at in pointers.items() if at in places
                }
                for (first, second), pointers in self.pointers.items()
                if first in places and second in places
            },
        )

    def spliced(self, start: int, end: int, words: Sequence[str]) -> "Labelled":
        """With unlabelled `words` in place of those from `start` up to `end`."""
        shift = len(words) - (end - start)
        places = {at: at for at in range(start)}
        places |= {at: at + shift for at in range(end, len(self.words))}
        return self.moved([*self.words[:start], *words, *self.words[end:]], places)

    def joined(self, joint: Sequence[str], other: "Labelled") -> "Labelled":
        after = other.spliced(0, 0, [*self.words, *joint])
        return Labelled(
            after.words,
            {head: tags | after.tags[head] for head, tags in self.tags.items()},
            self.pairs | after.pairs,
            self.pointers | after.pointers,
        )


class Passage(NamedTuple):
    parts: list[Labelled]
    """Sentences, or windows of them."""
    convention: int


def in_windows(passage: Passage, rng: random.Random | None = None) -> Passage:
    """A teacher's probabilities are for the windows that it read, so those stay as they are."""
    windows = passage.parts[:1]
    for sentence in passage.parts[1:]:
        fits = len(windows[-1].words) + len(sentence.words) < WINDOW_WORDS
        if fits and not sentence.soft and not (rng and rng.random() < _EARLY_CUT):
            windows[-1] = windows[-1].joined([labels.STOP], sentence)
        else:
            windows.append(sentence)
    return Passage(windows, passage.convention)
