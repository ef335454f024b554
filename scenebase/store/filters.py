"""Which documents, texts or graphs to read, and the Cypher that selects them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scenebase.schema import Document
from scenebase.schema.document import column_name
from scenebase.schema.fields import field_text
from scenebase.store.engines.base import Engine
from scenebase.store.tables import DOCUMENT_COLUMNS, DOCUMENTS, GRAPHS, TEXTS, Table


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


def visible(row: str) -> str:
    """True of rows that a committed write made, and none has retired."""
    return (
        f"{row}.work <= $last_work AND NOT {row}.work IN $pending AND "
        f"({row}.retired IS NULL OR {row}.retired > $last_work OR {row}.retired IN $pending)"
    )


def facets_of(document: Document) -> list[int]:
    """What a document can be filtered by, as hashes: users' values may be of any length."""
    facets = [_field_facet(name, value) for name, value in document.fields.items()]
    for dataset, split in document.datasets.items():
        facets.append(_facet("in", dataset, None))
        if split:
            facets += [_facet("in", dataset, split), _facet("in", None, split)]
    return facets


def _field_facet(name: str, value: Any) -> int:
    return _facet("field", column_name(name), field_text(value))


def _facet(*parts: str | None) -> int:
    digest = hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 2 | 1 << 62


def match(engine: Engine, table: Table, selection: Filter) -> tuple[str, dict[str, Any]] | None:
    """A MATCH of `r` that ends in an open WHERE, and its parameters but for those of `visible`.

    None if it is plain that nothing matches.
    """
    parameters: dict[str, Any] = {}

    def bound(name: str, value: Any) -> str:
        parameters[name] = value
        return f"${name}"

    row, keys = "r", selection.keys
    head, conditions = f"MATCH ({row}:{table.label})", [visible(row)]
    column, wanted = "key", keys
    if table in DOCUMENT_COLUMNS and (documents := _documents(table, selection)) is not None:
        column, wanted = engine.locate(table, documents) if documents else (column, [])
        if keys and table is not DOCUMENTS:
            conditions.append(f"{row}.key IN {bound('keys', list(keys))}")
    if wanted is not None:
        if not wanted:
            return None
        # `IN` would compare each row with each item on LadybugDB.
        head = f"UNWIND {bound('wanted', list(wanted))} AS one {table.seek(row, column, 'one')}"

    def equal(target: str, *columns: str) -> list[str]:
        given = {column: getattr(selection, column) for column in columns}
        return [f"{target}.{c} = {bound(c, value)}" for c, value in given.items() if value]

    def with_fields(target: str) -> list[str]:
        return [
            f"{bound(f'field{number}', _field_facet(name, value))} IN {target}.facets"
            for number, (name, value) in enumerate(selection.fields.items())
        ]

    if table is DOCUMENTS:
        conditions += equal(row, "kind") + with_fields(row)
        if selection.source or selection.split:
            listed = bound("listed", _facet("in", selection.source, selection.split))
            ways = [f"{listed} IN {row}.facets"] + [
                _exists(held, name, "document", f"{row}.key", *equal(name, "source", "split"))
                for held, name in ((TEXTS, "its_text"), (GRAPHS, "its_graph"))
            ]
            conditions.append(f"({' OR '.join(ways)})")
    else:
        columns = [c for c in ("source", "split", "kind", "language") if c in table.columns]
        conditions += equal(row, *columns)
        if selection.fields:
            owned = _exists(DOCUMENTS, "owner", "key", f"{row}.document", *with_fields("owner"))
            conditions.append(owned)
    return f"{head} WHERE {' AND '.join(conditions)}", parameters


def _documents(table: Table, selection: Filter) -> list[str] | None:
    """The documents to which the selection is confined, if it is."""
    keys = selection.keys
    if keys is not None and table is not DOCUMENTS:
        keys = [key.partition("#")[0] for key in keys]
    given = [set(each) for each in (keys, selection.documents) if each is not None]
    return list(set.intersection(*given)) if given else None


def _exists(table: Table, row: str, column: str, value: str, *conditions: str) -> str:
    where = " AND ".join([*conditions, visible(row)])
    return f"EXISTS {{ {table.seek(row, column, value)} WHERE {where} }}"
