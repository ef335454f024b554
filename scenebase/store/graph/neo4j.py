"""The property graph in Neo4j, where other programs read it too.

Only committed records enter it. A small commit updates it in the same transaction. A large one does
so afterwards, in steps that any process can go on with.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import neo4j.graph
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

from scenebase.schema import ScenebaseError
from scenebase.store import state
from scenebase.store.batch import Batch
from scenebase.store.bodies import unpack
from scenebase.store.engines.base import InCommit, Rows, pairs
from scenebase.store.graph import schema
from scenebase.store.graph.schema import Columns, GraphRows, GraphTable, LinkTable, NodeTable
from scenebase.store.graph.updating import OF_GRAPHS, Difference, apply
from scenebase.store.snapshot import Snapshot
from scenebase.store.state import Publication, State
from scenebase.store.tables import GRAPHS, TABLES, Table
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
DOCUMENTS_IN_A_STEP = 300
_STEP_SIZE = 25_000
_FEW_DOCUMENTS = 100
_ENDS = ("start", "end")
_BY_KEY = re.compile(r"MATCH \((\w+:\w+) \{(\w+): [^}]+\}\)(?:-\[:\w+\]->\(\w+:\w+\))?")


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
        except (TypeError, ValueError, OverflowError) as error:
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

    def for_commit(self, batch: Batch | None) -> InCommit:
        if batch is None or Difference.of_batch(batch).size > _STEP_SIZE:
            return lambda *_: False
        # All writers wait while one commits, so the graphs' rows are made beforehand.
        records, new, senses = _BatchRecords(batch), {}, set()
        if ids := sorted(Difference.of_batch(batch).added_graphs):
            from scenebase.store.graph.graphs import graph_rows, synsets_in

            made = graph_rows(ids, records.bodies(GRAPHS, ids))
            new, senses = {table: _listed(made[table]) for table in made}, synsets_in(made)

        def in_commit(transaction: Any, now: State) -> bool:
            if now.published != now.commit - 1:
                return False
            writer, difference = _Writer(transaction), Difference.of_batch(batch)
            writer.add({table: _absolute(table, new[table], batch) for table in new})
            difference.added_graphs.clear()
            apply(writer, difference, records, senses=senses)
            now.published = now.commit
            return True

        return in_commit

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
        apply(writer, difference, seen)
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


class _BatchRecords:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    def bodies(self, table: Table, ids: Sequence[int]) -> list[bytes]:
        by_id = {self._batch.absolute(row[0]): row[-1] for row in self._batch.added[table]}
        return [by_id[row] for row in ids]

    def records(self, model: type[Any], ids: Sequence[int]) -> list[Any]:
        return [unpack(body, model) for body in self.bodies(TABLES[model], ids)]


def _listed(columns: Columns) -> Columns:
    return {name: v if isinstance(v, list) else v.to_pylist() for name, v in columns.items()}


def _absolute(table: GraphTable, columns: Columns, batch: Batch) -> Columns:
    ids = [name for name in ("id", *_ENDS) if table.types.get(name) == "INT64"]
    return columns | {name: list(map(batch.absolute, columns[name])) for name in ids}


class _Writer:
    """Each statement has one fixed form, so that Neo4j can keep its plan."""

    def __init__(self, transaction: "Statements") -> None:
        self._transaction = transaction
        self._rows: GraphRows = {}

    def run(self, cypher: str, /, **parameters: Any) -> Rows:
        return self._transaction.run(_hinted(cypher), **parameters)

    def change(self, cypher: str, /, **parameters: Any) -> None:
        self._transaction.queue(_hinted(cypher), **parameters)

    def add(self, new: GraphRows) -> None:
        for table, columns in new.items():
            held = self._rows.setdefault(table, {name: [] for name in columns})
            for name, values in _listed(columns).items():
                held[name] += values

    def update(self, table: NodeTable, columns: Columns) -> None:
        self.change(
            f"{_each(table.key)} {_match('n', table, f'${table.key}[i]')} "
            f"SET n = {_properties(table.types)} {_fields(table)}",
            **columns,
        )

    def empty_graphs(self, ids: list[int]) -> set[str]:
        senses = f"{OF_GRAPHS} MATCH (g)-[:HAS_NODE]->()-[:SENSE]->(s) RETURN DISTINCT s.id"
        used = {row[0] for row in self.run(senses, keys=ids)}
        self.change(f"{OF_GRAPHS} MATCH (g)-[:HAS_NODE|HAS_ABSENT]->(n) DETACH DELETE n", keys=ids)
        return used

    def flush(self) -> None:
        rows, self._rows = self._rows, {}
        for table in (schema.DOCUMENT, schema.SYNSET):
            if table in rows:
                create = f"CREATE (n:{table.label} {_properties(table.types)}) {_fields(table)}"
                self.change(f"{_each(table.key)} {create}", **rows[table])
        for link in (schema.HAS_PICTURE, schema.HAS_TEXT, schema.HAS_GRAPH):
            if link in rows:
                self.change(_create_ends(link), holders=_holders(rows[link]), **rows[link.end])
        for link in (schema.DESCRIBES, schema.HYPERNYM):
            if link in rows:
                ends = f"{_match('a', link.start, '$start[i]')} {_match('b', link.end, '$end[i]')}"
                self.change(
                    f"{_each('start')} {ends} CREATE (a)-[:{link.label}]->(b)", **rows[link]
                )
        denied = [rows[link] for link in schema.DENIED.values() if link in rows]
        wanted = {node for columns in denied for node in [*columns["start"], *columns["end"]]}
        found = self._add_nodes(rows, wanted) | self._add_absent(rows)
        for columns in denied:
            self.change(
                f"{_each('id')} MATCH (a) WHERE elementId(a) = $start[i] "
                "MATCH (b) WHERE elementId(b) = $end[i] "
                f"CREATE (a)-[:SbDenied {_properties(schema.EDGE.properties)}]->(b)",
                **columns | {end: [found[node] for node in columns[end]] for end in _ENDS},
            )

    def _add_nodes(self, rows: GraphRows, wanted: set[int]) -> dict[int, str]:
        """Edges and senses find the new nodes by their position in a list, with no index.

        Returns Neo4j's own ids of the nodes that are `wanted`.
        """
        if not (nodes := rows.get(schema.NODE)):
            return {}
        at = {node: position for position, node in enumerate(nodes["id"])}
        edges = rows.get(schema.EDGE) or {name: [] for name in schema.EDGE.types}
        edges |= {end: list(map(at.__getitem__, edges[end])) for end in _ENDS}
        senses = defaultdict(list)
        if links := rows.get(schema.SENSE):
            for node, synset in zip(links["start"], links["end"], strict=True):
                senses[synset].append(at[node])
        create = (
            f"{_create_ends(schema.HAS_NODE)} WITH collect(n) AS made "
            f"CALL (made) {{ {_each('edge_id')} "
            "WITH i, made[$edge_start[i]] AS a, made[$edge_end[i]] AS b "
            f"CREATE (a)-[:SbEdge {_properties(schema.EDGE.properties, 'edge_')}]->(b) }} "
            f"CALL (made) {{ UNWIND $senses AS sense {_match('s', schema.SYNSET, 'sense[0]')} "
            "UNWIND sense[1] AS i WITH s, made[i] AS a CREATE (a)-[:SENSE]->(s) }"
        )
        given = nodes | {f"edge_{name}": values for name, values in edges.items()}
        given["holders"] = _holders(rows[schema.HAS_NODE])
        given["senses"] = [list(pair) for pair in senses.items()]
        if not (places := [at[node] for node in wanted if node in at]):
            self.change(create, **given)
            return {}
        ids = "RETURN [i IN $wanted | [$id[i], elementId(made[i])]]"
        return pairs(self.run(f"{create} {ids}", wanted=places, **given)[0][0])

    def _add_absent(self, rows: GraphRows) -> dict[int, str]:
        if schema.ABSENT not in rows:
            return {}
        create = f"{_create_ends(schema.HAS_ABSENT)} RETURN n.id, elementId(n)"
        return pairs(
            self.run(create, holders=_holders(rows[schema.HAS_ABSENT]), **rows[schema.ABSENT])
        )


@lru_cache(128)
def _hinted(cypher: str) -> str:
    """Without hints, Neo4j keeps to the scan that it planned while the graph was small."""
    return _BY_KEY.sub(r"\g<0> USING INDEX SEEK \1(\2)", cypher)


def _create_ends(link: LinkTable) -> str:
    """Creates a link's end nodes, each with its link from one of the `$holders`."""
    return (
        f"UNWIND $holders AS holder {_match('h', link.start, 'holder[0]')} "
        "UNWIND range(holder[1], holder[2]) AS i "
        f"CREATE (h)-[:{link.label}]->(n:{link.end.label} {_properties(link.end.types)})"
    )


def _holders(links: Columns) -> Rows:
    """Each run of links from one node: its key, and the first and last position."""
    runs: Rows = []
    for key, run in groupby(links["start"]):
        first = runs[-1][2] + 1 if runs else 0
        runs.append([key, first, first + len(list(run)) - 1])
    return runs


def _match(variable: str, table: NodeTable, key: str) -> str:
    return f"MATCH ({variable}:{table.label} {{{table.key}: {key}}})"


def _each(column: str) -> str:
    return f"UNWIND range(0, size(${column}) - 1) AS i"


def _properties(types: dict[str, str], prefix: str = "") -> str:
    names = (name for name, kind in types.items() if kind != "MAP")
    return "{" + ", ".join(f"{name}: ${prefix}{name}[i]" for name in names) + "}"


def _fields(table: NodeTable) -> str:
    return "SET n += $fields[i]" if table is schema.DOCUMENT else ""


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
