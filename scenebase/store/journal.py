"""The life of one write in the database: its lease, its hidden batches and its commit."""

import time
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from scenebase.schema import Conflict
from scenebase.store import log, state, totals
from scenebase.store.batch import Batch
from scenebase.store.engines.base import Engine, Reader, StoreError, Transaction
from scenebase.store.state import Lease, State
from scenebase.store.tables import COMMITS, SOURCES, first_id


class Journal:
    """A write that stays within one batch needs no lease, and takes a single transaction."""

    def __init__(self, engine: Engine, commit_log: log.Log, start: State) -> None:
        self.start = start
        """The state that the write builds on."""
        self.number: int | None = None
        """Given with the lease."""
        self.next_id = 0
        self.has_rows = False
        self.documents = 0
        """How many documents it changed; one that is in two batches counts twice."""
        self._engine, self._log = engine, commit_log
        self._holder = uuid.uuid4().hex
        self._checked = start.commit
        self._sources: set[str] = set()
        self._changes_sources = False
        self._totals: totals.Totals = {}
        self._writer: ThreadPoolExecutor | None = None
        self._in_flight: Future[None] | None = None
        self._unconfirmed = False

    def take_lease(self, resumable: str | None = None) -> bool:
        """Get a number, or take over the interrupted write named `resumable` and return True."""

        def begin(_: Transaction, now: State) -> tuple[int, State, bool]:
            named = now.resumable(resumable) if resumable else None
            if not named:
                now.last_write += 1
                now.pending[now.last_write] = Lease(self._checked, 0, resumable)
            lease = now.pending[named or now.last_write]
            lease.holder = self._holder
            lease.renew()
            return named or now.last_write, now, bool(named)

        self.number, now, resumed = state.update(self._engine, begin)
        if resumed:
            self.start, self._checked = now, now.pending[self.number].base
            self._resume(self.number)
        return resumed

    def _resume(self, write: int) -> None:
        # A batch's log entry has its highest id.
        if not (entries := log.change_ids(self._engine, [write])):
            return
        self.next_id, self.has_rows = max(entries) + 1 - first_id(write), True
        for change in log.changes_of(self._engine, [write]):
            self._sources |= change.sources
            self.documents += len(change.documents)
        self._changes_sources = True
        totals.count_rows(self._totals, self._engine, 1, ["r.created = $write"], write=write)
        totals.count_rows(self._totals, self._engine, -1, ["r.retired = $write"], write=write)

    def append(self, batch: Batch) -> None:
        """Store a batch, hidden. A remote engine does so while the caller gathers the next."""

        def store() -> None:
            state.update(self._engine, lambda tx, now: self._insert(tx, now, batch))
            self._unconfirmed = False
            self._engine.graph.after_batch(batch)

        if self.number is None:
            self.take_lease()
        self.wait()
        self._account_for(batch)
        self.next_id, self.has_rows, self._unconfirmed = batch.next_id + 1, True, True
        if self._engine.is_remote and len(batch) >= self._engine.batch_size:
            self._writer = self._writer or ThreadPoolExecutor(1, "scenebase-batch")
            self._in_flight = self._writer.submit(store)
        else:
            store()

    def wait(self) -> None:
        if self._in_flight:
            self._in_flight.result()
        if self._unconfirmed:
            raise StoreError("A batch of this write was not stored, so it cannot go on.")

    def _account_for(self, batch: Batch) -> None:
        self._sources |= batch.change.sources
        self._changes_sources |= SOURCES in batch.added or SOURCES in batch.retired
        self.documents += len(batch.change.documents)
        totals.add(self._totals, batch.totals)

    def _insert(self, transaction: Transaction, now: State, batch: Batch) -> tuple[int, Lease]:
        if self.number is None:
            now.last_write += 1
            write, lease = now.last_write, Lease(now.commit, 0)
        else:
            write, lease = self.number, self._lease(now)
        lease.renew()
        lease.retires |= bool(batch.retired)
        # A row has room for one retirement. An uncommitted rival gives way, since it may well be
        # dead; a committed one came first.
        for rival in batch.insert(transaction, write) if len(batch) else ():
            if rival not in now.pending:
                raise _conflict("the same records")
            now.pending[rival].abandoned = True
        return write, lease

    def _lease(self, now: State) -> Lease:
        lease = now.pending.get(self.number or 0)
        if lease is None or lease.abandoned or lease.holder != self._holder:
            raise _conflict("the same records, or this write stood still past its lease")
        return lease

    def commit(self, last: Batch) -> bool:
        """Store the last batch and show the whole write, in one transaction.

        Returns whether that leaves the property graph behind.
        """
        self.wait()
        changes = self.has_rows or len(last) > 0
        if not changes and self.number is None:
            return False
        self._account_for(last)
        if self.has_rows:
            # Most of the checking, so that other writers do not have to wait for it.
            self.check_conflicts(self._engine, state.current(self._engine), last)
        update_graph = self._engine.graph.for_commit(None if self.has_rows else last)

        def show(transaction: Transaction, now: State) -> tuple[int, bool]:
            if changes:
                self._check(transaction, now, last)
            write, lease = self._insert(transaction, now, last)
            now.pending.pop(write, None)
            if not changes:
                return now.commit, False
            self._record_commit(transaction, now, write, lease.retires)
            return now.commit, not update_graph(transaction, now)

        commit, is_behind = state.update(self._engine, show)
        self._engine.acknowledge(commit)
        if changes and not self.has_rows:
            self._log.remember(commit, last.change)
        self._end_thread()
        return is_behind

    def _record_commit(
        self, transaction: Transaction, now: State, write: int, retires: bool
    ) -> None:
        now.commit += 1
        now.versions |= dict.fromkeys(self._sources, now.commit)
        if self._changes_sources:
            now.sources_version = now.commit
        if retires:
            now.last_removal = now.commit
        totals.add(now.totals, self._totals)
        transaction.insert(COMMITS, [[now.commit, write, int(retires), int(time.time())]])

    def check_conflicts(self, reader: Reader, now: State, unstored: Batch) -> None:
        """Raise `Conflict` if a commit since the write began does not go with it."""
        self._check(reader, now, unstored)
        self._checked = now.commit

    def _check(self, reader: Reader, now: State, unstored: Batch) -> None:
        theirs = log.Change()
        for change in self._log.between(reader, self._checked, now.commit):
            theirs.written |= change.written
            theirs.invalidated |= change.invalidated
            theirs.needed |= change.needed
        if theirs.written:
            stored = log.changes_of(reader, [self.number or 0]) if self.has_rows else ()
            for change in chain([unstored.change], stored):
                if record := change.conflict_with(theirs):
                    raise _conflict(f"the {record}")

    def stop(self, *, keep: bool) -> None:
        """End without a commit. Unless it is kept for resuming, the sweeper removes its rows."""

        def abandon(_: Transaction, now: State) -> None:
            lease = now.pending.get(self.number or 0)
            if lease and lease.holder == self._holder:
                lease.abandoned = True

        self._end_thread()
        if self.number is not None and not keep:
            state.update(self._engine, abandon)

    def _end_thread(self) -> None:
        if self._writer:
            self._writer.shutdown()


def _conflict(what: str) -> Conflict:
    return Conflict(f"Another write changed {what} meanwhile. Nothing was stored; try again.")
