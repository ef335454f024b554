"""The commit log: what each write changed. It keeps derived data fresh and reveals conflicts."""

import threading
from collections.abc import Iterator

import msgspec

from scenebase.schema import Conflict
from scenebase.store.bodies import unpack
from scenebase.store.engines.base import Reader
from scenebase.store.query import Query
from scenebase.store.tables import CHANGES, COMMITS, DOCUMENTS, GRAPHS, SEQUENCE_BITS, TEXTS, Table
from scenebase.support.batching import batched

_ENTRIES_AT_ONCE = 200
_REMEMBERED_COMMITS = 1000
_LARGEST_REMEMBERED = 50


def logged(table: Table, key: str) -> str:
    """How the log names a record."""
    return f"{table.name} {key}"


class Change(msgspec.Struct):
    """What one batch of a write did."""

    documents: set[str] = set()
    sources: set[str] = set()
    written: set[str] = set()
    """Records that were made, replaced or deleted."""
    invalidated: set[str] = set()
    """Those that others can no longer build on: deleted, or texts with other words."""
    needed: set[str] = set()
    """Records that were built on."""

    def conflict_with(self, other: "Change") -> str | None:
        """A record that both wrote, or that one invalidated and the other built on."""
        common = (
            self.written & other.written
            or self.invalidated & other.needed
            or self.needed & other.invalidated
        )
        return min(common, default=None)

    def documents_with_removals(self) -> set[str]:
        """Those that were deleted, lost a text or a graph, or had a text's words changed."""
        named = (record.partition(" ") for record in self.invalidated)
        tables = (DOCUMENTS.name, TEXTS.name, GRAPHS.name)
        return {key.partition("#")[0] for table, _, key in named if table in tables}


class LogTrimmed(Conflict):
    def __init__(self) -> None:
        super().__init__("Too many other writes came meanwhile. Nothing was stored; try again.")


class Log:
    """Reads the log. The last small commits of this process are answered from memory."""

    def __init__(self) -> None:
        self._recent: dict[int, Change] = {}
        self._lock = threading.Lock()

    def remember(self, commit: int, change: Change) -> None:
        if len(change.written) <= _LARGEST_REMEMBERED:
            with self._lock:
                self._recent[commit] = change
                if len(self._recent) > _REMEMBERED_COMMITS:
                    del self._recent[next(iter(self._recent))]

    def between(self, reader: Reader, after: int, until: int) -> Iterator[Change]:
        """What the commits after `after`, up to and with `until`, changed, in no order."""
        while after < until and (change := self._recent.get(after + 1)):
            yield change
            after += 1
        if after < until:
            where, bounds = ["r.id > $after", "r.id <= $until"], {"after": after, "until": until}
            rows = reader.select(Query(COMMITS, "r.created", "id", where, bounds))
            if len(rows) < until - after:
                raise LogTrimmed
            yield from changes_of(reader, [write for (write,) in rows])


def change_ids(reader: Reader, writes: list[int]) -> list[int]:
    query = Query(CHANGES, "r.id", "created", ["r.created IN $writes"], {"writes": writes})
    return [row[0] for row in reader.select(query)]


def changes_of(reader: Reader, writes: list[int]) -> Iterator[Change]:
    """The entries of writes that each have at least one."""
    ids = change_ids(reader, writes)
    if len({entry >> SEQUENCE_BITS for entry in ids}) < len(writes):
        raise LogTrimmed
    for some in batched(ids, _ENTRIES_AT_ONCE):
        rows = reader.select(Query(CHANGES, "r.body", "id", ["r.id IN $ids"], {"ids": some}))
        if len(rows) < len(some):
            raise LogTrimmed
        yield from (unpack(body, Change) for (body,) in rows)
