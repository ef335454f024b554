"""What an engine provides. All that the two engines share is Cypher, and lives elsewhere."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from scenebase.schema import ScenebaseError
from scenebase.store.tables import Table

T = TypeVar("T")
Rows = list[list[Any]]
Columns = dict[str, list[Any]]


class StoreError(ScenebaseError):
    """The database cannot be reached, or failed."""


class Transaction(Protocol):
    def run(self, cypher: str, **parameters: Any) -> Rows: ...

    def insert(self, table: Table, columns: Columns) -> None:
        """Add rows, given as a list for each column."""

    def insert_graphs(self, nodes: Any, edges: Any) -> None:
        """Add the Arrow tables of `PartRows`."""


class Engine(Protocol):
    name: str
    """The store's location, with no password."""
    exclusive: bool
    """Whether this is the only process that can have the store open."""
    batch_size: int
    """Rows that one transaction should add."""
    pictures: Path | None
    """A lasting folder for pictures out of archives, if the store has one."""
    queries: int
    """Reads so far."""

    def create_tables(self) -> None: ...

    def has_tables(self) -> bool: ...

    def read(self, cypher: str, **parameters: Any) -> Rows: ...

    def transact(self, job: Callable[[Transaction], T]) -> T:
        """Run `job` whole or not at all. It may be run again after a passing fault."""

    def stage_bodies(self, ids: Sequence[int], bodies: Sequence[bytes]) -> Columns:
        """Take the bodies of rows about to be inserted; returns columns to insert with them."""

    def read_bodies(self, table: Table, ids: Sequence[int]) -> dict[int, bytes]: ...

    def drop_bodies(self, ranges: Sequence[tuple[int, int]]) -> None:
        """Forget the bodies of deleted rows, given as half-open ranges of ids."""

    def cache_folder(self, store_id: str) -> Path: ...

    def close(self) -> None: ...
