"""The queries that a text or a stored document makes."""

from collections.abc import Sequence

from msgspec.structs import replace

from scenebase.parsers import Parser
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.manager import Reader, View
from scenebase.retrieval.index.scope import EVERYTHING
from scenebase.retrieval.index.spelling import mend_spellings, restore_spellings
from scenebase.retrieval.ranking.query import MAX_NODES, Query, make_query, split_exclusions
from scenebase.schema import Graph, NotFound


def text_query(text: str, parser: Parser, collection: Collection) -> Query:
    wanted, excluded = split_exclusions(text)
    wanted, respelt = mend_spellings(wanted, collection)
    graph = restore_spellings(parser.parse([wanted])[0], wanted, collection.has_word)
    query = make_query(graph, [wanted], excluded)
    query.respelt = respelt
    return query


def document_query(view: View, key: str) -> Query:
    """What the search's own scope says of a stored document, or failing that, the datasets."""
    for reader, scope in (
        (view.reader, view.collection.scope),
        (Reader(view.reader.snapshot, None), EVERYTHING),
    ):
        if not (documents := list(reader.named([key]))):
            raise NotFound(f"There is no document {key!r}. A key looks like vg:2325192.")
        [source] = view.sources(documents, scope, reader.coverage)
        if source.texts or source.graphs:
            break
    return make_query(_joined(source.graphs), [text.content for text in source.texts], example=True)


def _joined(graphs: Sequence[Graph]) -> Graph:
    """One graph of them all, as far as the size limit of a query allows."""
    joined = Graph()
    for graph in graphs:
        first = len(joined.nodes)
        joined.nodes += graph.nodes[: MAX_NODES - first]
        joined.edges += [
            replace(edge, subject=edge.subject + first, object=edge.object + first)
            for edge in graph.edges
            if max(edge.subject, edge.object) + first < MAX_NODES
        ]
    return joined
