"""Thousands of small writes and deletes, with restarts and sweeps, beside a dict."""

import random
from collections import Counter

import pytest

import scenebase
from scenebase import Attribute, Document, Edge, Graph, Node, Text
from scenebase.schema import Source
from scenebase.store import EdgeFilter, Filter, NodeFilter
from tests.samples import rows_held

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


def change(chance, work, model):
    key, source = f"test:{chance.randrange(60)}", chance.choice(SOURCES)
    draw = chance.random()
    if draw < 0.25:
        work.delete_documents([key])
        model.pop(key, None)
    elif draw < 0.5:
        text = Text(chance.choice(WORDS), str(chance.randrange(3)), source)
        work.put([Document(key, texts=[text])])
        model.setdefault(key, ({}, {}))[0][text.ref] = text.content
    else:
        graph = random_graph(chance, source)
        work.put([Document(key, {source: None}, graphs=[graph])])
        model.setdefault(key, ({}, {}))[1][source] = (graph.nodes, graph.edges)


def check(library, model):
    snapshot = library.store.snapshot()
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
    for word, other in zip(WORDS, [*WORDS[1:], WORDS[0]], strict=True):
        assert snapshot.count_elements(NodeFilter(name=word), Filter()) == names[word]
        assert snapshot.count_elements(NodeFilter(attribute=word), Filter()) == attributes[word]
        edges = EdgeFilter(subject=word, label=other)
        assert snapshot.count_elements(edges, Filter()) == pairs[word, other]


class Abandoned(Exception):
    pass


def test_the_store_keeps_up_with_a_dict(location):
    # The long run is for the embedded engine, whose past releases lost data in this way.
    restarts, writes = (2, 50) if "://" in location else (20, 100)
    chance, model = random.Random(7), {}
    for restart in range(restarts):
        with scenebase.open(location) as library:
            check(library, model)
            with library.store.write() as work:
                for source in SOURCES:
                    work.put_source(Source(source))
            for _ in range(writes):
                with library.store.write() as work:
                    change(chance, work, model)
            with pytest.raises(Abandoned), library.store.write() as work:
                for _ in range(5):
                    change(chance, work, {})
                work.flush()
                raise Abandoned
            if restart % 2:
                library.sweep()
            check(library, model)
    with scenebase.open(location) as library:
        check(library, model)
        if "://" not in location:
            library.sweep()
            assert rows_held(library, "SbNode") == library.info()["nodes"]
            assert rows_held(library, "SbDocument") == len(model)
