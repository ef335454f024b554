"""Files into the store, as datasets or as someone's predictions."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace as changed
from itertools import groupby
from pathlib import Path
from typing import Any

from scenebase import loaders
from scenebase.library.base import LibraryBase, select
from scenebase.library.ownership import ledger
from scenebase.library.ownership.books import Books
from scenebase.library.ownership.reloading import Reload
from scenebase.library.ownership.rule import OwnershipRule
from scenebase.library.ownership.versions import FileNames, is_below
from scenebase.library.predictions import load_run
from scenebase.library.runs import claim_run
from scenebase.loaders import LoadReport, ReadOptions
from scenebase.loaders.columns import chosen_columns
from scenebase.loaders.containers import is_table_in_memory
from scenebase.loaders.format import Part
from scenebase.loaders.photos import has_picture_suffix
from scenebase.schema import Document, Lookup, ScenebaseError, Source
from scenebase.schema.checks import check_name
from scenebase.schema.source import PictureFile
from scenebase.store import Filter, WriteTransaction
from scenebase.support.allocator import collector_paused
from scenebase.support.progress import progress


class Loading(LibraryBase):
    def load(
        self,
        *paths: str | os.PathLike[str] | Any,
        dataset: str | None = None,
        run: str | None = None,
        split: str | None = None,
        format: str | None = None,
        skip_bad: bool = False,
        replace: bool = False,
        prune: bool = False,
        threshold: float | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        location: bool = False,
    ) -> LoadReport:
        """Import files, folders, archives, data frames and Arrow tables: all of them or, after an
        error, nothing.

        Loading a file again updates what it stored, and `prune` removes the documents that it no
        longer has. `replace` lets a file take the place of what another stored. With `run`, the
        graphs are predictions for `dataset`, and `replace` applies to another run of that name.
        `columns` says which of a table's columns is its `text`, `image` or `id`. `location` keeps
        where photos were taken.
        """
        if not paths:
            raise ScenebaseError("There is nothing to load. Name a file, a folder or an archive.")
        for name in filter(None, (dataset, run)):
            check_name(name)
        options = ReadOptions(dataset, format, split, skip_bad, threshold, self.store.pictures)
        options = changed(options, columns=columns or {}, location=location)
        report = LoadReport()
        inputs = list(map(_checked, paths))
        with collector_paused(), self.store.write() as work:
            if run:
                dataset = dataset or _only_dataset(work)
                select(work.view(), dataset, split=split)
                load_run(work, inputs, changed(options, dataset=dataset), report, run, replace)
            else:
                _DatasetLoad(work, inputs, options, report, replace).run(prune)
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


def _checked(given: object) -> Any:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    if not is_table_in_memory(given):
        raise ScenebaseError(
            f"A {type(given).__name__} cannot be loaded. Give paths, each as an argument of its "
            "own, or a pandas or Polars data frame, or an Arrow table."
        )
    return given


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
        self,
        work: WriteTransaction,
        inputs: list[Any],
        options: ReadOptions,
        report: LoadReport,
        replace: bool,
    ) -> None:
        self._work, self._inputs, self._report, self._replace = work, inputs, report, replace
        self._before = before = work.view()
        self._options = changed(options, loaded_before={s.name: s.paths for s in before.sources()})
        self._lookups: dict[tuple[str, str], Lookup] = {}
        self._newly_listed: dict[str, set[str]] = defaultdict(set)
        names = FileNames(Path(each).expanduser() for each in inputs if isinstance(each, str))
        self._roots = names.roots
        if not options.columns:
            chosen = _columns_chosen_before(before.sources(), names.roots, options.dataset)
            self._options = changed(self._options, columns=chosen)
        self._books = Books(before, names, replace)
        self._rule = OwnershipRule(work, before, self._books, names, options, report, replace)

    def run(self, prune: bool) -> None:
        records: Iterable[Any] = loaders.read_parts(self._inputs, self._options, self._report)
        with progress(records, label="Loading", unit="records") as bar:
            for are_parts, group in groupby(
                self._without_pictures(bar), lambda record: isinstance(record, Part)
            ):
                if are_parts:
                    self._rule.put(map(self._with_listed_split, group))
                else:
                    for record in group:
                        self._take(record)
        self._apply_split_lists()
        for lookup in self._lookups.values():
            if lookup.entries:
                self._work.put_lookup(lookup)
        read = dict(self._report.counts)
        for name in self._rule.dumped & self._books.keys():
            self._books[name].ledger.save(self._work)
        for name, files in self._report.files.items():
            if name not in self._rule.dumped:
                self._note_provenance(name, [path for path, _ in files], read)
                reload = Reload(self._work, self._before, self._books[name], self._report, prune)
                if missing := reload.finish():
                    self._report.missing[name] = missing
        _advise(self._report, prune)

    def _without_pictures(self, records: Iterable[Any]) -> Iterator[Any]:
        """A dump's pictures come between its documents, and must not break up their batches."""
        for record in records:
            if isinstance(record, PictureFile):
                self._work.put_picture_file(record)
            else:
                yield record

    def _take(self, record: Source | Lookup) -> None:
        if isinstance(record, Lookup) and record.name.startswith(ledger.PREFIX):
            self._books[record.source].ledger.add(record)
            return
        if isinstance(record, Lookup):
            entries = self._lookup(record.source, record.name).entries
            if record.name == "splits":
                self._newly_listed[record.source].update(
                    key for key, split in record.entries.items() if entries.get(key) != split
                )
            entries.update(record.entries)
            return
        self._rule.dumped.add(record.name)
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

    def _with_listed_split(self, part: Part) -> Part:
        document = part.document
        for dataset, split in document.datasets.items():
            if split is None:
                document.datasets[dataset] = self._lookup(dataset, "splits").entries.get(
                    document.key
                )
        return part

    def _apply_split_lists(self) -> None:
        """Lists may come after their documents. They label documents, and make none."""
        for dataset, keys in self._newly_listed.items():
            splits = self._lookups[dataset, "splits"].entries
            listed = self._work.view().documents(Filter(keys=list(keys), source=dataset))
            self._work.put(Document(each.key, {dataset: splits[each.key]}) for each in listed)

    def _dataset(self, name: str) -> Source | None:
        earlier = self._before.find_source(name)
        if earlier and earlier.role == "run":
            raise ScenebaseError(f"{name!r} is the name of a run. Name the dataset with --dataset.")
        return earlier

    def _note_provenance(self, name: str, paths: list[str], read: dict[str, int]) -> None:
        earlier = self._dataset(name) or Source(name)
        paths = [str(Path(path).resolve()) for path in paths if Path(path).exists()]
        if earlier.settings.get("own_files") and not (self._options.dataset or self._replace):
            _refuse_namesake(earlier, paths)
        successions = self._books[name].versions.successions.values()
        moved = {each.old for each in successions if each.certain or each.items["agreed"]}
        own_files = {"own_files": True} if name in self._report.origins else {}
        settings: dict[str, Any] = earlier.settings | own_files
        if self._options.columns and self._roots:
            chosen = dict.fromkeys(self._roots, chosen_columns(self._options.columns))
            settings["columns"] = settings.get("columns", {}) | chosen
        self._work.put_source(
            Source(
                name,
                paths=list(dict.fromkeys([*(p for p in earlier.paths if p not in moved), *paths])),
                report=read,
                settings=settings,
            )
        )


def _columns_chosen_before(
    sources: list[Source], roots: list[str], dataset: str | None
) -> dict[str, list[str]]:
    """A reload without its choice of columns would drop the texts that they gave."""
    for source in sources:
        by_root = source.settings.get("columns", {})
        if dataset in (None, source.name) and (root := next(filter(by_root.get, roots), None)):
            return dict(by_root[root])
    return {}


def _refuse_namesake(earlier: Source, paths: list[str]) -> None:
    """Two folders' `captions.csv` get one name for their dataset without anyone meaning it."""
    # A photo that is given by itself names the dataset after its folder.
    now, before = (
        {str(Path(path).parent) if has_picture_suffix(path) else path for path in each}
        for each in (paths, earlier.paths)
    )
    if not any(is_below(a, b) or is_below(b, a) for a in now for b in before):
        for other in filter(os.path.exists, earlier.paths):
            raise ScenebaseError(
                f"{paths[0]}: the dataset {earlier.name} was loaded from another place, {other}. "
                f"Give --dataset another name to keep them apart, say --dataset {earlier.name} to "
                "join them, or say --replace if this is a new version of that."
            )


def _advise(report: LoadReport, prune: bool) -> None:
    if prune and report.skipped:
        report.notes["prune"] = "Something was skipped, so nothing was pruned."
    for name, count in report.missing.items():
        report.counts["documents no longer in their files"] += count
        some = f"{count:,} documents of {name} are" if count > 1 else f"1 document of {name} is"
        advice = f"Load again with --prune to remove {'them' if count > 1 else 'it'}."
        report.notes[f"missing from {name}"] = f"{some} no longer in the files loaded. {advice}"
