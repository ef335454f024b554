"""The property graph of an embedded store: a LadybugDB file that is only ever replaced whole.

Readers open it read-only and need no lock. Another process (`builder.py`) writes the next one, so
that neither its memory nor its way of ending on a full disk, with an abort, affects this one.
"""

import gc
import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from scenebase.schema import NotReady, ScenebaseError
from scenebase.store import state, totals
from scenebase.store.batch import Batch
from scenebase.store.engines.base import InCommit, Rows, StoreError
from scenebase.store.tables import GRAPHS
from scenebase.support.allocator import release_freed_memory
from scenebase.support.deadline import DeadlineExceeded, seconds_left
from scenebase.support.progress import progress

if TYPE_CHECKING:
    from scenebase.store.engines.embedded import EmbeddedEngine

GRAPH_FILE = "graph.lbug"
BULK_DOCUMENTS = 2000
"""A write of this many documents, and of a twentieth of the store, writes the graph as it ends."""
_PATIENCE = 2 / 3
"""The share of a request's time for which it waits for the graph."""
_NEEDS_OPENSSL = "Cypher on an embedded store needs OpenSSL 3: install libssl3, or openssl@3."
_log = logging.getLogger(__name__)


class Stamp(NamedTuple):
    """What a graph file holds."""

    store: str
    commit: int
    built: int
    """The commit at which it was last made from nothing. It may have traces of later removals."""


def open_database(file: Path, *, read_only: bool, size: int, memory: int = 0, **more: Any) -> Any:
    """`size` is that to which the file may grow: LadybugDB reserves as much address space."""
    from ladybug import Database, _backend

    if _backend.get_pybind_module() is None:
        raise StoreError(explained(f"LadybugDB cannot be loaded: {_backend._PYBIND_IMPORT_ERROR}"))
    pool = int(os.environ.get("SCENEBASE_BUFFER_MB") or 0) << 20 or max(512 << 20, memory)
    if limit := _address_limit():
        pool = min(pool, limit // 8)
    reserved = 1 << max(size, 1 << 26).bit_length()
    return Database(file, read_only=read_only, buffer_pool_size=pool, max_db_size=reserved, **more)


def _address_limit() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def explained(problem: str) -> str:
    """What went wrong in LadybugDB, with its likely remedy."""
    if problem.endswith(_NEEDS_OPENSSL):
        return problem
    if "libssl" in problem or "libcrypto" in problem:
        remedy = _NEEDS_OPENSSL
    elif "buffer pool" in problem:
        remedy = "Give it more memory with SCENEBASE_BUFFER_MB."
    elif (limit := _address_limit()) and not any(
        word in problem for word in ("space", "too large")
    ):
        remedy = f"The limit on address space, {limit >> 20} MB, may be too low: raise `ulimit -v`."
    else:
        remedy = "Check that there is disk space."
    return f"{problem.rstrip('.')}. {remedy}"


def execute(connection: Any, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Rows]:
    with connection.execute(cypher, dict(parameters)) as result:
        return result.get_column_names(), result.get_all()


@contextmanager
def connected(database: Any) -> Iterator[Any]:
    from ladybug import Connection

    # A connection keeps every statement that it prepared, so none is kept for long.
    with Connection(database) as connection:
        yield connection


def open_graph(file: Path) -> tuple[Any, Stamp] | None:
    """None if the file is missing or damaged, and so has to be made again."""
    try:
        size = file.stat().st_size
        # A long pattern joins whole tables. The pool takes memory only as queries need it.
        database = open_database(file, read_only=True, size=size, memory=8 * size)
        with connected(database) as connection:
            [[stored]] = execute(connection, "MATCH (s:SbState) RETURN s.json", {})[1]
        found = json.loads(stored)
        return database, Stamp(*(found[name] for name in Stamp._fields))
    except (OSError, ValueError, LookupError):
        return None
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, MemoryError) or "Mmap" in str(error) or "temporarily" in str(error):
            raise StoreError(
                f"The graph {file} cannot be opened: {explained(str(error))}"
            ) from error
        return None


class EmbeddedGraph:
    def __init__(self, engine: "EmbeddedEngine") -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._opened: tuple[object, tuple[Any, Stamp] | None] = (None, None)
        self._builder: _Builder | None = None
        self._followers: dict[int, _Builder] = {}

    @cached_property
    def files(self) -> list[Path]:
        """Where the graph may be. A new one is written to the first of them."""
        own = self._engine.folder / GRAPH_FILE
        if not self._engine.read_only:
            return [own]
        return [self._engine.cache_folder(state.current(self._engine).id) / GRAPH_FILE, own]

    def current(self) -> tuple[Path, Any, Stamp] | None:
        """The file, the open database and its stamp, unless it is missing or another store's."""
        file = next(filter(Path.exists, self.files), None)
        with self._lock, suppress(FileNotFoundError):
            identity = file and (file, file.stat().st_ino, file.stat().st_mtime_ns)
            if identity != self._opened[0]:
                # The earlier database closes when the last query on it has ended.
                self._opened = identity, open_graph(file) if file else None
        now, opened = state.current(self._engine), self._opened[1]
        if file and opened and opened[1].store == now.id and opened[1].commit <= now.commit:
            return file, *opened
        return None

    def commit(self) -> int | None:
        return found[2].commit if (found := self.current()) else None

    def catch_up(self) -> None:
        wanted = state.current(self._engine).commit
        while (held := self.commit()) is None or held < wanted:
            builder = self._build()
            left = seconds_left()
            if not wait([builder.result], left and left * _PATIENCE).done:
                raise NotReady("The property graph is being written. Ask again in a minute.")
            if builder.result.result() >= wanted and self.commit() is None:
                raise StoreError(f"The graph {self.files[0]} was written, but cannot be read.")

    def _build(self) -> "_Builder":
        with self._lock:
            if self._builder is None or self._builder.result.done():
                self._builder = _Builder(self._engine.folder)
                self._builder.finish()
            return self._builder

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Rows]:
        while not (found := self.current()):
            self.catch_up()
        self._engine.queries += 1
        try:
            with connected(found[1]) as connection:
                if left := seconds_left():
                    connection.set_query_timeout(max(1, int(left * 1000)))
                names, rows = execute(connection, cypher, parameters)
        except (RuntimeError, TypeError, MemoryError) as error:
            problem = str(error)
            if problem == "Interrupted.":
                raise DeadlineExceeded from error
            if isinstance(error, MemoryError) or problem.startswith(
                ("Buffer manager", "IO exception")
            ):
                raise StoreError(f"The query failed: {explained(problem)}") from error
            raise ScenebaseError(f"The query failed: {problem}") from error
        return names, _plain(rows)

    def after_batch(self, batch: Batch) -> None:
        """The builder starts on a long load's graphs at once, on another core."""
        follower = self._followers.get(batch.write)
        if follower is None and len(batch) >= self._engine.batch_size and GRAPHS in batch.added:
            follower = self._followers[batch.write] = _Builder(self._engine.folder)
        if follower and GRAPHS in batch.added:
            follower.prepare(
                [[batch.absolute(row[0]), 1 + row[-3] + row[-2]] for row in batch.added[GRAPHS]]
            )

    def for_commit(self, batch: Batch | None) -> InCommit:
        return lambda *_: False

    def after_write(self, write: int | None, documents: int | None) -> None:
        follower = self._followers.pop(write or 0, None)
        try:
            if documents and documents >= BULK_DOCUMENTS and self._is_bulk(documents):
                if follower:
                    follower.finish()
                    # The builder's peak comes now, when the load needs its memory no more.
                    gc.collect()
                    release_freed_memory()
                    follower.result.result()
                else:
                    self.catch_up()
        except ScenebaseError as error:
            _log.warning(
                "The data is stored, and the next Cypher query will write its graph. %s", error
            )
        finally:
            if follower:
                follower.stop()

    def _is_bulk(self, documents: int) -> bool:
        return documents >= totals.documents(state.current(self._engine).totals) / 20

    def maintain(self, *, thorough: bool) -> None:
        """LadybugDB leaves what it deletes in its file, so a thorough sweep makes a new one."""
        if not (thorough and self.files[0].exists()):
            return
        found, now = self.current(), state.current(self._engine)
        if found is None or found[2].built < now.last_removal:
            self.files[0].unlink(missing_ok=True)
            self.after_write(None, totals.documents(now.totals))

    def close(self) -> None:
        for builder in filter(None, [self._builder, *self._followers.values()]):
            builder.stop()
        self._opened = None, None


class _Builder:
    """A running `builder.py`; its docstring has the messages."""

    def __init__(self, folder: Path) -> None:
        self.result: Future[int] = Future()
        """The commit that the new graph holds."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "scenebase.store.graph.builder", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ
            | {"PYTHONPATH": os.pathsep.join(str(Path(p).absolute()) for p in sys.path)},
            text=True,
            errors="replace",
        )
        self._listener = threading.Thread(target=self._listen, name="scenebase-graph", daemon=True)
        self._listener.start()

    def prepare(self, graphs: list[list[int]]) -> None:
        self._send(graphs)

    def finish(self) -> None:
        self._send(None)

    def stop(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()  # It then cleans up after itself.
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._listener.join()

    def _send(self, message: object) -> None:
        with suppress(OSError, ValueError):  # The listener reports why it ended.
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def _listen(self) -> None:
        assert self._process.stdout
        bar, commit, problem = None, None, "its process was killed"
        with self._process.stdout as lines:
            for line in lines:
                match line.split():
                    case ["progress", done, total]:
                        if bar is None:
                            bar = progress(label="Writing the graph", unit="rows")
                        bar.total = int(total)
                        bar.update(int(done) - bar.n)
                    case ["commit", number]:
                        commit = int(number)
                    case [_, *_]:
                        problem = line.strip()
        self._process.wait()
        if bar is not None:
            bar.close()
        if commit is None:
            self.result.set_exception(
                StoreError(f"The property graph cannot be written: {explained(problem)}")
            )
        else:
            self.result.set_result(commit)


def _plain(value: Any) -> Any:
    """Nodes and relationships as their properties, and a path as a list of those."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):  # Sums of integers.
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, dict):
        return value
    if "_NODES" in value:
        nodes, links = value["_NODES"], value["_RELS"]
        if len(nodes) <= len(links):  # A relationship of variable length.
            return _plain(links)
        return _plain(
            [nodes[0], *(each for step in zip(links, nodes[1:], strict=True) for each in step)]
        )
    if "_LABEL" in value:
        value = value | (value.pop("fields", None) or {})
        return {n: _plain(item) for n, item in value.items() if item is not None and n[0] != "_"}
    return {name: _plain(item) for name, item in value.items()}
