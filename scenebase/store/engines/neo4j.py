"""The server engine: records and the property graph in Neo4j, through its official driver."""

import contextvars
import gc
import os
import random
import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, IncompleteCommit, Neo4jError
from platformdirs import user_data_path

from scenebase.store import state
from scenebase.store.engines.base import Rows, StoreError, Transaction
from scenebase.store.engines.daemons import DaemonThreads
from scenebase.store.graph.neo4j import GRAPH_INDEXES, Neo4jGraph
from scenebase.store.migration import migrate_neo4j
from scenebase.store.query import COUNT, Exists, Query, render
from scenebase.store.tables import ALL_TABLES, Table
from scenebase.support.cache import cache_folder
from scenebase.support.deadline import DeadlineExceeded, check_deadline, seconds_left

T = TypeVar("T")

# A load outlasts a restart of the server; a request with a deadline only a stale connection.
_RETRY_SECONDS, _RETRY_SECONDS_OF_A_REQUEST = 30, 0.5
_RECEIPTS = 256
_LONGEST_QUEUED = 100
_LOCK = "MATCH (s:SbState) SET s.version = coalesce(s.version, 0) + 1 RETURN s.json, s.version"
_SAVE = (
    "MATCH (s:SbState) "
    f"SET s.json = $json, s.receipts = ([$receipt] + coalesce(s.receipts, []))[..{_RECEIPTS}]"
)
_LABEL = re.compile(
    r"""'(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | (?<![\w.$])Sb(?P<name>(?:Document|Picture|Text|Graph
      |Node|Absent|Synset|Edge|Denied|Source|Lookup|Change|Commit|State)(?:Record)?)\b""",
    re.VERBOSE | re.DOTALL,
)


class Neo4jEngine:
    batch_size = 30_000
    is_remote = True
    read_only = False

    def __init__(self, url: str) -> None:
        """`?prefix=Lab` labels the nodes `LabNode` and so on, so that stores can share a server."""
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query))
        self.prefix = options.pop("prefix", "Sb")
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,40}", self.prefix):
            raise StoreError("A store's prefix is a letter followed by letters or digits.")
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self.queries = 0
        self._database = parts.path.strip("/") or None
        # A single server shows every commit at once, and bookmarks are a third of a read's cost.
        is_routed = parts.scheme.startswith("neo4j")
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager() if is_routed else None
        self._threads = DaemonThreads("scenebase-neo4j")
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

    @cached_property
    def graph(self) -> Neo4jGraph:
        return Neo4jGraph(self)

    def open(self) -> None:
        if not (rows := self.read("MATCH (s:SbState) RETURN s.json", leader=True)):
            self.create_indexes()
            new = state.new_state()
            new.published = 0
            create = "MERGE (s:SbState {id: 0}) ON CREATE SET s.json = $json RETURN s.json"
            rows = self.write(lambda transaction: transaction.run(create, json=state.encode(new)))
        stored = rows[0][0]
        if state.format_of(stored, self.name) < state.FORMAT or state.decode(stored).migrating:
            migrate_neo4j(self)
        self.graph.finish_interrupted()

    def create_indexes(self) -> None:
        indexes = [(t.label, index) for t in ALL_TABLES for index in [("id",), *t.indexes]]

        def create(transaction: Statements) -> None:
            transaction.run(
                "CREATE CONSTRAINT IF NOT EXISTS FOR (s:SbState) REQUIRE s.id IS UNIQUE"
            )
            for label, columns in [*indexes, *GRAPH_INDEXES]:
                indexed = ", ".join(f"r.{column}" for column in columns)
                transaction.run(f"CREATE INDEX IF NOT EXISTS FOR (r:{label}) ON ({indexed})")

        self.write(create)
        self.read("CALL db.awaitIndexes()")

    def is_alone(self) -> bool:
        return False

    def read_state(self) -> str:
        # On a cluster the leader says which commit is the latest, whichever replica made it,
        # and its bookmark then holds later reads back until a follower has that commit.
        stored: str = self.read("MATCH (s:SbState) RETURN s.json", leader=True)[0][0]
        return stored

    def select(self, query: Query) -> Rows:
        rows: Rows = self.read(_cypher(query), query.parameters)[0][0]
        return rows

    def select_each(self, queries: Sequence[Query]) -> list[Rows]:
        each = [f"{_cypher(query)} AS rows{at}" for at, query in enumerate(queries)]
        returned = ", ".join(f"rows{at}" for at in range(len(each)))
        parameters = _of_parts(query.parameters for query in queries)
        return self.read(_joined((*each, f"RETURN {returned}")), parameters)[0]

    def read(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, leader: bool = False
    ) -> Rows:
        with self._failures():
            return self.fetch(cypher, parameters or {}, leader=leader)[1]

    def fetch(
        self, cypher: str, parameters: Mapping[str, Any], *, leader: bool = False
    ) -> tuple[list[str], Rows]:
        """Names of columns, and rows, in one round trip. It raises the driver's own errors."""
        self.queries += 1
        text: Any = _relabelled(cypher, self.prefix)

        def attempt() -> tuple[list[str], Rows]:
            with self._session(neo4j.WRITE_ACCESS if leader else neo4j.READ_ACCESS) as session:
                result = session.run(neo4j.Query(text, timeout=_timeout()), dict(parameters))
                return list(result.keys()), [list(record) for record in result]

        return self._persist(attempt)

    def write(self, job: Callable[["Statements"], T]) -> T:
        """A transaction that takes no lock of ours, and may take effect twice."""
        with self._failures():
            return self._persist(lambda: self._transaction(job))

    def transact(self, job: Callable[[Transaction, str], tuple[T, str]]) -> T:
        """Each transaction leaves a receipt, by which a retry tells whether a commit whose reply
        was lost took place."""
        receipt = secrets.randbits(63)
        sent: list[tuple[T, int]] = []

        def locked(transaction: Statements) -> T:
            [[stored, version]] = transaction.run(_LOCK)
            if sent:
                [[receipts]] = transaction.run("MATCH (s:SbState) RETURN s.receipts")
                if receipt in (receipts or ()):
                    return sent[0][0]
                if version - sent[0][1] > _RECEIPTS:
                    raise self._unknown_outcome()
                sent.clear()
            result, changed = job(transaction, stored)
            transaction.run(_SAVE, json=changed, receipt=receipt)
            # In this order, a caller that gives up before `sent` is filled knows of no commit.
            sent.append((result, version))
            check_deadline()
            return result

        with self._failures():
            try:
                return self._persist(lambda: self._transaction(locked))
            except (DriverError, Neo4jError, DeadlineExceeded) as error:
                if sent:
                    raise self._unknown_outcome() from error
                raise

    def acknowledge(self, commit: int) -> None:
        """Neo4j checks its own log."""

    def release_space(self) -> None:
        """Neo4j uses the space again."""

    def cache_folder(self, store_id: str) -> Path:
        return cache_folder() / "stores" / store_id

    def pictures_folder(self, store_id: str) -> Path:
        return user_data_path("scenebase") / "stores" / store_id / "pictures"

    def close(self) -> None:
        self._threads.close()
        self._driver.close()

    def _transaction(self, job: Callable[["Statements"], T]) -> T:
        # The session rolls back, not a `with` of the transaction: after a failure the driver has
        # already given the connection to another thread, and the transaction would still use it.
        with self._session(neo4j.WRITE_ACCESS) as session:
            transaction = session.begin_transaction(timeout=_timeout())
            result = job(statements := Statements(transaction, self.prefix))
            transaction.commit()
        if statements.were_large:
            # The driver's results hold their parameters in cycles, and a load pauses the collector.
            del statements, transaction, session
            gc.collect(1)
        return result

    def _session(self, mode: str) -> neo4j.Session:
        return self._driver.session(
            database=self._database,
            bookmark_manager=self._bookmarks,
            fetch_size=-1,
            default_access_mode=mode,
        )

    def _persist(self, attempt: Callable[[], T]) -> T:
        """Retry after passing faults, and return by the deadline even if the server is silent."""
        if seconds_left() is None:
            return _retrying(attempt, _RETRY_SECONDS)
        # The driver has no time limit for a reply, so another thread waits for it.
        in_context = contextvars.copy_context().run
        return self._threads.call(
            lambda: in_context(_retrying, attempt, _RETRY_SECONDS_OF_A_REQUEST)
        )

    def _unknown_outcome(self) -> StoreError:
        return StoreError(
            f"Neo4j at {self.name} did not confirm a commit, so the change may or may not be "
            "stored. Making it again is safe."
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (DriverError, Neo4jError) as error:
            raise self.explained(error) from error

    def explained(self, error: Exception) -> Exception:
        if isinstance(error, AuthError):
            return StoreError(
                f"Neo4j at {self.name} refused the login. "
                "Set NEO4J_PASSWORD, and NEO4J_USERNAME if it is not neo4j."
            )
        if isinstance(error, Neo4jError) and re.search(
            "TimedOut|LockClientStopped", error.code or ""
        ):
            return DeadlineExceeded()
        return StoreError(
            f"Neo4j at {self.name} failed: {str(error).splitlines()[0]} "
            "Check the address, and that the server is running."
        )


def _timeout() -> float | None:
    left = seconds_left()
    return left and max(left, 0.001)


def _retrying(attempt: Callable[[], T], seconds: float) -> T:
    pause, since = 0.02, None
    while True:
        try:
            return attempt()
        except (DriverError, Neo4jError) as error:
            since = since or time.monotonic()
            passing = error.is_retryable() or isinstance(error, IncompleteCommit)
            # A deadlock shows a server that is up, so even a request has reason to be patient.
            is_deadlock = isinstance(error, Neo4jError) and "Deadlock" in (error.code or "")
            patience = _RETRY_SECONDS if is_deadlock else seconds
            if not passing or time.monotonic() - since > patience:
                raise
        time.sleep(pause * random.uniform(0.8, 1.2))
        pause = min(2 * pause, 1)


class Statements:
    def __init__(self, transaction: neo4j.Transaction, prefix: str) -> None:
        self.were_large = False
        self._transaction = transaction
        self._prefix = prefix
        self._queued: list[tuple[str, dict[str, Any]]] = []

    def run(self, cypher: str, /, **parameters: Any) -> Rows:
        if queued := self._queued:
            self._queued = []
            cypher = _joined((*(statement for statement, _ in queued), cypher))
            parameters |= _of_parts(given for _, given in queued)
        text: Any = _relabelled(cypher, self._prefix)
        return [list(record) for record in self._transaction.run(text, parameters)]

    def queue(self, cypher: str, /, **parameters: Any) -> None:
        """A statement without a result. A small one travels with the next that is run, since all
        other writers wait during each round trip. Saving the state is always the last."""
        lists = (value for value in parameters.values() if isinstance(value, list))
        if max(map(len, lists), default=0) > _LONGEST_QUEUED:
            self.were_large = True
            self.run(cypher, **parameters)
        else:
            self._queued.append((cypher, parameters))

    def select(self, query: Query) -> Rows:
        rows: Rows = self.run(_cypher(query), **query.parameters)[0][0]
        return rows

    def insert(self, table: Table, rows: Rows) -> None:
        cells = {column: f"row[{at}]" for at, column in enumerate(table.columns)}
        ordering = f"SET r += {cells.pop('ordering')}" if "ordering" in cells else ""
        properties = ", ".join(f"{column}: {cell}" for column, cell in cells.items())
        self.queue(
            f"UNWIND $rows AS row CREATE (r:{table.label} {{{properties}}}) {ordering}", rows=rows
        )

    def retire(self, table: Table, ids: Sequence[int], write: int | None) -> set[int | None]:
        change = "WITH r, r.retired AS earlier SET r.retired = $write RETURN DISTINCT earlier"
        return {row[0] for row in self.run(f"{_by_id(table)} {change}", ids=ids, write=write)}

    def delete(self, table: Table, ids: Sequence[int]) -> None:
        self.run(f"{_by_id(table)} DETACH DELETE r", ids=ids)


@lru_cache(256)
def _joined(statements: tuple[str, ...]) -> str:
    """All but the last become subqueries, whose parameters `_of_parts` keeps apart."""
    *parts, last = statements
    calls = (f"CALL () {{ {part.replace('$', f'$part{at}.')} }}" for at, part in enumerate(parts))
    return " ".join([*calls, last])


def _of_parts(parameters: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return {f"part{at}": given for at, given in enumerate(parameters)}


@lru_cache(1024)
def _relabelled(cypher: str, prefix: str) -> str:
    """With the store's prefix in place of `Sb`, but not within strings."""
    return _LABEL.sub(lambda found: prefix + found["name"] if found["name"] else found[0], cypher)


def _match(table: Table, row: str, index: str) -> str:
    # Without the hint, Neo4j keeps to the scan that it planned while the table was small.
    columns = ", ".join(index.split())
    return f"MATCH ({row}:{table.label}) USING INDEX SEEK {row}:{table.label}({columns})"


def _by_id(table: Table) -> str:
    return f"{_match(table, 'r', 'id')} WHERE r.id IN $ids"


def _exists(subquery: Exists, where: str) -> str:
    return f"EXISTS {{ {_match(subquery.table, subquery.row, subquery.index)} WHERE {where} }}"


def _cypher(query: Query) -> str:
    """It returns one record with a list of the rows: the driver's cost is mostly per record."""
    cypher = f"{_match(query.table, 'r', query.index)} WHERE {render(query.where, _exists)} WITH r"
    if query.order:
        # The index's earlier columns have one value. Unless they are named, Neo4j sorts every row.
        columns = query.index.split() if query.index.endswith(f" {query.order}") else [query.order]
        cypher += f" ORDER BY {', '.join(f'r.{column}' for column in columns)}"
    if query.limit is not None:
        cypher += f" LIMIT {query.limit:d}"
    rows = f"[[{COUNT}]]" if query.returns == COUNT else f"collect([{query.returns}])"
    cypher = f"{cypher} RETURN {rows}".replace(".ordering.", ".")
    return _CONTAINS_ANY.sub(r"any(one IN \2 WHERE \1 CONTAINS one)", cypher)


_CONTAINS_ANY = re.compile(r"([\w.]+) CONTAINS ANY (\$\w+)")
