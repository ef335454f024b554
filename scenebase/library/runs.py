"""Runs: a parser's graphs for the texts of a dataset."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace as changed

from scenebase.library.base import LibraryBase
from scenebase.library.browsing import select
from scenebase.library.graphs import as_graph
from scenebase.schema import Document, Graph, ScenebaseError, Source, Text
from scenebase.schema.checks import check_name
from scenebase.schema.progress import progress
from scenebase.store import Filter, Snapshot, Work
from scenebase.store.tables import GRAPHS

_TEXTS_AT_ONCE = 1000
_SAVE_EVERY_SECONDS = 10


@dataclass
class RunReport:
    run: str
    parsed: int
    kept: int
    """Texts whose graphs an earlier or interrupted run of this name had already made."""


def claim_run(
    work: Work, snapshot: Snapshot, run: Source, *, continues: bool, replace: bool
) -> None:
    """Take the run's name. An earlier run keeps it unless this one `continues` or replaces it."""
    earlier = snapshot.find_source(run.name)
    if earlier and earlier.role == "dataset":
        raise ScenebaseError(f"{run.name!r} is the name of a dataset. Give the run another name.")
    if earlier and replace:
        work.delete_source(run.name)
    elif earlier and not continues:
        raise ScenebaseError(
            f"There is already a run named {run.name!r}, with other predictions. "
            "Choose another name, or say --replace."
        )
    work.put_source(run)


class Runs(LibraryBase):
    def predict(
        self,
        dataset: str,
        *,
        run: str,
        parser: str | Callable[[str], Any] = "scene",
        split: str | None = None,
        model: str | Path | None = None,
        replace: bool = False,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> RunReport:
        """Parse a dataset's texts and store the graphs as a run, which appears when it is whole.

        `parser` is a parser's name, or a function from a text to a `Graph`, a NetworkX graph or
        FACTUAL's notation. With a named parser, the same call again resumes an interrupted run,
        or parses only the texts that have been added or edited since.
        `on_progress` is told the texts done and their total; it may raise to stop the run.
        """
        check_name(run)
        selection = select(self.store.snapshot(), dataset, split=split)
        source = Source(run, "run", dataset=dataset, split=split)
        parse = _batch_parser(parser, model, source)
        # A function may have been edited since an earlier run, so it always starts afresh.
        identity = repr((source, replace)) if isinstance(parser, str) else None

        with self.store.write(resumable=identity) as work:
            view = work.view()
            if not (total := view.count(Text, selection)):
                raise ScenebaseError(f"{dataset} has no texts to parse. Load its captions first.")
            if not work.resumed:
                continues = bool(identity) and view.find_source(run) == source
                claim_run(work, view, source, continues=continues, replace=replace)
                view = work.view()
            rows = view.select(GRAPHS, Filter(source=run), "RETURN r.document, r.text")
            done = {f"{document}#{text}" for document, text in rows}
            report = RunReport(run, 0, len(done))
            remaining = (text for text in view.texts(selection) if text.key not in done)
            with progress(label="Parsing", unit="texts", total=total - report.kept) as bar:
                for count in _parse_into(work, run, remaining, parse):
                    report.parsed += count
                    bar.update(count)
                    if on_progress:
                        on_progress(report.parsed + report.kept, total)
        return report


def _parse_into(
    work: Work, run: str, texts: Iterator[Text], parse: Callable[[Sequence[Text]], list[Graph]]
) -> Iterator[int]:
    saved = time.monotonic()
    while batch := list(islice(texts, _TEXTS_AT_ONCE)):
        work.put(
            Document(
                text.document, graphs=[changed(graph, source=run, text=text.ref, id="", split=None)]
            )
            for text, graph in zip(batch, parse(batch), strict=True)
        )
        if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
            work.flush()
            saved = time.monotonic()
        yield len(batch)


def _batch_parser(
    parser: str | Callable[[str], Any], model: str | Path | None, run: Source
) -> Callable[[Sequence[Text]], list[Graph]]:
    """The parser as a function of many texts. Notes in `run` which parser it is."""
    if isinstance(parser, str):
        from scenebase.parsers import load_parser

        loaded = load_parser(parser, Path(model) if model else None)
        run.parser, run.settings = parser, {"signature": loaded.signature}
        return lambda texts: loaded.parse([text.content for text in texts])

    def graph_of(text: Text) -> Graph:
        predicted = parser(text.content)
        try:
            return as_graph(predicted)
        except ScenebaseError as error:
            raise ScenebaseError(f"For the text {text.key}: {error}") from error

    run.parser = getattr(parser, "__name__", type(parser).__name__)
    return lambda texts: [graph_of(text) for text in texts]
