"""A run is made, and stored, a step at a time."""

from typing import NamedTuple

from scenebase.schema import Document


class Step(NamedTuple):
    parts: list[Document]
    """What to store."""
    parsed: int = 0
    kept: int = 0
    unread: int = 0
    recipes: int = 0
    """The documents that it finished, if they were read whole."""
    skipped: tuple[str, ...] = ()
    """Why each unread picture could not be read."""
