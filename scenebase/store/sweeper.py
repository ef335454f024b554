"""Removes, in small transactions, the rows that no reader can see any more."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from scenebase.store import state
from scenebase.store.elements import element_ids
from scenebase.store.engines.base import Engine, Transaction
from scenebase.store.snapshot import GRACE_SECONDS
from scenebase.store.state import State
from scenebase.store.tables import CHANGES, COMMITS, GRAPHS, NODES, REVISIONS, Table, id_range

LOGGED_COMMITS = 10_000
_ROWS_AT_ONCE = 500
_COMMITS_AT_ONCE = 200


def sweep(engine: Engine, oldest_read: int) -> Iterator[int]:
    """Yields the number of records removed after each step, so that a caller may stop at any.

    `oldest_read` is the earliest commit that this process still reads at.
    """
    yield from _sweep_abandoned(engine)
    yield from _sweep_retired(engine, oldest_read)
    yield from _trim_log(engine)


def _sweep_abandoned(engine: Engine) -> Iterator[int]:
    def dead(now: State) -> list[int]:
        return [work for work, lease in now.pending.items() if lease.dead]

    def fence(_: Transaction, now: State) -> list[int]:
        for work in dead(now):
            now.pending[work].abandoned = True
        return dead(now)

    def forget(work: int, transaction: Transaction, now: State) -> None:
        for table in REVISIONS:
            transaction.run(
                f"MATCH (r:{table.label}) WHERE r.retired = $work SET r.retired = NULL", work=work
            )
        now.pending.pop(work, None)

    for work in state.update(engine, fence) if dead(state.current(engine)) else ():
        low, high = id_range(work)
        for table in (*REVISIONS, CHANGES):
            yield from _remove(engine, table, "r.id >= $low AND r.id < $high", low=low, high=high)
        engine.drop_bodies([(low, high)])
        state.update(engine, partial(forget, work))


def _sweep_retired(engine: Engine, oldest_read: int) -> Iterator[int]:
    def raise_mark(mark: str, commit: int, _: Transaction, now: State) -> None:
        setattr(now, mark, max(getattr(now, mark), commit))

    while True:
        now = state.current(engine)
        commits = engine.read(
            "MATCH (c:SbCommit) WHERE c.id > $after AND c.id <= $until AND c.at <= $before "
            "AND c.retires RETURN c.id AS id, c.work ORDER BY id LIMIT $limit",
            after=now.cleared,
            until=min([oldest_read, *(each.base for each in now.pending.values() if each.live)]),
            before=int(time.time()) - (0 if engine.exclusive else GRACE_SECONDS),
            limit=_COMMITS_AT_ONCE,
        )
        if not commits:
            return
        last, works = commits[-1][0], [work for _, work in commits]
        state.update(engine, partial(raise_mark, "swept", last))
        for table in REVISIONS:
            yield from _remove(engine, table, "r.retired IN $works", works=works)
        state.update(engine, partial(raise_mark, "cleared", last))


def _trim_log(engine: Engine) -> Iterator[int]:
    def advance(_: Transaction, now: State) -> None:
        now.log_start = max(now.log_start, until)

    now = state.current(engine)
    until = min([now.commit - LOGGED_COMMITS, *(each.base for each in now.pending.values())])
    if until - now.log_start >= _COMMITS_AT_ONCE:
        state.update(engine, advance)
        now.log_start = until
    # A commit stays listed until what it hid has been removed.
    old = "MATCH (c:SbCommit) WHERE c.id <= $until AND (c.id <= $cleared OR NOT c.retires)"
    marks = {"until": now.log_start, "cleared": now.cleared}
    while now.log_start and (
        rows := engine.read(f"{old} RETURN c.id, c.work LIMIT {_COMMITS_AT_ONCE}", **marks)
    ):
        yield from _remove(engine, CHANGES, "r.work IN $works", works=[row[1] for row in rows])
        state.update(engine, partial(_delete, {COMMITS: [row[0] for row in rows]}))


def _remove(engine: Engine, table: Table, condition: str, **parameters: Any) -> Iterator[int]:
    nodes = "r.nodes" if table is GRAPHS else "0"
    query = f"MATCH (r:{table.label}) WHERE {condition} RETURN r.id, {nodes} LIMIT {_ROWS_AT_ONCE}"
    while rows := engine.read(query, **parameters):
        parts = [node for row, count in rows for node in element_ids(row, count)]
        state.update(engine, partial(_delete, {NODES: parts, table: [r[0] for r in rows]}))
        engine.drop_bodies([(row, row + 1) for row, _ in rows])
        yield len(rows)


def _delete(ids_by_table: dict[Table, list[int]], transaction: Transaction, _: State) -> None:
    for table, ids in ids_by_table.items():
        if ids:
            transaction.run(
                f"UNWIND $ids AS id {table.seek('r', 'id', 'id')} DETACH DELETE r", ids=ids
            )
