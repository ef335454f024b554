"""Thousands of small writes and deletes, with restarts and sweeps, beside a dict."""

import copy
import random
from collections import Counter

import pytest

import scenebase
from scenebase import Attribute, Document, Edge, Graph, Node, Text
from scenebase.schema import Source
from scenebase.store import EdgeFilter, Filter, NodeFilter, elements
from scenebase.store.tables import DOCUMENTS, GRAPHS
from tests.store.rows import in_graph, rows_held

WORDS = [
    "a",
    "dog",
    "a label longer than twelve bytes",
    "café",
    "犬",
    '{"a": 1}',
    "[1]",
    "it's",
    "0",
]
SOURCES = ["one", "two"]


def random_graph(chance, source):
    nodes = [
        Node([chance.choice(WORDS)], attributes=[*map(Attribute, chance.sample(WORDS, n % 3))])
        for n in range(chance.randint(0, 5))
    ]
    ends = range(len(nodes))
    edges = [Edge(chance.choice(ends), chance.choice(WORDS), chance.choice(ends)) for _ in nodes]
    return Graph(nodes, edges, source=source)


def change(chance, write, model):
    key, source = f"test:{chance.randrange(60)}", chance.choice(SOURCES)
    draw = chance.random()
    if draw < 0.25:
        write.delete_documents([key])
        model.pop(key, None)
    elif draw < 0.5:
        text = Text(chance.choice(WORDS), str(chance.randrange(3)), source)
        write.put([Document(key, texts=[text])])
        model.setdefault(key, ({}, {}))[0][text.ref] = text.content
    else:
        graph = random_graph(chance, source)
        write.put([Document(key, {source: None}, graphs=[graph])])
        model.setdefault(key, ({}, {}))[1][source] = (graph.nodes, graph.edges)


def check_graph(library, model, names, pairs):
    def found(query):
        return Counter(tuple(row.values()) for row in library.cypher(query))

    texts = [(key, words) for key, (texts, _) in model.items() for words in texts.values()]
    assert found("MATCH (d:SbDocument) RETURN d.key") == Counter((key,) for key in model)
    assert found("MATCH (d:SbDocument)-[:HAS_TEXT]->(t) RETURN d.key, t.content") == Counter(texts)
    assert in_graph(library, "(:SbText)") == len(texts)
    assert in_graph(library, "(:SbNode)") == names.total()
    nodes = found("MATCH (:SbDocument)-[:HAS_GRAPH]->()-[:HAS_NODE]->(n) RETURN n.name")
    assert nodes == {(name,): count for name, count in names.items()}
    assert found("MATCH (s)-[e:SbEdge]->() RETURN s.name, e.label") == pairs


def check(library, model, with_graph=False):
    snapshot = library.snapshot()
    assert model == {
        document.key: (
            {text.ref: text.content for text in document.texts},
            {graph.source: (graph.nodes, graph.edges) for graph in document.graphs},
        )
        for document in snapshot.whole()
    }
    graphs = [graph for _, graphs in model.values() for graph in graphs.values()]
    names = Counter(node.name for nodes, _ in graphs for node in nodes)
    attributes = Counter(a.name for nodes, _ in graphs for n in nodes for a in n.attributes)
    pairs = Counter((nodes[e.subject].name, e.label) for nodes, edges in graphs for e in edges)
    held = library.info()
    assert (held["documents"], held["graphs"]) == (len(model), len(graphs))
    assert held["nodes"] == names.total() and held["edges"] == pairs.total()
    if with_graph:
        check_graph(library, model, names, pairs)
    for word, other in zip(WORDS, [*WORDS[1:], WORDS[0]], strict=True):
        assert snapshot.count_elements(NodeFilter(name=word), Filter()) == names[word]
        assert snapshot.count_elements(NodeFilter(attribute=word), Filter()) == attributes[word]
        edges = EdgeFilter(subject=word, label=other)
        assert snapshot.count_elements(edges, Filter()) == pairs[word, other]


class Abandoned(Exception):
    pass


def test_the_store_keeps_up_with_a_dict(location, monkeypatch):
    # Past releases of LadybugDB lost data after deletes, so its run is the long one.
    restarts, writes = (2, 50) if "://" in location else (8, 100)
    chance, model = random.Random(7), {}
    # Elements are found through the property graph, which is often some documents behind.
    monkeypatch.setattr(elements, "MOST_SEARCHED_DIRECTLY", 0)
    monkeypatch.setattr(elements, "MOST_BEHIND", 20)
    for restart in range(restarts):
        with scenebase.open(location) as library:
            with library.store.write() as write:
                for source in SOURCES:
                    write.put_source(Source(source))
            for number in range(writes):
                with library.store.write(small=number % 5 > 0) as write:
                    change(chance, write, model)
            check(library, model, with_graph=True)
            earlier, then = library.snapshot(), copy.deepcopy(model)
            for _ in range(10):
                with library.store.write(small=True) as write:
                    change(chance, write, model)
            check(library.at(earlier), then)
            del earlier
            with pytest.raises(Abandoned), library.store.write() as write:
                for _ in range(5):
                    change(chance, write, {})
                write.flush()
                raise Abandoned
            if restart % 2:
                library.sweep(60)
            check(library, model)
    with scenebase.open(location) as library:
        check(library, model, with_graph=True)
        if "://" not in location:
            library.sweep()
            assert rows_held(library, GRAPHS) == library.info()["graphs"]
            assert rows_held(library, DOCUMENTS) == len(model)
