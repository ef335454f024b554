"""One table, written as CSV, TSV or Parquet."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scenebase.loaders.format import Format
from scenebase.loaders.output import documents_in, output
from scenebase.schema import Record
from scenebase.schema.fields import field_text
from scenebase.support.files import atomic_write
from scenebase.support.spreadsheets import CsvWriter

if TYPE_CHECKING:
    import pyarrow as pa

TABLE_FORMATS = ("csv", "tsv", "parquet")


def write_table(
    format: str, records: Iterable[Record], target: Path, layout: str = "captions"
) -> None:
    from scenebase.loaders.flattening import layout_named

    table = layout_named(layout).table(documents_in(records))
    if format == "parquet":
        import pyarrow.parquet as pq

        with atomic_write(target) as draft:
            pq.write_table(table, draft, compression="zstd")
    else:
        _write_text(table, target, "\t" if format == "tsv" else ",")


def _write_text(table: "pa.Table", target: Path, separator: str) -> None:
    with output(target) as file:
        writer = CsvWriter(file, separator)
        writer.writerow(table.column_names)
        for batch in table.to_batches():
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                writer.writerow([_cell(value) for value in row])


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return field_text(value) if isinstance(value, list | bool) else value


FORMATS = [Format(name, write=partial(write_table, name)) for name in TABLE_FORMATS]
