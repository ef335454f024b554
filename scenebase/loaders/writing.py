"""From records to files."""

from collections.abc import Iterable
from pathlib import Path

from scenebase.loaders.formats.flat import TABLE_FORMATS, write_table
from scenebase.loaders.registry import format_named
from scenebase.schema import Record, ScenebaseError

_BY_SUFFIX = {".gv": "dot"} | {
    f".{name}": name for name in (*TABLE_FORMATS, "graphml", "dot", "conllu")
}


def format_of(target: Path) -> str:
    return _BY_SUFFIX.get(Path(target.name.lower().removesuffix(".gz")).suffix, "jsonl")


def write(
    format: str | None, records: Iterable[Record], target: str | Path, *, table: str | None = None
) -> None:
    """Write whole documents, and for a dump also sources and lookups, to a file or folder.

    Without a `format` the target's suffix chooses. `table` is the layout of a CSV or Parquet file.
    """
    path = Path(target)
    format = format or format_of(path)
    if table and format not in TABLE_FORMATS:
        raise ScenebaseError(f"A table is written as {', '.join(TABLE_FORMATS)}. Name such a file.")
    try:
        if table:
            write_table(format, records, path, table)
        elif writer := format_named(format, "write").write:
            writer(records, path)
    except OSError as error:
        raise ScenebaseError(
            f"{target} cannot be written: {error.strerror}. Choose another place."
        ) from error
