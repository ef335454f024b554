"""The one row that says which writes have committed. Every write transaction locks it first."""

import time
import uuid
from collections.abc import Callable
from typing import TypeVar

import msgspec

from scenebase.store.engines.base import Engine, Rows, StoreError, Transaction

T = TypeVar("T")

FORMAT = 1
LEASE_SECONDS = 3600
RESUMABLE_SECONDS = 7 * 24 * 3600
_READ = "MATCH (s:SbState) RETURN s.json"


class Lease(msgspec.Struct):
    """A write that has begun and not committed."""

    base: int
    """The commit that it started from."""
    renewed: float
    resumable: str | None = None
    """The name under which an interrupted write can be taken up again."""
    holder: str = ""
    abandoned: bool = False
    retires: bool = False

    def renew(self) -> None:
        self.renewed = time.time()

    @property
    def live(self) -> bool:
        return not self.abandoned and time.time() - self.renewed < LEASE_SECONDS

    @property
    def dead(self) -> bool:
        """Neither live nor waiting to be resumed."""
        waits = self.resumable and time.time() - self.renewed < RESUMABLE_SECONDS
        return self.abandoned or not (self.live or waits)


class State(msgspec.Struct):
    format: int
    id: str
    commit: int = 0
    last_work: int = 0
    pending: dict[int, Lease] = {}
    versions: dict[str, int] = {}
    """The last commit that changed each dataset and run."""
    swept: int = 0
    """What commits up to this one hid may be gone, so older snapshots cannot be read."""
    cleared: int = 0
    """What commits up to this one hid is gone."""
    log_start: int = 0
    """The log holds every commit after this one."""
    ended_sessions: dict[str, list[int]] = {}


class _Format(msgspec.Struct):
    format: int


def initialise(engine: Engine) -> State:
    """Create the store if it is new, and refuse it if a later release wrote it."""
    if not engine.has_tables():
        engine.create_tables()
    rows = engine.read(_READ) or engine.transact(
        lambda transaction: transaction.run(
            "MERGE (s:SbState {id: 0}) ON CREATE SET s.turn = 0, s.json = $json RETURN s.json",
            json=_encode(State(FORMAT, uuid.uuid4().hex)),
        )
    )
    if (found := msgspec.json.decode(rows[0][0], type=_Format).format) > FORMAT:
        raise StoreError(
            f"The store {engine.name} has format {found}, and this release reads up to {FORMAT}. "
            "Upgrade scenebase to open it."
        )
    return _decode(rows)


def current(engine: Engine) -> State:
    return _decode(engine.read(_READ))


def update(engine: Engine, job: Callable[[Transaction, State], T]) -> T:
    """Run `job` as the only writer, and keep its changes to the state."""

    def locked(transaction: Transaction) -> T:
        state = _decode(transaction.run("MATCH (s:SbState) SET s.turn = s.turn + 1 RETURN s.json"))
        result = job(transaction, state)
        transaction.run("MATCH (s:SbState) SET s.json = $json", json=_encode(state))
        return result

    return engine.transact(locked)


def _encode(state: State) -> str:
    return msgspec.json.encode(state).decode()


def _decode(rows: Rows) -> State:
    return msgspec.json.decode(rows[0][0], type=State)
