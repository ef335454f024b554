"""Progress of long work, on standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    items: Iterable[Any] | None = None, *, label: str, unit: str, total: float | None = None
) -> tqdm:
    """A bar that appears only once the work has proved slow, and is sparing in a log file."""
    watched = sys.stderr.isatty()
    return tqdm(
        items,
        desc=label,
        total=total,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=unit == "B",
        delay=1 if watched else 5,
        mininterval=0.2 if watched else 10,
        maxinterval=30,
        leave=False,
    )
