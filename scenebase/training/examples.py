"""What a label codec gives the shared network to learn from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Pair = tuple[int, int]


@dataclass
class Lesson:
    """A teacher's chances under the first tag head and the first pair head."""

    tags: NDArray[np.float32]
    links: dict[Pair, list[float]]
    weight: float
    """Its share of the target; the gold labels have the rest."""


@dataclass
class Example:
    """Words with their labels. Each head's first label is the default for tags and for links."""

    words: list[str]
    tags: dict[str, dict[int, str]] = field(default_factory=dict)
    """For each tag head, the labels of words by position."""
    pairs: dict[Pair, dict[str, str]] = field(default_factory=dict)
    """For a linked pair, its label under each pair head that applies. A pair with no labels may
    or may not be linked, and teaches nothing."""
    pointers: dict[Pair, int] = field(default_factory=dict)
    """A third word that a pair points at."""
    lesson: Lesson | None = None
