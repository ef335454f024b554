"""An open store, on either engine."""

import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from scenebase.schema import Conflict
from scenebase.store import state, sweeper
from scenebase.store.engines.base import Engine, StoreError, StoreHeld, Transaction
from scenebase.store.journal import Journal
from scenebase.store.snapshot import Snapshot
from scenebase.store.transaction import WriteTransaction
from scenebase.support.progress import progress


def is_url(location: str | Path) -> bool:
    return "://" in str(location)


def _connect(location: str | Path) -> Engine:
    if is_url(location):
        from scenebase.store.engines.neo4j import Neo4jEngine

        return Neo4jEngine(str(location))
    from scenebase.store.engines.ladybug import EmbeddedEngine

    folder = Path(location).expanduser().absolute()
    try:
        return EmbeddedEngine(folder)
    except StoreHeld as held:
        from scenebase.store.engines.proxy import RemoteEngine

        try:
            return RemoteEngine(folder)
        except (OSError, ValueError):
            raise held from None


class Store:
    def __init__(self, location: str | Path) -> None:
        """Open a folder or a Neo4j URL, creating an empty store if there is none."""
        self.engine = _connect(location)
        self._snapshots: weakref.WeakSet[Snapshot] = weakref.WeakSet()
        self._snapshots_lock = threading.Lock()
        self._sweep_lock = threading.Lock()
        try:
            found = state.initialise(self.engine)
            if self.engine.exclusive and any(map(_died_with_owner, found.pending.values())):
                state.update(self.engine, _abandon_leftovers)
        except BaseException:
            self.engine.close()
            raise
        self.id = found.id
        self.read_only = False

    @property
    def cache(self) -> Path:
        """A folder for derived data, such as indexes."""
        folder = self.engine.cache_folder(self.id)
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        return folder

    @property
    def pictures(self) -> Path:
        """A lasting folder for pictures that have no file of their own, such as an archive's."""
        return self.engine.pictures

    def snapshot(self) -> Snapshot:
        with self._snapshots_lock:
            snapshot = Snapshot(self.engine, state.current(self.engine))
            self._snapshots.add(snapshot)
        return snapshot

    @contextmanager
    def write(self, resumable: str | None = None) -> Iterator[WriteTransaction]:
        """Commit on leaving the block, unless it raises. Raises `Conflict` if another came first.

        An interrupted write with a `resumable` name keeps what it flushed for a week, and the
        next write of that name goes on from there.
        """
        journal = Journal(self.engine, resumable)
        try:
            journal.check_conflicts(journal.start.commit)
        except Conflict:
            # What the interrupted write had done is out of date.
            journal.stop(keep=False)
            journal = Journal(self.engine, resumable)
        try:
            work = WriteTransaction(self.engine, journal)
            yield work
            work.flush()
            journal.commit()
        except BaseException as error:
            keep = bool(resumable) and journal.has_rows and not isinstance(error, Conflict)
            with suppress(StoreError):  # The lease runs out by itself.
                journal.stop(keep=keep)
            raise

    def sweep(self, seconds: float = float("inf")) -> int:
        """Remove hidden data for about that long at most; returns the number of records."""
        deadline, removed = time.monotonic() + seconds, 0
        with self._sweep_lock:
            latest = self.snapshot()
            with self._snapshots_lock:
                oldest_read = min(snapshot.commit for snapshot in [latest, *self._snapshots])
            with progress(label="Sweeping", unit="records") as bar:
                for count in sweeper.sweep(self.engine, oldest_read):
                    removed += count
                    bar.update(count)
                    if time.monotonic() > deadline:
                        break
        return removed

    def interrupted(self) -> list[str]:
        """The names of the resumable writes that have not committed."""
        leases = state.current(self.engine).pending.values()
        return [lease.resumable for lease in leases if lease.resumable and not lease.abandoned]

    def discard(self, resumable: str) -> bool:
        """Give up an interrupted write, so that the sweeper removes it. False if there is none."""

        def abandon(_: Transaction, now: state.State) -> bool:
            named = [
                lease
                for lease in now.pending.values()
                if lease.resumable == resumable and not lease.abandoned
            ]
            for lease in named:
                lease.abandoned = True
            return bool(named)

        return state.update(self.engine, abandon)

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Within the block, this user's other processes can open an embedded store too."""
        if is_url(self.engine.name):
            yield
            return
        from scenebase.store.engines.ladybug import EmbeddedEngine, held_elsewhere
        from scenebase.store.engines.proxy import EngineServer

        if not isinstance(self.engine, EmbeddedEngine):
            raise held_elsewhere(Path(self.engine.name))
        with closing(EngineServer(self.engine)):
            yield

    def close(self) -> None:
        self.engine.close()


def _died_with_owner(lease: state.Lease) -> bool:
    return not lease.resumable and not lease.abandoned


def _abandon_leftovers(_: Transaction, now: state.State) -> None:
    for lease in filter(_died_with_owner, now.pending.values()):
        lease.abandoned = True
