"""Which texts and graphs of a document count in a search, and which texts need parsing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from scenebase.schema import Document, Graph, Text
from scenebase.schema.fields import field_text, values_of
from scenebase.schema.file_names import name_words
from scenebase.schema.labels import MENTIONS

Scope = tuple[str | None, str | None]
"""A dataset and a split; None leaves either open."""
EVERYTHING: Scope = (None, None)
FILE_NAME, FIELDS = "(file name)", "(fields)"
"""The datasets of texts that only the index holds: the names of a photo's file and folders, and
the fields that describe it."""
_DESCRIBING_FIELDS = ("title", "keywords")


class Searchable(NamedTuple):
    texts: list[Text]
    graphs: list[Graph]
    unparsed: list[Text]
    """The texts that no graph covers; the index holds a parse of each."""


@dataclass(frozen=True)
class Coverage:
    """What one index holds: the datasets, or else one run."""

    runs: Mapping[str, str | None] = field(default_factory=dict)
    """Every run of the store, with its dataset."""
    run: str | None = None

    def searchable(self, document: Document, scope: Scope) -> Searchable:
        """Datasets count by default. A run counts when named, or where nothing else describes a
        document, so a poor run cannot spoil a search of gold data but a detector's is found."""
        dataset, split = scope
        graphs = [graph for graph in document.graphs if _describes(graph)]
        if self.run:
            texts, graphs = [], [graph for graph in graphs if graph.source == self.run]
        else:
            texts = [text for text in document.texts if dataset in (None, text.dataset)]
            graphs = self._counting(document, graphs, dataset, bool(texts))
        if split:
            texts = [text for text in texts if _text_split(document, text) == split]
            graphs = [graph for graph in graphs if self._graph_split(document, graph) == split]
        texts.sort(key=lambda text: text.ref)
        # The document's own graphs come first, so that a text's nodes can be tied to their boxes.
        graphs.sort(key=lambda graph: (graph.text is not None, graph.ref))
        # Boxes without relations do not say what a caption does.
        covered = {graph.text for graph in graphs if (graph.nodes if graph.text else graph.edges)}
        unparsed = [text for text in texts if text.language == "en" and text.ref not in covered]
        return Searchable(texts, graphs, [] if None in covered else unparsed)

    def rows(self, document: Document) -> Iterator[tuple[str, tuple[Scope, ...], Searchable]]:
        """Each different selection of a document's texts and graphs, with its scopes."""
        parts: set[Scope] = set()
        if not self.run:
            parts.update((text.dataset, _text_split(document, text)) for text in document.texts)
            parts.update(document.datasets.items())
        for graph in document.graphs:
            dataset = None if graph.source in self.runs else graph.source
            parts.add((dataset, self._graph_split(document, graph)))
        scopes = {each for d, s in parts for each in (EVERYTHING, (d, None), (d, s), (None, s))}
        found: dict[tuple[int, ...], tuple[list[Scope], Searchable]] = {}
        for scope in sorted(scopes, key=str):
            selected = self.searchable(document, scope)
            identity = (*map(id, selected.texts), *map(id, selected.graphs))
            if identity or not self.run and _shows_picture(document, scope):
                found.setdefault(identity, ([], selected))[0].append(scope)
        for its_scopes, selected in found.values():
            yield document.key, tuple(its_scopes), self.with_labels(document, selected)

    def with_labels(self, document: Document, found: Searchable) -> Searchable:
        """With the words of its file name, title and keywords, which are not parsed."""
        if self.run or document.kind != "image":
            return found
        texts = [Text(words, dataset=FILE_NAME) for words in [name_words(document)] if words]
        texts += [
            Text(", ".join(map(field_text, values_of(value))), name, FIELDS)
            for name, value in document.fields.items()
            if value and name.lower() in _DESCRIBING_FIELDS
        ]
        return found._replace(texts=found.texts + texts) if texts else found

    def lacks_description(self, document: Document) -> bool:
        """Whether one of its datasets says nothing of it, so that runs' graphs count there."""
        described = {text.dataset for text in document.texts if document.kind != "recipe"}
        described.update(graph.source for graph in document.graphs if _describes(graph))
        return not described or not described.issuperset(document.datasets)

    def _counting(
        self, document: Document, graphs: list[Graph], dataset: str | None, has_texts: bool
    ) -> list[Graph]:
        own = [g for g in graphs if g.source not in self.runs and dataset in (None, g.source)]
        if document.kind == "recipe":
            # A predicted flow graph says more than the scene parser makes of the steps.
            graphs, has_texts = [graph for graph in graphs if graph.kind == "flow"], False
        if own or has_texts or dataset and dataset not in document.datasets:
            return own
        return [
            graph
            for graph in graphs
            if graph.source in self.runs
            and (not dataset or self.runs[graph.source] in (None, dataset))
        ]

    def _graph_split(self, document: Document, graph: Graph) -> str | None:
        if graph.split or graph.text is None:
            return graph.split or document.datasets.get(self.runs.get(graph.source) or graph.source)
        text = document.text_of(graph)
        return _text_split(document, text) if text else None


def _describes(graph: Graph) -> bool:
    """Dependency trees and Flickr30k's entity mentions annotate a text; they are not its graph.
    Nor is an annotation of words that have since changed."""
    return graph.kind != "syntax" and graph.id != MENTIONS and not graph.earlier_texts


def _shows_picture(document: Document, scope: Scope) -> bool:
    listed = any(
        scope[0] in (None, d) and scope[1] in (None, s) for d, s in document.datasets.items()
    )
    return listed and any(picture.path for picture in document.pictures)


def _text_split(document: Document, text: Text) -> str | None:
    return text.split or document.datasets.get(text.dataset)
