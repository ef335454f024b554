"""A load's parts in batches, as what each file says, beside what the store holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from scenebase.library.ownership import claims
from scenebase.library.ownership.versions import FileNames
from scenebase.loaders.format import Part
from scenebase.schema import Document

_PARTS_AT_ONCE = 1000
_ELEMENTS_AT_ONCE = 20_000

Items = dict[str, Any]


@dataclass(slots=True)
class Statement:
    """What one file says of one document in one dataset."""

    part: Part
    dataset: str
    file: str
    items: Items

    @property
    def key(self) -> str:
        return self.part.document.key


class Held:
    """What the store holds of a batch's documents, kept current as the batch is accepted."""

    def __init__(self, documents: dict[str, Document]) -> None:
        self.documents = documents
        self._items: dict[tuple[str, str], Items] = {}

    def items(self, key: str, dataset: str, claim: str) -> Items:
        """The items among which a claim's value is."""
        scope = "" if claim[0] in claims.SHARED else dataset
        if (key, scope) not in self._items:
            stored = claims.items_of(self.documents[key], dataset) if key in self.documents else {}
            shared = not scope
            self._items[key, scope] = {
                name: value
                for name, value in stored.items()
                if (name[0] in claims.SHARED) == shared
            }
        return self._items[key, scope]


def statements_of(part: Part, names: FileNames) -> Iterator[Statement]:
    for dataset in part.document.datasets:
        items = claims.items_of(part.document, dataset)
        by_file = {names.of(part.file): {} if part.other_files else items}
        for claim, value in items.items() if part.other_files else ():
            name = claims.part_of(claim) or getattr(value, "ref", "")
            file = part.other_files.get(name, part.file)
            by_file.setdefault(names.of(file), {})[claim] = value
        yield from (Statement(part, dataset, *each) for each in by_file.items())


def batches(parts: Iterable[Part]) -> Iterator[list[Part]]:
    batch: list[Part] = []
    size = 0
    for part in parts:
        full = len(batch) >= _PARTS_AT_ONCE or size >= _ELEMENTS_AT_ONCE
        if full and (part.document.key != batch[-1].document.key or size >= 4 * _ELEMENTS_AT_ONCE):
            yield batch
            batch, size = [], 0
        batch.append(part)
        size += 1 + sum([len(graph.nodes) + len(graph.edges) for graph in part.document.graphs])
    if batch:
        yield batch
