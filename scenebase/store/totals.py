"""Running counts of the records, kept in the state so that no overview has to scan a table."""

from scenebase.store.engines.base import Reader, Rows
from scenebase.store.query import Condition, Query
from scenebase.store.tables import DOCUMENTS, GRAPHS, TEXTS, Table

Totals = dict[str, list[int]]
"""Records, nodes and edges under `table/source/split`. A write gathers its differences in one."""

COUNTED = {
    DOCUMENTS: "r.id",
    TEXTS: "r.id, r.source, r.split",
    GRAPHS: "r.id, r.source, r.split, r.nodes, r.edges",
}
_ROWS_AT_ONCE = 100_000


def count(
    totals: Totals,
    table: Table,
    sign: int,
    source: str | None = None,
    split: str | None = None,
    nodes: int = 0,
    edges: int = 0,
) -> None:
    if table in COUNTED:
        sums = totals.setdefault(f"{table.name}/{source or ''}/{split or ''}", [0, 0, 0])
        sums[0] += sign
        sums[1] += sign * nodes
        sums[2] += sign * edges


def count_rows(
    totals: Totals, reader: Reader, sign: int, where: list[Condition], **parameters: object
) -> None:
    """Count the rows of every table that meet the conditions."""
    for table, returns in COUNTED.items():
        bound, later = {**parameters, "after": 0}, [*where, "r.id > $after"]
        while rows := reader.select(Query(table, returns, "id", later, bound, "id", _ROWS_AT_ONCE)):
            for _, *row in rows:
                count(totals, table, sign, *row)
            bound["after"] = rows[-1][0]


def add(totals: Totals, differences: Totals) -> None:
    for key, changes in differences.items():
        sums = [a + b for a, b in zip(totals.pop(key, [0, 0, 0]), changes, strict=True)]
        if any(sums):
            totals[key] = sums


def rows_of(totals: Totals, table: Table, source: str | None, split: str | None) -> Rows:
    """The source, split, records, nodes and edges of each group that has this source and split."""
    groups = ([*key.split("/", 2), *sums] for key, sums in totals.items())
    return [
        [its_source, its_split or None, *sums]
        for name, its_source, its_split, *sums in groups
        if name == table.name and source in (None, its_source) and split in (None, its_split)
    ]


def documents(totals: Totals) -> int:
    return sum(row[2] for row in rows_of(totals, DOCUMENTS, None, None))
