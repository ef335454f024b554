"""Documents, texts and synsets as rows of the property graph. `graphs.py` does the rest."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from scenebase.lexicon import wordnet
from scenebase.schema import Document, Text, normalise
from scenebase.schema.fields import field_text
from scenebase.store.graph import schema
from scenebase.store.graph.schema import GraphRows, GraphTable

_LONGEST_LABEL = 100


@lru_cache(1 << 17)
def stored_label(label: str) -> str:
    """A label as the graph has it: normalised, and short enough for Neo4j's indexes."""
    stored = normalise(label)
    if len(stored) <= _LONGEST_LABEL:
        return stored
    return stored[:_LONGEST_LABEL] + hashlib.sha256(stored.encode()).hexdigest()[:16]


@lru_cache(4096)
def property_name(field_name: str) -> str:
    """The name under which a document has a field: one that a query can spell without quotes."""
    name = re.sub(r"\W", "_", stored_label(field_name))
    return name if name[:1].isalpha() and name not in schema.DOCUMENT.types else f"field_{name}"


def properties_of(document: Document) -> dict[str, Any]:
    return {property_name(name): _property(value) for name, value in document.fields.items()}


def _property(value: Any) -> Any:
    if isinstance(value, list):
        return [field_text(item) for item in value]
    plain = isinstance(value, str | float) or isinstance(value, int) and _whole(value) is not None
    return value if plain else field_text(value)


def _whole(number: int | None) -> int | None:
    return None if number is None or abs(number) >= 2**63 else number


def as_columns(table: GraphTable, rows: Sequence[Sequence[Any]]) -> GraphRows:
    if not rows:
        return {}
    return {table: dict(zip(table.types, map(list, zip(*rows, strict=True)), strict=True))}


def document_rows(ids: Sequence[int], documents: Sequence[Document]) -> GraphRows:
    own = [
        (each.key, each.kind, list(each.datasets), revision, properties_of(each))
        for revision, each in zip(ids, documents, strict=True)
    ]
    pictures = [(each.key, picture) for each in documents for picture in each.pictures]
    described = [
        (f"{key}#{p.id}", p.path, p.url, _whole(p.width), _whole(p.height), _whole(p.step))
        for key, p in pictures
    ]
    return (
        as_columns(schema.DOCUMENT, own)
        | as_columns(schema.PICTURE, described)
        | as_columns(schema.HAS_PICTURE, [(key, f"{key}#{p.id}") for key, p in pictures])
    )


def text_rows(ids: Sequence[int], texts: Sequence[Text]) -> GraphRows:
    own = [
        (t.key, t.content, t.kind, t.language, t.dataset, t.split, _whole(t.step), t.document, row)
        for row, t in zip(ids, texts, strict=True)
    ]
    links = [(text.document, row[0]) for text, row in zip(texts, own, strict=True)]
    return as_columns(schema.TEXT, own) | as_columns(schema.HAS_TEXT, links)


def with_ancestors(synsets: Iterable[str]) -> set[str]:
    return {each for synset in synsets for each in (synset, *wordnet.ancestors(synset))}


def synset_rows(ids: Iterable[str]) -> GraphRows:
    """An id that WordNet lacks gets a node with nothing else."""
    found = {synset_id: wordnet.find(synset_id) for synset_id in sorted(ids)}
    own = [(key, s and list(s.lemmas), s and s.gloss) for key, s in found.items()]
    links = [(s.id, above) for s in found.values() if s for above in s.hypernyms]
    return as_columns(schema.SYNSET, own) | as_columns(schema.HYPERNYM, links)
