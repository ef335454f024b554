"""How the values of documents' fields are compared, ordered and summarised."""

import datetime
import json
import math
import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from scenebase.schema.document import column_name
from scenebase.schema.errors import ScenebaseError

Bound = int | float | str | datetime.date | None

# The first character of an order key.
_NUMERIC, _DATE, _TEXT = "012"
_KINDS = {_TEXT: "text", _NUMERIC: "number", _DATE: "date"}
_LONGEST_LIST = 200
_ORDERED_CHARACTERS = 60
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# ISO 8601 from a month to a second, also with slashes or EXIF's colons.
_MOMENT = re.compile(
    r"(\d{4})[-/:](\d\d?)(?:[-/:](\d\d?)"
    r"(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:Z|UTC|[-+]\d\d:?(?:\d\d)?)?)?)?",
    re.ASCII,
)
_START_OF_A_YEAR = "0000-01-01T00:00:00"


@dataclass(frozen=True)
class Range:
    """Numbers or dates from `low` to `high`, both included; None leaves that end open.

    A bound of `2024` or `"2024-05"` covers that whole year or month. Times are compared as they
    are written, whatever their zone.
    """

    low: Bound = None
    high: Bound = None

    def __post_init__(self) -> None:
        if not self.intervals():
            raise ScenebaseError(
                f"{self.low!r} to {self.high!r} is not a range. Give numbers, or dates such as "
                "2024, 2024-05 or 2024-05-31T18:00."
            )

    def intervals(self) -> list[tuple[str, str]]:
        """The order keys that lie within: of numbers, of dates, or of both for whole years."""
        low = -math.inf if self.low is None else _number(self.low)
        high = math.inf if self.high is None else _number(self.high)
        first, last = ("" if end is None else _period(end) for end in (self.low, self.high))
        found: list[tuple[str, str]] = []
        if low is not None and high is not None:
            found.append((_number_key(low), _number_key(high)))
        if first is not None and last is not None:
            found.append((f"{_DATE}{first}", f"{_DATE}{last}~"))
        return found


@dataclass(frozen=True)
class FieldSummary:
    name: str
    kind: Literal["number", "date", "text"]
    """What most of its values are."""
    documents: int
    distinct: int
    values: list[tuple[str, int]]
    """The commonest values, as filters take them, each with its number of documents."""
    low: str | None = None
    high: str | None = None
    """The ends of the range of a field of numbers or dates."""


def field_text(value: Any) -> str:
    """A value as filters compare it, so that `2024` and `"2024"` are one value."""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if type(value) is int:  # Ids are the commonest field, and JSON's encoder is ten times slower.
        return str(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def values_of(held: Any) -> list[Any]:
    """A field that holds a list has each item as a value, unless it is as long as a vector."""
    return list(held) if isinstance(held, list | tuple) and len(held) <= _LONGEST_LIST else [held]


def order_key(held: Any) -> str:
    """What ranges and sorting compare: numbers, then dates, then text without regard to case.

    A list has the key of its first item.
    """
    [value, *_] = values_of(held) or [""]
    if (number := _number(value)) is not None:
        return _number_key(number)
    text = field_text(value)
    if moment := _moment(text):
        return f"{_DATE}{moment}{_START_OF_A_YEAR[len(moment) :]}"
    return _TEXT + text[:_ORDERED_CHARACTERS].casefold().replace("\0", "")


def kind_rank(key: str) -> str:
    """Of an order key: numbers, then dates, then text."""
    return key[0]


def _number_key(number: float) -> str:
    """A double's bits, flipped so that they sort as the numbers do."""
    bits = int.from_bytes(struct.pack(">d", number + 0.0))
    return f"{_NUMERIC}{bits ^ (2**64 - 1 if number < 0 else 2**63):016x}"


def summarise(documents_fields: Iterable[Mapping[str, Any]], limit: int) -> list[FieldSummary]:
    """Every field with its `limit` commonest values; those that most documents have come first."""
    holders: Counter[str] = Counter()
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for fields in documents_fields:
        for heading, value in fields.items():
            holders[name := column_name(heading)] += 1
            for text in {field_text(item): None for item in values_of(value)}:
                values[name][text] += 1
    return [_summary(name, count, values[name], limit) for name, count in holders.most_common()]


def _summary(name: str, documents: int, values: Counter[str], limit: int) -> FieldSummary:
    by_kind: dict[Any, list[tuple[str, str]]] = {kind: [] for kind in _KINDS.values()}
    for text in values:
        key = order_key(text)
        by_kind[_KINDS[key[0]]].append((key, text))
    common = max(by_kind, key=lambda kind: sum(values[text] for _, text in by_kind[kind]))
    ends = () if common == "text" else (min(by_kind[common])[1], max(by_kind[common])[1])
    return FieldSummary(name, common, documents, len(values), values.most_common(limit), *ends)


def _number(value: Any) -> float | None:
    text = value.strip() if isinstance(value, str) else str(value)
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def _moment(text: str) -> str | None:
    """A date in ISO 8601, as precise as it was written."""
    if not (found := _MOMENT.fullmatch(text.strip())):
        return None
    parts = [int(part) for part in found.groups() if part]
    year, month, day, hour, minute, second = [*parts, *(1, 0, 0, 0)[len(parts) - 2 :]]
    try:
        whole = datetime.datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None
    return whole[: 1 + 3 * len(parts)]


def _period(bound: Bound) -> str | None:
    text = field_text(bound).strip().removesuffix(".0")
    return text if re.fullmatch(r"[12]\d{3}", text, re.ASCII) else _moment(text)
