"""Which texts and graphs of a document count in a search, and which texts need parsing."""

from collections.abc import Iterator
from typing import NamedTuple

from scenebase.schema import Document, Graph, Text
from scenebase.schema.labels import MENTIONS

Scope = tuple[str | None, str | None]
"""A dataset or run, and a split; None leaves either open."""
EVERYTHING: Scope = (None, None)


class Searchable(NamedTuple):
    texts: list[Text]
    graphs: list[Graph]
    unparsed: list[Text]
    """The texts that no graph covers; the index holds a parse of each."""


def evidence(document: Document, scope: Scope, runs: frozenset[str]) -> Searchable:
    """Datasets count by default. A run counts when named, or where nothing else describes a
    document, so a poor run cannot spoil a search of gold data but a detector's can be searched."""
    source, split = scope
    texts = sorted(document.texts, key=lambda text: text.ref)
    graphs = [graph for graph in document.graphs if _describes(graph)]
    # The document's own graphs come first, so that a text's nodes can be tied to their boxes.
    graphs.sort(key=lambda graph: (graph.text is not None, graph.ref))
    gold = [graph for graph in graphs if graph.source not in runs]
    if source:
        texts = [text for text in texts if text.dataset == source]
        graphs = [graph for graph in graphs if graph.source == source]
    elif texts or gold:
        graphs = gold
    if split:
        texts = [text for text in texts if _text_split(document, text) == split]
        graphs = [graph for graph in graphs if _graph_split(document, graph) == split]
    covered = {graph.text for graph in graphs if graph.nodes}
    unparsed = [text for text in texts if text.language == "en" and text.ref not in covered]
    return Searchable(texts, graphs, [] if None in covered else unparsed)


def views(document: Document, runs: frozenset[str]) -> Iterator[tuple[list[Scope], Searchable]]:
    """Each different selection of evidence, with the scopes that select it."""
    parts = {(text.dataset, _text_split(document, text)) for text in document.texts}
    parts |= {(graph.source, _graph_split(document, graph)) for graph in document.graphs}
    scopes = {
        scope
        for source, split in parts
        for scope in (EVERYTHING, (source, None), (source, split), (None, split))
    }
    found: dict[tuple[int, ...], tuple[list[Scope], Searchable]] = {}
    for scope in sorted(scopes, key=str):
        selected = evidence(document, scope, runs)
        if identity := (*map(id, selected.texts), *map(id, selected.graphs)):
            found.setdefault(identity, ([], selected))[0].append(scope)
    return iter(found.values())


def _describes(graph: Graph) -> bool:
    """Dependency trees and Flickr30k's entity mentions annotate a text; they are not its graph."""
    return graph.kind != "syntax" and graph.id != MENTIONS


def _text_split(document: Document, text: Text) -> str | None:
    return text.split or document.datasets.get(text.dataset)


def _graph_split(document: Document, graph: Graph) -> str | None:
    if graph.split or graph.text is None:
        return graph.split or document.datasets.get(graph.source)
    text = document.text_of(graph)
    return _text_split(document, text) if text else None
