"""An open store, on either engine."""

import math
import shutil
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scenebase.schema import Conflict, NotFound, ScenebaseError
from scenebase.store import state, sweeper
from scenebase.store.batch import Batch
from scenebase.store.engines.base import Engine, Transaction
from scenebase.store.journal import Journal
from scenebase.store.snapshot import Snapshot
from scenebase.store.transaction import WriteTransaction
from scenebase.store.visible import Shared, VisibleRows
from scenebase.support.deadline import Deadline, within
from scenebase.support.progress import progress

_CLEAN_UP_SECONDS = 2
_SHARING_SECONDS = 0.02


def is_url(location: str | Path) -> bool:
    return "://" in str(location)


def _engine_for(location: str | Path) -> Engine:
    if is_url(location):
        from scenebase.store.engines.neo4j import Neo4jEngine

        return Neo4jEngine(str(location))
    from scenebase.store.engines.embedded import EmbeddedEngine

    return EmbeddedEngine(Path(location).expanduser().absolute())


def recover(folder: str | Path) -> None:
    """Accept the loss of the commits that an embedded store's damaged log held."""
    from scenebase.store.engines.embedded import EmbeddedEngine

    if is_url(folder) or not Path(folder).expanduser().is_dir():
        raise NotFound("Only an embedded store can be recovered. Name its folder with --store.")
    with closing(EmbeddedEngine(Path(folder).expanduser().absolute())) as engine:
        engine.open(accept_loss=True)


@dataclass(eq=False)
class _Pin:
    """While it lives, the sweeper spares what this commit shows."""

    commit: int


class Store:
    def __init__(self, location: str | Path) -> None:
        """Open a folder or a Neo4j URL, creating an empty store if there is none."""
        self.engine = _engine_for(location)
        self._pins: weakref.WeakSet[_Pin] = weakref.WeakSet()
        self._pins_lock = threading.Lock()
        self._reading = threading.Lock()
        self._sweep_lock = threading.Lock()
        self._writing: set[object] = set()
        try:
            self.engine.open()
            found = state.current(self.engine)
            self._abandon_orphans(found)
        except BaseException:
            self.engine.close()
            raise
        self.id = found.id
        self._last_read = -math.inf, found
        """When the latest read of the state began, and what it found."""
        self._shared = Shared.of(self.engine, found)

    @property
    def read_only(self) -> bool:
        return self.engine.read_only

    @property
    def cache(self) -> Path:
        """A folder for derived data, such as indexes."""
        folder = self.engine.cache_folder(self.id)
        with suppress(OSError):  # Those who write there must cope with a full disk anyway.
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        return folder

    @property
    def pictures(self) -> Path:
        """A lasting folder for pictures that have no file of their own, such as an archive's."""
        return self._shared.pictures.folder

    def snapshot(self, since: float = math.inf) -> Snapshot:
        """It shows at least what had committed by now or, if that is earlier, by `since`, a time
        of `time.monotonic`. Requests that have waited together so share one read of the state."""
        return Snapshot(self.visible_rows(since))

    def visible_rows(self, since: float = math.inf) -> VisibleRows:
        # Pinned first, at an earlier commit, so that no lock is held while the state is read.
        with self._pins_lock:
            self._pins.add(pin := _Pin(self._last_read[1].commit))
        seen = self._state_since(since)
        rows = VisibleRows(self._shared, seen)
        rows.pin, pin.commit = pin, seen.commit
        return rows

    def _state_since(self, since: float) -> state.State:
        """Whoever waits here for another's read may find that it was late enough."""
        may_share = self._last_read[0] <= since < math.inf
        is_held = may_share and self._reading.acquire(timeout=_SHARING_SECONDS)
        try:
            read_at, seen = self._last_read
            if read_at <= since:
                read_at, seen = time.monotonic(), state.current(self.engine)
                with self._pins_lock:
                    if seen.commit >= self._last_read[1].commit:
                        self._last_read = read_at, seen
            return seen
        finally:
            if is_held:
                self._reading.release()

    @contextmanager
    def write(
        self, resumable: str | None = None, *, small: bool = False
    ) -> Iterator[WriteTransaction]:
        """Commit on leaving the block, unless it raises. Raises `Conflict` if another came first.

        An interrupted write with a `resumable` name keeps what it flushed for a week, and the
        next write of that name goes on from there. A `small` write takes no lease unless it
        outgrows a batch, which makes it a single transaction.
        """
        start = self.visible_rows()
        journal = Journal(self.engine, self._shared.log, start.state)
        self._writing.add(token := object())
        behind = None
        try:
            if not small and journal.take_lease(resumable):
                try:
                    journal.check_conflicts(self.engine, journal.start, Batch())
                except Conflict:
                    # What the interrupted write had done is out of date.
                    journal.stop(keep=False)
                    journal = Journal(self.engine, self._shared.log, start.state)
                    journal.take_lease(resumable)
            transaction = WriteTransaction(self._shared, journal)
            yield transaction
            behind = journal.documents if transaction.commit() else None
        except BaseException as error:
            keep = bool(resumable) and journal.has_rows and not isinstance(error, Conflict)
            # If this fails, the lease runs out by itself.
            with suppress(ScenebaseError), within(Deadline(_CLEAN_UP_SECONDS)):
                journal.stop(keep=keep)
            raise
        finally:
            self._writing.discard(token)
            self.engine.graph.after_write(journal.number, behind)

    def cypher(self, query: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
        """Run a user's query, which may only read, on the property graph at the latest commit."""
        from scenebase.store.graph import cypher

        return cypher.run(self.engine.graph, query, parameters)

    def sweep(self, seconds: float = math.inf) -> int:
        """Remove hidden data for about that long at most; returns the number of records."""
        deadline, removed, thorough = time.monotonic() + seconds, 0, seconds == math.inf
        if self.read_only and not thorough:
            return 0
        with self._sweep_lock:
            latest = self.visible_rows()
            self._abandon_orphans(latest.state)
            with self._pins_lock:
                oldest_read = min(pin.commit for pin in self._pins)
            with progress(label="Sweeping", unit="records") as bar:
                for count in sweeper.sweep(self._shared, oldest_read, thorough=thorough):
                    removed += count
                    bar.update(count)
                    if time.monotonic() > deadline:
                        break
            if removed or thorough:
                self.engine.release_space()
            if thorough and latest.state.last_removal:
                shutil.rmtree(self.cache / "thumbnails", ignore_errors=True)
            self.engine.graph.maintain(thorough=thorough)
        return removed

    def interrupted(self) -> list[str]:
        """The names of the resumable writes that have not committed."""
        leases = state.current(self.engine).pending.values()
        return [lease.resumable for lease in leases if lease.resumable and not lease.abandoned]

    def discard(self, resumable: str) -> bool:
        """Give up an interrupted write, so that the sweeper removes it. False if there is none."""

        def abandon(_: Transaction, now: state.State) -> bool:
            if write := now.resumable(resumable):
                now.pending[write].abandoned = True
            return bool(write)

        return state.update(self.engine, abandon)

    def close(self) -> None:
        self.engine.close()

    def _abandon_orphans(self, seen: state.State) -> None:
        """With nobody else here, a write that this process is not making died with its own."""

        def orphans(now: state.State) -> list[state.Lease]:
            leases = [x for x in now.pending.values() if not (x.resumable or x.abandoned)]
            return leases if leases and not self._writing and self.engine.is_alone() else []

        def abandon(_: Transaction, now: state.State) -> None:
            for lease in orphans(now):
                lease.abandoned = True

        if orphans(seen):
            with suppress(ScenebaseError):  # A full disk must not keep anyone from reading.
                state.update(self.engine, abandon)
