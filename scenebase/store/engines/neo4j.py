"""The server engine: Neo4j, through its official driver."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError
from platformdirs import user_data_path

from scenebase.lexicon import cache_folder
from scenebase.store.engines.base import (
    Columns,
    QueryTimeout,
    Rows,
    StoreError,
    Transaction,
    read_seconds,
)
from scenebase.store.tables import DOCUMENT_COLUMNS, EDGES, NODE_TABLES, NODES, STATE, Table

T = TypeVar("T")


class Neo4jEngine:
    exclusive = False
    pictures = user_data_path("scenebase") / "pictures"
    batch_size = 100_000

    def __init__(self, url: str) -> None:
        """`?prefix=Lab` labels the nodes `LabNode` and so on, so that stores can share a server."""
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query))
        self._prefix = options.pop("prefix", "Sb")
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,40}", self._prefix):
            raise StoreError("A store's prefix is a letter followed by letters or digits.")
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self.queries = 0
        self._database = parts.path.strip("/") or None
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        user = unquote(parts.username or "") or os.environ.get("NEO4J_USERNAME", "neo4j")
        password = unquote(parts.password or "") or os.environ.get("NEO4J_PASSWORD", "")
        with self._failures():
            self._driver = neo4j.GraphDatabase.driver(
                f"{self.name}?{urlencode(options)}".rstrip("?"),
                auth=(user, password),
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                connection_timeout=10,
            )
            try:
                self._driver.verify_connectivity()
            except BaseException:
                self._driver.close()
                raise

    def has_tables(self) -> bool:
        return bool(self.read(f"MATCH (s:{STATE.label}) RETURN s.id"))

    def create_tables(self) -> None:
        def create(transaction: Transaction) -> None:
            transaction.run(
                f"CREATE CONSTRAINT IF NOT EXISTS FOR (s:{STATE.label}) REQUIRE s.id IS UNIQUE"
            )
            for table in NODE_TABLES:
                for name in ("id", *table.indexed) if table is not STATE else ():
                    transaction.run(f"CREATE INDEX IF NOT EXISTS FOR (r:{table.label}) ON r.{name}")

        self.transact(create)
        self.read("CALL db.awaitIndexes()")

    def read(self, cypher: str, **parameters: Any) -> Rows:
        self.queries += 1

        @neo4j.unit_of_work(timeout=read_seconds.get())
        def query(transaction: neo4j.ManagedTransaction) -> Rows:
            return _Statements(transaction, self._prefix).run(cypher, **parameters)

        with self._session() as session:
            # On a cluster the leader says which commit is the latest, whichever replica made it,
            # and its bookmark then holds later reads back until a follower has that commit.
            on_leader = STATE.label in cypher
            rows: Rows = (session.execute_write if on_leader else session.execute_read)(query)
            return rows

    def transact(self, job: Callable[[Transaction], T]) -> T:
        with self._session() as session:
            return session.execute_write(lambda tx: job(_Statements(tx, self._prefix)))

    def stage_bodies(
        self, table: Table, ids: Sequence[int], documents: Sequence[str], bodies: Sequence[bytes]
    ) -> Columns:
        return {"body": list(bodies)}

    def locate(self, table: Table, documents: Sequence[str]) -> tuple[str, Sequence[Any]]:
        return DOCUMENT_COLUMNS[table], documents

    def read_bodies(self, table: Table, ids: Sequence[int]) -> dict[int, bytes]:
        # One record of two lists: the driver's cost is mostly per record.
        [[found, bodies]] = self.read(
            f"UNWIND $ids AS id {table.seek('r', 'id', 'id')} "
            "RETURN collect(r.id), collect(r.body)",
            ids=list(ids),
        )
        return dict(zip(found, bodies, strict=True))

    def drop_bodies(self, ranges: Sequence[tuple[int, int]]) -> None:
        """A body is a property, and went with its row."""

    def cache_folder(self, store_id: str) -> Path:
        return cache_folder() / "stores" / store_id

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        with (
            self._failures(),
            self._driver.session(
                database=self._database, bookmark_manager=self._bookmarks, fetch_size=-1
            ) as session,
        ):
            yield session

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise StoreError(
                f"Neo4j at {self.name} refused the login. "
                "Set NEO4J_PASSWORD, and NEO4J_USERNAME if it is not neo4j."
            ) from error
        except (DriverError, Neo4jError) as error:
            if isinstance(error, Neo4jError) and "TimedOut" in (error.code or ""):
                raise QueryTimeout("A query ran past its time limit.") from error
            raise StoreError(
                f"Neo4j at {self.name} failed: {str(error).splitlines()[0]} "
                "Check the address, and that the server is running."
            ) from error


class _Statements:
    def __init__(self, transaction: neo4j.ManagedTransaction, prefix: str) -> None:
        self._transaction = transaction
        self._prefix = prefix

    def run(self, cypher: str, **parameters: Any) -> Rows:
        query: Any = cypher.replace(":Sb", f":{self._prefix}").replace("/*+", "").replace("+*/", "")
        return self._transaction.run(query, parameters).values()

    def insert(self, table: Table, columns: Columns) -> None:
        self.run(
            f"{_each('rows')} CREATE (:{table.label} {_copied('rows', columns)})",
            **_flat("rows", columns),
        )

    def insert_graphs(self, nodes: Any, edges: Any) -> None:
        # The new nodes are kept in a list, so that no edge has to look its ends up.
        self.run(
            f"{_each('nodes')} CREATE (n:{NODES.label} {_copied('nodes', NODES.columns)}) "
            f"WITH collect(n) AS made {_each('edges')} "
            "WITH i, made[$edges_subject[i]] AS s, made[$edges_object[i]] AS o "
            f"CREATE (s)-[:{EDGES.label} {_copied('edges', EDGES.columns)}]->(o)",
            **_flat("nodes", nodes.to_pydict()),
            **_flat("edges", edges.to_pydict()),
        )


def _each(rows: str) -> str:
    return f"UNWIND range(0, size(${rows}_id) - 1) AS i"


def _copied(rows: str, columns: dict[str, Any]) -> str:
    return "{" + ", ".join(f"{name}: ${rows}_{name}[i]" for name in columns) + "}"


def _flat(rows: str, columns: Columns) -> Columns:
    return {f"{rows}_{name}": values for name, values in columns.items()}
