"""The least that LadybugDB can take for a store's graph: one COPY of each ready Parquet table."""

from collections.abc import Iterator
from pathlib import Path

import ladybug

from benchmarks import measure
from scenebase.store.graph import schema

_RUN = "import ladybug as l, sys; l.Connection(l.Database(sys.argv[1])).execute(sys.argv[2])"


def copy_cost(graph: Path, folder: Path) -> measure.Cost:
    folder.mkdir()
    with ladybug.Database(graph, read_only=True) as database:
        statements = "; ".join(_exported(ladybug.Connection(database), folder))
    return measure.python("-c", _RUN, folder / "bare.lbug", statements)


def _exported(connection: ladybug.Connection, folder: Path) -> Iterator[str]:
    """Writes each table, and yields the statements that load it. The corpus negates nothing."""
    links = [link for link in schema.LINK_TABLES if link not in schema.DENIED.values()]
    for table in (*schema.NODE_TABLES, *links):
        if isinstance(table, schema.NodeTable):
            types = {name: kind for name, kind in table.types.items() if kind != "MAP"}
            pattern, ends, declared = f"(x:{table.label})", [], []
        else:
            types = table.properties
            pattern = f"(a:{table.start.label})-[x:{table.label}]->(b:{table.end.label})"
            ends = [f"a.{table.start.key}", f"b.{table.end.key}"]
            declared = [f"FROM {table.start.label} TO {table.end.label}"]
        declared += [f"`{name}` {kind}" for name, kind in types.items()]
        file, columns = folder / f"{table.label}.parquet", [*ends, *(f"x.`{n}`" for n in types)]
        connection.execute(f"COPY (MATCH {pattern} RETURN {', '.join(columns)}) TO '{file}'")
        key = [] if ends else [f"PRIMARY KEY({table.key})"]
        yield f"CREATE {'REL' if ends else 'NODE'} TABLE {table.label}({', '.join(declared + key)})"
        yield f"COPY {table.label} FROM '{file}'"
