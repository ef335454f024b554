"""Rows that a write has gathered for one transaction."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from scenebase.schema import Document, Graph, Lookup, Source, Text
from scenebase.store.bodies import pack
from scenebase.store.elements import ElementRows
from scenebase.store.engines.base import Columns, Engine, Transaction
from scenebase.store.filters import facets_of
from scenebase.store.log import Change
from scenebase.store.snapshot import TABLES, lookup_key
from scenebase.store.tables import CHANGES, DOCUMENT_COLUMNS, Table, id_range

Stored = Document | Text | Graph | Source | Lookup

# Bodies are held until their batch is written; this many bytes weigh as much as a row.
_BYTES_PER_ROW = 200


@dataclass(slots=True)
class Revision:
    """A visible row, with as much of it as revising a document needs."""

    id: int
    position: int
    key: str
    source: str | None = None
    split: str | None = None
    origin: str | None = None
    text: str | None = None
    body: bytes | None = None


def key_of(record: Stored) -> str:
    if isinstance(record, Source):
        return record.name
    return lookup_key(record.source, record.name) if isinstance(record, Lookup) else record.key


def logged(table: Table, key: str) -> str:
    return f"{table.label.removeprefix('Sb').lower()} {key}"


def _properties(record: Stored) -> dict[str, Any]:
    if isinstance(record, Document):
        return {"kind": record.kind, "facets": facets_of(record)}
    if isinstance(record, Source):
        return {}
    if isinstance(record, Lookup):
        return {"source": record.source}
    common = {name: getattr(record, name) for name in ("document", "kind", "split", "origin")}
    if isinstance(record, Text):
        return common | {"source": record.dataset, "language": record.language}
    sizes = {"nodes": len(record.nodes), "edges": len(record.edges)}
    return common | sizes | {"source": record.source, "text": record.text}


class Batch:
    def __init__(self, work: int, next_id: int) -> None:
        self.work = work
        self.first_id_of_work = id_range(work)[0]
        self.next_id = next_id
        self.change = Change()
        self.retired: dict[Table, list[int]] = defaultdict(list)
        self._rows: dict[Table, Columns] = defaultdict(lambda: defaultdict(list))
        self._bodies: dict[Table, list[bytes]] = defaultdict(list)
        self._elements = ElementRows()
        self._element_tables: tuple[Any, Any] | None = None
        self._weight = 0

    def __len__(self) -> int:
        return self._weight + len(self._elements)

    def add(self, record: Stored, replaced: Revision | None) -> Revision:
        table, row_id, key, body = TABLES[type(record)], self.next_id, key_of(record), pack(record)
        self.next_id += 1
        if isinstance(record, Graph):
            self._elements.add(row_id, record)
            self.next_id += max(len(record.nodes), len(record.edges))
        position = replaced.position if replaced else row_id
        row = {"id": row_id, "work": self.work, "retired": None, "position": position, "key": key}
        row |= _properties(record)
        columns = self._rows[table]
        for name, value in row.items():
            columns[name].append(value)
        self._bodies[table].append(body)
        self._weight += 4 + len(body) // _BYTES_PER_ROW
        self.change.written.add(logged(table, key))
        if replaced:
            self.retired[table].append(replaced.id)
        held: list[Any] = [row.get(name) for name in ("source", "split", "origin", "text")]
        return Revision(row_id, position, key, held[0], held[1], held[2], held[3], body)

    def remove(self, table: Table, revision: Revision) -> None:
        self.retired[table].append(revision.id)
        self._weight += 8
        self.change.written.add(logged(table, revision.key))
        self.change.invalidated.add(logged(table, revision.key))

    def seal(self, engine: Engine) -> None:
        """Add the batch's log entry, and hand the bodies to the engine."""
        self._rows[CHANGES] = {"id": [self.next_id], "work": [self.work]}
        self._bodies[CHANGES] = [pack(self.change)]
        self.next_id += 1
        if len(self._elements):
            self._element_tables, self._elements = self._elements.tables(), ElementRows()
        for table, columns in self._rows.items():
            documents = columns[DOCUMENT_COLUMNS[table]] if table in DOCUMENT_COLUMNS else []
            columns |= engine.stage_bodies(table, columns["id"], documents, self._bodies.pop(table))

    def write(self, transaction: Transaction) -> set[int]:
        """Returns the other writes that had already retired rows which this one retires."""
        for table, columns in self._rows.items():
            transaction.insert(table, columns)
        if self._element_tables:
            transaction.insert_graphs(*self._element_tables)
        rivals: set[int] = set()
        for table, ids in self.retired.items():
            rows = f"UNWIND $ids AS id {table.seek('r', 'id', 'id')}"
            rivals.update(
                row[0] for row in transaction.run(f"{rows} RETURN DISTINCT r.retired", ids=ids)
            )
            transaction.run(f"{rows} SET r.retired = $work", ids=ids, work=self.work)
        return rivals - {None, self.work}
