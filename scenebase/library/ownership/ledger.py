"""Which file stored what in a dataset. It is kept in lookups of that dataset."""

from collections.abc import Container, Iterable, Iterator

from scenebase.schema import Lookup
from scenebase.store import Snapshot, WriteTransaction
from scenebase.support.batching import batched

PREFIX = "files/"
_INDEX = f"{PREFIX}index"
_DOCUMENTS_IN_A_LOOKUP = 5000
_SEPARATOR = "\x1f"

Entry = dict[str, str]
"""For one document, the path of each file that has it, with that file's claims in one string."""


def packed(claims: Iterable[str]) -> str:
    return _SEPARATOR.join(claims)


def unpacked(claims: str) -> list[str]:
    return claims.split(_SEPARATOR) if claims else []


def claimants(entry: Entry, claim: str) -> list[str]:
    return [file for file, claims in entry.items() if claim in unpacked(claims)]


class Ledger:
    def __init__(self, dataset: str, snapshot: Snapshot) -> None:
        self.dataset = dataset
        self.source = snapshot.find_source(dataset)
        self.entries: dict[str, Entry] = {}
        """By the document's key."""
        index = snapshot.lookup(dataset, _INDEX) if self.source else None
        self._lookups: int = index.entries["lookups"] if index else 0
        self.unrecorded: list[str] = (
            index.entries["unrecorded"] if index else self.source.paths if self.source else []
        )
        """The paths that fed the dataset while it had no ledger, as in a store of format 1."""
        for number in range(self._lookups):
            if lookup := snapshot.lookup(dataset, f"{PREFIX}{number}"):
                self.entries |= lookup.entries

    def add(self, lookup: Lookup) -> None:
        """Take in a lookup of the ledger that a dump holds."""
        if lookup.name == _INDEX:
            paths = [*self.unrecorded, *lookup.entries["unrecorded"]]
            self.unrecorded = list(dict.fromkeys(paths))
        else:
            for key, entry in lookup.entries.items():
                self.entries[key] = self.entries.get(key, {}) | entry

    def lookups(self, documents: Container[str] | None = None) -> Iterator[Lookup]:
        """The ledger as it is stored, or what it says of some documents."""
        kept = (item for item in self.entries.items() if documents is None or item[0] in documents)
        count = 0
        for count, some in enumerate(batched(kept, _DOCUMENTS_IN_A_LOOKUP), 1):
            yield Lookup(self.dataset, f"{PREFIX}{count - 1}", dict(some))
        if count or self._lookups:
            yield Lookup(self.dataset, _INDEX, {"lookups": count, "unrecorded": self.unrecorded})

    def save(self, work: WriteTransaction) -> None:
        count = -1
        for lookup in self.lookups():
            work.put_lookup(lookup)
            count += 1
        for number in range(max(count, 0), self._lookups):
            work.put_lookup(Lookup(self.dataset, f"{PREFIX}{number}"))
