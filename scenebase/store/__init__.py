"""Revisions of documents in a graph database. Every query is written once, for both engines."""

from scenebase.store.filters import Filter
from scenebase.store.parts import EdgeFilter, NodeFilter
from scenebase.store.snapshot import Snapshot
from scenebase.store.store import Store
from scenebase.store.work import Work

__all__ = ["EdgeFilter", "Filter", "NodeFilter", "Snapshot", "Store", "Work"]
