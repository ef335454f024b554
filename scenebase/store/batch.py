"""Rows that a write has gathered for one transaction.

A small write gets its number only when it commits. So a new row has a *relative* id until it is
inserted: one in the range of write 0, which does not exist.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from scenebase.schema import Document, Graph, Lookup, Source, Text
from scenebase.store import totals
from scenebase.store.bodies import pack
from scenebase.store.engines.base import Rows, Transaction
from scenebase.store.filters import facets_of, ordering_of
from scenebase.store.log import Change, logged
from scenebase.store.tables import CHANGES, GRAPHS, TABLES, TEXTS, Table, first_id

Stored = Document | Text | Graph | Source | Lookup

# A row weighs 4, and 1 more for so many bytes of its body.
_BYTES_PER_WEIGHT = 200
_FIRST_ABSOLUTE_ID = first_id(1)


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
    nodes: int = 0
    edges: int = 0
    body: bytes | None = None


REVISION_COLUMNS: dict[Table, str] = defaultdict(lambda: "r.id, r.position, r.key")
"""What to select for a `Revision`."""
REVISION_COLUMNS[TEXTS] += ", r.source, r.split, r.origin"
REVISION_COLUMNS[GRAPHS] += ", r.source, r.split, r.origin, r.text, r.nodes, r.edges"


def lookup_key(source: str, name: str) -> str:
    return f"{source}/{name}"


def key_of(record: Stored) -> str:
    if isinstance(record, Source):
        return record.name
    return lookup_key(record.source, record.name) if isinstance(record, Lookup) else record.key


def columns_of(record: Stored) -> list[Any]:
    """A record's values for the columns of its table between `key` and `body`."""
    if isinstance(record, Document):
        return [record.kind, facets_of(record), ordering_of(record)]
    if isinstance(record, Source):
        return []
    if isinstance(record, Lookup):
        return [record.source]
    described = [record.kind, record.split, record.origin]
    if isinstance(record, Text):
        return [record.document, record.dataset, *described, record.language]
    sizes = [len(record.nodes), len(record.edges)]
    return [record.document, record.source, *described, record.text, record.author, *sizes]


class Batch:
    def __init__(self, next_id: int = 0) -> None:
        self.next_id = next_id
        self.change = Change()
        self.totals: totals.Totals = {}
        self.added: dict[Table, Rows] = defaultdict(list)
        """Rows without `created` and `retired`."""
        self.retired: dict[Table, list[Revision]] = defaultdict(list)
        self.write = 0
        """The number of the write, once the batch has been inserted."""
        self._weight = 0

    def __len__(self) -> int:
        return self._weight

    def add(self, record: Stored, replaced: Revision | None) -> Revision:
        table, key, body = TABLES[type(record)], key_of(record), pack(record)
        new = Revision(
            self.next_id, replaced.position if replaced else self.next_id, key, body=body
        )
        if isinstance(record, Text):
            new.source, new.split, new.origin = record.dataset, record.split, record.origin
        elif isinstance(record, Graph):
            new.source, new.split, new.origin = record.source, record.split, record.origin
            new.text, new.nodes, new.edges = record.text, len(record.nodes), len(record.edges)
        self.next_id += 1 + max(new.nodes, new.edges)
        self.added[table].append([new.id, new.position, key, *columns_of(record), body])
        self._weight += 4 + len(body) // _BYTES_PER_WEIGHT
        self._count(table, 1, new)
        self.change.written.add(logged(table, key))
        if replaced:
            self._retire(table, replaced)
        return new

    def remove(self, table: Table, revision: Revision) -> None:
        self._retire(table, revision)
        self._weight += 4
        self.change.written.add(logged(table, revision.key))
        self.change.invalidated.add(logged(table, revision.key))

    def _retire(self, table: Table, revision: Revision) -> None:
        self.retired[table].append(revision)
        self._count(table, -1, revision)

    def _count(self, table: Table, sign: int, row: Revision) -> None:
        totals.count(self.totals, table, sign, row.source, row.split, row.nodes, row.edges)

    def absolute(self, row_id: int) -> int:
        return row_id + first_id(self.write) if row_id < _FIRST_ABSOLUTE_ID else row_id

    def insert(self, transaction: Transaction, write: int) -> set[int]:
        """Add the rows, and a log entry with the id `next_id`.

        Returns the other writes that had already retired rows which this one retires.
        """
        self.write, absolute = write, self.absolute
        for table, rows in self.added.items():
            transaction.insert(
                table, [[absolute(row[0]), write, None, absolute(row[1]), *row[2:]] for row in rows]
            )
        transaction.insert(CHANGES, [[absolute(self.next_id), write, pack(self.change)]])
        rivals: set[int | None] = set()
        for table, revisions in self.retired.items():
            rivals |= transaction.retire(table, [absolute(each.id) for each in revisions], write)
        return {rival for rival in rivals if rival and rival != write}
