"""What a caller tells a read, and what the read tells back."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    dataset: str | None = None
    """Replaces each format's own name for its dataset."""
    format: str | None = None
    split: str | None = None
    """Replaces the splits that the files give."""
    skip_bad: bool = False
    threshold: float | None = None
    """Detections that score less are left out. Only Scene-Graph-Benchmark has a default, 0.1."""
    pictures: Path | None = None
    """Where pictures from archives are unpacked; by default, below the cache folder."""
    picture_size: Callable[[str], tuple[int, int] | None] | None = None
    """Gives the width and height of an image from its id, to scale a detector's boxes back."""
    labels: dict[str, list[str]] | None = None
    """The names of `objects` and `predicates`, for a detector that gives only their numbers."""
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The columns of a table that hold the `id`, `image`, `text` and so on, by their headings."""
    location: bool = False
    """Whether to keep where photos were taken."""
    loaded_before: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each dataset of the store, the paths that fed it."""


@dataclass
class LoadReport:
    counts: Counter[str] = field(default_factory=Counter)
    """What was read, and each quirk that was met."""
    skipped: list[str] = field(default_factory=list)
    """The message for each record or file that `skip_bad` passed over."""
    ignored: list[str] = field(default_factory=list)
    """Files of no known format in a folder or archive."""
    notes: dict[str, str] = field(default_factory=dict)
    """What the user should know or do, by topic."""
    files: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """For each dataset, the given paths that fed it, each with a format found there."""
    origins: dict[str, set[str]] = field(default_factory=dict)
    """For each dataset, the `origin` of every user's file that was read whole."""
    missing: dict[str, int] = field(default_factory=dict)
    """For each dataset, how many of its documents came from these files and are not in them now."""
    found: set[str] = field(default_factory=set)
    """The path of every file at or below the given paths."""
    incomplete: set[str] = field(default_factory=set)
    """The paths of the files in which `skip_bad` passed over something."""
