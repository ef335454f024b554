"""Tells, without importing the rest, whether a store has anything to do with picture indexes."""

from scenebase.store import Snapshot
from scenebase.vision.sight import PARSER

PICTURE_INDEXES = "photos"
"""Their folder in a store's cache."""


def vision_runs(snapshot: Snapshot) -> list[str]:
    return [source.name for source in snapshot.sources() if source.parser == PARSER]
