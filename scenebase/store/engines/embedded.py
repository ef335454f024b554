"""The embedded engine: a folder with the records in SQLite and the property graph in LadybugDB.

LadybugDB takes milliseconds for a statement, keeps memory for every small write, and belongs to one
process. So it is written in bulk only, from records that SQLite has made durable.
"""

import hashlib
import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import filelock

from scenebase.store import state, totals
from scenebase.store.engines import sqlite
from scenebase.store.engines.base import Rows, StoreError, Transaction
from scenebase.store.engines.folder import (
    FORMAT_1_BODIES,
    RECORDS_FILE,
    LostCommits,
    new_records_file,
    set_aside,
)
from scenebase.store.engines.presence import Presence
from scenebase.store.graph.ladybug import GRAPH_FILE, EmbeddedGraph
from scenebase.store.migration import migrate_elsewhere, migrate_folder
from scenebase.store.query import Query
from scenebase.support.cache import cache_folder
from scenebase.support.deadline import check_deadline

T = TypeVar("T")

# A log that is cut short and one that is damaged look alike. This file tells them apart.
_LAST_COMMIT_FILE = "last-commit"
_OWN_FILES = ("records.", "graph.", "bodies.", "open.lock", "owner.", "processes", "cache", ".")
_BUSY_SECONDS = 600
_STEPS_BETWEEN_CHECKS = 500_000
_WRITER = (
    "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -8000; "
    "PRAGMA journal_size_limit = 16777216; PRAGMA busy_timeout = 100"
)


class EmbeddedEngine:
    batch_size = 30_000
    is_remote = False

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self.folder = folder
        self.queries = 0
        self.read_only = False
        self._file = folder / RECORDS_FILE
        self._presence: Presence | None = None
        self._writer: sqlite3.Connection | None = None
        self._write_lock = threading.Lock()
        self._readers: list[sqlite3.Connection] = []
        """Those that are idle."""
        self._read_mode = "mode=ro"
        self._unchanged_since: tuple[int, int] | None = None
        self._closed = False

    @cached_property
    def graph(self) -> EmbeddedGraph:
        return EmbeddedGraph(self)

    def open(self, *, accept_loss: bool = False) -> None:
        is_old = os.access(self.folder / FORMAT_1_BODIES, os.F_OK)
        self._open(accept_loss)
        if is_old and not self.read_only:
            self.graph.after_write(None, totals.documents(state.current(self).totals))

    def _open(self, accept_loss: bool) -> None:
        with self._failures():
            if not self.folder.exists():
                self.folder.mkdir(parents=True, exist_ok=True)
            self._refuse_other_folders()
            if not os.access(self.folder, os.W_OK) or (
                self._file.exists() and not os.access(self._file, os.W_OK)
            ):
                return self._open_read_only()
            try:
                with filelock.FileLock(self.folder / "open.lock"):
                    self._open_for_writing(accept_loss)
            except (OSError, sqlite3.OperationalError):
                # On a disk without a free byte, reading is still possible.
                if not self._file.exists() or (self.folder / FORMAT_1_BODIES).exists():
                    raise
                self._open_read_only()

    def _refuse_other_folders(self) -> None:
        names = [file.name for file in self.folder.iterdir()]
        is_store = {RECORDS_FILE, GRAPH_FILE, _LAST_COMMIT_FILE}.intersection(names)
        if not is_store and not all(name.startswith(_OWN_FILES) for name in names):
            raise StoreError(
                f"{self.folder} holds other files and is not a scenebase store. "
                "Name a new or empty folder."
            )

    def _open_for_writing(self, accept_loss: bool) -> None:
        self._presence = Presence(self.folder)
        if (self.folder / FORMAT_1_BODIES).exists():
            migrate_folder(self.folder, accept_loss=accept_loss)
        if not self._file.exists():
            if self._acknowledged() or (self.folder / GRAPH_FILE).exists():
                raise StoreError(
                    f"The store {self.folder} has lost its file of records. "
                    "Put that back, or restore a backup into a new folder."
                )
            with new_records_file(self._file, state.new_state()):
                pass
        if accept_loss:
            self._accept_loss()
        # A connection that cannot write leaves the log as it is.
        self._check_commits()
        self._writer = self._connect("mode=rw")
        self._writer.executescript(_WRITER)

    def _open_read_only(self) -> None:
        self.read_only = True
        self._close_readers()
        if (self.folder / FORMAT_1_BODIES).exists():
            self._file = migrate_elsewhere(self.folder, self._own_cache("format-1"))
        elif not self._file.exists():
            raise StoreError(f"There is no store in {self.folder}, and none can be made there.")
        self._follow_file()
        self._check_commits()

    def _follow_file(self) -> None:
        """Without a log SQLite reads a read-only disk only if told that the file never changes.
        Its owner may change it nonetheless, and then the connections are renewed."""
        log = self._file.with_name(f"{RECORDS_FILE}-wal")
        found = self._file.stat().st_mtime_ns, log.exists() and log.stat().st_size > 0
        if found != self._unchanged_since:
            self._unchanged_since = found
            self._read_mode = "mode=ro" if found[1] else "immutable=1"
            self._close_readers()

    def _acknowledged(self) -> int:
        try:
            return int((self.folder / _LAST_COMMIT_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            return 0

    def _check_commits(self) -> None:
        acknowledged, stored = self._acknowledged(), self.read_state()
        state.format_of(stored, self.name)
        if (held := state.decode(stored).commit) < acknowledged:
            raise LostCommits(self.folder, f"it holds {held} of {acknowledged} commits")

    def _accept_loss(self) -> None:
        with self._reader() as reader:
            problems = [row[0] for row in reader.execute("PRAGMA integrity_check(3)")]
        if problems != ["ok"]:
            raise StoreError(
                f"The store {self.name} is damaged beyond its log ({problems[0]}). "
                "Restore a backup."
            )
        if (held := state.decode(self.read_state()).commit) < self._acknowledged():
            set_aside(self.folder, f"{RECORDS_FILE}-wal")
            # What was derived from the lost commits would pass for the next ones.
            shutil.rmtree(self.folder / "cache", ignore_errors=True)
            (self.folder / GRAPH_FILE).unlink(missing_ok=True)
            (self.folder / _LAST_COMMIT_FILE).write_text(f"{held:20}\n")

    def size(self) -> int:
        """The bytes that the records take, those in the log included."""
        with self._reader() as connection:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return int(connection.execute(query).fetchall()[0][0])

    def is_alone(self) -> bool:
        return self._writer is not None and self._presence is not None and self._presence.is_alone()

    def read_state(self) -> str:
        if self.read_only:
            with self._failures():
                self._follow_file()
        with self._reader() as connection:
            return sqlite.Statements(connection).read_state()

    def select(self, query: Query) -> Rows:
        self.queries += 1
        with self._reader() as connection:
            return sqlite.Statements(connection).select(query)

    def select_each(self, queries: Sequence[Query]) -> list[Rows]:
        return list(map(self.select, queries))

    def transact(self, job: Callable[[Transaction, str], tuple[T, str]]) -> T:
        with self._writing() as connection:
            self._begin(connection)
            try:
                statements = sqlite.Statements(connection)
                result, changed = job(statements, statements.read_state())
                statements.save_state(changed)
                connection.commit()
                return result
            finally:
                connection.rollback()

    def _begin(self, connection: sqlite3.Connection) -> None:
        """Wait for a writer in another process, in short spells between which one can stop."""
        until = time.monotonic() + _BUSY_SECONDS
        while not connection.in_transaction:
            try:
                connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > until:
                    raise
                check_deadline()

    def acknowledge(self, commit: int) -> None:
        # It only has to be a lower bound, so neither a failure nor a late write does harm.
        with suppress(OSError):
            file = os.open(self.folder / _LAST_COMMIT_FILE, os.O_WRONLY | os.O_CREAT, 0o666)
            try:
                os.write(file, b"%20d\n" % commit)
            finally:
                os.close(file)

    def release_space(self) -> None:
        with self._writing() as connection, suppress(sqlite3.OperationalError):
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def cache_folder(self, store_id: str) -> Path:
        """That of a read-only store is in the user's cache, and starts as a copy of its own."""
        own = self.folder / "cache"
        if not self.read_only:
            return own
        try:
            if not (elsewhere := self._own_cache(store_id)).exists():
                with suppress(OSError):
                    shutil.copytree(own, elsewhere, copy_function=shutil.copyfile)
                elsewhere.mkdir(parents=True, exist_ok=True)
                for folder in [elsewhere, *filter(Path.is_dir, elsewhere.rglob("*"))]:
                    folder.chmod(0o700)
        except OSError:
            return own
        return elsewhere

    def _own_cache(self, name: str) -> Path:
        place = hashlib.sha256(os.fsencode(self.folder.resolve())).hexdigest()[:16]
        return cache_folder() / "stores" / f"{name}-{place}"

    def pictures_folder(self, store_id: str) -> Path:
        return self.folder / "pictures"

    def close(self) -> None:
        self.graph.close()
        with self._write_lock:
            self._closed = True
            # The last connection, if it can write, moves the log into the file.
            self._close_readers()
            if self._writer:
                self._writer.close()
            if self._presence:
                self._presence.close()

    def _close_readers(self) -> None:
        idle, self._readers = self._readers, []
        for connection in idle:
            connection.close()

    def _connect(self, mode: str) -> sqlite3.Connection:
        if self._closed:
            raise StoreError(f"The store {self.name} has been closed. Open it again.")
        return sqlite3.connect(
            f"{self._file.as_uri()}?{mode}",
            60,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )

    @contextmanager
    def _reader(self) -> Iterator[sqlite3.Connection]:
        idle = self._readers
        with self._failures():
            try:
                connection = idle.pop()
            except IndexError:
                connection = self._connect(self._read_mode)
                connection.set_progress_handler(check_deadline, _STEPS_BETWEEN_CHECKS)
            try:
                yield connection
            finally:
                if idle is self._readers:
                    idle.append(connection)
                else:
                    connection.close()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        if self._writer is None:
            raise StoreError(
                f"The store {self.name} is read-only, or its disk was full when it was opened. "
                "To change it, make disk space or copy it to a folder that you can write to."
            )
        while not self._write_lock.acquire(timeout=0.1):
            check_deadline()
        try:
            with self._failures():
                yield self._writer
        finally:
            self._write_lock.release()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code == "SQLITE_INTERRUPT":
                # The progress handler raised, and SQLite does not say what.
                check_deadline()
                raise KeyboardInterrupt from None
            remedy = (
                "It is damaged: restore it from a backup."
                if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
                else "Check that the folder is a scenebase store, is writable and has disk space."
            )
            raise StoreError(f"The store {self.name} failed: {error}. {remedy}") from error
