"""Which prediction of a document goes with which gold graphs, for files and stored runs alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from scenebase.schema import Document, Graph, ScenebaseError, Text, normalise
from scenebase.schema.labels import BOXES, MENTIONS
from scenebase.scoring.profile import Pair, Scorable


def document_pairs(
    id: str,
    wanted: Sequence[Text],
    predicted: Document,
    gold: Document,
    *,
    of_texts: bool,
    otherwise: Sequence[Scorable] = (),
) -> list[Pair]:
    """The items of one document: its `wanted` texts that have gold, or else the whole of it.

    A text's gold is its own, that of an equal text, or failing all those `otherwise` or the whole
    document's. `of_texts` says what a document with no prediction at all should have had.
    """
    guesses, references = _Graphs(predicted), _Graphs(gold)
    if predicted.graphs:
        of_texts = any(graph.text for graph in predicted.graphs)
    pairs = []
    if of_texts:
        own: list[tuple[Text, Sequence[Scorable]]]
        own = [(text, graphs) for text in wanted if (graphs := references.of(text))]
        if not own and (otherwise or references.whole) and not guesses.whole:
            own = [(text, otherwise or references.whole) for text in wanted]
        for text, sides in own:
            name = f"{id}#{text.ref}"
            pairs.append(Pair(name, _only(guesses.of(text), name), sides, text.content))
    if guesses.whole or not (pairs or predicted.graphs):
        graphs = references.whole
        if not (graphs or of_texts):
            graphs = [graph for text in wanted for graph in references.of(text)] or gold.graphs
        if graphs:
            content = " ".join(text.content for text in wanted) or None
            pairs.append(Pair(id, _only(guesses.whole, id), graphs, content))
    return pairs


def picture_references(document: Document, everything: bool) -> list[Scorable]:
    """An image's own graph, else its captions' graphs, else the captions; or `everything`."""
    # Flickr30k Entities keeps mentions and spare boxes in graphs that describe no scene.
    scenes = [g for g in document.graphs if g.kind == "scene" and g.id not in (MENTIONS, BOXES)]
    described = {graph.text for graph in scenes}
    captions = [t.content for t in document.texts if t.language == "en" and t.ref not in described]
    if everything:
        return [*scenes, *captions]
    whole = [graph for graph in scenes if graph.text is None]
    return [*(whole or scenes or captions)]


def count_unpaired(predicted: Iterable[Graph], pairs: Iterable[Pair]) -> int:
    return len(set(map(id, predicted)) - {id(pair.predicted) for pair in pairs})


class _Graphs:
    """A document's graphs by what they describe."""

    def __init__(self, document: Document) -> None:
        self._by_ref: dict[str | None, list[Graph]] = defaultdict(list)
        for graph in document.graphs:
            self._by_ref[graph.text].append(graph)
        self.whole = self._by_ref[None]
        self._by_words: dict[str, list[Graph]] = {}
        for text in document.texts:
            if graphs := self._by_ref.get(text.ref):
                self._by_words.setdefault(normalise(text.content), graphs)

    def of(self, text: Text) -> list[Graph]:
        return self._by_ref.get(text.ref) or self._by_words.get(normalise(text.content), [])


def _only(graphs: list[Graph], id: str) -> Graph | None:
    if len(graphs) > 1:
        raise ScenebaseError(f"There are {len(graphs)} predictions for {id}. Keep one.")
    return graphs[0] if graphs else None
