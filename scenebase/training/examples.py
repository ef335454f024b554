"""What a label codec gives the shared network to learn from."""

from dataclasses import dataclass, field

Pair = tuple[int, int]


@dataclass
class Example:
    """Words with their labels. Each head's first label is the default for tags and for links."""

    words: list[str]
    tags: dict[str, dict[int, str]] = field(default_factory=dict)
    """For each tag head, the labels of words by position."""
    pairs: dict[Pair, dict[str, str]] = field(default_factory=dict)
    """For a linked pair, its label under each pair head that applies."""
    pointers: dict[Pair, int] = field(default_factory=dict)
    """A third word that a pair points at."""
