"""The ledgers of the datasets that a load touches, with what the load has claimed so far."""

from collections import defaultdict
from dataclasses import dataclass, field

from scenebase.library.ownership.ledger import Entry, Ledger
from scenebase.library.ownership.versions import FileNames, Versions
from scenebase.store import Snapshot


@dataclass
class Book:
    ledger: Ledger
    versions: Versions
    claimed: dict[str, Entry] = field(default_factory=dict)
    """As `Ledger.entries`, for this load alone."""
    taken: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """For a document and a file, the claims that this load has taken from that file."""
    displaced: set[tuple[str | None, str]] = field(default_factory=set)
    """Documents, or None for all, each with a file that meant something else by their keys."""


class Books(dict[str, Book]):
    """By dataset; each is opened on first use."""

    def __init__(self, before: Snapshot, names: FileNames, replace: bool) -> None:
        self._before, self._names, self._replace = before, names, replace

    def __missing__(self, dataset: str) -> Book:
        ledger = Ledger(dataset, self._before)
        self[dataset] = Book(ledger, Versions(ledger, self._names, self._replace))
        return self[dataset]
