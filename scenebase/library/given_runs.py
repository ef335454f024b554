"""Predictions that are held in memory, stored as a run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace as changed

from scenebase.library.base import LibraryBase, select
from scenebase.library.graphs import as_graph
from scenebase.library.predictions import Joiner
from scenebase.library.runs import claim_run
from scenebase.loaders import LoadReport, ReadOptions
from scenebase.schema import Document, ScenebaseError, Source, Text
from scenebase.schema.checks import check_name
from scenebase.support.allocator import collector_paused
from scenebase.support.progress import progress

_GIVEN = {"given": True}


class GivenRuns(LibraryBase):
    def store_run(
        self,
        run: str,
        predictions: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
        *,
        dataset: str,
        split: str | None = None,
        append: bool = False,
        replace: bool = False,
    ) -> int:
        """Store graphs as a run, which appears when it is whole. Returns their number.

        Each graph comes with what it describes: a `Document` or its key, id or picture's name, or
        a `Text` or its key. `append` adds to a run that was stored this way.
        """
        check_name(run)
        source = Source(run, "run", dataset=dataset, split=split, settings=dict(_GIVEN))
        pairs = predictions.items() if isinstance(predictions, Mapping) else predictions
        with collector_paused(), self.store.write() as work:
            before = work.view()
            select(before, dataset, split=split)
            continues = append and before.find_source(run) == source
            claim_run(work, before, source, continues=continues, replace=replace)
            options = ReadOptions(dataset=dataset, split=split)
            joiner = Joiner(before, source, options, LoadReport(), "The predictions")
            work.put(joiner.join(_parts(progress(pairs, label="Storing", unit="graphs"))))
            if not joiner.joined:
                raise ScenebaseError("There are no predictions. Give at least one graph.")
        return len(joiner.joined)


def _parts(pairs: Iterable[Any]) -> Iterator[Document]:
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise ScenebaseError("Give the predictions as {key: graph}, or as (key, graph) pairs.")
        described, given = pair
        key = described.key if isinstance(described, Document | Text) else str(described)
        document, _, ref = key.partition("#")
        try:
            graph = changed(as_graph(given), text=ref or None, parts=[])
        except ScenebaseError as error:
            raise ScenebaseError(f"For {key}: {error}") from error
        yield Document(document if ":" in document else f":{document}", graphs=[graph])
