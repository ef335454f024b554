"""The store, or a selection of it, into files."""

import os
from collections.abc import Iterator
from pathlib import Path

from scenebase import loaders
from scenebase.library.base import LibraryBase, select
from scenebase.library.ownership import ledger
from scenebase.loaders.writing import format_of
from scenebase.schema import Document, Record, ScenebaseError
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
        replace: bool = False,
    ) -> int:
        """Write the store, one dataset or one run; returns the number of documents.

        Without a `format` the suffix chooses, and failing that it is `jsonl`: the lossless dump,
        which `load` reads into a store on either engine. `table` is as for `Library.table`.
        """
        path = Path(target)
        taken = any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size
        if taken and not replace:
            raise ScenebaseError(f"{target} exists. Choose another name, or say --replace.")
        snapshot = self.snapshot()
        selection = select(snapshot, dataset, run, split, keys=documents)
        total = snapshot.count(Document, selection)
        format = format or format_of(path)
        records = _records(snapshot, selection, total, is_dump=format == "jsonl")
        loaders.write(format, records, path, table=table)
        return total

    def backup(self, target: str | os.PathLike[str], *, replace: bool = False) -> int:
        """Dump the whole store at one commit, while others go on using it."""
        return self.export(target, format="jsonl", replace=replace)


def _records(snapshot: Snapshot, selection: Filter, total: int, is_dump: bool) -> Iterator[Record]:
    chosen = snapshot.source(selection.source) if selection.source else None
    # A run's graphs come with the texts that they describe, but without the gold graphs.
    dataset = chosen and (chosen.dataset or chosen.name)
    yield from (s for s in snapshot.sources() if not chosen or s.name in (dataset, chosen.name))
    for lookup in snapshot.lookups(selection.source):
        if not lookup.name.startswith((DERIVED_LOOKUPS, ledger.PREFIX)):
            yield lookup
    if is_dump:
        # Only what it says of these documents: deleted ones and others are not named.
        keys = set(snapshot.document_keys(selection))
        for source in [chosen] if chosen else snapshot.sources():
            yield from ledger.Ledger(source.name, snapshot).lookups(keys)
    documents = selected_documents(snapshot, selection)
    yield from progress(documents, label="Exporting", unit="documents", total=total)


def selected_documents(snapshot: Snapshot, selection: Filter) -> Iterator[Document]:
    """Documents with only the texts and graphs of the selected dataset or run, and split."""
    chosen = snapshot.source(selection.source) if selection.source else None
    dataset = chosen and (chosen.dataset or chosen.name)
    for document in snapshot.whole(selection):
        if chosen:
            document.datasets = {k: v for k, v in document.datasets.items() if k == dataset}
            document.texts = [text for text in document.texts if text.dataset == dataset]
            document.graphs = [graph for graph in document.graphs if graph.source == chosen.name]
        if selection.split:
            document.texts = [text for text in document.texts if text.split == selection.split]
            refs = {None, *(text.ref for text in document.texts)}
            document.graphs = [
                graph
                for graph in document.graphs
                if graph.split == selection.split and graph.text in refs
            ]
        yield document
