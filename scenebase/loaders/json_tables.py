"""Tables that are written as one JSON object, and not as a list of rows."""

from typing import Any

from scenebase.loaders.columns import Columns, Row
from scenebase.loaders.photos import has_picture_suffix
from scenebase.schema.document import column_name


def rows_within(whole: Row, any_keys: bool) -> list[tuple[str, Row]] | None:
    """The place of each row, with its cells; None if the object is at most one row itself.

    Captions may be keyed by their pictures' names or, with `any_keys`, by ids.
    """
    values = list(whole.values())
    if not values:
        return None
    if all(isinstance(value, dict) for value in values):
        if _is_table(whole) and all(value.keys() == values[0].keys() for value in values):
            # pandas writes a table column by column, by default.
            return [(f"row {at}", {name: whole[name][at] for name in whole}) for at in values[0]]
        if _columns(values[0]).texts and not _columns(whole).kinds():
            return [(f"key {key!r}", _named(key, row) | row) for key, row in whole.items()]
    if _is_table(whole):
        return None
    for name, value in whole.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and _is_table(value[0]):
            return [(f"{name}, record {number}", row) for number, row in enumerate(value, 1)]
    by_name = all(map(has_picture_suffix, whole)) or (any_keys and not _columns(whole).kinds())
    if by_name and all(map(_is_words, values)):
        return [(f"key {key!r}", _named(key, {}) | {"text": text}) for key, text in whole.items()]
    return None


def _columns(row: Row) -> Columns:
    return Columns([column_name(name) for name, _ in zip(row, range(100), strict=False)], {})


def _is_table(row: Row) -> bool:
    columns = _columns(row)
    return len(columns.kinds()) >= 2 and columns.holds_something()


def _named(key: str, row: Row) -> Row:
    return {"image" if has_picture_suffix(key) and not _columns(row).image else "id": key}


def _is_words(value: Any) -> bool:
    return all(isinstance(each, str) for each in (value if isinstance(value, list) else [value]))
