"""A document that the dataset already holds keeps its key, whatever a reader would call it now."""

from collections import Counter

from scenebase.library.ownership.books import Books
from scenebase.library.ownership.claims import exists, in_corpus, same_picture
from scenebase.library.ownership.versions import FileNames
from scenebase.loaders.format import Part
from scenebase.schema import Document, Picture
from scenebase.schema.document import content_id
from scenebase.schema.source import ANNOTATIONS
from scenebase.store import Filter, Snapshot


class StoredKeys:
    def __init__(self, before: Snapshot, books: Books, names: FileNames, found: set[str]) -> None:
        self._before, self._books, self._names, self._found = before, books, names, found
        self._by_picture: dict[str, dict[str, str]] = {}

    def key_of(self, part: Part, stored: dict[str, Document]) -> str:
        """`stored` has the documents of the part's key and of its former keys."""
        document = part.document
        dataset = next(iter(document.datasets), "")
        if not (part.by_picture or part.former_keys) or not self._before.find_source(dataset):
            return document.key
        held = stored.get(document.key)
        held = held if held and dataset in held.datasets else None
        if held and _compare(held, document) is not False:
            return document.key
        for key in part.former_keys if not held else ():
            if key in stored and self._was(stored[key], part, dataset):
                return key
        if not part.by_picture or in_corpus(document.key) or part.file.packed:
            return document.key
        if same := self._pictures(dataset).get(_picture(document).path or ""):
            return same
        if held and _picture(held).path in self._found:
            # A namesake has appeared beside the picture that has this key.
            return f"{document.key}-{content_id(_picture(document).path or '')}"
        return document.key

    def _was(self, former: Document, part: Part, dataset: str) -> bool:
        """Whether the part's own file stored that document, for the same picture."""
        book, file = self._books[dataset], self._names.of(part.file)
        sources = [self._before.source(name) for name in former.datasets]
        holders = [each.name for each in sources if not each.settings.get(ANNOTATIONS)]
        # A corpus's key that other datasets use too means the corpus's picture.
        if dataset not in holders or (in_corpus(former.key) and len(holders) > 1):
            return False
        if _compare(former, part.document) is False and exists(_picture(former)):
            return False
        if any(path != file for path in book.claimed.get(former.key, ())) and (
            _picture(former).path != _picture(part.document).path and _picture(former).path
        ):
            return False
        if entry := book.ledger.entries.get(former.key):
            return any(book.versions.now(path)[0] == file for path in entry)
        return book.versions.was_unrecorded(file)

    def _pictures(self, dataset: str) -> dict[str, str]:
        """The key of each picture that just one document of the dataset has."""
        if dataset not in self._by_picture:
            documents = self._before.documents(Filter(source=dataset))
            pairs = [(path, each.key) for each in documents if (path := _picture(each).path)]
            uses = Counter(path for path, _ in pairs)
            self._by_picture[dataset] = {path: key for path, key in pairs if uses[path] == 1}
        return self._by_picture[dataset]


def _picture(document: Document) -> Picture:
    return next((picture for picture in document.pictures if not picture.id), Picture())


def _compare(stored: Document, given: Document) -> bool | None:
    return same_picture(_picture(stored), _picture(given), stored.key)
