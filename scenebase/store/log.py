"""The commit log: what each write changed. It keeps indexes fresh and reveals conflicts."""

from collections.abc import Iterator

import msgspec

from scenebase.store.bodies import unpack
from scenebase.store.engines.base import Engine
from scenebase.store.tables import CHANGES


class Change(msgspec.Struct):
    """What one batch of a write did. Records are named by table and key."""

    documents: set[str] = set()
    sources: set[str] = set()
    written: set[str] = set()
    """Records that were made, replaced or deleted."""
    invalidated: set[str] = set()
    """Those that others can no longer build on: deleted, or texts with other words."""
    needed: set[str] = set()
    """Records that were built on."""

    def clash(self, other: "Change") -> str | None:
        """A record that the two cannot both have their way with."""
        common = (
            self.written & other.written
            or self.invalidated & other.needed
            or self.needed & other.invalidated
        )
        return min(common, default=None)


def changes_between(engine: Engine, after: int, until: int) -> Iterator[Change]:
    """What the commits after `after`, up to and with `until`, changed."""
    if after < until:
        query = (
            "MATCH (c:SbCommit) WHERE c.id > $after AND c.id <= $until "
            "MATCH (r:SbChange {work: c.work}) RETURN r.id"
        )
        yield from _read(engine, [row[0] for row in engine.read(query, after=after, until=until)])


def changes_of(engine: Engine, work: int) -> Iterator[Change]:
    rows = engine.read("MATCH (r:SbChange {work: $work}) RETURN r.id", work=work)
    return _read(engine, [row[0] for row in rows])


def _read(engine: Engine, ids: list[int]) -> Iterator[Change]:
    for start in range(0, len(ids), 200):
        for body in engine.read_bodies(CHANGES, ids[start : start + 200]).values():
            yield unpack(body, Change)
