"""The embedded engine: LadybugDB in a folder that one process owns.

Bodies lie in an SQLite file beside the graph, because LadybugDB rewrites a column of large values
whole, in memory, at each checkpoint. That file also has the index from a document to its rows,
since LadybugDB's own secondary indexes make deletes very slow. Both are written before their row
and removed after it.
"""

import json
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import repeat
from pathlib import Path
from typing import Any, TypeVar

import filelock
import ladybug

from scenebase.store.engines.base import (
    Columns,
    QueryTimeout,
    Rows,
    StoreError,
    StoreHeld,
    Transaction,
    read_seconds,
)
from scenebase.store.engines.rwlock import ReadWriteLock
from scenebase.store.tables import EDGES, NODE_TABLES, NODES, STATE, Table

T = TypeVar("T")

_BUFFER_POOL_MB = int(os.environ.get("SCENEBASE_BUFFER_MB", 512))
# COPY forces a checkpoint, which costs more than creating a few rows one by one.
_COPY_FROM_ROWS = 2000
_BODY_SETTINGS = "PRAGMA page_size=16384; PRAGMA journal_mode=TRUNCATE; PRAGMA cache_size=-32000"
_BODY_TABLES = """
CREATE TABLE IF NOT EXISTS bodies(id INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE IF NOT EXISTS owners(id INTEGER PRIMARY KEY, label TEXT, document TEXT);
CREATE INDEX IF NOT EXISTS by_document ON owners(document, label);
"""
_FILES = ("owner", "graph.lbug", "bodies.sqlite", "cache", ".")


class EmbeddedEngine:
    batch_size = 600_000

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self.queries = 0
        self.pictures = folder / "pictures"
        self.folder = folder
        self.guests: set[object] = set()
        """Connections of other processes; see `handover`."""
        # A commit's checkpoint fails if a reader outlasts its patience, so they take turns.
        self._lock = ReadWriteLock()
        self._unchanged: dict[str, Rows] = {}
        self._bodies_lock = threading.Lock()
        with self._failures():
            self._ownership = _take_ownership(folder)
            try:
                self._database = ladybug.Database(
                    folder / "graph.lbug",
                    buffer_pool_size=_BUFFER_POOL_MB << 20,
                    max_db_size=1 << 38,
                    # A kill can cut the log's last record short; it was never acknowledged.
                    throw_on_wal_replay_failure=False,
                )
                self._bodies = sqlite3.connect(folder / "bodies.sqlite", check_same_thread=False)
                self._bodies.executescript(_BODY_SETTINGS)
            except BaseException:
                self._ownership.release()
                raise

    @property
    def exclusive(self) -> bool:
        return not self.guests

    def has_tables(self) -> bool:
        return bool(self.read("CALL show_tables() RETURN name"))

    def create_tables(self) -> None:
        def create(transaction: Transaction) -> None:
            for table in NODE_TABLES:
                transaction.run(
                    f"CREATE NODE TABLE {table.label}({_declared(table)}, PRIMARY KEY(id))"
                )
            ends = f"FROM {NODES.label} TO {NODES.label}"
            transaction.run(f"CREATE REL TABLE {EDGES.label}({ends}, {_declared(EDGES)})")

        with self._body_file() as bodies:
            bodies.executescript(_BODY_TABLES)
        self.transact(create)

    def read(self, cypher: str, **parameters: Any) -> Rows:
        with self._lock.reading():
            # Every request starts by reading the state, which only `transact` can change.
            if not parameters and cypher in self._unchanged:
                return self._unchanged[cypher]
            with self._connection() as connection:
                self.queries += 1
                if seconds := read_seconds.get():
                    connection.set_query_timeout(max(1, int(seconds * 1000)))
                rows = _Statements(connection).run(cypher, **parameters)
            if not parameters and STATE.label in cypher:
                self._unchanged[cypher] = rows
            return rows

    def transact(self, job: Callable[[Transaction], T]) -> T:
        with self._lock.writing(), self._connection() as connection:
            self._unchanged.clear()
            statements = _Statements(connection)
            statements.run("BEGIN TRANSACTION")
            result = job(statements)
            statements.run("COMMIT")
            return result

    def stage_bodies(
        self, table: Table, ids: Sequence[int], documents: Sequence[str], bodies: Sequence[bytes]
    ) -> Columns:
        owners = zip(ids, repeat(table.label), documents, strict=False)
        with self._body_file() as file:
            file.executemany("REPLACE INTO bodies VALUES (?, ?)", zip(ids, bodies, strict=True))
            file.executemany("REPLACE INTO owners VALUES (?, ?, ?)", owners)
        return {}

    def locate(self, table: Table, documents: Sequence[str]) -> tuple[str, Sequence[Any]]:
        query = (
            "SELECT id FROM owners WHERE document IN (SELECT value FROM json_each(?)) AND label = ?"
        )
        with self._body_file() as file:
            self.queries += 1
            return "id", [
                row for (row,) in file.execute(query, [json.dumps(documents), table.label])
            ]

    def read_bodies(self, table: Table, ids: Sequence[int]) -> dict[int, bytes]:
        query = "SELECT id, body FROM bodies WHERE id IN (SELECT value FROM json_each(?))"
        with self._body_file() as file:
            self.queries += 1
            return dict(file.execute(query, [json.dumps(ids)]))

    def drop_bodies(self, ranges: Sequence[tuple[int, int]]) -> None:
        with self._body_file() as file:
            for table in ("bodies", "owners"):
                file.executemany(f"DELETE FROM {table} WHERE id >= ? AND id < ?", ranges)

    def cache_folder(self, store_id: str) -> Path:
        return self.folder / "cache"

    def close(self) -> None:
        with self._lock.writing(), self._bodies_lock:
            self._database.close()
            self._bodies.close()
            self._ownership.release()

    @contextmanager
    def _connection(self) -> Iterator[ladybug.Connection]:
        # A connection keeps every statement it prepared, with its parameters, so none is reused.
        # Closing one rolls back what it left unfinished.
        with self._failures(), ladybug.Connection(self._database) as connection:
            yield connection

    @contextmanager
    def _body_file(self) -> Iterator[sqlite3.Connection]:
        with self._bodies_lock, self._failures(), self._bodies:
            yield self._bodies

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, sqlite3.Error, OSError) as error:
            if str(error) == "Interrupted.":
                raise QueryTimeout("A query ran past its time limit.") from error
            remedy = (
                "Give it more memory with SCENEBASE_BUFFER_MB."
                if "buffer pool" in str(error)
                else "Check that the folder is a scenebase store, is writable and has disk space."
            )
            raise StoreError(f"The store {self.name} failed: {error}. {remedy}") from error


class _Statements:
    def __init__(self, connection: ladybug.Connection) -> None:
        self._connection = connection

    def run(self, cypher: str, **parameters: Any) -> Rows:
        result: Any = self._connection.execute(cypher, parameters)
        with result:
            rows: Rows = result.get_all()
            return rows

    def insert(self, table: Table, columns: Columns) -> None:
        self._add(table, _arrow(table.columns, columns))

    def insert_graphs(self, nodes: Any, edges: Any) -> None:
        self._add(NODES, nodes)
        if len(edges):
            for column, end in enumerate(("subject", "object")):
                edges = edges.set_column(column, end, nodes["id"].take(edges[end]))
            # One MATCH for both ends would be planned as a cross product of all nodes.
            create = (
                f"MATCH (s:{NODES.label} {{id: subject}}) MATCH (o:{NODES.label} {{id: object}}) "
                f"CREATE (s)-[:{EDGES.label} {_copied(EDGES)}]->(o)"
            )
            self._add(EDGES, edges, create)

    def _add(self, table: Table, rows: Any, create: str | None = None) -> None:
        if len(rows) >= _COPY_FROM_ROWS:
            self.run(f"COPY {table.label} FROM $rows", rows=rows)
        else:
            create = create or f"CREATE (:{table.label} {_copied(table)})"
            self.run(f"LOAD FROM $rows {create}", rows=rows)


def _declared(table: Table) -> str:
    return ", ".join(f"{name} {kind}" for name, kind in table.columns.items())


def _copied(table: Table) -> str:
    return "{" + ", ".join(f"{name}: {name}" for name in table.columns) + "}"


def _arrow(kinds: dict[str, str], columns: Columns) -> Any:
    import pyarrow

    types = {"INT64": pyarrow.int64(), "STRING": pyarrow.string()}
    types |= {f"{name}[]": pyarrow.list_(kind) for name, kind in types.items()}
    return pyarrow.table(
        {name: pyarrow.array(columns[name], types[kind]) for name, kind in kinds.items()}
    )


def _take_ownership(folder: Path) -> filelock.BaseFileLock:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "graph.lbug").exists() and any(
        not file.name.startswith(_FILES) for file in folder.iterdir()
    ):
        raise StoreError(
            f"{folder} holds other files and is not a scenebase store. Name a new or empty folder."
        )
    lock = filelock.FileLock(folder / "owner.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise held_elsewhere(folder) from None
    command = " ".join([Path(sys.argv[0]).name, *sys.argv[1:]])[:200]
    owner = f"process {os.getpid()} ({ascii(command)[1:-1]}) since {time.ctime()}"
    # The note is a courtesy; a full disk must not keep anyone from reading or deleting.
    with suppress(OSError):
        (folder / "owner.txt").write_text(owner)
    return lock


def held_elsewhere(folder: Path) -> StoreHeld:
    note = folder / "owner.txt"
    owner = note.read_text() if note.exists() else "another process"
    return StoreHeld(
        f"The store {folder} is held by {owner}. "
        "One process owns an embedded store: wait for it, or stop it."
    )
