"""The one row that says which writes have committed. Every write transaction locks it first."""

import time
import uuid
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import msgspec

from scenebase.store.engines.base import Engine, StoreError, Transaction

T = TypeVar("T")

FORMAT = 2
LEASE_SECONDS = 3600
RESUMABLE_SECONDS = 7 * 24 * 3600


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


class Publication(msgspec.Struct):
    """How far Neo4j's property graph has come in taking over commits too large for one step."""

    until: int
    """The last of those commits."""
    after: str = ""
    """The documents that they changed are taken in order, and this is the last one done."""
    writer_steps: int = 0
    """Steps made by the processes that committed, which shows others that these are alive."""


class State(msgspec.Struct):
    format: int
    # A server of format 1 that still runs finds no `id`, and so stops reading and writing.
    id: str = msgspec.field(name="store")
    commit: int = 0
    last_write: int = 0
    pending: dict[int, Lease] = {}
    versions: dict[str, int] = {}
    """The last commit that changed each dataset and run."""
    sources_version: int = 0
    """The last commit that made, changed or deleted the record of any dataset or run."""
    last_removal: int = 0
    """The last commit that replaced or deleted a record."""
    totals: dict[str, list[int]] = {}
    """See `totals.py`."""
    swept: int = 0
    """What commits up to this one hid may be gone, so older snapshots cannot be read."""
    cleared: int = 0
    """What commits up to this one hid is gone."""
    log_start: int = 0
    """The log holds every commit after this one."""
    published: int | None = None
    """On Neo4j, the last commit that the property graph holds."""
    publication: Publication | None = None
    migrating: bool = False
    ended_sessions: dict[str, list[int]] = {}
    """See `sessions.py`."""

    def resumable(self, name: str) -> int | None:
        """The uncommitted write of that name."""
        leases = self.pending.items()
        return next(
            (n for n, each in leases if each.resumable == name and not each.abandoned), None
        )


class _Format(msgspec.Struct):
    format: int


def new_state() -> State:
    return State(FORMAT, uuid.uuid4().hex)


def format_of(stored: str, store_name: str) -> int:
    """The format of a stored state. One that a later release wrote is refused."""
    found = msgspec.json.decode(stored, type=_Format).format
    if found > FORMAT:
        raise StoreError(
            f"The store {store_name} has format {found}, and this release reads up to {FORMAT}. "
            "Upgrade scenebase to open it."
        )
    return found


def current(engine: Engine) -> State:
    """The latest state. Readers share it, so it must not be changed."""
    return _shared(engine.read_state())


def update(engine: Engine, job: Callable[[Transaction, State], T]) -> T:
    """Run `job` as the only writer, and keep its changes to the state."""

    def locked(transaction: Transaction, stored: str) -> tuple[T, str]:
        now = decode(stored)
        return job(transaction, now), encode(now)

    return engine.transact(locked)


def encode(state: State) -> str:
    return msgspec.json.encode(state).decode()


def decode(stored: str) -> State:
    return msgspec.json.decode(stored, type=State)


_shared = lru_cache(8)(decode)
