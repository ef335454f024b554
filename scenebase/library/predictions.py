"""Someone's predictions, from files, joined to the documents and texts of a dataset."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace as changed
from pathlib import Path, PurePath
from typing import Any, TypeVar

from msgspec.structs import replace as restamped

from scenebase import loaders
from scenebase.library.runs import claim_run
from scenebase.loaders import LoadReport, ReadOptions
from scenebase.loaders.keys import picture_number
from scenebase.loaders.photos import has_picture_suffix
from scenebase.schema import Document, Graph, InputError, Source, Text, normalise
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.batching import batched
from scenebase.support.lazy import cached_property
from scenebase.support.progress import progress

T = TypeVar("T")

_PARTS_AT_ONCE = 1000


def load_run(
    work: WriteTransaction,
    inputs: list[Any],
    options: ReadOptions,
    report: LoadReport,
    name: str,
    replace: bool,
) -> None:
    """Loading the same paths again brings the run up to date with them."""
    before = work.view()
    paths = [each for each in inputs if isinstance(each, str)]
    run = Source(name, "run", [str(Path(path).resolve()) for path in paths])
    run.dataset = options.dataset
    earlier = before.find_source(name)
    continues = bool(
        earlier and paths and (earlier.paths, earlier.dataset) == (run.paths, run.dataset)
    )
    claim_run(
        work,
        before,
        earlier if earlier and continues and not replace else run,
        continues=continues,
        replace=replace,
    )

    joiner = Joiner(before, run, options, report, ", ".join(paths) or "The table")
    names = before.lookup(run.dataset or "", "labels")
    labels = names.entries if names else None
    options = changed(options, picture_size=joiner.picture_size, labels=labels)
    records = loaders.read(inputs, options, report)
    parts = (record for record in records if isinstance(record, Document) and record.graphs)
    work.put(joiner.join(progress(parts, label="Loading", unit="records")))
    if not joiner.joined:
        remedy = "A run's rows need the columns id and graph."
        raise InputError(joiner.files, None, "it holds no graph for the dataset", remedy)

    if continues:
        rows = before.graph_keys(Filter(source=name))
        gone = [(document, key) for document, key, _ in rows if key not in joiner.joined]
        revisers = work.revise([document for document, _ in gone])
        for (_, held, reviser), (_, key) in zip(revisers, gone, strict=True):
            if key in held.graphs:
                reviser.remove_graph(key)
    run.split = options.split or (joiner.splits.pop() if len(joiner.splits) == 1 else None)
    run.report = dict(report.counts)
    work.put_source(run)


class _Unmatched(Exception):
    """A prediction fits nothing in the dataset: the problem and the remedy."""


class Joiner:
    def __init__(
        self, snapshot: Snapshot, run: Source, options: ReadOptions, report: LoadReport, files: str
    ) -> None:
        self.files = files
        self.joined: set[str] = set()
        self.splits: set[str | None] = set()
        self._snapshot, self._run, self._options, self._report = snapshot, run, options, report
        self._selection = Filter(source=run.dataset, split=options.split)

    def join(self, parts: Iterable[Document]) -> Iterator[Document]:
        remaining = iter(parts)
        for some in batched(remaining, _PARTS_AT_ONCE):
            formats = {format for files in self._report.files.values() for _, format in files}
            if not all(loaders.FORMATS[format].has_ids for format in formats):
                yield from self._join_in_order([*some, *remaining])
            else:
                yield from self._join_by_id(some)

    def picture_size(self, identifier: str) -> tuple[int, int] | None:
        document = self._named(identifier)
        for picture in document.pictures if document else ():
            if picture.width and picture.height:
                return picture.width, picture.height
        return None

    def _named(self, identifier: str) -> Document | None:
        """Predictions often go by a photo's file name, where the dataset has its number."""
        names = [identifier]
        if has_picture_suffix(identifier):
            names.append(PurePath(identifier).stem)
        if not identifier.isdecimal() and (number := picture_number(identifier)):
            names.append(number)
        return next((self._documents[name] for name in names if name in self._documents), None)

    def _join_in_order(self, parts: list[Document]) -> Iterator[Document]:
        texts = list(self._snapshot.texts(self._selection))
        remedy = "Use a table with the columns id, text and graph."
        if len(texts) != len(parts):
            problem = f"it has {len(parts)} graphs without ids, for {len(texts)} texts"
            raise InputError(self.files, None, problem, f"Check --split. Or: {remedy}")
        if any(text.origin for text in texts) and len({t.document for t in texts}) < len(texts):
            problem = "it has no ids, and the dataset's texts are kept by document, not by row"
            raise InputError(self.files, None, problem, remedy)
        for part, text in zip(parts, texts, strict=True):
            yield self._prediction(text.document, part.graphs[0], text, text.split)

    def _join_by_id(self, parts: list[Document]) -> Iterator[Document]:
        found = [self._documents.get(part.key) or self._named(part.id) for part in parts]
        texts: dict[str, list[Text]] = defaultdict(list)
        keys = [document.key for document in found if document]
        for stored in self._snapshot.texts(changed(self._selection, documents=keys)):
            texts[stored.document].append(stored)
        text: Text | None
        for part, document in zip(parts, found, strict=True):
            for graph in part.graphs:
                try:
                    if document:
                        text = self._described(part, graph, texts[document.key], document.key)
                    elif not (text := self._texts_by_id.get(part.id)):
                        raise _Unmatched(
                            f"{self._where()} has no document with this id",
                            "Check --dataset and --split, or pass --skip-bad to load the rest.",
                        )
                    key = text.document if text else document.key if document else ""
                    listed = document.datasets.get(self._run.dataset or "") if document else None
                    yield self._prediction(key, graph, text, text.split if text else listed)
                except _Unmatched as unmatched:
                    error = InputError(self.files, f"id {part.id}", *unmatched.args)
                    if not self._options.skip_bad:
                        raise error from None
                    self._report.skipped.append(str(error))
                    self._report.counts["records or files skipped"] += 1

    def _described(self, part: Document, graph: Graph, texts: list[Text], key: str) -> Text | None:
        """The dataset's text that a predicted graph is for, or None for the whole document."""
        if own := part.text_of(graph):
            words = normalise(own.content)
            same = [text for text in texts if normalise(text.content) == words]
            same.sort(key=lambda t: (self._key(key, graph, t) in self.joined, t.id != own.id))
            if not same:
                raise _Unmatched(
                    f"{self._where()} has no text {own.content[:60]!r} for it",
                    "Copy the text as it was loaded, or pass --skip-bad to load the rest.",
                )
            return same[0]
        if graph.text:
            if named := next((text for text in texts if text.ref == graph.text), None):
                return named
            refs = ", ".join(text.ref for text in texts[:5]) or "none"
            raise _Unmatched(f"it has no text {graph.text!r}", f"Name one of its texts: {refs}.")
        if not texts or key in self._described_whole or any(node.boxes for node in graph.nodes):
            return None
        if len(texts) > 1:
            problem = f"it has {len(texts)} texts, and the graph does not say which it is for"
            raise _Unmatched(problem, "Add a text column; in Python, give the text's key.")
        return texts[0]

    def _prediction(self, key: str, graph: Graph, text: Text | None, split: str | None) -> Document:
        graph_key = self._key(key, graph, text)
        if graph_key in self.joined and not graph.parts:
            raise _Unmatched("there is a second graph for the same text or image", "Keep one.")
        self.joined.add(graph_key)
        self.splits.add(split)
        ref = text.ref if text else None
        stamped = restamped(graph, source=self._run.name, text=ref, id="", split=split, origin=None)
        return Document(key, graphs=[stamped])

    def _key(self, document: str, graph: Graph, text: Text | None) -> str:
        ref = text.ref if text else None
        return Graph(kind=graph.kind, source=self._run.name, text=ref, document=document).key

    def _where(self) -> str:
        split = f", split {self._options.split}," if self._options.split else ""
        return f"the dataset {self._run.dataset}{split}"

    @cached_property
    def _documents(self) -> dict[str, Document]:
        """By key and, where that is unambiguous, by corpus id or the stem of a picture's name."""
        documents = list(self._snapshot.documents(self._selection))
        stems = _unique(
            (PurePath(picture.path).stem, document)
            for document in documents
            for picture in document.pictures
            if picture.path
        )
        ids = _unique((document.id, document) for document in documents)
        return stems | ids | {document.key: document for document in documents}

    @cached_property
    def _texts_by_id(self) -> dict[str, Text]:
        """For corpora whose texts have ids of their own, such as FACTUAL's regions."""
        return _unique((text.id, text) for text in self._snapshot.texts(self._selection))

    @cached_property
    def _described_whole(self) -> set[str]:
        keys = self._snapshot.graph_keys(self._selection)
        return {each.document for each in keys if each.text is None}


def _unique(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T | None] = {}
    for name, value in pairs:
        found[name] = value if found.get(name, value) is value else None
    return {name: value for name, value in found.items() if value is not None}
