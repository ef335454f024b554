"""How other processes use an embedded store while `serve` owns it.

The owner runs their queries for them, over a local socket that only its user can open. Everything
else, such as reading files and parsing, stays in the guest process.
"""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from scenebase.store.engines.base import Columns, Rows, StoreError, Transaction
from scenebase.store.engines.ladybug import EmbeddedEngine
from scenebase.store.tables import NODE_TABLES, Table

T = TypeVar("T")

_ADDRESS_FILE = "owner.socket"
# A guest's transaction holds everyone else up, so one that falls silent is rolled back.
_PATIENCE_SECONDS = 20
_TABLES = {table.label: table for table in NODE_TABLES}
_ENGINE_CALLS = ("read", "stage_bodies", "locate", "read_bodies", "drop_bodies")
_TRANSACTION_CALLS = ("run", "insert", "insert_graphs")
_TABLE, _ARROW = 1, 2


class EngineServer:
    """Answers guests until it is closed."""

    def __init__(self, engine: EmbeddedEngine) -> None:
        self._engine = engine
        self._key = secrets.token_bytes(32)
        self._listener = Listener(authkey=self._key, backlog=64)
        self._closing = False
        self._invitation = engine.folder / _ADDRESS_FILE
        self._invitation.unlink(missing_ok=True)
        self._invitation.touch(mode=0o600)
        self._invitation.write_bytes(msgspec.json.encode([self._listener.address, self._key]))
        threading.Thread(target=self._accept, daemon=True, name="scenebase-guests").start()

    def close(self) -> None:
        self._closing = True
        self._invitation.unlink(missing_ok=True)
        self._listener.close()

    def _accept(self) -> None:
        while not self._closing:
            with suppress(OSError, EOFError, AuthenticationError):
                guest = self._listener.accept()
                threading.Thread(target=self._attend, args=[guest], daemon=True).start()

    def _attend(self, guest: Connection) -> None:
        self._engine.guests.add(guest)
        with guest, suppress(OSError, EOFError):
            while not self._closing:
                name, arguments, keywords = _receive(guest)
                try:
                    if name == "transact":
                        result = self._engine.transact(lambda tx: _relay(guest, tx))
                    else:
                        result = _call(self._engine, _ENGINE_CALLS, name, arguments, keywords)
                    _send(guest, [None, result])
                except StoreError as error:
                    _send(guest, [str(error), None])
        self._engine.guests.discard(guest)


def _relay(guest: Connection, transaction: Transaction) -> None:
    """Run a guest's statements until it commits. If it hangs up, all is rolled back."""
    result = None
    while True:
        _send(guest, [None, result])
        if not guest.poll(_PATIENCE_SECONDS):
            raise EOFError
        name, arguments, keywords = _receive(guest)
        if name == "commit":
            return
        result = _call(transaction, _TRANSACTION_CALLS, name, arguments, keywords)


def _call(target: object, allowed: Sequence[str], name: str, arguments: Any, keywords: Any) -> Any:
    if name not in allowed:
        raise StoreError("The server runs another release of scenebase. Restart it.")
    return getattr(target, name)(*arguments, **keywords)


class RemoteEngine:
    exclusive = False
    # Smaller than the owner's own, so that its readers wait less for each.
    batch_size = 200_000

    def __init__(self, folder: Path) -> None:
        """Raises `OSError` if no server is listening."""
        self.name = str(folder)
        self.queries = 0
        self.pictures = folder / "pictures"
        self._folder = folder
        invitation = (folder / _ADDRESS_FILE).read_bytes()
        self._address, self._key = msgspec.json.decode(invitation, type=tuple[str, bytes])
        # This connection stays open, to tell the owner's sweeper that someone may be reading.
        self._presence = Client(self._address, authkey=self._key)
        self._idle: list[Connection] = []

    def has_tables(self) -> bool:
        return True

    def create_tables(self) -> None:
        """The owner has made them."""

    def read(self, cypher: str, **parameters: Any) -> Rows:
        self.queries += 1
        rows: Rows = self._ask("read", cypher, **parameters)
        return rows

    def transact(self, job: Callable[[Transaction], T]) -> T:
        with self._line() as line:
            line.ask("transact")
            result = job(line)
            line.ask("commit")
            return result

    def stage_bodies(
        self, table: Table, ids: Sequence[int], documents: Sequence[str], bodies: Sequence[bytes]
    ) -> Columns:
        columns: Columns = self._ask("stage_bodies", table, ids, documents, bodies)
        return columns

    def locate(self, table: Table, documents: Sequence[str]) -> tuple[str, Sequence[Any]]:
        self.queries += 1
        column, values = self._ask("locate", table, documents)
        return column, values

    def read_bodies(self, table: Table, ids: Sequence[int]) -> dict[int, bytes]:
        self.queries += 1
        bodies: dict[int, bytes] = self._ask("read_bodies", table, ids)
        return bodies

    def drop_bodies(self, ranges: Sequence[tuple[int, int]]) -> None:
        self._ask("drop_bodies", ranges)

    def cache_folder(self, store_id: str) -> Path:
        return self._folder / "cache"

    def close(self) -> None:
        for connection in (self._presence, *self._idle):
            connection.close()

    def _ask(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        with self._line() as line:
            return line.ask(name, *arguments, **keywords)

    @contextmanager
    def _line(self) -> Iterator["_Channel"]:
        """A connection for one thread. After any failure it is hung up, which rolls back."""
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = Client(self._address, authkey=self._key)
            try:
                yield _Channel(connection)
            except BaseException:
                connection.close()
                raise
            self._idle.append(connection)
        except (OSError, EOFError) as error:
            raise StoreError(
                f"The server that held the store {self.name} has stopped. Run this again."
            ) from error


class _Channel:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def ask(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        _send(self._connection, [name, arguments, keywords])
        problem, result = _receive(self._connection)
        if problem:
            raise StoreError(problem)
        return result

    def run(self, cypher: str, **parameters: Any) -> Rows:
        rows: Rows = self.ask("run", cypher, **parameters)
        return rows

    def insert(self, table: Table, columns: Columns) -> None:
        self.ask("insert", table, columns)

    def insert_graphs(self, nodes: Any, edges: Any) -> None:
        self.ask("insert_graphs", nodes, edges)


def _send(connection: Connection, message: Any) -> None:
    connection.send_bytes(_encode(message))


def _receive(connection: Connection) -> Any:
    return msgspec.msgpack.decode(connection.recv_bytes(), ext_hook=_decoded)


def _encoded(value: Any) -> msgspec.msgpack.Ext:
    if isinstance(value, Table):
        return msgspec.msgpack.Ext(_TABLE, value.label.encode())
    import pyarrow

    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(sink, value.schema) as stream:
        stream.write_table(value)
    return msgspec.msgpack.Ext(_ARROW, sink.getvalue().to_pybytes())


# LadybugDB gives sums as decimals.
_encode = msgspec.msgpack.Encoder(enc_hook=_encoded, decimal_format="number").encode


def _decoded(code: int, data: memoryview) -> Any:
    if code == _TABLE:
        return _TABLES[str(data, "ascii")]
    import pyarrow

    return pyarrow.ipc.open_stream(bytes(data)).read_all()
