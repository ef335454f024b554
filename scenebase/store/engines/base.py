"""What an engine provides. All that the two engines share is Cypher, and lives elsewhere."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, TypeVar

from scenebase.schema import ScenebaseError
from scenebase.store.tables import Table

T = TypeVar("T")
Rows = list[list[Any]]
Columns = dict[str, list[Any]]


class StoreError(ScenebaseError):
    """The database cannot be reached, or failed."""


class StoreHeld(StoreError):
    """Another process owns the embedded store."""


class QueryTimeout(ScenebaseError):
    """A read ran past its `time_limit`."""


read_seconds: ContextVar[float | None] = ContextVar("read_seconds", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Within the block, the database interrupts any read that takes longer."""
    token = read_seconds.set(seconds)
    try:
        yield
    finally:
        read_seconds.reset(token)


class Transaction(Protocol):
    def run(self, cypher: str, **parameters: Any) -> Rows: ...

    def insert(self, table: Table, columns: Columns) -> None:
        """Add rows, given as a list for each column."""

    def insert_graphs(self, nodes: Any, edges: Any) -> None:
        """Add the Arrow tables of `ElementRows`."""


class Engine(Protocol):
    name: str
    """The store's location, with no password."""
    batch_size: int
    """Rows that one transaction should add."""
    pictures: Path
    """A lasting folder for pictures out of archives."""
    queries: int
    """Reads so far."""

    @property
    def exclusive(self) -> bool:
        """Whether this is the only process that can be using the store."""

    def create_tables(self) -> None: ...

    def has_tables(self) -> bool: ...

    def read(self, cypher: str, **parameters: Any) -> Rows: ...

    def transact(self, job: Callable[[Transaction], T]) -> T:
        """Run `job` whole or not at all. It may be run again after a passing fault."""

    def stage_bodies(
        self, table: Table, ids: Sequence[int], documents: Sequence[str], bodies: Sequence[bytes]
    ) -> Columns:
        """Take the bodies of rows about to be inserted; returns columns to insert with them.

        `documents` has each row's document, or is empty if the table's rows have none.
        """

    def locate(self, table: Table, documents: Sequence[str]) -> tuple[str, Sequence[Any]]:
        """An indexed property, and its values on the rows of these documents."""

    def read_bodies(self, table: Table, ids: Sequence[int]) -> dict[int, bytes]: ...

    def drop_bodies(self, ranges: Sequence[tuple[int, int]]) -> None:
        """Forget the bodies of deleted rows, given as half-open ranges of ids."""

    def cache_folder(self, store_id: str) -> Path: ...

    def close(self) -> None: ...
