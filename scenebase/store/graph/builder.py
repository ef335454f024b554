"""The process that writes an embedded store's next graph file: `python -m ... FOLDER`.

It reads lines of JSON. A list of [id, size] names graphs of a write that is still going on, whose
rows it prepares meanwhile. `null` makes it write the file, at the latest commit. It stops when its
input ends. It prints `progress DONE TOTAL`, of preparing rows and then of copying them, and at last
`commit NUMBER`, or else what went wrong.
"""

import gc
import json
import os
import queue
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.parquet

from scenebase.schema import Document, ScenebaseError
from scenebase.schema.fields import field_text
from scenebase.store import state
from scenebase.store.engines.base import Rows
from scenebase.store.engines.embedded import EmbeddedEngine
from scenebase.store.graph import rows, schema
from scenebase.store.graph.graphs import graph_rows, synsets_in
from scenebase.store.graph.ladybug import Stamp, connected, execute, open_database
from scenebase.store.graph.schema import Columns, GraphRows, GraphTable, LinkTable, NodeTable
from scenebase.store.graph.updating import OF_GRAPHS, Difference, apply, graph_groups
from scenebase.store.tables import DOCUMENTS, GRAPHS
from scenebase.store.visible import Shared, VisibleRows
from scenebase.support.allocator import keep_freed_memory, release_freed_memory
from scenebase.support.batching import batched
from scenebase.support.threads import thread_count

# Deleting is slow, and frees no space, so past this share of the graph it is made anew.
_MOST_CHANGED = 0.1
_MOST_FIELD_COLUMNS = 100
# COPY can spill to disk, but not the links to synsets: so few nodes are a single partition.
_BYTES_PER_NODE = 75
_DRAFTS = "graph.draft-"
_TYPES = {bool: "BOOL", int: "INT64", float: "DOUBLE", list: "STRING[]", str: "STRING"}


class _Part:
    """Rows in Parquet files, which wait on disk so that each table takes one COPY."""

    def __init__(self, folder: Path, new: GraphRows, types: "_FieldTypes | None" = None) -> None:
        self.senses = list(map(sys.intern, synsets_in(new)))
        self.files: dict[GraphTable, Path] = {}
        self.sizes: dict[GraphTable, int] = {}
        for table, columns in new.items():
            self.files[table] = folder / _new_name()
            arrow = _arrow(table, columns, types)
            self.sizes[table] = len(arrow)
            pyarrow.parquet.write_table(
                arrow, self.files[table], write_statistics=False, use_dictionary=_REPETITIVE
            )


_REPETITIVE = ["name", "synset", "label", "attributes.list.element", "tag"]
_FieldTypes = dict[str, str]
"""The fields that have a column in the table of documents. All others share the map `fields`."""


def _new_name() -> str:
    """Of a file in the working folder, so that no path has to be quoted in a query."""
    return f"{os.urandom(8).hex()}.parquet"


def _arrow(table: GraphTable, columns: Columns, field_types: _FieldTypes | None) -> Any:
    kinds = table.types
    if table is schema.DOCUMENT and field_types:
        kinds, fields = kinds | field_types, columns["fields"]
        columns = columns | {
            name: [_as(kind, each.get(name)) for each in fields]
            for name, kind in field_types.items()
        }
        columns["fields"] = [
            {name: field_text(value) for name, value in each.items() if name not in field_types}
            or None
            for each in fields
        ]
    types = {"STRING": pa.string(), "INT64": pa.int64(), "DOUBLE": pa.float64(), "BOOL": pa.bool_()}
    types |= {"STRING[]": pa.list_(pa.string()), "MAP": pa.map_(pa.string(), pa.string())}
    arrays = [columns[name] for name in kinds]
    return pa.table(arrays, schema=pa.schema({name: types[kind] for name, kind in kinds.items()}))


def _as(kind: str, value: Any) -> Any:
    if value is None:
        return None
    if kind == "STRING[]":
        return value if isinstance(value, list) else [field_text(value)]
    return field_text(value) if kind == "STRING" else float(value) if kind == "DOUBLE" else value


def _widened(types: _FieldTypes, seen: VisibleRows, difference: Difference) -> _FieldTypes:
    """The columns that also fit the new and changed documents."""
    types = dict(types)
    for ids in batched([*difference.added[DOCUMENTS], *difference.updated[DOCUMENTS]], 10_000):
        found = {
            (name, _TYPES[type(value)]): None
            for document in seen.records(Document, ids)
            for name, value in rows.properties_of(document).items()
        }
        for name, kind in found:
            if name in types or len(types) < _MOST_FIELD_COLUMNS:
                both = {kind, types.get(name, kind)}
                wider = "STRING[]" if "STRING[]" in both else "STRING"
                types[name] = kind if len(both) == 1 else "DOUBLE" if both == _NUMBERS else wider
    return types


_NUMBERS = {"INT64", "DOUBLE"}


class _Writer:
    def __init__(self, connection: Any, folder: Path) -> None:
        self.field_types: _FieldTypes = {}
        self.parts: list[_Part] = []
        self._connection, self._folder = connection, folder

    def run(self, cypher: str, /, **parameters: Any) -> Rows:
        return execute(self._connection, cypher, parameters)[1]

    def change(self, cypher: str, /, **parameters: Any) -> None:
        self.run(cypher, **parameters)

    def create_tables(self) -> None:
        self.run("BEGIN TRANSACTION")
        self.run("CREATE NODE TABLE SbState(id INT64 PRIMARY KEY, json STRING)")
        for node in schema.NODE_TABLES:
            self.run(
                f"CREATE NODE TABLE {node.label}({_declared(node.types)}, PRIMARY KEY({node.key}))"
            )
        for label, properties in {
            link.label: link.properties for link in schema.LINK_TABLES
        }.items():
            pairs = [link for link in schema.LINK_TABLES if link.label == label]
            ends = [f"FROM {link.start.label} TO {link.end.label}" for link in pairs]
            declared = ", ".join([*ends, _declared(properties)] if properties else ends)
            self.run(f"CREATE REL TABLE {label}({declared})")
        self.run("COMMIT")

    def stored_field_types(self) -> _FieldTypes:
        described = self.run(f"CALL table_info('{schema.DOCUMENT.label}') RETURN name, type")
        return {name: kind for name, kind in described if name not in schema.DOCUMENT.types}

    def add_fields(self, types: _FieldTypes) -> None:
        stored = self.stored_field_types()
        for name, kind in types.items():
            if name not in stored:
                self.run(f"ALTER TABLE {schema.DOCUMENT.label} ADD `{name}` {kind}")
        self.field_types = types

    def add(self, new: GraphRows) -> None:
        self.parts.append(_Part(self._folder, new, self.field_types))

    def update(self, table: NodeTable, columns: Columns) -> None:
        arrow = _arrow(table, columns, self.field_types)
        _, *names = arrow.column_names
        changes = ", ".join(f"n.`{name}` = c{at}" for at, name in enumerate(names, 1))
        numbered = arrow.rename_columns([f"c{at}" for at in range(len(names) + 1)])
        pyarrow.parquet.write_table(numbered, self._folder / (name := _new_name()))
        self.run(f"LOAD FROM '{name}' MATCH (n:{table.label} {{{table.key}: c0}}) SET {changes}")

    def empty_graphs(self, ids: list[int]) -> set[str]:
        # LadybugDB would plan a longer pattern as a join of whole tables, and run out of memory.
        for link in (schema.HAS_NODE, schema.HAS_ABSENT):
            held = f"{OF_GRAPHS}-[:{link.label}]->(n:{link.end.label}) RETURN n.id"
            if nodes := [row[0] for row in self.run(held, keys=ids)]:
                by_id = f"UNWIND $keys AS wanted MATCH (n:{link.end.label} {{id: wanted}})"
                self.run(f"{by_id} DETACH DELETE n", keys=nodes)
        return {row[0] for row in self.run("MATCH (s:SbSynset) RETURN s.id")}

    def flush(self) -> None:
        # Otherwise what each COPY frees would add up.
        keep_freed_memory(largest_block=1 << 20, total=1 << 24)
        pa.default_memory_pool().release_unused()
        release_freed_memory()
        done, total = 0, sum(sum(part.sizes.values()) for part in self.parts)
        tables: list[GraphTable] = [*schema.NODE_TABLES, *schema.LINK_TABLES]
        for table in tables:
            if files := [part.files[table] for part in self.parts if table in part.files]:
                print("progress", done, total, flush=True)
                ends = ""
                if isinstance(table, LinkTable):
                    ends = f"(from = '{table.start.label}', to = '{table.end.label}')"
                names = json.dumps([file.name for file in files])
                self.run(f"COPY {table.label} FROM {names} {ends}")
                done += sum(part.sizes.get(table, 0) for part in self.parts)
                for file in files:
                    file.unlink()


def _declared(types: dict[str, str]) -> str:
    spelled = {"MAP": "MAP(STRING, STRING)"}
    return ", ".join(f"`{name}` {spelled.get(kind, kind)}" for name, kind in types.items())


class _Build:
    def __init__(self, engine: EmbeddedEngine, folder: Path) -> None:
        self._engine, self._folder = engine, folder
        self._shared = Shared.of(engine, state.current(engine))
        self._draft = folder / "draft.lbug"
        self._prepared: list[tuple[list[int], _Part]] = []

    def _latest(self) -> VisibleRows:
        return VisibleRows(self._shared, state.current(self._engine))

    def prepare(self, sizes: dict[int, int]) -> None:
        seen = self._latest()
        for ids in graph_groups(sizes):
            part = _Part(self._folder, graph_rows(ids, seen.bodies(GRAPHS, ids)))
            self._prepared.append((ids, part))

    def write(self) -> int:
        """Replace the graph's file, and return the commit that it holds."""
        seen, found = self._latest(), self._engine.graph.current()
        if found and found[2].commit == seen.state.commit:
            return seen.state.commit
        changed = seen.changed_since(found[2].commit) if found else None
        is_amended = False
        if found and changed is not None:
            # Making it anew needs neither a sound old file nor memory for its queries.
            with suppress(RuntimeError):
                is_amended = self._amend(seen, found[0], found[2], changed)
        if not is_amended:
            for file in self._folder.glob(f"{self._draft.name}*"):
                file.unlink()
            with self._writer(seen) as writer:
                writer.create_tables()
                difference = Difference.of_everything(seen)
                writer.add_fields(_widened({}, seen, difference))
                self._apply(writer, seen, difference, seen.state.commit)
        self._draft.replace(self._engine.graph.files[0])
        return seen.state.commit

    def _amend(self, seen: VisibleRows, file: Path, stamp: Stamp, changed: set[str]) -> bool:
        """Make the draft from a copy of the present file, unless starting anew is better."""
        shutil.copyfile(file, self._draft)
        with self._writer(seen) as writer:
            difference = Difference.of_documents(writer, seen, changed)
            redone = sum(difference.removed_graphs.values())
            redone += sum(map(len, difference.removed.values()))
            redone += sum(map(len, difference.updated.values()))
            if redone > max(_MOST_CHANGED * _size(seen), 1000):
                return False
            stored = writer.stored_field_types()
            types = _widened(stored, seen, difference)
            if not stored.items() <= types.items():
                return False
            writer.add_fields(types)
            self._apply(writer, seen, difference, stamp.built)
        return True

    def _apply(
        self, writer: _Writer, seen: VisibleRows, difference: Difference, built: int
    ) -> None:
        done = 0

        def advance(step: int) -> None:
            nonlocal done
            done += step
            print("progress", done, total, flush=True)

        # A part is of no use if the write went on to replace one of its graphs.
        prepared, self._prepared = self._prepared, []
        for ids, part in prepared:
            if all(graph_id in difference.added_graphs for graph_id in ids):
                writer.parts.append(part)
                for graph_id in ids:
                    del difference.added_graphs[graph_id]
        total = difference.size
        advance(0)
        apply(
            writer,
            difference,
            seen,
            advance,
            set().union(*(p.senses for p in writer.parts)),
        )
        # With `format`, the first release refuses the folder for the right reason.
        stamp = Stamp(seen.state.id, seen.state.commit, built)._asdict() | {"format": state.FORMAT}
        writer.run("MERGE (s:SbState {id: 0}) SET s.json = $json", json=json.dumps(stamp))
        writer.run("CHECKPOINT")

    @contextmanager
    def _writer(self, seen: VisibleRows) -> Iterator[_Writer]:
        database = open_database(
            self._draft,
            read_only=False,
            size=(256 << 20) + 16 * self._engine.size(),
            memory=(512 << 20) + _BYTES_PER_NODE * sum(n for _, n, _ in seen.state.totals.values()),
            max_num_threads=max(2, thread_count()),
        )
        with closing(database), connected(database) as connection:
            yield _Writer(connection, self._folder)


def _size(seen: VisibleRows) -> int:
    """Records, nodes and edges."""
    return sum(sum(counts) for counts in seen.state.totals.values())


@contextmanager
def _working_folder(beside: Path) -> Iterator[Path]:
    """Each is locked by its process, so that those of killed processes can be told and removed."""
    with filelock.FileLock(beside / "graph.drafts.lock"):
        for other in beside.glob(f"{_DRAFTS}*"):
            try:
                filelock.FileLock(other / "lock", blocking=False).acquire().lock.release()
                shutil.rmtree(other, ignore_errors=True)
            except filelock.Timeout:
                continue
        folder = Path(tempfile.mkdtemp(prefix=_DRAFTS, dir=beside))
        own = filelock.FileLock(folder / "lock")
        own.acquire()
    try:
        os.chdir(folder)
        yield folder
    finally:
        own.release()
        shutil.rmtree(folder, ignore_errors=True)


def _messages(folder: Path) -> Iterator[Any]:
    """A thread reads them, so that the sender never waits and its going away is noticed at once."""

    def receive() -> None:
        with open(0, "rb", closefd=False) as lines:
            for line in lines:
                inbox.put(json.loads(line))
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=receive, daemon=True).start()
    return iter(inbox.get, None)


class _NoPandas:
    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _start_arrow() -> None:
    """Arrow looks for pandas once, and importing that takes longer than a small graph does."""
    sys.meta_path.insert(0, _NoPandas())
    pa.array([0])
    del sys.meta_path[0]


def main(store: Path) -> None:
    with closing(EmbeddedEngine(store)) as engine:
        engine.open()
        home = engine.graph.files[0].parent
        with _working_folder(home) as folder:
            build = _Build(engine, folder)
            for graphs in _messages(folder):
                build.prepare(dict(graphs))
            with filelock.FileLock(home / "graph.lock"):
                print("commit", build.write(), flush=True)


if __name__ == "__main__":
    _start_arrow()
    gc.disable()
    try:
        main(Path(sys.argv[1]))
    except (ScenebaseError, RuntimeError, OSError, MemoryError) as error:
        print(" ".join(str(error).split()) or "out of memory", flush=True)
    os._exit(0)
