"""Runs: a parser's graphs for the texts or documents of a dataset."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace as changed

from scenebase.library.base import LibraryBase, select
from scenebase.library.graphs import as_graph
from scenebase.schema import Document, Graph, ScenebaseError, Source, Text
from scenebase.schema.checks import check_name
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.batching import batched
from scenebase.support.progress import progress

_TEXTS_AT_ONCE = 1000
_DOCUMENTS_AT_ONCE = 100
_SAVE_EVERY_SECONDS = 10

Step = tuple[list[Document], int]
"""Parts to store, and the number of texts that they finish."""


@dataclass
class RunReport:
    run: str
    parsed: int
    kept: int
    """Texts whose graphs an earlier or interrupted run of this name had already made."""


def claim_run(
    work: WriteTransaction, snapshot: Snapshot, run: Source, *, continues: bool, replace: bool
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
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> RunReport:
        """Parse a dataset's texts and store the graphs as a run, which appears when it is whole.

        `parser` is a parser's name, or a function from a text to a `Graph`, a NetworkX graph or
        FACTUAL's notation. With a named parser, the same call again resumes an interrupted run,
        or parses only the texts that have been added or edited since.
        `on_progress` is told the texts done and their total; it may raise to stop the run.
        """
        check_name(run)
        selection = select(self.snapshot(), dataset, split=split)
        source = Source(run, "run", dataset=dataset, split=split)
        loaded = _load(parser, model, source)
        # A function may have been edited since an earlier run, so it always starts afresh.
        identity = (
            msgspec.json.encode((source, replace)).decode() if isinstance(parser, str) else None
        )

        with self.store.write(resumable=identity) as work:
            view = work.view()
            total = view.count(Text, selection)
            whole_documents = hasattr(loaded, "parse_documents")
            if not (total or whole_documents):
                raise ScenebaseError(f"{dataset} has no texts to parse. Load its captions first.")
            if not work.resumed:
                continues = bool(identity) and view.find_source(run) == source
                claim_run(work, view, source, continues=continues, replace=replace)
                view = work.view()
            steps = _document_steps if whole_documents else _text_steps
            parsed, saved = 0, time.monotonic()
            with progress(label="Parsing", unit="texts", total=total) as bar:
                for parts, count in steps(loaded, view, selection, run):
                    work.put(parts)
                    parsed += count
                    if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
                        work.flush()
                        saved = time.monotonic()
                    bar.update(count)
                    try:
                        on_progress(parsed, total)
                    except BaseException:
                        work.flush()
                        raise
        return RunReport(run, parsed, total - parsed)

    def unfinished_runs(self) -> list[Source]:
        """Runs that are being made or were interrupted; `predict` resumes the latter."""
        names = self.store.interrupted()
        return [msgspec.json.decode(name, type=tuple[Source, bool])[0] for name in names]


def _text_steps(parser: Any, view: Snapshot, selection: Filter, run: str) -> Iterator[Step]:
    done = {f"{document}#{text}" for document, _, text in view.graph_keys(Filter(source=run))}
    remaining = (text for text in view.texts(selection) if text.key not in done)
    for texts in batched(remaining, _TEXTS_AT_ONCE):
        graphs = parser.parse([text.content for text in texts])
        parts = [
            Document(
                text.document, graphs=[changed(g, source=run, text=text.ref, id="", split=None)]
            )
            for text, g in zip(texts, graphs, strict=True)
        ]
        yield parts, len(texts)


def _document_steps(parser: Any, view: Snapshot, selection: Filter, run: str) -> Iterator[Step]:
    """For parsers that read a whole recipe, or a caption's tokens and boxes."""
    dataset = selection.source or ""

    def left_to_parse(document: Document) -> bool:
        done = {graph.text for graph in document.graphs if graph.source == run}
        document.texts = [
            text
            for text in document.texts
            if text.dataset != dataset
            or (selection.split in (None, text.split) and text.ref not in done)
        ]
        return None not in done and (not done or bool(own_texts(document)))

    def own_texts(document: Document) -> list[Text]:
        return [text for text in document.texts if text.dataset == dataset]

    def stamped(document: Document, graph: Graph) -> Graph:
        split = None if graph.text else selection.split or document.datasets.get(dataset)
        return changed(graph, source=run, split=split, origin=None)

    remaining = filter(left_to_parse, view.whole(selection))
    for documents in batched(remaining, _DOCUMENTS_AT_ONCE):
        results = zip(documents, parser.parse_documents(documents, dataset), strict=True)
        parts = [Document(d.key, graphs=[stamped(d, g) for g in graphs]) for d, graphs in results]
        yield parts, sum(len(own_texts(document)) for document in documents)


def _load(parser: str | Callable[[str], Any], model: str | Path | None, run: Source) -> Any:
    """The parser to call. Notes in `run` which it is."""
    if not isinstance(parser, str):
        run.parser = getattr(parser, "__name__", type(parser).__name__)
        return _UsersParser(parser)
    from scenebase.parsers import load_parser

    loaded = load_parser(parser, Path(model) if model else None)
    run.parser, run.settings = parser, {"signature": loaded.signature}
    return loaded


@dataclass
class _UsersParser:
    function: Callable[[str], Any]

    def parse(self, texts: Sequence[str]) -> list[Graph]:
        return [self._graph_of(text) for text in texts]

    def _graph_of(self, text: str) -> Graph:
        predicted = self.function(text)
        try:
            return as_graph(predicted)
        except ScenebaseError as error:
            raise ScenebaseError(f"For the text {text[:60]!r}: {error}") from error
