"""The rows of a table, whether it is CSV, JSON, a workbook, Parquet, Arrow or a data frame."""

import datetime
import io
import json
import math
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import msgspec

from scenebase.loaders.context import BadRecord
from scenebase.loaders.files import FREE_EXPANSION, MAX_EXPANSION, InputFile
from scenebase.loaders.format import Head
from scenebase.loaders.json_tables import rows_within
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.rows import LINES_ABOVE_HEADER, HeaderTest, column_names, table_rows
from scenebase.schema import InputError, ScenebaseError
from scenebase.schema.document import column_name

Row = dict[str, Any]
Rows = Iterator[tuple[str, Row | Exception]]

_WORKBOOKS = (".xlsx", ".xlsm")
_ARROW = (".parquet", ".pq", ".arrow", ".feather")
_JSON_LINES = r".*\}\s*\n\{"
_ROWS_AT_ONCE = 256
_MOST_DIGITS = 1e15
_decode = msgspec.json.Decoder(Row).decode


def is_binary(file: InputFile) -> bool:
    return file.table is not None or file.suffix in _WORKBOOKS + _ARROW


def is_table_in_memory(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "reset_index")


def table_in_memory(frame: Any) -> InputFile:
    """An Arrow table, or a pandas or Polars data frame. Its paths are relative to this folder."""
    import pyarrow as pa

    try:
        if hasattr(frame, "reset_index"):
            named = [name for name in frame.index.names if name is not None]
            repeated = any(name in getattr(frame, "columns", ()) for name in named)
            frame = frame.reset_index(drop=not named or repeated).rename(columns=str)
            table = pa.Table.from_pandas(frame, preserve_index=False)
        else:
            table = pa.table(frame)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise ScenebaseError(
            f"The table cannot be read: {error}. Give each column values of one type."
        ) from error
    path = Path.cwd() / "table in memory"
    return InputFile(str(path), path, io.BytesIO, table=table)


def rows_of(file: InputFile, fits: HeaderTest) -> Rows:
    """The place of each row, with its cells by column or its fault."""
    if file.suffix in _WORKBOOKS:
        return _workbook_rows(file, fits)
    if is_binary(file):
        return _arrow_rows(file)
    if Head(file).opening:
        return json_rows(file)
    return table_rows(file, fits, "id and any of image, text and graph")


def top_rows(file: InputFile) -> list[list[str]]:
    """The rows of a workbook or an Arrow file that may be its header."""
    if file.suffix in _WORKBOOKS:
        tops = (row for _, rows in _sheets(file) for row in islice(rows, LINES_ABOVE_HEADER))
        return [list(map(column_name, row)) for row in tops if any(row)]
    with file.open() as stream:
        return [list(map(column_name, _arrow_batches(file, stream)[0].names))]


def sheet_names(file: InputFile) -> list[str]:
    """The sheets of a workbook that hold something."""
    sheets = _sheets(file) if file.suffix in _WORKBOOKS else ()
    return [name for name, rows in sheets if any(map(any, islice(rows, LINES_ABOVE_HEADER)))]


def is_one_object(head: Head) -> bool:
    return (
        head.opening == '{"' and head.file.suffix == ".json" and not head.starts_like(_JSON_LINES)
    )


def json_rows(file: InputFile) -> Rows:
    whole = is_one_object(Head(file))
    for place, raw in json_records(file):
        try:
            row = _json_row(raw)
        except (ValueError, RecursionError) as error:
            yield place, error
            continue
        for inner, cells in (whole and rows_within(row, file.given)) or [(place, row)]:
            if isinstance(cells, dict):
                yield inner, {column_name(key): cell for key, cell in cells.items()}
            else:
                yield inner, BadRecord("the record is not an object")


def _json_row(raw: bytes | str) -> Row:
    try:
        return _decode(raw)
    except msgspec.DecodeError as error:
        try:
            # Python writes a missing number as NaN, which is not JSON.
            return _decode(json.dumps(json.loads(raw, parse_constant=lambda _: None)))
        except ValueError:
            raise error from None


def _sheets(file: InputFile) -> Iterator[tuple[str, Iterator[list[str]]]]:
    import openpyxl

    with file.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        if size > FREE_EXPANSION + MAX_EXPANSION * content.getbuffer().nbytes:
            raise ValueError(f"it expands to more than {MAX_EXPANSION} times its size")
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise _unreadable(file, "a workbook", error) from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _sheet_rows(sheet, file)


def _sheet_rows(sheet: Any, file: InputFile) -> Iterator[list[str]]:
    # Programs declare wrong sizes, which would cut rows short.
    sheet.reset_dimensions()
    try:
        for row in sheet.iter_rows(values_only=True):
            yield list(map(_cell_text, row))
    except Exception as error:
        raise _unreadable(file, "a workbook", error) from error


def _cell_text(cell: object) -> str:
    """A cell as it would be in CSV, so that the two give the same documents."""
    if isinstance(cell, datetime.datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        # A spreadsheet keeps 15 digits, and the exponent shows that an id has lost some.
        return f"{cell:.15g}" if abs(cell) < _MOST_DIGITS else f"{cell:.14E}"
    return "" if cell is None else str(cell)


def _workbook_rows(file: InputFile, fits: HeaderTest) -> Rows:
    """Of the first sheet that has a header."""
    for name, rows in _sheets(file):
        top = list(islice(rows, LINES_ABOVE_HEADER))
        headers = (at for at, row in enumerate(top) if any(row) and fits([*map(column_name, row)]))
        if (position := next(headers, None)) is None:
            continue
        headings = list(map(column_name, top[position]))
        columns = column_names(headings, file, f"sheet {name}, row {position + 1}")
        for number, cells in enumerate(chain(top[position + 1 :], rows), position + 2):
            if any(map(str.strip, cells)) and cells != top[position]:
                row = dict.fromkeys(filter(None, headings), "")
                for at, cell in enumerate(cells):
                    if cell:
                        row[columns[at] if at < len(columns) else f"column_{at + 1}"] = cell
                yield f"sheet {name}, row {number}", row
        return
    raise InputError(file, None, "no header was found", "Name the columns id, image and text.")


def _arrow_batches(file: InputFile, stream: IO[bytes]) -> tuple[Any, Iterator[Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    if file.table is not None:
        return file.table.schema, iter(file.table.to_batches(_ROWS_AT_ONCE))
    source = stream if stream.seekable() and not file.packed else io.BytesIO(stream.read())
    try:
        magic = source.read(6)
        source.seek(0)
        if magic.startswith(b"PAR1") or file.suffix in (".parquet", ".pq"):
            parquet = pq.ParquetFile(source)
            return parquet.schema_arrow, parquet.iter_batches(_ROWS_AT_ONCE, use_threads=False)
        if magic == b"ARROW1":
            whole = pa.ipc.open_file(source)
            return whole.schema, map(whole.get_batch, range(whole.num_record_batches))
        reader = pa.ipc.open_stream(source)
        return reader.schema, iter(reader)
    except pa.ArrowException as error:
        raise _unreadable(file, "Parquet or Arrow", error) from error


def _arrow_rows(file: InputFile) -> Rows:
    import pyarrow as pa

    with file.open() as stream:
        schema, batches = _arrow_batches(file, stream)
        columns = column_names(list(map(column_name, schema.names)), file, None)
        features = _features(schema)
        number = 0
        try:
            for batch in batches:
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    named = zip(columns, schema.names, cells, strict=True)
                    yield (
                        f"row {number}",
                        {
                            column: _plain(cell, features.get(name))
                            for column, name, cell in named
                            if not name.startswith("__index_level_")
                        },
                    )
        except (pa.ArrowException, ValueError, OverflowError) as error:
            raise BadRecord(f"row {number + 1} cannot be read: {error}") from error


def _features(schema: Any) -> dict[str, Any]:
    """Hugging Face's description of the columns, which has the names of classes."""
    try:
        return dict(json.loads(schema.metadata[b"huggingface"])["info"]["features"])
    except (TypeError, KeyError, ValueError):
        return {}


def _plain(value: Any, feature: Any) -> Any:
    """An Arrow value as JSON would have it, but for bytes; a class number becomes its name."""
    if value is None or isinstance(value, str | bytes | bool):
        return value
    while isinstance(feature, list) or (isinstance(feature, dict) and "feature" in feature):
        feature = feature["feature"] if isinstance(feature, dict) else next(iter(feature), None)
    feature = feature if isinstance(feature, dict) else {}
    if isinstance(value, int):
        names = feature.get("names")
        return names[value] if isinstance(names, list) and 0 <= value < len(names) else value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _plain(each, feature.get(key)) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, feature) for each in value]
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _unreadable(file: InputFile, kind: str, error: Exception) -> InputError:
    problem = f"it cannot be read as {kind} ({error})"
    return InputError(file, None, problem, "Download or save it again.")
