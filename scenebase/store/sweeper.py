"""Removes, in small transactions, the rows and files that no reader can see any more."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from scenebase.schema import Document
from scenebase.store import log, state
from scenebase.store.bodies import unpack
from scenebase.store.engines.base import Engine, Reader, Transaction
from scenebase.store.filters import KEEPS_A_PICTURE
from scenebase.store.query import Query
from scenebase.store.state import State
from scenebase.store.tables import CHANGES, COMMITS, DOCUMENTS, REVISIONS, Table, first_id
from scenebase.store.visible import GRACE_SECONDS, Shared
from scenebase.support.picture_folder import kept_name

LOGGED_COMMITS = 10_000
_ROWS_AT_ONCE = 2000
_COMMITS_AT_ONCE = 500


def sweep(shared: Shared, oldest_read: int, *, thorough: bool) -> Iterator[int]:
    """Yields the number of records removed after each step, so that a caller may stop at any.

    `oldest_read` is the earliest commit that this process still reads at.
    """
    engine, documents = shared.engine, 0
    for steps in (_sweep_abandoned(engine), _sweep_retired(engine, oldest_read)):
        for table, count in steps:
            documents += count * (table is DOCUMENTS)
            yield count
    if documents or thorough:
        _sweep_pictures(shared)
    yield from _trim_log(engine)


def _sweep_abandoned(engine: Engine) -> Iterator[tuple[Table, int]]:
    def dead(now: State) -> list[int]:
        return [write for write, lease in now.pending.items() if lease.dead]

    def fence(_: Transaction, now: State) -> list[int]:
        for write in dead(now):
            now.pending[write].abandoned = True
        return dead(now)

    def undo_retirements(write: int, transaction: Transaction, now: State) -> bool:
        """Once none is left, it forgets the write and returns False."""
        for table in REVISIONS:
            if ids := _some(transaction, table, "retired", ["r.retired = $write"], write=write):
                transaction.retire(table, ids, None)
                return True
        now.pending.pop(write, None)
        return False

    for write in state.update(engine, fence) if dead(state.current(engine)) else ():
        own = {"low": first_id(write), "high": first_id(write + 1)}
        for table in (*REVISIONS, CHANGES):
            yield from _remove(engine, table, "id", ["r.id >= $low", "r.id < $high"], **own)
        while state.update(engine, partial(undo_retirements, write)):
            yield CHANGES, 0


def _sweep_retired(engine: Engine, oldest_read: int) -> Iterator[tuple[Table, int]]:
    def raise_mark(mark: str, commit: int, _: Transaction, now: State) -> None:
        setattr(now, mark, max(getattr(now, mark), commit))

    while (now := state.current(engine)).cleared < now.last_removal:
        where = ["r.id > $after", "r.id <= $until", "r.at <= $before", "r.retires = 1"]
        bounds = {
            "after": now.cleared,
            "until": min([oldest_read, *(each.base for each in now.pending.values() if each.live)]),
            "before": int(time.time()) - (0 if engine.is_alone() else GRACE_SECONDS),
        }
        query = Query(COMMITS, "r.id, r.created", "id", where, bounds, "id", _COMMITS_AT_ONCE)
        if not (commits := engine.select(query)):
            return
        last, writes = commits[-1][0], [write for _, write in commits]
        state.update(engine, partial(raise_mark, "swept", last))
        # Documents last, so that a sweep which is cut short still comes to their pictures.
        for table in reversed(REVISIONS):
            yield from _remove(engine, table, "retired", ["r.retired IN $writes"], writes=writes)
        state.update(engine, partial(raise_mark, "cleared", last))


def _sweep_pictures(shared: Shared) -> None:
    """Mark and sweep: a kept picture goes when no row, visible or hidden, refers to it."""

    def remove(_: Transaction, now: State) -> None:
        # A write saves its pictures under its lease, before it stores the rows that name them.
        if now.last_write == before.last_write and not is_busy(now):
            for file in unused.values():
                file.unlink(missing_ok=True)

    def is_busy(now: State) -> bool:
        return any(lease.live and not lease.resumable for lease in now.pending.values())

    before = state.current(shared.engine)
    unused = {} if is_busy(before) else {file.name: file for file in shared.pictures.stored()}
    where = ["r.id > $after", "r.facets CONTAINS $facet"]
    bound: dict[str, Any] = {"after": 0, "facet": KEEPS_A_PICTURE}
    query = Query(DOCUMENTS, "r.id, r.body", "id", where, bound, "id", _ROWS_AT_ONCE)
    while unused and (rows := shared.engine.select(query)):
        for _, body in rows:
            for picture in unpack(body, Document).pictures:
                unused.pop(kept_name(picture) or "", None)
        bound["after"] = rows[-1][0]
    if unused:
        state.update(shared.engine, remove)


def _trim_log(engine: Engine) -> Iterator[int]:
    def advance(_: Transaction, now: State) -> None:
        now.log_start = max(now.log_start, until)

    def trim(transaction: Transaction, now: State) -> int:
        # A commit stays listed until what it hid has been removed.
        where = ["r.id <= $until", "(r.id <= $cleared OR r.retires = 0)"]
        marks = {"until": now.log_start, "cleared": now.cleared}
        query = Query(COMMITS, "r.id, r.created", "id", where, marks, limit=_COMMITS_AT_ONCE)
        if commits := transaction.select(query):
            transaction.delete(CHANGES, log.change_ids(transaction, [row[1] for row in commits]))
            transaction.delete(COMMITS, [row[0] for row in commits])
        return len(commits)

    now = state.current(engine)
    needed = [each.base for each in now.pending.values()]
    until = min([now.commit - LOGGED_COMMITS, *needed, *filter(None, [now.published])])
    if until - now.log_start >= _COMMITS_AT_ONCE:
        state.update(engine, advance)
        while state.update(engine, trim):
            yield 0


def _some(reader: Reader, table: Table, index: str, where: list[str], **bound: Any) -> list[int]:
    query = Query(table, "r.id", index, where, bound, limit=_ROWS_AT_ONCE)
    return [row[0] for row in reader.select(query)]


def _remove(
    engine: Engine, table: Table, index: str, where: list[str], **bound: Any
) -> Iterator[tuple[Table, int]]:
    def delete(ids: list[int], transaction: Transaction, _: State) -> None:
        transaction.delete(table, ids)

    while ids := _some(engine, table, index, where, **bound):
        state.update(engine, partial(delete, ids))
        yield table, len(ids)
