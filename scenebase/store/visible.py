"""The rows that one commit shows. Only this package reads rows; all others use a `Snapshot`."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from scenebase.schema import Document
from scenebase.store import state, totals
from scenebase.store.bodies import unpack
from scenebase.store.engines.base import Engine, Reader, Rows, StoreError, pairs
from scenebase.store.filters import Filter, Match, of_sources
from scenebase.store.log import Log, LogTrimmed
from scenebase.store.query import COUNT, Condition, Query
from scenebase.store.tables import DOCUMENTS, GRAPHS, SEQUENCE_BITS, SOURCES, TABLES, Table
from scenebase.support.picture_folder import PictureFolder

T = TypeVar("T")

# A store that others have open keeps hidden rows this long, for readers in other processes.
GRACE_SECONDS = 1800
EVERYTHING = Filter()


@dataclass
class Shared:
    """What the readers of one open store have in common."""

    engine: Engine
    pictures: PictureFolder
    log: Log = field(default_factory=Log)
    sources: tuple[int, dict[str, bytes]] = (-1, {})
    """The bodies of the datasets and runs at a `State.sources_version`."""

    @classmethod
    def of(cls, engine: Engine, seen: state.State) -> "Shared":
        return cls(engine, PictureFolder(engine.pictures_folder(seen.id)))


class VisibleRows:
    def __init__(
        self,
        shared: Shared,
        seen: state.State,
        own_write: int | None = None,
        reader: Reader | None = None,
    ) -> None:
        """It also sees the rows of `own_write`. `reader` is a transaction to read within."""
        self.shared, self.state = shared, seen
        self.totals = None if own_write else seen.totals
        self.pin: object = None
        """Keeps the sweeper from this commit's rows for as long as this object lives."""
        self._own_write, self._reader = own_write, reader or shared.engine
        self._taken = time.monotonic()
        self._sources: dict[str, bytes] | None = None
        last = max(seen.last_write, own_write or 0)
        pending = [*seen.pending, *range(seen.last_write + 1, last)]
        self._visibility = {"last_write": last, "pending": [n for n in pending if n != own_write]}

    def select(
        self,
        table: Table,
        selection: Filter,
        returns: str,
        where: Sequence[Condition] = (),
        order: str | None = None,
        limit: int | None = None,
        index: str | None = None,
        **parameters: Any,
    ) -> Rows:
        """Columns of the rows that match the filter and further conditions."""
        query = self._query(table, selection, returns, where, order, limit, index, parameters)
        rows = self._reader.select(query) if query else []
        self._refuse_if_outdated()
        return rows

    def of_documents(
        self,
        keys: Sequence[str],
        returns: Mapping[Table, str],
        sources: Sequence[str] | None = None,
    ) -> list[Rows]:
        """Columns of these documents' rows in several tables, in load order, by one round trip.

        Of graphs there are only those of `sources`, if that is given.
        """
        queries = []
        for table, columns in returns.items():
            where, bound = of_sources(sources if table is GRAPHS else None)
            selection = Filter(documents=keys)
            if not (
                query := self._query(table, selection, columns, where, "position", given=bound)
            ):
                return [[] for _ in returns]
            queries.append(query)
        rows = self.shared.engine.select_each(queries)
        self._refuse_if_outdated()
        return rows

    def count(self, table: Table, selection: Filter) -> int:
        if (known := self._known_totals(table, selection)) is not None:
            return sum(row[2] for row in known)
        return sum(row[0] for row in self.select(table, selection, COUNT))

    def tally(self, table: Table, selection: Filter) -> Rows:
        """As `totals.rows_of`."""
        if (known := self._known_totals(table, selection)) is not None:
            return known
        counted: totals.Totals = {}
        for _, *row in self.select(table, selection, totals.COUNTED[table]):
            totals.count(counted, table, 1, *row)
        return totals.rows_of(counted, table, None, None)

    def records(self, model: type[T], ids: Sequence[int]) -> list[T]:
        return [self.unpacked(body, model) for body in self.bodies(TABLES[model], ids)]

    def bodies(self, table: Table, ids: Sequence[int]) -> list[bytes]:
        query = Query(table, "r.id, r.body", "id", ["r.id IN $ids"], {"ids": list(ids)})
        found = pairs(self._reader.select(query)) if ids else {}
        if len(found) < len(set(ids)):
            self._refuse_if_swept()
            name = self.shared.engine.name
            raise StoreError(f"The store {name} is damaged. Restore it from a backup.")
        return [found[row] for row in ids]

    def unpacked(self, body: bytes, model: type[T]) -> T:
        record = unpack(body, model)
        if isinstance(record, Document):
            self.shared.pictures.localise(record)
        return record

    def source_bodies(self) -> dict[str, bytes]:
        if self._sources is None:
            version, bodies = self.shared.sources
            if self._own_write or version != self.state.sources_version:
                rows = self.select(SOURCES, EVERYTHING, "r.key, r.body", order="position")
                bodies = pairs(rows)
                if not self._own_write and version < self.state.sources_version:
                    self.shared.sources = self.state.sources_version, bodies
            self._sources = bodies
        return self._sources

    def changed_since(self, commit: int, *, removals: bool = False) -> set[str] | None:
        if not self.state.log_start <= commit <= self.state.commit:
            return None
        changed: set[str] = set()
        try:
            for change in self.shared.log.between(self._reader, commit, self.state.commit):
                changed |= change.documents_with_removals() if removals else change.documents
        except LogTrimmed:
            return None
        return changed

    def is_own(self, row_id: int) -> bool:
        """Whether the write whose view this is made the row."""
        return row_id >> SEQUENCE_BITS in (0, self._own_write)

    def latest(self) -> "VisibleRows":
        return VisibleRows(self.shared, state.current(self.shared.engine))

    def _query(
        self,
        table: Table,
        selection: Filter,
        returns: str,
        where: Sequence[Condition],
        order: str | None,
        limit: int | None = None,
        index: str | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> Query | None:
        """None if it is plain that nothing matches."""
        match = Match(table, selection, self.totals)
        if match.is_empty:
            return None
        parameters = {**(given or {}), **match.parameters, **self._visibility}
        conditions = [*match.where, *where]
        return Query(table, returns, index or match.index, conditions, parameters, order, limit)

    def _refuse_if_outdated(self) -> None:
        if time.monotonic() - self._taken > GRACE_SECONDS / 2:
            self._refuse_if_swept()

    def _known_totals(self, table: Table, selection: Filter) -> Rows | None:
        source, split = selection.source or None, selection.split or None
        narrower = selection.is_confined or selection.kind or selection.language or selection.fields
        if self.totals is None or narrower or table not in totals.COUNTED:
            return None
        if table is DOCUMENTS and (source or split):
            return None
        return totals.rows_of(self.totals, table, source, split)

    def _refuse_if_swept(self) -> None:
        if state.current(self.shared.engine).swept > self.state.commit:
            raise StoreError("This read took so long that its commit was swept. Run it again.")
