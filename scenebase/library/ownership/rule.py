"""The one rule for files that share an id, whatever their format.

They join when nothing contradicts. A file may change what it stored itself, and never what another
stored, unless the user says `replace`.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scenebase.library.ownership import claims
from scenebase.library.ownership.books import Book, Books
from scenebase.library.ownership.claims import DEFAULT_FIELD, FIELD, PICTURE, POSITION, SPLIT
from scenebase.library.ownership.keys import StoredKeys
from scenebase.library.ownership.ledger import claimants, packed, unpacked
from scenebase.library.ownership.statements import Held, Statement, batches, statements_of
from scenebase.library.ownership.versions import FileNames
from scenebase.loaders import LoadReport, ReadOptions
from scenebase.loaders.format import Part
from scenebase.loaders.keys import COLLECTIONS
from scenebase.schema import Document, InputError, Picture, Text
from scenebase.store import Filter, Snapshot, WriteTransaction

_RECORDS = (claims.TEXT, claims.GRAPH)
_PLACES = (f"{FIELD}line", f"{FIELD}record")
_OWN_IDS = "If they are different things, give this one another id, or load it into another store"


class OwnershipRule:
    def __init__(
        self,
        work: WriteTransaction,
        before: Snapshot,
        books: Books,
        names: FileNames,
        options: ReadOptions,
        report: LoadReport,
        replace: bool,
    ) -> None:
        self._work, self._before, self._books, self._names = work, before, books, names
        self._options, self._report, self._replace = options, report, replace
        self._keys = StoredKeys(before, books, names, report.found)
        self.dumped: set[str] = set()
        """Datasets that come from a dump, which brings its own ledger and claims nothing."""

    def put(self, parts: Iterable[Part]) -> None:
        """Store the parts, or raise for the first that contradicts another file."""
        for batch in batches(parts):
            stored = self._stored(self._before, {k for p in batch for k in _keys_of(p)})
            for part in batch:
                for dataset in part.document.datasets:
                    self._books[dataset].versions.meet(part.file)
                part.document.key = self._keys.key_of(part, stored)
            self._check_newcomers(batch, stored)
            statements = [each for part in batch for each in statements_of(part, self._names)]
            held = self._held(statements, stored)
            for statement in statements:
                self._accept(statement, held)
            self._work.put(part.document for part in batch)

    def _check_newcomers(self, batch: list[Part], stored: dict[str, Document]) -> None:
        """A private collection in a corpus's layout has that corpus's keys, in any dataset."""
        joining = [
            (part, held)
            for part in batch
            if (held := stored.get(part.document.key))
            and held.datasets.keys().isdisjoint(part.document.datasets)
        ]
        steps: dict[str, list[Text]] = defaultdict(list)
        recipes = [held.key for _, held in joining if held.kind == "recipe"]
        for text in self._before.texts(Filter(documents=recipes)) if recipes else ():
            steps[text.document].append(text)
        for part, held in joining:
            if claims.other_recipe(steps[held.key], part.document.texts):
                what = "other steps"
            elif self._options.dataset and claims.other_shape(
                held.pictures, part.document.pictures
            ):
                what = "a picture of another shape"
            else:
                continue
            if not self._replace:
                dataset = next(iter(held.datasets), "")
                files = self._books[dataset].ledger.entries.get(held.key) or [dataset]
                problem = f"{held.key} is also in {next(iter(files))}, and here it has {what}"
                remedy = f"{_OWN_IDS}. If they are the same, say --replace. Nothing was loaded."
                raise InputError(part.file, None, problem, remedy)

    def _stored(self, snapshot: Snapshot, keys: set[str]) -> dict[str, Document]:
        if not keys or (snapshot is self._before and not snapshot.sources()):
            return {}
        return {each.key: each for each in snapshot.documents(Filter(keys=list(keys)))}

    def _held(self, statements: list[Statement], stored: dict[str, Document]) -> Held:
        """Texts and graphs are read only where the ledger leaves it open whose they are."""
        repeated = {each.key for each in statements if self._repeats_this_load(each)}
        snapshot = self._work.view() if repeated else self._before
        adopted = {each.key for each in statements if each.part.by_picture} - stored.keys()
        stored |= self._stored(snapshot, repeated | adopted)
        wanted: dict[tuple[str, str], set[str]] = {}
        for each in statements:
            if each.key in repeated or (each.key in stored and not self._is_reload(each)):
                for kind in {claim[0] for claim in each.items}.intersection(_RECORDS):
                    wanted.setdefault((each.dataset, kind), set()).add(each.key)
        for (dataset, kind), keys in wanted.items():
            selection = Filter(documents=list(keys & stored.keys()), source=dataset)
            for text in snapshot.texts(selection) if kind == claims.TEXT else ():
                stored[text.document].texts.append(text)
            for graph in snapshot.graphs(selection) if kind == claims.GRAPH else ():
                stored[graph.document].graphs.append(graph)
        return Held(stored)

    def _repeats_this_load(self, statement: Statement) -> bool:
        """Whether an earlier batch said something of the same items."""
        for dataset, book in self._books.items():
            for said in book.claimed.get(statement.key, {}).values():
                for claim in unpacked(said):
                    name = FIELD + claim[1:] if claim[0] == DEFAULT_FIELD else claim
                    meets = dataset == statement.dataset or claim[0] in claims.SHARED
                    emptied = name[0] == FIELD and name[1:] in statement.part.document.fields
                    if meets and (name in statement.items or emptied or claim == POSITION):
                        return True
        return False

    def _is_reload(self, statement: Statement) -> bool:
        """Whether the file alone has stored all these texts and graphs before."""
        book = self._books[statement.dataset]
        entry = book.ledger.entries.get(statement.key, {})
        records = {claim for claim in statement.items if claim[0] in _RECORDS}
        return (
            not book.versions.successions
            and records.issubset(unpacked(entry.get(statement.file, "")))
            and all(
                records.isdisjoint(unpacked(said))
                for file, said in entry.items()
                if file != statement.file
            )
        )

    def _accept(self, statement: Statement, held: Held) -> None:
        key, dataset, part = statement.key, statement.dataset, statement.part
        book = self._books[dataset]
        said = dict(statement.items)
        if key in held.documents or any(key in each.claimed for each in self._books.values()):
            if dataset not in self.dumped and not claims.in_corpus(key):
                self._check_identity(statement, held)
            self._spare_fields(statement, held)
            for claim, value in statement.items.items():
                if not self._accept_item(statement, claim, value, held):
                    del said[claim]
        for claim, value in said.items():
            if claim[0] != PICTURE or value.path or claim not in held.items(key, dataset, claim):
                held.items(key, dataset, claim)[claim] = value
        if dataset not in self.dumped:
            defaults = {FIELD + name: DEFAULT_FIELD + name for name in part.default_fields}
            names = [defaults.get(claim, claim) for claim in said] + [POSITION] * part.by_position
            entry = book.claimed.setdefault(key, {})
            names = [*unpacked(entry.get(statement.file, "")), *names]
            entry[statement.file] = packed(dict.fromkeys(names))

    def _accept_item(self, statement: Statement, claim: str, given: Any, held: Held) -> bool:
        """Whether the item is stored as the file gives it."""
        key, document = statement.key, statement.part.document
        items = held.items(key, statement.dataset, claim)
        stored = items.get(claim)
        if claim[0] == claims.GRAPH and stored is None:
            # A graph in parts and a whole one take each other's place.
            whole = claims.whole_claim(claim)
            rivals = [whole] if whole != claim else [c for c in items if c.startswith(f"{claim}\t")]
            claim = next((each for each in rivals if each in items), claim)
            stored = items.get(claim)
        if stored is None or claim == SPLIT or (statement.part.by_position and claim in _PLACES):
            return True
        same = claims.agree(claim, stored, given, key)
        self._tally(statement, claim, same)
        if same:
            if isinstance(given, Picture):
                self._spare_picture(stored, given, key)
            elif claim[0] in _RECORDS and self._owners(statement, claim, held):
                given.origin = stored.origin
            return True
        owners = self._owners(statement, claim, held)
        if claims.part_of(claim) and claims.in_corpus(key) and claims.are_versions(stored, given):
            # A folder of Visual Genome may hold several of its versions. The later counts.
            owners = [
                (book, file) for book, file in owners if file not in book.claimed.get(key, ())
            ]
        if claim[0] == FIELD and claim[1:] in statement.part.default_fields and owners:
            del document.fields[claim[1:]]
            return False
        for book, file in owners:
            self._contradict(statement, book, file, f"another {claims.in_words(claim)}")
            book.taken[key, file].add(claim)
        if claim == PICTURE and document.texts:
            self._displace(statement, claim)
        return True

    def _owners(self, statement: Statement, claim: str, held: Held) -> list[tuple[Book, str]]:
        """The other files that stand behind a stored item; "" for what no known file stored."""
        key, own = statement.key, self._books[statement.dataset]
        books = [own]
        if claim[0] in claims.SHARED:
            names = held.documents[key].datasets if key in held.documents else ()
            books = [self._books[name] for name in dict.fromkeys([*self._books, *names])]
        owners, known = [], False
        for book in books:
            now, before = book.claimed.get(key, {}), book.ledger.entries.get(key, {})
            for file in claimants(now, claim):
                # A corpus may say a thing twice, and then the later counts.
                if file != statement.file or not claims.in_corpus(key):
                    owners.append((book, file))
                known = True
            for file in claimants(before, claim):
                known = True
                if not (book.versions.now(file)[0] or own.versions.now(file)[0]):
                    owners.append((book, file))
            if claim[0] == FIELD:
                known |= any(claimants(each, DEFAULT_FIELD + claim[1:]) for each in (now, before))
        if not known and not own.versions.was_unrecorded(statement.file):
            owners.append((own, ""))
        return owners

    def _check_identity(self, statement: Statement, held: Held) -> None:
        """Users number their rows from 1 in every file, so an id alone does not always join."""
        key, book, items = statement.key, self._books[statement.dataset], statement.items
        picture = held.items(key, statement.dataset, PICTURE).get(PICTURE)
        given = items.get(PICTURE)
        if picture and given and claims.same_picture(picture, given, key) is not None:
            return  # The pictures decide.
        split = held.items(key, statement.dataset, SPLIT).get(SPLIT)
        earlier = book.ledger.entries.get(key, {})
        others = {file: said for file, said in earlier.items() if not book.versions.now(file)[0]}
        others |= book.claimed.get(key, {})
        others.pop(statement.file, None)
        joined = statement.file in (book.ledger.source.paths if book.ledger.source else ())
        records = {claim for claim in items if claim[0] in _RECORDS}
        for file, said in others.items():
            theirs = unpacked(said)
            differs = records != {claim for claim in theirs if claim[0] in _RECORDS}
            namesake = statement.part.file.given and Path(file).name == Path(statement.file).name
            if SPLIT in theirs and split and items.get(SPLIT, split) != split:
                self._contradict(statement, book, file, f"the split {items[SPLIT]}, not {split}")
            elif differs and statement.part.by_position and POSITION in theirs:
                self._contradict(statement, book, file, "other contents")
            elif differs and namesake and not (self._options.dataset or joined):
                self._contradict(statement, book, file, "other texts or graphs")
            else:
                continue
            book.displaced.add((key, file))

    def _contradict(self, statement: Statement, book: Book, file: str, what: str) -> None:
        key, part = statement.key, statement.part
        in_this_load = file in book.claimed.get(key, ())
        if self._replace and not in_this_load:
            if part.by_position and file in claimants(book.ledger.entries.get(key, {}), POSITION):
                book.displaced.add((None, file))
            return
        if file == statement.file:
            problem = f"it gives {key} twice, with {what} the second time"
            raise InputError(part.file, None, problem, "Give each record an id of its own.")
        paths = ", ".join(book.ledger.unrecorded[:3])
        other = file or (f"an earlier load of {paths}" if paths else "an edit in the store")
        remedies = [
            "If they are different things, load each as a dataset of its own with --dataset"
        ]
        if what == "another picture" and key.partition(":")[0] in COLLECTIONS:
            remedies = [_OWN_IDS]
        elif part.by_picture or part.by_position:
            remedies[0] += ", or load the folder that holds both"
        elif part.document.pictures and not claims.in_corpus(key) and self._is_table(part):
            remedies[0] += ", or know them by their pictures with --column id=image"
        if what == "other texts or graphs":
            remedies.append(f"To join them, say --dataset {statement.dataset}")
        if what == "another graph":
            remedies.append("If these graphs are predictions, say --run NAME")
        if in_this_load:
            remedies.append("To let one prevail, load it after the other with --replace")
        else:
            remedies.append("To replace what is stored, say --replace")
        problem = f"{key} is also in {other}, and here it has {what}"
        raise InputError(part.file, None, problem, ". ".join([*remedies, "Nothing was loaded."]))

    def _is_table(self, part: Part) -> bool:
        entry = (str(part.file.root), "table")
        return any(entry in files for files in self._report.files.values())

    def _displace(self, statement: Statement, claim: str) -> None:
        """Captions of the picture that a key stood for must not stay on the one it stands for."""
        book = self._books[statement.dataset]
        for file in claimants(book.ledger.entries.get(statement.key, {}), claim):
            if book.versions.now(file)[0] != statement.file:
                book.displaced.add((statement.key, file))

    def _tally(self, statement: Statement, claim: str, same: bool) -> None:
        book = self._books[statement.dataset]
        if book.versions.successions and claim[0] != FIELD:
            for file in claimants(book.ledger.entries.get(statement.key, {}), claim):
                if succession := book.versions.now(file)[1]:
                    succession.items["agreed" if same else "changed"] += 1

    def _spare_fields(self, statement: Statement, held: Held) -> None:
        """An empty cell removes only its own file's value."""
        fields = statement.part.document.fields
        stored = held.items(statement.key, statement.dataset, FIELD)
        for name in [name for name, value in fields.items() if value is None]:
            if FIELD + name in stored and self._owners(statement, FIELD + name, held):
                del fields[name]

    def _spare_picture(self, stored: Picture, given: Picture, key: str) -> None:
        """A corpus's boxes are in the size that it states, whatever the size of a copy."""
        if given.path and claims.in_corpus(key):
            if stored.width:
                given.width = given.height = None
            if claims.exists(stored) and not self._replace:
                given.path = stored.path


def _keys_of(part: Part) -> list[str]:
    return [part.document.key, *part.former_keys]
