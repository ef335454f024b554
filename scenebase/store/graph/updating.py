"""Brings the property graph into line with the records. The same steps serve both engines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from scenebase.schema import Document, Text
from scenebase.store.batch import Batch
from scenebase.store.engines.base import Rows, pairs
from scenebase.store.filters import Filter
from scenebase.store.graph import rows, schema
from scenebase.store.graph.schema import Columns, GraphRows, NodeTable
from scenebase.store.tables import DOCUMENTS, GRAPHS, TABLES, TEXTS, Table
from scenebase.store.visible import EVERYTHING, VisibleRows
from scenebase.support.batching import batched


class Records(Protocol):
    def records(self, model: type[Any], ids: Sequence[int]) -> list[Any]: ...

    def bodies(self, table: Table, ids: Sequence[int]) -> list[bytes]: ...


_KEYS_AT_ONCE = 20_000
_RECORDS_AT_ONCE = 10_000
_ELEMENTS_AT_ONCE = 100_000
# Keep each pattern in one MATCH, with labels: split and unlabelled, LadybugDB repeats some rows
# in place of others.
_OF_DOCUMENTS = "UNWIND $keys AS wanted MATCH (d:SbDocument {key: wanted})"
_HELD = {
    DOCUMENTS: f"{_OF_DOCUMENTS} RETURN d.key, d.revision",
    TEXTS: f"{_OF_DOCUMENTS}-[:HAS_TEXT]->(t:SbText) RETURN t.key, t.revision",
    GRAPHS: f"{_OF_DOCUMENTS}-[:HAS_GRAPH]->(g:SbGraph) RETURN g.id, 1 + g.nodes + g.edges",
}
OF_GRAPHS = "UNWIND $keys AS wanted MATCH (g:SbGraph {id: wanted})"
_DELETE_PICTURES = f"{_OF_DOCUMENTS}-[:HAS_PICTURE]->(p:SbPicture) DETACH DELETE p"
_OF_SYNSETS = "UNWIND $keys AS wanted MATCH (s:SbSynset {id: wanted})"


class GraphWriter(Protocol):
    def run(self, cypher: str, /, **parameters: Any) -> Rows: ...

    def change(self, cypher: str, /, **parameters: Any) -> None:
        """Run a statement that has no result."""

    def add(self, new: GraphRows) -> None:
        """Links may end at nodes that are added later, but before `flush`."""

    def update(self, table: NodeTable, columns: Columns) -> None:
        """Replace the properties of the nodes that have these keys."""

    def empty_graphs(self, ids: list[int]) -> set[str]:
        """Delete the nodes of these graphs; returns at least the synsets that lost a use."""

    def flush(self) -> None: ...


@dataclass
class Difference:
    """What the graph lacks, has in another revision, and has too much."""

    added: dict[Table, list[int]] = field(default_factory=lambda: defaultdict(list))
    updated: dict[Table, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Documents and texts. They are changed in place, and keep their relationships."""
    removed: dict[Table, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Keys of documents and texts."""
    added_graphs: dict[int, int] = field(default_factory=dict)
    removed_graphs: dict[int, int] = field(default_factory=dict)
    """Ids, each with the graph's size: its nodes, its edges and itself."""

    @classmethod
    def of_documents(
        cls, graph: GraphWriter, seen: VisibleRows, keys: Iterable[str]
    ) -> "Difference":
        found = cls()
        for some in batched(keys, _KEYS_AT_ONCE):
            found._compare(
                seen, Filter(documents=some), lambda cypher, some=some: graph.run(cypher, keys=some)
            )
        return found

    @classmethod
    def of_everything(cls, seen: VisibleRows) -> "Difference":
        found = cls()
        found._compare(seen, EVERYTHING, lambda _: [])
        return found

    @classmethod
    def of_batch(cls, batch: Batch) -> "Difference":
        """For a graph that was current until this batch, the whole of a write, was inserted."""
        found = cls()
        for table in (DOCUMENTS, TEXTS, GRAPHS):
            retired = {each.id: each for each in batch.retired.get(table, ())}
            new = [row for row in batch.added.get(table, ()) if not retired.pop(row[0], None)]
            if table is GRAPHS:
                found.added_graphs = {batch.absolute(row[0]): 1 + row[-3] + row[-2] for row in new}
                found.removed_graphs = {n: 1 + old.nodes + old.edges for n, old in retired.items()}
            else:
                held = {each.key: each.id for each in retired.values()}
                found._sort(table, {row[2]: batch.absolute(row[0]) for row in new}, held)
        return found

    def _compare(self, seen: VisibleRows, selection: Filter, read: Callable[..., Rows]) -> None:
        for table in (DOCUMENTS, TEXTS):
            current = pairs(seen.select(table, selection, "r.key, r.id"))
            self._sort(table, current, pairs(read(_HELD[table])))
        held = pairs(read(_HELD[GRAPHS]))
        for n, size in seen.select(GRAPHS, selection, "r.id, 1 + r.nodes + r.edges"):
            if held.pop(n, None) is None:
                self.added_graphs[n] = size
        self.removed_graphs |= held

    def _sort(self, table: Table, current: dict[str, int], held: dict[str, int]) -> None:
        self.added[table] += [n for key, n in current.items() if key not in held]
        self.updated[table] += [n for key, n in current.items() if held.get(key, n) != n]
        self.removed[table] += [key for key in held if key not in current]

    @property
    def size(self) -> int:
        others = (
            ids for group in (self.added, self.updated, self.removed) for ids in group.values()
        )
        graphs = sum(self.added_graphs.values()) + sum(self.removed_graphs.values())
        return graphs + sum(map(len, others))

    def shorten(self, size: int) -> bool:
        """Leave graphs for later, so as to come near that size. Returns whether any were left."""
        removals, *later = [*graph_groups(self.removed_graphs, size)] or [[]]
        if later:
            # Documents and texts go after their graphs, so that those can still be found.
            self.removed_graphs = {n: self.removed_graphs[n] for n in removals}
            self.added_graphs = {}
            for group in (self.added, self.updated, self.removed):
                group.clear()
            return True
        additions, *later = [*graph_groups(self.added_graphs, size)] or [[]]
        self.added_graphs = {n: self.added_graphs[n] for n in additions}
        return bool(later)


def graph_groups(sizes: dict[int, int], most: int = _ELEMENTS_AT_ONCE) -> Iterator[list[int]]:
    group: list[int] = []
    total = 0
    for graph_id in sorted(sizes):
        group.append(graph_id)
        total += sizes[graph_id]
        if total >= most:
            yield group
            group, total = [], 0
    if group:
        yield group


def apply(
    graph: GraphWriter,
    difference: Difference,
    read: Records,
    done: Callable[[int], object] = lambda _: None,
    senses: Iterable[str] = (),
) -> None:
    """`done` is told the size of each step. `senses` are of nodes that the writer has already."""
    orphans = _remove(graph, difference)
    for model, table, rows_of in (
        (Document, schema.DOCUMENT, rows.document_rows),
        (Text, schema.TEXT, rows.text_rows),
    ):
        for ids in batched(difference.updated[TABLES[model]], _RECORDS_AT_ONCE):
            changed = rows_of(ids, read.records(model, ids))
            graph.update(table, own := changed.pop(table))
            if model is Document:
                graph.change(_DELETE_PICTURES, keys=own["key"])
                graph.add(changed)
            done(len(ids))
        for ids in batched(difference.added[TABLES[model]], _RECORDS_AT_ONCE):
            graph.add(rows_of(ids, read.records(model, ids)))
            done(len(ids))
    in_use = set(senses)
    for ids in graph_groups(difference.added_graphs):
        from scenebase.store.graph.graphs import graph_rows, synsets_in  # Arrow is slow to load.

        new = graph_rows(ids, read.bodies(GRAPHS, ids))
        in_use |= synsets_in(new)
        graph.add(new)
        done(sum(difference.added_graphs[n] for n in ids))
    if missing := _missing(graph, in_use):
        graph.add(rows.synset_rows(_missing(graph, rows.with_ancestors(missing))))
    graph.flush()
    _prune_synsets(graph, orphans - in_use)


def _remove(graph: GraphWriter, difference: Difference) -> set[str]:
    """Returns the synsets that lost a use."""
    synsets: set[str] = set()
    for ids in graph_groups(difference.removed_graphs):
        synsets |= graph.empty_graphs(ids)
        graph.change(f"{OF_GRAPHS} DETACH DELETE g", keys=ids)
    for keys in batched(difference.removed[TEXTS], _KEYS_AT_ONCE):
        graph.change(
            "UNWIND $keys AS wanted MATCH (t:SbText {key: wanted}) DETACH DELETE t", keys=keys
        )
    for keys in batched(difference.removed[DOCUMENTS], _KEYS_AT_ONCE):
        graph.change(_DELETE_PICTURES, keys=keys)
        graph.change(f"{_OF_DOCUMENTS} DETACH DELETE d", keys=keys)
    return synsets


def _missing(graph: GraphWriter, synsets: set[str]) -> set[str]:
    held = graph.run(f"{_OF_SYNSETS} RETURN s.id", keys=list(synsets)) if synsets else []
    return synsets - {row[0] for row in held}


def _prune_synsets(graph: GraphWriter, candidates: set[str]) -> None:
    """A synset goes when nothing points at it any more, and then perhaps those above it."""
    unused = (
        f"{_OF_SYNSETS} WHERE NOT EXISTS {{ MATCH (s)<-[:SENSE]-(:SbNode) }} "
        "AND NOT EXISTS { MATCH (s)<-[:HYPERNYM]-(:SbSynset) } RETURN s.id"
    )
    while candidates and (ids := [row[0] for row in graph.run(unused, keys=list(candidates))]):
        graph.change(f"{_OF_SYNSETS} DETACH DELETE s", keys=ids)
        candidates = rows.with_ancestors(ids) - set(ids)
