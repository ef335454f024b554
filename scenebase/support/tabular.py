"""Results that are tables: Arrow, pandas, Polars and Jupyter take them as they are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from scenebase.schema import ScenebaseError

if TYPE_CHECKING:
    import pyarrow as pa

_ROWS_SHOWN = 30


@Mapping.register
class TableRow:
    """A record that also reads as a mapping of its columns, which `pandas.DataFrame` looks for."""

    __slots__ = ()
    COLUMNS: ClassVar[tuple[str, ...]] = ()
    """Attributes or properties, whose values are plain ones or lists of them."""

    def as_row(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.COLUMNS}

    def keys(self) -> Iterable[str]:
        return self.as_row().keys()

    def __getitem__(self, column: str) -> Any:
        return getattr(self, column) if column in self.COLUMNS else self.as_row()[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())


class Tabular:
    __slots__ = ()

    def _table(self) -> tuple[Sequence[str], Iterable[TableRow]]:
        """The columns that even an empty table has, and the rows."""
        raise NotImplementedError

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        columns, rows = self._cells()
        return pa.table({name: [row.get(name) for row in rows] for name in columns})

    def to_pandas(self) -> Any:
        try:
            return self.to_arrow().to_pandas()
        except ModuleNotFoundError as error:
            raise ScenebaseError("A DataFrame needs pandas. Run: pip install pandas") from error

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _repr_html_(self) -> str:
        columns, rows = self._cells()
        shown = ([cell_html(row.get(name)) for name in columns] for row in rows[:_ROWS_SHOWN])
        return table_html(columns, shown) + rest_html(len(rows) - _ROWS_SHOWN)

    def _cells(self) -> tuple[list[str], list[dict[str, Any]]]:
        columns, records = self._table()
        rows = [record.as_row() for record in records]
        return list(dict.fromkeys([*columns, *(name for row in rows for name in row)])), rows


Row = TypeVar("Row", bound=TableRow)


class RowList(list[Row], Tabular, Generic[Row]):
    """A list of records of one kind."""

    def __init__(self, kind: type[Row], rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self._kind = kind

    def _table(self) -> tuple[Sequence[str], Iterable[TableRow]]:
        return self._kind.COLUMNS, self


def cell_html(value: object) -> str:
    """Users' text stays text: Jupyter would read `$` as the start of a formula."""
    if isinstance(value, list | tuple):
        nested = any(isinstance(item, list | tuple) for item in value)
        return ("<br>" if nested else ", ").join(map(cell_html, value))
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    return escape(text).replace("$", "<span>$</span>")


def table_html(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The rows' cells are HTML already."""
    left = ' style="text-align:left;vertical-align:top"'
    head = "".join(f"<th{left}>{cell_html(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(f'<td{left}>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def rest_html(count: int) -> str:
    return f"<p>and {count:,} more</p>" if count > 0 else ""
