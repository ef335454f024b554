"""Files into the store, as datasets or as someone's predictions."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace as changed
from itertools import groupby
from pathlib import Path

from scenebase import loaders
from scenebase.library.base import LibraryBase, collector_paused, select
from scenebase.library.predictions import load_run
from scenebase.library.runs import claim_run
from scenebase.loaders import LoadReport, ReadOptions
from scenebase.schema import Document, Lookup, Record, ScenebaseError, Source
from scenebase.schema.checks import check_name
from scenebase.store import Filter, WriteTransaction
from scenebase.support.progress import progress


class Loading(LibraryBase):
    def load(
        self,
        *paths: str | os.PathLike[str],
        dataset: str | None = None,
        run: str | None = None,
        split: str | None = None,
        format: str | None = None,
        skip_bad: bool = False,
        replace: bool = False,
        threshold: float | None = None,
    ) -> LoadReport:
        """Import files, folders and archives: all of them or, after an error, nothing.

        With `run`, their graphs are predictions for `dataset`. `replace` lets them take the place
        of another run of that name.
        """
        if not paths:
            raise ScenebaseError("There is nothing to load. Name a file, a folder or an archive.")
        for name in filter(None, (dataset, run)):
            check_name(name)
        options = ReadOptions(
            dataset, format, split, skip_bad, threshold, self.store.engine.pictures
        )
        report = LoadReport()
        files = [os.fspath(path) for path in paths]
        with collector_paused(), self.store.write() as work:
            if run:
                dataset = dataset or _only_dataset(work)
                select(work.view(), dataset, split=split)
                load_run(work, files, changed(options, dataset=dataset), report, run, replace)
            else:
                _DatasetLoad(work, options, report, replace).run(files)
        report.counts.update(work.counts)
        return report

    def restore(self, backup: str | os.PathLike[str]) -> LoadReport:
        """Fill an empty store from a backup, which may come from the other engine."""
        if self.snapshot().sources():
            raise ScenebaseError(
                f"The store {self.store.engine.name} is not empty. Restore into a new one, "
                "or merge the backup into this one with `load`."
            )
        return self.load(backup, format="jsonl")


def _only_dataset(work: WriteTransaction) -> str:
    names = [source.name for source in work.view().sources() if source.role == "dataset"]
    if len(names) != 1:
        raise ScenebaseError(
            "Say with --dataset which dataset the predictions are for. "
            f"The store has: {', '.join(names) or 'none'}."
        )
    return names[0]


class _DatasetLoad:
    def __init__(
        self, work: WriteTransaction, options: ReadOptions, report: LoadReport, replace: bool
    ) -> None:
        self._work, self._options, self._report, self._replace = work, options, report, replace
        self._before = work.view()
        self._lookups: dict[tuple[str, str], Lookup] = {}
        self._newly_listed: dict[str, set[str]] = defaultdict(set)
        self._dumped_sources: set[str] = set()
        # For datasets of files that users edit: what the files hold now, by document.
        self._restated: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._edited = {s.name for s in self._before.sources() if s.settings.get("own_files")}

    def run(self, paths: list[str]) -> None:
        records: Iterable[Record] = loaders.read(paths, self._options, self._report)
        with progress(records, label="Loading", unit="records") as bar:
            for are_documents, group in groupby(bar, lambda record: isinstance(record, Document)):
                if are_documents:
                    self._work.put(map(self._prepared, group))
                else:
                    for record in group:
                        self._take(record)
        self._apply_split_lists()
        self._drop_what_files_dropped()
        for lookup in self._lookups.values():
            if lookup.entries:
                self._work.put_lookup(lookup)
        for name, files in self._report.files.items():
            if name not in self._dumped_sources:
                self._note_provenance(name, [path for path, _ in files])

    def _take(self, record: Source | Lookup) -> None:
        if isinstance(record, Lookup):
            entries = self._lookup(record.source, record.name).entries
            if record.name == "splits":
                self._newly_listed[record.source].update(
                    key for key, split in record.entries.items() if entries.get(key) != split
                )
            entries.update(record.entries)
            return
        self._dumped_sources.add(record.name)
        if record.role == "run":
            same = self._before.find_source(record.name) == record
            claim_run(self._work, self._before, record, continues=same, replace=self._replace)
        elif self._dataset(record.name) is None:
            self._work.put_source(record)

    def _lookup(self, source: str, name: str) -> Lookup:
        if (source, name) not in self._lookups:
            stored = self._before.find_source(source) and self._before.lookup(source, name)
            self._lookups[source, name] = stored or Lookup(source, name)
        return self._lookups[source, name]

    def _prepared(self, part: Document) -> Document:
        for dataset, split in part.datasets.items():
            if split is None:
                part.datasets[dataset] = self._lookup(dataset, "splits").entries.get(part.key)
            if dataset in self._edited:
                kept = self._restated[dataset][part.key]
                kept.update(text.ref for text in part.texts)
                kept.update(graph.ref for graph in part.graphs)
        return part

    def _apply_split_lists(self) -> None:
        """Lists may come after their documents. They label documents, and make none."""
        for dataset, keys in self._newly_listed.items():
            splits = self._lookups[dataset, "splits"].entries
            listed = self._work.view().documents(Filter(keys=list(keys), source=dataset))
            self._work.put(Document(each.key, {dataset: splits[each.key]}) for each in listed)

    def _drop_what_files_dropped(self) -> None:
        for dataset, restated in self._restated.items():
            origins = self._report.origins.get(dataset, ())
            for key, held, reviser in self._work.revise(list(restated)):
                kept = {f"{key}#{ref}" for ref in restated[key]}
                removals = (held.graphs, reviser.remove_graph), (held.texts, reviser.remove_text)
                for revisions, remove in removals:
                    for old in list(revisions.values()):
                        if old.source == dataset and old.origin in origins and old.key not in kept:
                            remove(old.key)

    def _dataset(self, name: str) -> Source | None:
        earlier = self._before.find_source(name)
        if earlier and earlier.role == "run":
            raise ScenebaseError(f"{name!r} is the name of a run. Name the dataset with --dataset.")
        return earlier

    def _note_provenance(self, name: str, paths: list[str]) -> None:
        earlier = self._dataset(name) or Source(name)
        paths = [str(Path(path).resolve()) for path in paths]
        if name in self._edited and not self._options.dataset:
            _refuse_namesake(earlier, paths)
        own_files = {"own_files": True} if name in self._report.origins else {}
        self._work.put_source(
            Source(
                name,
                paths=list(dict.fromkeys([*earlier.paths, *paths])),
                report=dict(self._report.counts),
                settings=earlier.settings | own_files,
            )
        )


def _refuse_namesake(earlier: Source, paths: list[str]) -> None:
    """Two folders' `captions.csv` would otherwise meet by id, and overwrite one another."""
    if set(paths).isdisjoint(earlier.paths):
        for other in filter(os.path.exists, earlier.paths):
            raise ScenebaseError(
                f"{paths[0]}: the dataset {earlier.name} was loaded from another place, {other}. "
                f"Say --dataset {earlier.name} to update it, or give --dataset another name."
            )
