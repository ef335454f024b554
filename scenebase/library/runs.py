"""Runs: a parser's graphs for the texts or documents of a dataset."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace as changed

from scenebase.library.base import LibraryBase, select
from scenebase.library.graphs import as_graph
from scenebase.library.picture_runs import PictureFunction, count_pictures, picture_steps
from scenebase.library.steps import Step
from scenebase.schema import Document, Graph, NotFound, ScenebaseError, Source, Text
from scenebase.schema.checks import check_name
from scenebase.store import Filter, Snapshot, WriteTransaction
from scenebase.support.batching import batched
from scenebase.support.progress import progress

_TEXTS_AT_ONCE = 1000
_DOCUMENTS_AT_ONCE = 100
_SAVE_EVERY_SECONDS = 10


@dataclass
class RunReport:
    run: str
    parsed: int = 0
    kept: int = 0
    """Texts whose graphs an earlier or interrupted run of this name had already made."""
    unread: int = 0
    """Texts that are left without a graph, since they are not in the parser's language; or
    pictures that could not be read. A run that reads pictures counts pictures throughout."""
    skipped: list[str] = field(default_factory=list)
    """Why each of those pictures could not be read."""
    recipes: int = 0
    """Those that the flow parser made a graph of."""

    def add(self, step: Step) -> int:
        """Count a step, and return the number of texts that it finished."""
        self.parsed += step.parsed
        self.kept += step.kept
        self.unread += step.unread
        self.skipped += step.skipped
        return step.parsed + step.kept + step.unread


class NameTaken(ScenebaseError):
    """Another run has the name."""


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
        raise NameTaken(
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
        parser: str | Callable[..., Any] = "scene",
        reads: Literal["text", "picture"] = "text",
        split: str | None = None,
        model: str | Path | None = None,
        conventions: str | None = None,
        replace: bool = False,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> RunReport:
        """Parse a dataset's texts and store the graphs as a run, which appears when it is whole.

        `parser` is a parser's name, or a function from a text to a `Graph`, a NetworkX graph or
        FACTUAL's notation. With a named parser, the same call again resumes an interrupted run,
        or parses only the texts that have been added or edited since. With `reads="picture"`, the
        function is given a `Document` and the Pillow image of its picture instead of a text.
        `on_progress` is told the texts (or recipes) done and their total; it may raise to stop.
        """
        from scenebase.parsers import spec_of

        check_name(run)
        selection = select(self.snapshot(), dataset, split=split)
        source = Source(run, "run", dataset=dataset, split=split)
        loaded = _load(parser, model, conventions, source)
        unit = spec_of(parser).unit if isinstance(parser, str) else reads
        if reads not in ("text", "picture"):
            raise ScenebaseError(f"A function reads 'text' or 'picture', not {reads!r}.")
        if unit == "picture" and not isinstance(parser, str):
            loaded = PictureFunction(parser)
        # A function may have been edited since an earlier run, so it always starts afresh.
        identity = (
            msgspec.json.encode((source, replace)).decode() if isinstance(parser, str) else None
        )

        with self.store.write(resumable=identity) as work:
            view = work.view()
            pictures = unit == "picture"
            by_recipe = isinstance(parser, str) and spec_of(parser).kind == "flow"
            counted = Document if by_recipe else Text
            total = count_pictures(view, selection) if pictures else view.count(counted, selection)
            if not total and unit == "text":
                raise ScenebaseError(f"{dataset} has no texts to parse. Load its captions first.")
            if not work.resumed:
                continues = bool(identity) and view.find_source(run) == source
                claim_run(work, view, source, continues=continues, replace=replace)
                view = work.view()
            steps = {"text": _text_steps, "document": _document_steps, "picture": picture_steps}[
                unit
            ]
            report, done, saved = RunReport(run), 0, time.monotonic()
            with progress(
                label="Looking" if pictures else "Parsing",
                unit="pictures" if pictures else "recipes" if by_recipe else "texts",
                total=total,
            ) as bar:
                for step in steps(loaded, view, selection, run):
                    work.put(step.parts)
                    texts = report.add(step)
                    done += (count := step.recipes if by_recipe else texts)
                    report.recipes += by_recipe * sum(bool(part.graphs) for part in step.parts)
                    if time.monotonic() - saved > _SAVE_EVERY_SECONDS:
                        work.flush()
                        saved = time.monotonic()
                    bar.update(count)
                    try:
                        on_progress(done, total)
                    except BaseException:
                        work.flush()
                        raise
        return report

    def check_run(
        self, dataset: str, parser: str, split: str | None = None, gold: str | None = None
    ) -> None:
        """Refuse at once a run that could not be made, or not be scored against `gold`."""
        from scenebase.parsers import spec_of

        snapshot, spec = self.snapshot(), spec_of(parser)
        select(snapshot, dataset, split=split)
        if spec.unit == "text" and not snapshot.page(Text, Filter(source=dataset), 0, 1):
            raise ScenebaseError(f"{dataset} has no texts to parse. Load its captions first.")
        if spec.unit == "picture":
            count_pictures(snapshot, select(snapshot, dataset, split=split))
        if gold is None:
            return
        snapshot.source(gold)
        kind = None if spec.learns_from == "boxes" else spec.kind
        captioned = gold != dataset and kind == "scene" and spec.unit == "text"
        graphs = snapshot.page(Graph, Filter(source=gold, kind=kind), 0, 1)
        texts = snapshot.page(Text, Filter(source=gold), 0, 1)
        if not (graphs or (captioned and texts)):
            raise NotFound(
                f"{gold} has no {spec.kind} graphs, so a run of the {parser} parser could not be "
                "scored against it. Choose another parser or gold."
            )

    def unfinished_runs(self) -> list[Source]:
        """Runs that are being made or were interrupted."""
        return [source for source, _ in self._unfinished().values()]

    def resume_run(
        self, run: str, on_progress: Callable[[int, int], None] = lambda done, total: None
    ) -> RunReport:
        """Go on with an interrupted run of a shipped model, as the same `predict` call would."""
        source, replace = self._unfinished_named(run).popitem()[1]
        parser, conventions = source.parser or "", source.settings.get("conventions")
        _load(parser, None, conventions, present := changed(source))
        if present != source:
            raise ScenebaseError(
                f"The run {run} was begun with another model. Repeat the call that began it, or "
                "discard it."
            )
        return self.predict(
            source.dataset or "",
            run=run,
            parser=parser,
            split=source.split,
            conventions=conventions,
            replace=replace,
            on_progress=on_progress,
        )

    def discard_run(self, run: str) -> None:
        """Drop what an interrupted run had made. A finished run of that name stays."""
        for identity in self._unfinished_named(run):
            self.store.discard(identity)

    def _unfinished(self) -> dict[str, tuple[Source, bool]]:
        """By the name of its write, each run and whether it replaces another."""
        names = self.store.interrupted()
        return {name: msgspec.json.decode(name, type=tuple[Source, bool]) for name in names}

    def _unfinished_named(self, run: str) -> dict[str, tuple[Source, bool]]:
        if found := {key: each for key, each in self._unfinished().items() if each[0].name == run}:
            return found
        raise NotFound(f"There is no interrupted run named {run!r}.")


def _text_steps(parser: Any, view: Snapshot, selection: Filter, run: str) -> Iterator[Step]:
    done = {f"{document}#{text}" for document, _, text in view.graph_keys(Filter(source=run))}
    for batch in batched(view.texts(selection), _TEXTS_AT_ONCE):
        texts = [text for text in batch if text.key not in done]
        graphs = parser.parse([text.content for text in texts])
        parts = [
            Document(
                text.document, graphs=[changed(g, source=run, text=text.ref, id="", split=None)]
            )
            for text, g in zip(texts, graphs, strict=True)
            if not g.extra.get("unread")
        ]
        yield Step(parts, len(parts), len(batch) - len(texts), len(texts) - len(parts))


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

    def wanted(document: Document) -> int:
        return sum(selection.split in (None, text.split) for text in own_texts(document))

    for batch in batched(view.whole(selection), _DOCUMENTS_AT_ONCE):
        total = sum(map(wanted, batch))
        documents = list(filter(left_to_parse, batch))
        graphs = parser.parse_documents(documents, dataset) if documents else []
        results = zip(documents, graphs, strict=True)
        parts = [Document(d.key, graphs=[stamped(d, g) for g in graphs]) for d, graphs in results]
        parsed = sum(map(wanted, documents))
        yield Step(parts, parsed, total - parsed, recipes=len(batch))


def _load(
    parser: str | Callable[[str], Any],
    model: str | Path | None,
    conventions: str | None,
    run: Source,
) -> Any:
    """The parser to call. Notes in `run` which it is."""
    if not isinstance(parser, str):
        run.parser = getattr(parser, "__name__", type(parser).__name__)
        return _UsersParser(parser)
    from scenebase.parsers import load_parser

    loaded = load_parser(parser, model or None, conventions)
    run.parser, run.settings = parser, {"signature": loaded.signature}
    run.settings |= {"conventions": conventions} if conventions else {}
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
