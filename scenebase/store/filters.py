"""Which documents, texts or graphs to read, and the conditions that select them.

A document's row has *facets*, a hash for each dataset, split and field value that it has, since
users' values may be of any length; and an *ordering*, which maps each field to its order key.
"""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from scenebase.schema import Document
from scenebase.schema.document import column_name
from scenebase.schema.fields import Range, field_text, order_key, values_of
from scenebase.store import totals
from scenebase.store.query import AnyOf, Condition, Exists
from scenebase.store.tables import DOCUMENTS, GRAPHS, TEXTS, Table
from scenebase.support.picture_folder import kept_name


@dataclass(frozen=True)
class Filter:
    """Every condition that is given must hold."""

    keys: Sequence[str] | None = None
    """Keys of the documents, texts or graphs themselves."""
    documents: Sequence[str] | None = None
    source: str | None = None
    """A dataset or run."""
    split: str | None = None
    """A document is in a split if it is listed there, or one of its texts or graphs is."""
    kind: str | None = None
    language: str | None = None
    """Of texts."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """For each of the document's fields: a value, a `Range`, or a list of alternatives."""
    sort: str | None = None
    """The field by which documents are ordered; those without it come last."""
    descending: bool = False

    @property
    def is_confined(self) -> bool:
        """Whether it names the documents that it can match."""
        return self.keys is not None or self.documents is not None


def visible(row: str) -> str:
    """True of rows that a committed write made, and none has retired."""
    return (
        f"{row}.created <= $last_write AND NOT {row}.created IN $pending AND "
        f"({row}.retired IS NULL OR {row}.retired > $last_write OR {row}.retired IN $pending)"
    )


def of_sources(sources: Sequence[str] | None) -> tuple[list[str], dict[str, Any]]:
    """Conditions and parameters for the rows of these sources, or for None those of any."""
    return ([], {}) if sources is None else (["r.source IN $sources"], {"sources": list(sources)})


def _facet(*parts: str | None) -> str:
    digest = hashlib.blake2b(ascii(parts).encode(), digest_size=9).digest()
    return b64encode(digest).decode()


_common_facet = lru_cache(4096)(_facet)
KEEPS_A_PICTURE = _facet("keeps a picture")


@lru_cache(4096)
def ordering_name(field_name: str) -> str:
    spelled = column_name(field_name).encode(errors="replace")
    return f"f{hashlib.blake2b(spelled, digest_size=6).hexdigest()}"


def facets_of(document: Document) -> str:
    facets = [
        _field_facet(name, value)
        for name, values in document.fields.items()
        for value in values_of(values)
    ]
    for dataset, split in document.datasets.items():
        facets.append(_common_facet("in", dataset, None))
        if split:
            facets += [_common_facet("in", dataset, split), _common_facet("in", None, split)]
    if any(map(kept_name, document.pictures)):
        facets.append(KEEPS_A_PICTURE)
    return " ".join(facets)


def ordering_of(document: Document) -> dict[str, str]:
    return {ordering_name(name): order_key(value) for name, value in document.fields.items()}


def _field_facet(name: str, value: Any) -> str:
    return _facet(ordering_name(name), field_text(value))


class Match:
    """The index, conditions and parameters that select a filter's visible rows of a table."""

    def __init__(self, table: Table, selection: Filter, counts: totals.Totals | None) -> None:
        """`counts`, where they are known, spare subqueries that could find nothing."""
        self.where: list[Condition] = [visible("r")]
        self.parameters: dict[str, Any] = {}
        self.is_empty = False
        """Whether it is plain that nothing matches."""
        self._selection, self._counts = selection, counts
        self.index = self._seek(table)
        if table is DOCUMENTS:
            self.where += [*self._equal("r", "kind"), *self._fields("r"), *self._membership()]
        else:
            columns = [c for c in ("source", "split", "kind", "language") if c in table.columns]
            self.where += self._equal("r", *columns)
            if fields := self._fields("owner"):
                owner = ["owner.key = r.document", *fields, visible("owner")]
                self.where.append(Exists(DOCUMENTS, "owner", "key", owner))

    def _seek(self, table: Table) -> str:
        keys, documents = self._selection.keys, self._selection.documents
        if not self._selection.is_confined:
            self.where.append("r.position > 0")
            by_source = self._selection.source and "source" in table.columns
            return "source position" if by_source else "position"
        column = "document" if "document" in table.columns else "key"
        if keys is not None and column == "document":
            self.where.append(f"r.key IN {self._bound(list(keys))}")
            keys = [key.partition("#")[0] for key in keys]
        wanted = set.intersection(*(set(each) for each in (keys, documents) if each is not None))
        self.is_empty = not wanted
        self.where.append(f"r.{column} IN {self._bound(list(wanted))}")
        return column

    def _equal(self, row: str, *columns: str) -> list[str]:
        given = {column: getattr(self._selection, column) for column in columns}
        return [f"{row}.{c} = {self._bound(value)}" for c, value in given.items() if value]

    def _fields(self, row: str) -> list[str]:
        return [self._field(row, name, wanted) for name, wanted in self._selection.fields.items()]

    def _field(self, row: str, name: str, wanted: Any) -> str:
        alternatives = wanted if isinstance(wanted, list | tuple | set | frozenset) else [wanted]
        key = f"{row}.ordering.{ordering_name(name)}"
        ways = [
            f"{key} >= {self._bound(low)} AND {key} <= {self._bound(high)}"
            for each in alternatives
            if isinstance(each, Range)
            for low, high in each.intervals()
        ]
        facets = [_field_facet(name, each) for each in alternatives if not isinstance(each, Range)]
        if len(facets) == 1:
            ways.append(f"{row}.facets CONTAINS {self._bound(facets[0])}")
        elif facets:
            ways.append(f"{row}.facets CONTAINS ANY {self._bound(facets)}")
        self.is_empty |= not ways
        return f"({' OR '.join(ways)})"

    def _membership(self) -> list[Condition]:
        source, split = self._selection.source or None, self._selection.split or None
        if not (source or split):
            return []
        ways: list[Condition] = [f"r.facets CONTAINS {self._bound(_facet('in', source, split))}"]
        # A document with a text of a dataset is always listed in it, but not in the text's split.
        for table in (TEXTS, GRAPHS) if split else (GRAPHS,):
            if self._counts is None or totals.rows_of(self._counts, table, source, split):
                row = f"its_{table.name}"
                own = [f"{row}.document = r.key", *self._equal(row, "source", "split")]
                ways.append(Exists(table, row, "document", [*own, visible(row)]))
        return [AnyOf(ways)]

    def _bound(self, value: Any) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"
