"""The life of one write in the database: its lease, its hidden batches and its commit."""

import time
import uuid
from concurrent.futures import Future, ThreadPoolExecutor

from scenebase.schema import Conflict
from scenebase.store import log, state
from scenebase.store.batch import Batch
from scenebase.store.engines.base import Engine, Transaction
from scenebase.store.state import Lease, State
from scenebase.store.tables import id_range


class Journal:
    def __init__(self, engine: Engine, resumable: str | None = None) -> None:
        """Begin a write, or take over the interrupted one that has the name `resumable`."""
        self._engine = engine
        self._holder = uuid.uuid4().hex
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="scenebase-batch")
        self._in_flight: Future[None] | None = None
        self._sources: set[str] = set()
        self.work, self.start, resumed = state.update(
            engine, lambda _, now: self._begin(now, resumable)
        )
        self._checked = self.start.pending[self.work].base
        self.next_id = id_range(self.work)[0]
        self.has_rows = False
        if resumed:
            self._resume()

    def _begin(self, now: State, resumable: str | None) -> tuple[int, State, bool]:
        interrupted = [
            work
            for work, lease in now.pending.items()
            if resumable and lease.resumable == resumable and not lease.abandoned
        ]
        if not interrupted:
            now.last_work += 1
            now.pending[now.last_work] = Lease(now.commit, 0, resumable)
        work = interrupted[0] if interrupted else now.last_work
        now.pending[work].holder = self._holder
        now.pending[work].renew()
        return work, now, bool(interrupted)

    def _resume(self) -> None:
        # A batch's log entry has its highest id.
        query = "MATCH (r:SbChange {work: $work}) RETURN max(r.id)"
        [[last]] = self._engine.read(query, work=self.work)
        if last is not None:
            self.next_id, self.has_rows = last + 1, True
        for change in log.changes_of(self._engine, self.work):
            self._sources |= change.sources

    def append(self, batch: Batch) -> None:
        """Write a batch, hidden, while the caller gathers the next."""
        batch.seal(self._engine)
        self.wait()
        self.next_id, self.has_rows = batch.next_id, True
        self._sources |= batch.change.sources
        self._in_flight = self._writer.submit(
            state.update, self._engine, lambda tx, now: self._write(tx, now, batch)
        )

    def wait(self) -> None:
        if self._in_flight:
            self._in_flight.result()

    def _write(self, transaction: Transaction, now: State, batch: Batch) -> None:
        lease = self._lease(now)
        lease.renew()
        lease.retires |= bool(batch.retired)
        # A row has room for one retirement. An uncommitted rival gives way, since it may well be
        # dead; a committed one came first.
        for rival in batch.write(transaction):
            if rival not in now.pending:
                raise _conflict("the same records")
            now.pending[rival].abandoned = True

    def _lease(self, now: State) -> Lease:
        lease = now.pending.get(self.work)
        if lease is None or lease.abandoned or lease.holder != self._holder:
            raise _conflict("the same records, or this write stood still past its lease")
        return lease

    def commit(self) -> None:
        self.wait()
        while (latest := state.update(self._engine, self._commit_if_checked)) is not None:
            self.check_conflicts(latest)
        self._writer.shutdown()

    def _commit_if_checked(self, transaction: Transaction, now: State) -> int | None:
        """Commit, or return the latest commit if some have yet to be checked for conflicts."""
        if self.work not in now.pending and transaction.run(
            "MATCH (c:SbCommit {work: $work}) RETURN c.id", work=self.work
        ):
            return None  # The driver is trying again after losing the reply.
        lease = self._lease(now)
        if self.has_rows and now.commit > self._checked:
            return now.commit
        del now.pending[self.work]
        if self.has_rows:
            now.commit += 1
            now.versions |= dict.fromkeys(self._sources, now.commit)
            transaction.run(
                "CREATE (:SbCommit {id: $id, work: $work, retires: $retires, at: $at})",
                id=now.commit,
                work=self.work,
                retires=lease.retires,
                at=int(time.time()),
            )
        return None

    def check_conflicts(self, latest: int) -> None:
        theirs = log.Change()
        for change in log.changes_between(self._engine, self._checked, latest):
            theirs.written |= change.written
            theirs.invalidated |= change.invalidated
            theirs.needed |= change.needed
        for change in log.changes_of(self._engine, self.work) if theirs.written else ():
            if record := change.clash(theirs):
                raise _conflict(f"the {record}")
        self._checked = latest

    def stop(self, *, keep: bool) -> None:
        """End without a commit. Unless it is kept for resuming, the sweeper removes its rows."""

        def abandon(_: Transaction, now: State) -> None:
            lease = now.pending.get(self.work)
            if lease and lease.holder == self._holder:
                lease.abandoned = True

        self._writer.shutdown()
        if not keep:
            state.update(self._engine, abandon)


def _conflict(what: str) -> Conflict:
    return Conflict(f"Another write changed {what} meanwhile. Nothing was stored; try again.")
