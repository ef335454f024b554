"""What an engine provides: tables of records with one writer at a time, and a property graph."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from scenebase.schema import ScenebaseError
from scenebase.store.query import Query
from scenebase.store.tables import Table

if TYPE_CHECKING:
    from scenebase.store.batch import Batch
    from scenebase.store.state import State

T = TypeVar("T")
Rows = list[list[Any]]


def pairs(rows: Rows) -> dict[Any, Any]:
    return {row[0]: row[1] for row in rows}


class StoreError(ScenebaseError):
    """The database cannot be reached, or failed."""


class Reader(Protocol):
    def select(self, query: Query) -> Rows: ...


class Transaction(Reader, Protocol):
    def insert(self, table: Table, rows: Rows) -> None:
        """Add rows, each with a value for all of the table's columns."""

    def retire(self, table: Table, ids: Sequence[int], write: int | None) -> set[int | None]:
        """Set the rows' `retired`; returns the values that it had."""

    def delete(self, table: Table, ids: Sequence[int]) -> None: ...


InCommit = Callable[[Transaction, "State"], bool]
"""Runs within a commit's transaction, and returns whether it has updated the property graph."""


class PropertyGraph(Protocol):
    """The current records as nodes and relationships. It follows the commit log."""

    def commit(self) -> int | None:
        """The last commit that it is known to hold; None if it has yet to be built."""

    def catch_up(self) -> None:
        """Return once it holds every commit so far."""

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Rows]:
        """Run a query that cannot write; returns the names of its columns, and its rows."""

    def after_batch(self, batch: "Batch") -> None:
        """A write has stored a batch, hidden, and more may follow."""

    def for_commit(self, batch: "Batch | None") -> InCommit:
        """A write is about to commit, of `batch` alone if that is given."""

    def after_write(self, write: int | None, documents: int | None) -> None:
        """A write has ended. `documents` is None unless it left the graph that many behind."""

    def maintain(self, *, thorough: bool) -> None:
        """Do the graph's share of a sweep."""


class Engine(Reader, Protocol):
    name: str
    """The store's location, with no password."""
    batch_size: int
    """The weight of the rows that one transaction should add; see `Batch`."""
    is_remote: bool
    """Whether a transaction mostly waits, so that it is worth running beside other work."""
    read_only: bool
    queries: int
    """Reads so far."""

    @property
    def graph(self) -> PropertyGraph: ...

    def open(self) -> None:
        """Create the store if it is new, and migrate it if it has an earlier format."""

    def is_alone(self) -> bool:
        """Whether it is certain that nobody else has the store open."""

    def read_state(self) -> str: ...

    def select_each(self, queries: Sequence[Query]) -> list[Rows]:
        """Several reads, in one round trip where there are such."""

    def transact(self, job: Callable[[Transaction, str], tuple[T, str]]) -> T:
        """Run `job` as the only writer, whole or not at all, and at most once with effect.

        It is given the state, and returns its result and the new state.
        """

    def acknowledge(self, commit: int) -> None:
        """A caller is about to be told of this commit."""

    def release_space(self) -> None:
        """Rows were deleted, and should leave no trace."""

    def cache_folder(self, store_id: str) -> Path: ...

    def pictures_folder(self, store_id: str) -> Path: ...

    def close(self) -> None: ...
