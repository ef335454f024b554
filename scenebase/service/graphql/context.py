"""What the resolvers of one request share.

A request runs on one worker thread, so resolvers are plain functions and may block.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import msgspec
import strawberry

from scenebase.library.api import Library
from scenebase.library.browsing import Counts, counts_by_source
from scenebase.schema import Document, Graph, Text
from scenebase.service.graphql.selections import field_names
from scenebase.service.jobs import Jobs
from scenebase.service.limits import Limits
from scenebase.store import Filter, Snapshot
from scenebase.support.deadline import check_deadline
from scenebase.support.lazy import cached_property

T = TypeVar("T", Document, Text, Graph)
Items = TypeVar("Items", bound=Sequence[object])
Value = TypeVar("Value")

_CHARACTERS_PER_ITEM = 200


class Context:
    def __init__(self, library: Library, jobs: Jobs, limits: Limits, may_write: bool) -> None:
        self.may_write = may_write
        self.library = library
        self.jobs = jobs
        self.limits = limits
        self._items = 0
        self._expected: set[str] = set()
        self.refresh()

    def refresh(self) -> None:
        """Let go of the snapshot and what was read. Further reads are at the latest commit."""
        for cached in ("snapshot", "reader", "counts"):
            vars(self).pop(cached, None)
        self._since = time.monotonic()
        self.documents = _ByDocument(self._expected, lambda keys: self.snapshot.documents(keys))
        self.texts = _ByDocument(self._expected, lambda keys: self.snapshot.texts(keys))
        self.graphs = _ByDocument(self._expected, lambda keys: self.snapshot.graphs(keys))

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.library.store.snapshot(self._since)

    @cached_property
    def reader(self) -> Library:
        """The library at this request's commit. Mutations use `library`."""
        return self.library.at(self.snapshot)

    @cached_property
    def counts(self) -> dict[str, Counts]:
        return counts_by_source(self.snapshot)

    def expect(self, document_keys: Iterable[str]) -> None:
        """Name a page's documents, so that what is asked of one is read for all in one query."""
        self._expected.update(document_keys)

    def read_ahead(self, key: str, models: Iterable[type]) -> None:
        """Read a document together with its texts or graphs, which saves round trips."""
        held: dict[type, _ByDocument[Any]] = {
            Document: self.documents,
            Text: self.texts,
            Graph: self.graphs,
        }
        if wanted := [model for model in (Document, *models) if key not in held[model].found]:
            for model, records in zip(wanted, self.snapshot.records_of([key], wanted), strict=True):
                held[model].found[key] = records

    def spend(self, items: Items) -> Items:
        """Count a list that is about to be returned against the request's limits."""
        self._items += len(items)
        self.limits.check("items", self._items)
        check_deadline()
        return items

    def weigh(self, value: Value) -> Value:
        """The same for a long text or JSON value, which nested fields could repeat many times."""
        if value:
            size = len(value if isinstance(value, str) else msgspec.json.encode(value))
            self.spend(range(size // _CHARACTERS_PER_ITEM))
        return value


class _ByDocument(Generic[T]):
    def __init__(self, expected: set[str], read: Callable[[Filter], Iterable[T]]) -> None:
        self._expected = expected
        self._read: Callable[[Filter], Iterable[T]] = read
        self.found: dict[str, list[T]] = {}

    def __getitem__(self, document: str) -> list[T]:
        if document not in self.found:
            keys = (self._expected | {document}) - self.found.keys()
            found: dict[str, list[T]] = defaultdict(list)
            for record in self._read(Filter(documents=list(keys))):
                found[record.key if isinstance(record, Document) else record.document].append(
                    record
                )
            self.found |= {key: found[key] for key in keys}
        return self.found[document]


Info = strawberry.Info[Context, None]


def names_asked(info: Info) -> set[str]:
    """The fields selected directly below this one. Strawberry's own view converts all below."""
    raw = info._raw_info
    return field_names([node.selection_set for node in raw.field_nodes], raw.fragments)
