"""Which documents, texts or graphs to read, and the Cypher that selects them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scenebase.loaders.rows import column_name
from scenebase.schema import Document
from scenebase.schema.document import field_text
from scenebase.store.tables import DOCUMENTS, GRAPHS, TEXTS, Table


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
    """Values of the document's fields, compared as text."""

    def selects_nothing(self) -> bool:
        return any(keys is not None and not keys for keys in (self.keys, self.documents))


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


def match(table: Table, selection: Filter, row: str = "r") -> tuple[str, dict[str, Any]]:
    """A MATCH that ends in an open WHERE, and its parameters but for those of `visible`."""
    parameters: dict[str, Any] = {}

    def bound(name: str, value: Any) -> str:
        parameters[name] = value
        return f"${name}"

    document = "key" if table is DOCUMENTS else "document"
    conditions = [visible(row)]
    keyed = {document: selection.documents} if selection.documents is not None else {}
    if selection.keys is not None:
        allowed = keyed.get("key", selection.keys)
        keyed["key"] = list(set(selection.keys).intersection(allowed))
        if table in (TEXTS, GRAPHS) and document not in keyed:
            # Only `document` is indexed.
            keyed = {document: [key.partition("#")[0] for key in selection.keys], **keyed}

    # `IN` compares each row with each item on LadybugDB, whereas UNWIND joins.
    head = f"MATCH ({row}:{table.label})"
    for number, (column, keys) in enumerate(keyed.items()):
        wanted = bound(f"{column}s", list(set(keys)) or [""])
        if number == 0:
            head = f"UNWIND {wanted} AS wanted {table.seek(row, column, 'wanted')}"
        else:
            conditions.append(f"{row}.{column} IN {wanted}")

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


def _exists(table: Table, row: str, column: str, value: str, *conditions: str) -> str:
    where = " AND ".join([*conditions, visible(row)])
    return f"EXISTS {{ {table.seek(row, column, value)} WHERE {where} }}"
