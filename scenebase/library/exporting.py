"""The store, or a selection of it, into files."""

import os
from collections.abc import Iterator
from dataclasses import replace as changed
from pathlib import Path

from scenebase import loaders
from scenebase.library.base import LibraryBase, select
from scenebase.library.ownership import ledger
from scenebase.loaders.writing import format_of
from scenebase.schema import Document, NotFound, Record, ScenebaseError
from scenebase.schema.source import ANNOTATIONS
from scenebase.store import Filter, Snapshot
from scenebase.store.transaction import DERIVED_LOOKUPS
from scenebase.support.progress import progress


class Exporting(LibraryBase):
    def export(
        self,
        target: str | os.PathLike[str],
        *,
        format: str | None = None,
        table: str | None = None,
        dataset: str | None = None,
        run: str | None = None,
        split: str | None = None,
        documents: list[str] | None = None,
        annotator: str | None = None,
        replace: bool = False,
    ) -> int:
        """Write the store, one dataset or one run; returns the number of documents.

        Without a `format` the suffix chooses, and failing that it is `jsonl`: the lossless dump,
        which `load` reads into a store on either engine. `table` is as for `Library.table`.
        With `annotator`, only that person's graphs are written, by default from `annotations`.
        """
        path = Path(target)
        taken = any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size
        if taken and not replace:
            raise ScenebaseError(f"{target} exists. Choose another name, or say --replace.")
        snapshot = self.snapshot()
        if annotator is not None and not (dataset or run):
            dataset = ANNOTATIONS
        selection = select(snapshot, dataset, run, split, keys=documents)
        if annotator is not None:
            selection = _of_annotator(snapshot, selection, annotator)
        total = snapshot.count(Document, selection)
        format = format or format_of(path)
        records = _records(snapshot, selection, total, annotator, is_dump=format == "jsonl")
        loaders.write(format, records, path, table=table)
        return total

    def backup(self, target: str | os.PathLike[str], *, replace: bool = False) -> int:
        """Dump the whole store at one commit, while others go on using it."""
        return self.export(target, format="jsonl", replace=replace)


def _of_annotator(snapshot: Snapshot, selection: Filter, annotator: str) -> Filter:
    works = snapshot.authors(selection.source or "")
    if not (keys := {key for key, author in works if author == annotator}):
        names = ", ".join(sorted({author for _, author in works})[:30]) or "none"
        raise NotFound(f"{selection.source} has no annotator {annotator!r}. It has: {names}.")
    return changed(selection, documents=list(keys))


def _records(
    snapshot: Snapshot, selection: Filter, total: int, annotator: str | None, is_dump: bool
) -> Iterator[Record]:
    chosen = snapshot.source(selection.source) if selection.source else None
    unwritten = {source.name: source for source in snapshot.sources()}
    for name in list(unwritten):
        if not chosen or name in (chosen.dataset, chosen.name):
            yield unwritten.pop(name)
    for lookup in snapshot.lookups(selection.source):
        if not lookup.name.startswith((DERIVED_LOOKUPS, ledger.PREFIX)):
            yield lookup
    if is_dump:
        # Only what it says of these documents: deleted ones and others are not named.
        keys = set(snapshot.document_keys(selection))
        for source in [chosen] if chosen else snapshot.sources():
            yield from ledger.Ledger(source.name, snapshot).lookups(keys)
    documents = selected_documents(snapshot, selection, annotator)
    for document in progress(documents, label="Exporting", unit="documents", total=total):
        yield from (unwritten.pop(name) for name in document.datasets if name in unwritten)
        yield from snapshot.picture_files(document) if is_dump else ()
        for graph in document.graphs if chosen and not is_dump else ():
            document.texts = document.texts_as_of(graph)
        yield document


def selected_documents(
    snapshot: Snapshot, selection: Filter, annotator: str | None = None
) -> Iterator[Document]:
    """Documents with only the graphs of the selected dataset or run, and split, and with the texts
    that the dataset has or those graphs point at."""
    chosen = snapshot.source(selection.source) if selection.source else None
    for document in snapshot.whole(selection):
        if chosen:
            document.graphs = [
                graph
                for graph in document.graphs
                if graph.source == chosen.name and annotator in (None, graph.author)
            ]
            _keep_texts_for_graphs(document, chosen.dataset or chosen.name)
        if selection.split:
            document.texts = [text for text in document.texts if text.split == selection.split]
            refs = {None, *(text.ref for text in document.texts)}
            document.graphs = [
                graph
                for graph in document.graphs
                if graph.split == selection.split and (graph.text in refs or graph.earlier_texts)
            ]
        yield document


def _keep_texts_for_graphs(document: Document, dataset: str) -> None:
    """A graph of a whole recipe comes with every step, even those that it leaves out."""
    described = {graph.text for graph in document.graphs}
    spanned = (ref for graph in document.graphs if not graph.text for ref in graph.texts_used())
    whole = {dataset, *(ref.partition("/")[0] for ref in spanned)}
    document.texts = [t for t in document.texts if t.dataset in whole or t.ref in described]
    kept = {dataset, *(text.dataset for text in document.texts)}
    document.datasets = {name: split for name, split in document.datasets.items() if name in kept}
