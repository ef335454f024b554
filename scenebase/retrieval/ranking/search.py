"""Ranked search over one view of a store."""

from collections.abc import Sequence

from msgspec.structs import replace

from scenebase.parsers import Parser
from scenebase.retrieval.index.arrays import Flags
from scenebase.retrieval.index.manager import View
from scenebase.retrieval.index.scope import EVERYTHING
from scenebase.retrieval.ranking.explain import explain
from scenebase.retrieval.ranking.query import MAX_NODES, Query, check_text, make_query
from scenebase.retrieval.ranking.ranker import rank
from scenebase.retrieval.results import Hit, Results
from scenebase.schema import Graph, NotFound
from scenebase.store import Filter


def text_query(text: str, parser: Parser) -> Query:
    check_text(text)
    return make_query(parser.parse([text])[0], [text])


def document_query(view: View, key: str) -> Query:
    """What the search's own scope says of a stored document, or failing that, the datasets."""
    documents = list(view.snapshot.whole(Filter(keys=[key])))
    if not documents:
        raise NotFound(f"There is no document {key!r}. A key looks like vg:2325192.")
    [shown] = view.shown(documents, view.collection.scope)
    if not (shown.texts or shown.graphs):
        [shown] = view.shown(documents, EVERYTHING)
    return make_query(_joined(shown.graphs), [text.content for text in shown.texts])


def search(
    view: View, query: Query, allowed: Flags | None, offset: int, count: int, explained: bool
) -> Results:
    ranking = rank(query, view.collection, offset + count, allowed)
    page = slice(offset, None)
    keys = [view.collection.index.keys[row] for row in ranking.rows[page].tolist()]
    scored = zip(keys, ranking.scores[page].tolist(), strict=True)
    hits = [Hit(key.partition(":")[2], key, score) for key, score in scored]
    if explained and hits:
        explain(query, ranking, page, hits, view)
    return Results(hits, ranking.total, query.graph)


def _joined(graphs: Sequence[Graph]) -> Graph:
    """One graph of them all, as far as the size limit of a query allows."""
    joined = Graph()
    for graph in graphs:
        first = len(joined.nodes)
        if first and first + len(graph.nodes) > MAX_NODES:
            break
        joined.nodes += graph.nodes
        joined.edges += [
            replace(edge, subject=edge.subject + first, object=edge.object + first)
            for edge in graph.edges
        ]
    return joined
