"""What a search asks for: words, a graph, and what must be absent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from scenebase.retrieval.index.analyzer import (
    UnusableQuery,
    check_readable,
    denial_term,
    read,
    terms,
)
from scenebase.retrieval.index.rows import absent_nodes, edge_pairs
from scenebase.retrieval.index.vocabulary import label_terms
from scenebase.schema import Graph

MAX_NODES = 2000
MAX_FACTS = 20_000
# In a long description "no clouds" is a remark about the picture, not a condition on it.
_LONGEST_WITH_CONDITIONS = 16


@dataclass
class Query:
    graph: Graph
    text: str | None = None
    words: Counter[str] = field(default_factory=Counter)
    pairs: set[tuple[str, str]] = field(default_factory=set)
    denied: list[str] = field(default_factory=list)
    """Phrases that a document should not hold."""
    absent: set[int] = field(default_factory=set)
    """Nodes of the graph that are not looked for."""


def check_text(text: str) -> None:
    check_readable(text)
    if not terms(text):
        problem = "has no words to look for" if text.strip() else "is empty"
        raise UnusableQuery(f'The query {problem}. Describe a scene, as in "a dog on a sofa".')


def make_query(graph: Graph, texts: Sequence[str] = ()) -> Query:
    """`graph` holds the parse of the texts, or stands alone."""
    _check_size(graph)
    query = Query(graph, " ".join(texts) or None, absent=absent_nodes(graph, set()))
    for text in texts:
        reading = read(text)
        spelled = terms(reading.affirmed)
        query.words.update(spelled)
        query.pairs.update(pairwise(spelled))
        query.denied += reading.denied
        if reading.denied:
            query.absent |= absent_nodes(graph, reading.only_denied())
    query.words |= _add_graph(query)
    if not texts:
        names = (graph.nodes[at].name for at in sorted(query.absent))
        query.denied = [name for name in names if terms(name)]
    query.words.update(map(denial_term, query.denied))
    if not query.words:
        raise UnusableQuery("The query has no named node or word to look for. Give it one.")
    if query.words.total() - len(query.denied) > _LONGEST_WITH_CONDITIONS:
        query.denied = []
    query.denied = list(dict.fromkeys(query.denied))[:_LONGEST_WITH_CONDITIONS]
    return query


def phrase_terms(phrase: str) -> tuple[str, str]:
    """The head of a label, and the word that narrows it, if any."""
    return label_terms(((phrase,), (), None))[:2]


def _add_graph(query: Query) -> Counter[str]:
    """Add the graph's pairs, the same that indexing takes from a graph; returns its words."""
    words: Counter[str] = Counter()
    heads = {}
    for at, node in enumerate(query.graph.nodes):
        if at not in query.absent and (spelled := terms(node.name)):
            heads[at] = spelled[-1]
            words.update(spelled)
            query.pairs.update(pairwise(spelled))
            for quality in filter(None, (terms(each.name) for each in node.attributes)):
                words.update(quality)
                query.pairs.add((quality[-1], heads[at]))
            if node.count:
                query.pairs.add((str(node.count), heads[at]))
    for edge in query.graph.edges:
        if edge.subject in heads and edge.object in heads:
            verb = terms(edge.label)[:1]
            words.update(verb)
            query.pairs.update(edge_pairs(heads[edge.subject], verb, heads[edge.object]))
    return words


def _check_size(graph: Graph) -> None:
    facts = len(graph.edges) + sum(len(node.attributes) for node in graph.nodes)
    if len(graph.nodes) > MAX_NODES or facts > MAX_FACTS:
        raise UnusableQuery(
            f"The query's graph is too large: the limits are {MAX_NODES:,} nodes, and "
            f"{MAX_FACTS:,} attributes and edges. Search with a part of it."
        )
    ends = (end for edge in graph.edges for end in (edge.subject, edge.object))
    if not all(0 <= end < len(graph.nodes) for end in ends):
        raise UnusableQuery("An edge of the query's graph names a node that it does not have.")
