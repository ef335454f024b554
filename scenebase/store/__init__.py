"""Revisions of records, and the property graph of the current ones, on either engine."""

from scenebase.store.elements import EdgeFilter, NodeFilter
from scenebase.store.filters import Filter
from scenebase.store.snapshot import Snapshot
from scenebase.store.store import Store
from scenebase.store.transaction import WriteTransaction

__all__ = ["EdgeFilter", "Filter", "NodeFilter", "Snapshot", "Store", "WriteTransaction"]
