"""Looks below a store's interface."""

from scenebase.store.query import COUNT, Query


def rows_held(library, table):
    """Rows of records, hidden ones included."""
    return library.store.engine.select(Query(table, COUNT, "id", ["r.id > 0"]))[0][0]


def in_graph(library, pattern):
    """How often a pattern matches in the property graph."""
    return library.cypher(f"MATCH {pattern} RETURN count(*) AS n")[0]["n"]
