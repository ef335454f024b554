"""The property graph in Neo4j, where other programs read it too.

Only committed records enter it. A small commit updates it in the same transaction. A large one does
so afterwards, in steps that any process can go on with.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import neo4j.graph
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

from scenebase.schema import ScenebaseError
from scenebase.store import state
from scenebase.store.batch import Batch
from scenebase.store.bodies import unpack
from scenebase.store.engines.base import Rows, StoreError
from scenebase.store.graph import schema
from scenebase.store.graph.schema import Columns, GraphRows, LinkTable, NodeTable
from scenebase.store.graph.updating import Difference, apply
from scenebase.store.snapshot import Snapshot
from scenebase.store.state import Publication, State
from scenebase.store.tables import TABLES
from scenebase.store.visible import Shared, VisibleRows
from scenebase.support.deadline import DeadlineExceeded
from scenebase.support.progress import progress

if TYPE_CHECKING:
    from scenebase.store.engines.neo4j import Neo4jEngine, Statements

_THINGS = (schema.NODE, schema.ABSENT)
# Things are reached from their graph, so their ids need no index, which would slow every load.
GRAPH_INDEXES = [
    *((table.label, (table.key,)) for table in schema.NODE_TABLES if table not in _THINGS),
    (schema.GRAPH.label, ("document",)),
    (schema.GRAPH.label, ("source",)),
    (schema.NODE.label, ("name",)),
]
DOCUMENTS_IN_A_STEP = 1000
_STEP_SIZE = 80_000
_FEW_DOCUMENTS = 100


class Neo4jGraph:
    def __init__(self, engine: "Neo4jEngine") -> None:
        self._engine = engine
        self._changed: tuple[tuple[int, int], list[str]] = ((0, 0), [])

    @cached_property
    def _shared(self) -> Shared:
        return Shared.of(self._engine, state.current(self._engine))

    def commit(self) -> int | None:
        return state.current(self._engine).published

    def catch_up(self) -> None:
        self._publish(is_writer=True)

    def finish_interrupted(self) -> None:
        """Complete the work of a process that was killed, and leave that of a live one to it."""
        self._publish(is_writer=False)

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> tuple[list[str], Rows]:
        try:
            names, rows = self._engine.fetch(cypher, parameters)
        except TypeError as error:
            raise ScenebaseError(f"A parameter cannot be sent: {error}.") from error
        except (DriverError, Neo4jError) as error:
            explained = self._engine.explained(error)
            is_ours = isinstance(error, AuthError) or isinstance(explained, DeadlineExceeded)
            if isinstance(error, ClientError) and not is_ours:
                raise ScenebaseError(f"The query failed: {error.message}") from error
            raise explained from error
        return names, _plain(rows)

    def after_batch(self, batch: Batch) -> None:
        """Nothing enters the graph before it is committed."""

    def in_commit(self, transaction: "Statements", now: State, batch: Batch | None) -> bool:
        def read(model: type, ids: Sequence[int]) -> list[Any]:
            assert batch
            bodies = {batch.absolute(row[0]): row[-1] for row in batch.added[TABLES[model]]}
            return [unpack(bodies[row], model) for row in ids]

        if batch is None or now.published != now.commit - 1:
            return False
        if (difference := Difference.of_batch(batch)).size > _STEP_SIZE:
            return False
        apply(_Writer(transaction), difference, read)
        now.published = now.commit
        return True

    def after_write(self, write: int | None, documents: int | None) -> None:
        # The commit stands whatever happens now, and whoever comes next will finish this.
        with suppress(ScenebaseError):
            if documents is not None:
                self._publish(is_writer=documents > _FEW_DOCUMENTS)

    def maintain(self, *, thorough: bool) -> None:
        self.finish_interrupted()

    def _publish(self, *, is_writer: bool) -> None:
        now = state.current(self._engine)
        wanted, writer_steps = now.commit, now.publication and now.publication.writer_steps
        if now.published == wanted:
            return
        with progress(label="Writing the graph", unit="documents") as bar:
            while True:
                now, done, bar.total = state.update(
                    self._engine, lambda tx, now: self._step(tx, now, is_writer)
                )
                bar.update(done - bar.n)
                steps = now.publication and now.publication.writer_steps
                if (
                    now.published == now.commit
                    or not is_writer
                    and (steps or 0) > (writer_steps or 0)
                ):
                    return

    def _step(self, transaction: Any, now: State, is_writer: bool) -> tuple[State, int, int]:
        """Returns the state, and how many documents are done of how many."""
        if now.published == now.commit:
            return now, 0, 0
        seen = VisibleRows(self._shared, now, reader=transaction)
        current = now.publication = now.publication or Publication(now.commit)
        current.writer_steps += is_writer
        keys = self._changed_keys(seen, now.published, current.until)
        start = bisect_right(keys, current.after)
        some, writer = keys[start : start + DOCUMENTS_IN_A_STEP], _Writer(transaction)
        difference = Difference.of_documents(writer, seen, some)
        unfinished = difference.shorten(_STEP_SIZE)
        apply(writer, difference, seen.records)
        if unfinished:
            return now, start, len(keys)
        if start + len(some) < len(keys):
            current.after = some[-1]
        else:
            now.published, now.publication = current.until, None
        return now, start + len(some), len(keys)

    def _changed_keys(self, seen: VisibleRows, published: int | None, until: int) -> list[str]:
        """At least the documents that changed up to `until`, in order."""
        span = (-1 if published is None else published, until)
        if self._changed[0] != span:
            changed = None if published is None else seen.changed_since(published)
            self._changed = (
                span,
                sorted(Snapshot(seen).document_keys() if changed is None else changed),
            )
        return self._changed[1]


class _Writer:
    """Gathers rows, and creates them in one statement. Links find their nodes by position."""

    def __init__(self, transaction: "Statements") -> None:
        self.run = transaction.run
        self._rows: GraphRows = {}

    def add(self, new: GraphRows) -> None:
        for table, columns in new.items():
            held = self._rows.setdefault(table, {name: [] for name in columns})
            for name, values in columns.items():
                held[name] += values

    def update(self, table: NodeTable, columns: Columns) -> None:
        self.run(
            f"{_each('r', table.key)} MATCH (n:{table.label} {{{table.key}: $r_{table.key}[i]}}) "
            f"SET n = {_properties('r', table.types)} {_fields('r', table)}",
            **{f"r_{name}": values for name, values in columns.items()},
        )

    def flush(self) -> None:
        links = [table for table in schema.LINK_TABLES if table in self._rows]
        clauses: list[str] = []
        parameters: dict[str, Any] = {}
        positions: dict[NodeTable, dict[Any, int]] = {}
        for table in schema.NODE_TABLES:
            name, own = _variable(table), self._rows.get(table)
            at = positions[table] = {key: n for n, key in enumerate(own[table.key] if own else ())}
            ends = (
                {key for link in links for key in self._ends(link, table)}
                if table not in _THINGS
                else ()
            )
            parts = []
            if own:
                parameters |= {f"{name}_{column}": values for column, values in own.items()}
                parts.append(
                    f"{_each(name, table.key)} CREATE (n:{table.label} "
                    f"{_properties(name, table.types)}) {_fields(name, table)}"
                )
            if stored := [key for key in ends if key not in at]:
                at |= {key: n for n, key in enumerate(stored, len(at))}
                parameters[f"{name}_stored"] = stored
                parts.append(
                    f"UNWIND ${name}_stored AS key MATCH (n:{table.label} {{{table.key}: key}})"
                )
            lists = [f"{name}{number}" for number in range(len(parts))]
            clauses += [
                f"CALL () {{ {part} RETURN collect(n) AS {made} }}"
                for part, made in zip(parts, lists, strict=True)
            ]
            if lists:
                clauses.append(f"WITH *, {' + '.join(lists)} AS {name}")
        for link in links:
            name = f"link{schema.LINK_TABLES.index(link)}"
            columns = self._rows[link]
            for end, nodes in (("start", link.start), ("end", link.end)):
                columns[end] = list(map(positions[nodes].__getitem__, columns[end]))
            parameters |= {f"{name}_{column}": values for column, values in columns.items()}
            start, end = _variable(link.start), _variable(link.end)
            clauses.append(
                f"CALL ({', '.join({start: 0, end: 0})}) {{ {_each(name, 'start')} "
                f"WITH i, {start}[${name}_start[i]] AS a, {end}[${name}_end[i]] AS b "
                f"CREATE (a)-[:{link.label} {_properties(name, link.properties)}]->(b) }}"
            )
        sizes = {f"size({_variable(table)})": len(at) for table, at in positions.items() if at}
        if sizes:
            [found] = self.run(f"{' '.join(clauses)} RETURN {', '.join(sizes)}", **parameters)
            if found != list(sizes.values()):
                raise StoreError(
                    "Another program has changed the nodes of this store's graph in Neo4j. "
                    "Back the store up, and restore it under a new prefix."
                )
        self._rows = {}

    def _ends(self, link: LinkTable, table: NodeTable) -> list[Any]:
        columns = self._rows[link]
        return (columns["start"] if link.start is table else []) + (
            columns["end"] if link.end is table else []
        )


def _variable(table: NodeTable) -> str:
    return f"{table.label.removeprefix('Sb').lower()}s"


def _each(rows: str, column: str) -> str:
    return f"UNWIND range(0, size(${rows}_{column}) - 1) AS i"


def _properties(rows: str, types: dict[str, str]) -> str:
    names = (name for name, kind in types.items() if kind != "MAP")
    return "{" + ", ".join(f"{name}: ${rows}_{name}[i]" for name in names) + "}"


def _fields(rows: str, table: NodeTable) -> str:
    return f"SET n += ${rows}_fields[i]" if table is schema.DOCUMENT else ""


def _plain(value: Any) -> Any:
    """Nodes and relationships as their properties, and a path as a list of those."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict | neo4j.graph.Entity):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, neo4j.graph.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(each for step in steps for each in step)])
    return value.to_native() if hasattr(value, "to_native") else str(value)
