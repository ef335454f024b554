"""Questions about recipes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from scenebase.library.base import LibraryBase, find_document, select
from scenebase.schema import Document, Graph, NotFound, ScenebaseError
from scenebase.store import Filter, Snapshot
from scenebase.support.progress import progress

if TYPE_CHECKING:
    from scenebase.flows.frequencies import Frequencies
    from scenebase.flows.recipe import RecipeGraph
    from scenebase.flows.validation import Fault


class Recipes(LibraryBase):
    def recipe(
        self,
        key: str,
        *,
        source: str | None = None,
        annotator: str | None = None,
        parse: bool = False,
    ) -> "RecipeGraph":
        """A stored flow graph, to ask for its `ingredients`, `contents`, `history` and `steps`.

        `key` is a document's or a graph's. `source` is a dataset or a run; by default a dataset's
        graph comes before a run's. With `parse`, the shipped parser reads the recipe now, and
        nothing is stored.
        """
        from scenebase.flows.recipe import RecipeGraph

        snapshot = self.snapshot()
        document = find_document(snapshot, key)
        if parse:
            return RecipeGraph(document, _parsed(document, source))
        flows = [graph for graph in document.graphs if graph.kind == "flow"]
        fitting = [
            graph
            for graph in flows
            if source in (None, graph.source) and annotator in (None, graph.author)
            if "#" not in key or graph.key == key
        ]
        if fitting:
            return RecipeGraph(document, _preferred(fitting, _runs(snapshot)))
        held = ", ".join(g.source + (f" by {g.author}" if g.author else "") for g in flows)
        raise NotFound(
            f"{document.key} has no such flow graph. It has those of {held}."
            if flows
            else f"{document.key} has no flow graph. Make one with "
            "`scenebase predict --parser flow`."
        )

    def faults(
        self, key: str | None = None, *, source: str | None = None, split: str | None = None
    ) -> "dict[str, list[Fault]]":
        """By graph key, where the flow graphs of a document or a collection break the scheme."""
        from scenebase.flows.validation import find_faults

        recipes = _flow_recipes(self.snapshot(), key, source, split)
        return {recipe.graph.key: find_faults(recipe) for recipe in recipes}

    def frequencies(self, source: str | None = None, *, split: str | None = None) -> "Frequencies":
        """Counts of tags, arcs and action-ingredient pairs, with one graph for each recipe."""
        from scenebase.flows.frequencies import count_flows

        snapshot = self.snapshot()
        _selection(snapshot, source, split)
        runs = _runs(snapshot)
        chosen: dict[tuple[str, str | None], Graph] = {}
        for graph in snapshot.graphs(Filter(source=source, split=split, kind="flow")):
            place = graph.document, graph.text
            chosen[place] = _preferred([chosen.get(place, graph), graph], runs)
        if not chosen:
            raise _no_flows(source)
        return count_flows(progress(chosen.values(), label="Counting", unit="graphs"))


def _parsed(document: Document, dataset: str | None) -> Graph:
    from scenebase.parsers import load_parser

    datasets = [text.dataset for text in document.texts if dataset in (None, text.dataset)]
    parser: Any = load_parser("flow")
    if not datasets or not (graphs := parser.parse_documents([document], datasets[0])[0]):
        raise NotFound(f"{document.key} has no steps to parse.")
    graph: Graph = graphs[0]
    return replace(graph, document=document.key)


def _flow_recipes(
    snapshot: Snapshot, key: str | None, source: str | None, split: str | None
) -> "Iterator[RecipeGraph]":
    from scenebase.flows.recipe import RecipeGraph

    selection = _selection(snapshot, source, split)
    found = False
    documents = [find_document(snapshot, key)] if key else snapshot.whole(selection)
    for document in progress(documents, label="Checking", unit="recipes"):
        for graph in document.graphs:
            if graph.kind == "flow" and source in (None, graph.source):
                found = True
                yield RecipeGraph(document, graph)
    if not found:
        raise _no_flows(key or source)


def _selection(snapshot: Snapshot, source: str | None, split: str | None) -> Filter:
    is_run = source in _runs(snapshot)
    kind = None if source else "recipe"
    return select(
        snapshot, None if is_run else source, source if is_run else None, split, kind=kind
    )


def _runs(snapshot: Snapshot) -> set[str]:
    return {source.name for source in snapshot.sources() if source.role == "run"}


def _preferred(graphs: list[Graph], runs: set[str]) -> Graph:
    return min(graphs, key=lambda graph: (bool(graph.earlier_texts), graph.source in runs))


def _no_flows(where: str | None) -> ScenebaseError:
    return NotFound(
        f"{where or 'The store'} has no flow graphs. Make some with "
        "`scenebase predict --parser flow`, and name that run."
    )
