"""The end of a load: what its files no longer have is removed or counted, and the ledger saved."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scenebase.library.ownership import claims
from scenebase.library.ownership.books import Book
from scenebase.library.ownership.claims import DEFAULT_FIELD, FIELD, GRAPH, POSITION, TEXT
from scenebase.library.ownership.ledger import Entry, packed, unpacked
from scenebase.library.ownership.versions import Succession
from scenebase.loaders import LoadReport
from scenebase.loaders.formats.pictures import ORIGIN as SIDECARS
from scenebase.schema import Document
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.store.revising import CurrentRevisions, Reviser
from scenebase.support.batching import batched

_NUMBER = re.compile(r"[0-9a-f]{12}(-\d+)?$|\d+$")
_AT_ONCE = 10_000


class Reload:
    def __init__(
        self, work: WriteTransaction, before: Snapshot, book: Book, report: LoadReport, prune: bool
    ) -> None:
        self._work, self._before, self._book, self._report = work, before, book, report
        self._ledger, self._dataset = book.ledger, book.ledger.dataset
        # What was skipped may be the very records that seem to be gone.
        self._whole = not report.skipped
        self._incomplete = set(map(book.versions.names.by_path.get, report.incomplete))
        self._prune = prune and self._whole
        self._dropped: dict[str, set[str]] = defaultdict(set)
        self._missing: dict[str, list[Succession | None]] = defaultdict(list)
        self._runs = [each.name for each in before.sources() if each.dataset == self._dataset]
        self._origins = self._unrecorded_origins()

    def finish(self) -> int:
        """Returns how many documents stay that the files no longer have."""
        book, entries = self._book, self._ledger.entries
        self._record_unrecorded()
        for key, entry in list(entries.items()):
            if not (kept := self._kept(key, entry)) and key not in book.claimed:
                del entries[key]
            else:
                entries[key] = kept
        for key, entry in book.claimed.items():
            for file, said in entry.items():
                earlier = unpacked(entries.setdefault(key, {}).get(file, ""))
                entries[key][file] = (
                    packed(dict.fromkeys(earlier + unpacked(said))) if earlier else said
                )
        for succession in book.versions.successions.values():
            succession.check()
        self._remove()
        self._ledger.save(self._work)
        missing = [
            key
            for key, successions in self._missing.items()
            if any(not each or each.certain or each.items["agreed"] for each in successions)
        ]
        chunks = batched(missing, _AT_ONCE)
        return sum(self._before.count(Document, Filter(keys=keys)) for keys in chunks)

    def _kept(self, key: str, entry: Entry) -> Entry:
        """The claims on a document that outlast this load."""
        book, now = self._book, self._book.claimed.get(key, {})
        kept: Entry = {}
        for file, said in entry.items():
            path, succession = book.versions.now(file)
            if path in now and now[path] == said:
                continue
            displaced = not book.displaced.isdisjoint([(key, file), (None, file)])
            if not path and not displaced:
                taken = book.taken.get((key, file))
                kept[file] = packed(c for c in unpacked(said) if c not in taken) if taken else said
                continue
            old = set(unpacked(said))
            gone = old.difference(*map(unpacked, now.values()))
            if path and path in self._incomplete and not displaced:
                kept[path] = said
            elif path in now or displaced or (now and not gone):
                self._drop(key, gone, succession)
            elif self._prune or (self._whole and POSITION in old and self._is_there(path)):
                self._drop(key, gone, None if self._prune else succession)
            else:
                moved = succession and (succession.certain or succession.items["agreed"])
                kept[path if path and moved else file] = said
                self._missing[key].append(succession)
        return kept

    def _is_there(self, path: str | None) -> bool:
        """A file that has left a folder keeps its documents until they are pruned."""
        return path is not None and (os.path.lexists(path) or not os.path.isabs(path))  # noqa: PTH117

    def _drop(self, key: str, gone: set[str], succession: Succession | None) -> None:
        if succession:
            succession.items["changed"] += sum(claim[0] in (TEXT, GRAPH) for claim in gone)
            if succession.old == succession.new:
                # The next table in memory may simply have other columns.
                gone = {claim for claim in gone if claim[0] != FIELD}
        self._dropped[key] |= gone

    def _remove(self) -> None:
        entries, emptied = self._ledger.entries, []
        restated = self._book.claimed if self._origins else {}
        keys = [key for key, gone in self._dropped.items() if gone or key not in entries]
        for key, held, reviser in self._work.revise(list(dict.fromkeys([*keys, *restated]))):
            claimed = {claim for said in entries.get(key, {}).values() for claim in unpacked(said)}
            whole = set(map(claims.whole_claim, claimed))
            gone = set(map(claims.whole_claim, self._dropped.get(key, ()))) - whole
            self._remove_records(key, held, reviser, gone, whole)
            if key not in entries and not any(self._own_records(key, held)):
                for source in [*self._runs, self._dataset]:
                    reviser.remove_source(source)
                continue
            kinds = (FIELD, DEFAULT_FIELD)
            fields = {c[1:] for c in gone if c[0] in kinds} - {
                c[1:] for c in whole if c[0] in kinds
            }
            if fields and held.document and not claims.in_corpus(key):
                emptied.append(Document(key, fields=dict.fromkeys(fields)))
        self._work.put(emptied)

    def _own_records(
        self, key: str, held: CurrentRevisions
    ) -> Iterator[tuple[str, str, str | None]]:
        """The key, claim and origin of each of the dataset's graphs, and then of its texts."""
        for kind, revisions in ((GRAPH, held.graphs), (TEXT, held.texts)):
            for old in list(revisions.values()):
                if old.source == self._dataset:
                    ref = old.key[len(key) + 1 :]
                    yield old.key, claims.claim_on(ref, self._dataset, kind), old.origin

    def _remove_records(
        self, key: str, held: CurrentRevisions, reviser: Reviser, gone: set[str], kept: set[str]
    ) -> None:
        for record, claim, origin in self._own_records(key, held):
            if claim in gone or (claim not in kept and origin in self._origins):
                (reviser.remove_text if claim[0] == TEXT else reviser.remove_graph)(record)

    def _unrecorded_origins(self) -> set[str]:
        """Without a ledger, only a record's `origin` tells its file, and by name alone. These are
        the names that can mean nothing but files of this load."""
        now, origins = self._book.versions.now, set()
        for origin in self._report.origins.get(self._dataset, ()) if self._whole else ():
            givers = [
                path
                for path in self._ledger.unrecorded
                if Path(path).name.startswith(origin)
                or (origin == SIDECARS and Path(path).is_dir())
                or Path(path, origin).exists()
                or now(path)[0]
            ]
            if givers and all(now(path)[0] for path in givers):
                origins.add(origin)
        return origins

    def _record_unrecorded(self) -> None:
        """Once every path that fed a dataset without a ledger is loaded again, the documents that
        no file has are known, and are entered under the first of those paths."""
        ledger, claimed = self._ledger, self._book.claimed
        paths = [self._book.versions.now(path)[0] for path in ledger.unrecorded]
        complete = all(paths)
        if not (self._whole and any(paths) and (complete or self._origins)):
            return
        keys = self._before.document_keys(Filter(source=self._dataset))
        unknown = [key for key in keys if key not in claimed and key not in ledger.entries]
        placed = {
            _NUMBER.sub("", key)
            for key, entry in claimed.items()
            if unknown and any(POSITION in unpacked(said) for said in entry.values())
        }
        edited = bool(ledger.source and ledger.source.settings.get("own_files"))
        for key, held, _ in self._work.revise(unknown):
            records = list(self._own_records(key, held))
            own = [claim for _, claim, origin in records if origin in self._origins or not edited]
            if (own and edited) or (complete and (own or not records)):
                own += [POSITION] * (_NUMBER.sub("", key) in placed)
                ledger.entries[key] = {next(filter(None, paths)): packed(own)}
        if complete:
            ledger.unrecorded = []
