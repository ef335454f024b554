"""The tables of records in an SQLite file."""

import re
import sqlite3
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from scenebase.store import state
from scenebase.store.engines.base import Rows
from scenebase.store.query import COUNT, Exists, Query, render
from scenebase.store.tables import ALL_TABLES, Table

# Bodies have a table of their own, so that a scan of the other columns reads few pages.
_TRANSLATIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"IN (\$\w+)", r"IN (SELECT value FROM json_each(\1))"),
        (
            r"([\w.]+) CONTAINS ANY (\$\w+)",
            r"EXISTS (SELECT 1 FROM json_each(\2) WHERE instr(\1, value))",
        ),
        (r"([\w.]+) CONTAINS (\$\w+)", r"instr(\1, \2)"),
        (r"(\w+\.ordering)\.(\w+)", r"json_extract(\1, '$.\2')"),
        (r"r\.body", r"(SELECT hex(body) FROM bodies WHERE id = r.id)"),
    )
]
_encode, _decode = msgspec.json.encode, msgspec.json.decode


def create_tables(connection: sqlite3.Connection, first: state.State) -> None:
    """Within a transaction of the caller's."""
    connection.execute("CREATE TABLE state(json)")
    connection.execute("INSERT INTO state VALUES (?)", [state.encode(first)])
    connection.execute("CREATE TABLE bodies(id INTEGER PRIMARY KEY, body BLOB)")
    for table in ALL_TABLES:
        name = _name(table)
        columns = ", ".join(f"{c} {_TYPES.get(c, 'TEXT')}" for c in _columns(table))
        connection.execute(f"CREATE TABLE {name}({columns})")
        for index in table.indexes:
            only = "WHERE retired IS NOT NULL" if index == ("retired",) else ""
            connection.execute(
                f"CREATE INDEX {_index_name(table, index)} ON {name}({', '.join(index)}) {only}"
            )


_TYPES = {"id": "INTEGER PRIMARY KEY"} | dict.fromkeys(
    ["created", "retired", "position", "nodes", "edges", "retires", "at"], "INTEGER"
)


class Statements:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def read_state(self) -> str:
        stored: str = self._connection.execute("SELECT json FROM state").fetchall()[0][0]
        return stored

    def save_state(self, stored: str) -> None:
        self._connection.execute("UPDATE state SET json = ?", [stored])

    def select(self, query: Query) -> Rows:
        where, bound = render(query.where, _exists), {}
        for name, value in query.parameters.items():
            bound[name] = _encode(value).decode() if isinstance(value, list) else value
            if isinstance(value, list) and "\\u0000" in bound[name]:
                # SQLite's JSON functions end a string at a NUL.
                spelled = ", ".join(f"CAST(x'{item.encode().hex()}' AS TEXT)" for item in value)
                where = re.sub(rf"IN \${name}\b", f"IN ({spelled})", where)
        sql = _sql(query.table, query.returns, query.index, where, query.order)
        bound["most_rows"] = -1 if query.limit is None else query.limit
        rows: Rows = _decode(self._connection.execute(sql, bound).fetchall()[0][0])
        if "r.body" in query.returns:
            at = query.returns.split(", ").index("r.body")
            for row in rows:
                row[at] = bytes.fromhex(row[at] or "")
        return rows

    def insert(self, table: Table, rows: Rows) -> None:
        columns = _columns(table)
        plain = [row[: len(columns)] for row in rows]
        if "ordering" in columns:
            at = columns.index("ordering")
            for row in plain:
                row[at] = _encode(row[at]).decode()
        places = ", ".join("?" * len(columns))
        self._connection.executemany(f"INSERT INTO {_name(table)} VALUES ({places})", plain)
        if "body" in table.columns:
            bodies = [(row[0], row[-1]) for row in rows]
            self._connection.executemany("INSERT INTO bodies VALUES (?, ?)", bodies)

    def retire(self, table: Table, ids: Sequence[int], write: int | None) -> set[int | None]:
        earlier = self._of_rows(f"SELECT DISTINCT retired FROM {_name(table)}", ids)
        self._of_rows(f"UPDATE {_name(table)} SET retired = ?", ids, write)
        return {row[0] for row in earlier}

    def delete(self, table: Table, ids: Sequence[int]) -> None:
        self._of_rows(f"DELETE FROM {_name(table)}", ids)
        if "body" in table.columns:
            self._of_rows("DELETE FROM bodies", ids)

    def _of_rows(self, sql: str, ids: Sequence[int], *values: Any) -> list[Any]:
        sql = f"{sql} WHERE id IN (SELECT value FROM json_each(?))"
        return self._connection.execute(sql, [*values, _encode(ids).decode()]).fetchall()


def _name(table: Table) -> str:
    return f"{table.name}s"


def _columns(table: Table) -> list[str]:
    return [column for column in table.columns if column != "body"]


def _index_name(table: Table, columns: Sequence[str]) -> str:
    return f"{_name(table)}_by_{'_'.join(columns)}"


def _from(table: Table, row: str, index: str) -> str:
    hint = "NOT INDEXED" if index == "id" else f"INDEXED BY {_index_name(table, index.split())}"
    return f"FROM {_name(table)} AS {row} {hint}"


def _exists(subquery: Exists, where: str) -> str:
    return f"EXISTS (SELECT 1 {_from(subquery.table, subquery.row, subquery.index)} WHERE {where})"


@lru_cache(512)
def _sql(table: Table, returns: str, index: str, where: str, order: str | None) -> str:
    """It returns all rows as one JSON value. Python gives up the interpreter's lock for each row
    that it fetches, and beside a busy thread waits milliseconds to get it back."""
    rows = f"{_from(table, 'r', index)} WHERE {where}"
    if returns == COUNT:
        sql = f"SELECT json_array(json_array({COUNT})) {rows}"
    else:
        ordered = f"ORDER BY r.{order}" if order else ""
        sql = (
            f"SELECT json_group_array(json_array({returns})) "
            f"FROM (SELECT r.* {rows} {ordered} LIMIT $most_rows) AS r"
        )
    for pattern, replacement in _TRANSLATIONS:
        sql = pattern.sub(replacement, sql)
    return sql
