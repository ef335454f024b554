"""From format 1, in which the graph database held the records under the labels of the graph.

Every row is carried over with its id and its writes' numbers, hidden ones too. So commits keep
their numbers, interrupted runs can resume, and indexes and kept scores stay valid. A folder is
migrated atomically, and Neo4j in steps that any process can go on with.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock
import msgspec

from scenebase.schema import Document
from scenebase.store import state, totals
from scenebase.store.batch import columns_of, key_of
from scenebase.store.bodies import unpack
from scenebase.store.engines.base import Reader, Rows, StoreError
from scenebase.store.engines.folder import (
    FORMAT_1_BODIES,
    RECORDS_FILE,
    LostCommits,
    new_records_file,
    set_aside,
)
from scenebase.store.filters import visible
from scenebase.store.graph import ladybug
from scenebase.store.graph.ladybug import GRAPH_FILE
from scenebase.store.state import State
from scenebase.store.tables import ALL_TABLES, CHANGES, COMMITS, SEQUENCE_BITS, TABLES, Table
from scenebase.support.batching import batched
from scenebase.support.picture_folder import PictureFolder
from scenebase.support.progress import progress

if TYPE_CHECKING:
    from scenebase.store.engines.neo4j import Neo4jEngine

ROWS_IN_A_STEP = 2000
_MODELS = {table: model for model, table in TABLES.items()}
_LOG = f"{GRAPH_FILE}.wal"
_READ_STATE = "MATCH (s:SbState) RETURN s.json"
_UNUSED_INDEXES = {
    *(
        (label, column)
        for label in ("Document", "Text", "Graph")
        for column in ("retired", "position")
    ),
    *(("Document", "id"), ("Text", "id"), ("Text", "document"), ("Text", "source"), ("Node", "id")),
}


def _old_label(table: Table) -> str:
    return table.label.removesuffix("Record")


def _old_columns(table: Table) -> str:
    others = {COMMITS: ", r.retires, r.at", CHANGES: ""}.get(table, ", r.retired, r.position")
    return f"r.id, r.work{others}"


def _upgraded(table: Table, row: list[Any], body: bytes, pictures: PictureFolder) -> list[Any]:
    if table is COMMITS:
        return list(map(int, row))
    if table is CHANGES:
        return [*row, body]
    record: Any = unpack(body, _MODELS[table])
    if isinstance(record, Document):
        pictures.adopt(record)
    return [*row, key_of(record), *columns_of(record), body]


def _upgraded_state(stored: str) -> State:
    old = json.loads(stored)
    old |= {"format": state.FORMAT, "store": old["id"], "last_write": old["last_work"]}
    return msgspec.convert(old | {"last_removal": old["commit"]}, State, str_keys=True)


def _count_totals(reader: Reader, now: State) -> None:
    now.totals = {}
    marks = {"last_write": now.last_write, "pending": list(now.pending)}
    totals.count_rows(now.totals, reader, 1, [visible("r")], **marks)


def migrate_neo4j(engine: "Neo4jEngine") -> None:
    def begin(_: object, stored: str) -> tuple[str, str]:
        if state.format_of(stored, engine.name) == state.FORMAT:
            return state.decode(stored).id, stored
        now = _upgraded_state(stored)
        now.migrating = True
        return now.id, state.encode(now)

    def move(table: Table, transaction: Any, now: State) -> int:
        # Once another process has finished, these labels are those of the new graph.
        rows = now.migrating and transaction.run(
            f"MATCH (r:{_old_label(table)}) WITH r LIMIT {ROWS_IN_A_STEP} "
            f"WITH r, [{_old_columns(table)}] AS row, r.body AS body "
            "DETACH DELETE r RETURN row, body"
        )
        if rows:
            transaction.insert(table, [_upgraded(table, row, body, pictures) for row, body in rows])
        return len(rows or ())

    def drop_nodes(transaction: Any, now: State) -> int:
        drop = (
            f"MATCH (n:SbNode) WITH n LIMIT {10 * ROWS_IN_A_STEP} DETACH DELETE n RETURN count(*)"
        )
        return transaction.run(drop)[0][0] if now.migrating else 0

    def end(transaction: Any, now: State) -> None:
        if now.migrating:
            _count_totals(transaction, now)
            now.migrating = False

    steps: list[Callable[[Any, State], int]] = [partial(move, table) for table in ALL_TABLES]
    engine.create_indexes()
    pictures = PictureFolder(engine.pictures_folder(engine.transact(begin)))
    _drop_unused_indexes(engine)
    with progress(label="Upgrading the store", unit="rows") as bar:
        for step in [*steps, drop_nodes]:
            while moved := state.update(engine, step):
                bar.update(moved)
    state.update(engine, end)


def _drop_unused_indexes(engine: "Neo4jEngine") -> None:
    listed = engine.read("SHOW RANGE INDEXES YIELD name, labelsOrTypes, properties")
    gone = {f"{engine.prefix}{label}" for label in ("Source", "Lookup", "Change", "Commit")}
    unused = {(engine.prefix + label, column) for label, column in _UNUSED_INDEXES}
    names = [
        name for name, [label], [column, *_] in listed if label in gone or (label, column) in unused
    ]
    engine.write(lambda tx: [tx.run(f"DROP INDEX `{name}` IF EXISTS") for name in names])


def migrate_folder(folder: Path, *, accept_loss: bool) -> None:
    """The old files are the store until `graph.lbug` is removed, and are not changed before."""
    owner = filelock.FileLock(folder / "owner.lock", blocking=False)
    try:
        owner.acquire()
    except filelock.Timeout:
        raise StoreError(
            f"The store {folder} is held by a process of an earlier release. "
            "Stop that, and the store will be upgraded."
        ) from None
    with ExitStack() as stack:
        stack.callback(owner.release)
        for leftover in [*folder.glob(".*.partial*"), *folder.glob(".format-1-*")]:
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        if (folder / GRAPH_FILE).exists() and _convert(folder, folder, accept_loss):
            _sync(folder)
            (folder / GRAPH_FILE).unlink()
        if not (folder / RECORDS_FILE).exists():
            raise StoreError(
                f"The store {folder} has lost its file {GRAPH_FILE}, and is as it was. "
                "Put that back, or restore a backup into a new folder."
            )
        for pattern in (f"{GRAPH_FILE}.*", "owner.txt", "owner.socket", f"{FORMAT_1_BODIES}-*"):
            for file in folder.glob(pattern):
                file.unlink()
        (folder / FORMAT_1_BODIES).unlink()


def migrate_elsewhere(folder: Path, cache: Path) -> Path:
    """For a store that cannot be changed: its records, in a file below `cache`."""
    old = [file for name in (GRAPH_FILE, _LOG) if (file := folder / name).exists()]
    target = cache / "-".join(str(file.stat().st_mtime_ns) for file in old)
    cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    with filelock.FileLock(cache / "lock"):
        if not (target / RECORDS_FILE).exists():
            for outdated in filter(Path.is_dir, cache.iterdir()):
                shutil.rmtree(outdated)
            target.mkdir()
            if not (old and _convert(folder, target, accept_loss=False)):
                return folder / RECORDS_FILE
    return target / RECORDS_FILE


def _convert(folder: Path, target: Path, accept_loss: bool) -> bool:
    """Write the records' file into `target`. False if the graph is not of format 1 after all,
    as when the earlier release has tried to open this one's store."""
    with _old_graph(folder, target, accept_loss) as read:
        rows = read("CALL show_tables() RETURN name") and read(_READ_STATE)
        if rows and state.format_of(rows[0][0], str(folder)) > 1:
            return False
        now = _upgraded_state(rows[0][0]) if rows else state.new_state()
        with (
            _old_bodies(folder, target) as bodies,
            new_records_file(target / RECORDS_FILE, now) as records,
            progress(label="Upgrading the store", unit="rows") as bar,
        ):
            last_body = rows and bodies.execute("SELECT max(id) FROM bodies").fetchone()[0]
            if (last_body or 0) >> SEQUENCE_BITS > now.last_write:
                _lose_commits(folder, accept_loss)
            pictures = PictureFolder(target / "pictures")
            for table in ALL_TABLES if rows else ():
                everything = read(f"MATCH (r:{_old_label(table)}) RETURN {_old_columns(table)}")
                for some in batched(sorted(everything, key=lambda row: row[0]), ROWS_IN_A_STEP):
                    query = (
                        "SELECT id, body FROM bodies WHERE id IN (SELECT value FROM json_each(?))"
                    )
                    found = dict(bodies.execute(query, [json.dumps([row[0] for row in some])]))
                    records.insert(
                        table,
                        [_upgraded(table, row, found.get(row[0], b""), pictures) for row in some],
                    )
                    bar.update(len(some))
            _count_totals(records, now)
            records.save_state(state.encode(now))
    return True


def _lose_commits(folder: Path, accept_loss: bool) -> None:
    if not accept_loss:
        raise LostCommits(folder, "some of its last commits cannot be read")
    set_aside(folder, _LOG, GRAPH_FILE, FORMAT_1_BODIES)
    shutil.rmtree(folder / "cache", ignore_errors=True)


@contextmanager
def _copies(files: list[Path], into: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".format-1-", dir=into) as name:
        for file in files:
            shutil.copyfile(file, Path(name, file.name))
        yield Path(name)


@contextmanager
def _old_bodies(folder: Path, scratch: Path) -> Iterator[sqlite3.Connection]:
    """Rolling back what a killed process left is a write, so that is done to a copy."""
    files = [file for file in folder.glob(f"{FORMAT_1_BODIES}*") if file.stat().st_size]
    with ExitStack() as stack:
        place, mode = folder, "immutable=1"
        if len(files) > 1:
            place, mode = stack.enter_context(_copies(files, scratch)), "mode=rw"
        address = f"{(place / FORMAT_1_BODIES).as_uri()}?{mode}"
        yield stack.enter_context(closing(sqlite3.connect(address, uri=True)))


@contextmanager
def _old_graph(folder: Path, scratch: Path, accept_loss: bool) -> Iterator[Callable[[str], Rows]]:
    """Replaying the log of a killed process is a write, so that is done to a copy."""
    files = [file for file in folder.glob(f"{GRAPH_FILE}*") if file.is_file()]
    size = sum(file.stat().st_size for file in files)

    def opened(stack: ExitStack, *, strict: bool) -> Any:
        place = folder if len(files) == 1 else stack.enter_context(_copies(files, scratch))
        database = ladybug.open_database(
            place / GRAPH_FILE,
            read_only=place == folder,
            size=(256 << 20) + 2 * size,
            memory=4 << 30,
            throw_on_wal_replay_failure=strict,
        )
        connection = stack.enter_context(ladybug.connected(stack.enter_context(closing(database))))
        if place != folder:
            connection.execute("CALL force_checkpoint_on_close = false")
        return connection

    try:
        with ExitStack() as stack:
            try:
                connection = opened(stack, strict=True)
            except RuntimeError as error:
                # A kill cuts the last record short, and that one was never acknowledged.
                if "checksum" in str(error).lower():
                    _lose_commits(folder, accept_loss)
                connection = opened(stack, strict=False)
            yield lambda cypher: ladybug.execute(connection, cypher, {})[1]
    except RuntimeError as error:
        raise StoreError(
            f"The store {folder} cannot be upgraded, and is as it was: "
            f"{ladybug.explained(str(error))}"
        ) from error


def _sync(folder: Path) -> None:
    """The new file's name must be on disk before the old files go."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
