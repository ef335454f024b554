import random
from collections import Counter

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networkx.algorithms.isomorphism import DiGraphMatcher

import scenebase
from scenebase.retrieval.patterns import match as matching
from scenebase.retrieval.patterns.syntax import narrowed, quoted
from scenebase.schema import Attribute, Document, Edge, Graph, LinkedBox, Node, ScenebaseError
from scenebase.support.deadline import Deadline, DeadlineExceeded, within
from tests.engines import ENGINES, fresh_store
from tests.retrieval.scenes import put, put_graphs, write_captions

SYNSETS = {"dog": "dog.n.01", "cat": "cat.n.01", "sofa": "sofa.n.01"}
NODE_TESTS = {
    "": set(SYNSETS),
    "dog": {"dog"},
    "cat|sofa": {"cat", "sofa"},
    "cat.n.01": {"cat"},
    "animal.n.01+": {"dog", "cat"},
}
LABELS, COLOURS = ["on", "near"], ["red", "big"]
BOXES = {
    "left of": lambda a, b: a.x + a.width <= b.x,
    "below": lambda a, b: b.y + b.height <= a.y,
    "inside": lambda a, b: (
        b.x <= a.x <= b.x + b.width - a.width and b.y <= a.y <= b.y + b.height - a.height
    ),
}


def random_graph(chance, id):
    nodes = [
        Node(
            [chance.choice([name, name.upper()])],
            synsets=[SYNSETS[name]],
            attributes=[Attribute(c) for c in chance.choices(COLOURS, k=chance.randint(0, 2))],
            boxes=[LinkedBox(*chance.choices(range(1, 5), k=4))][: chance.randint(0, 4)],
        )
        for name in chance.choices(list(SYNSETS), k=chance.randint(1, 5))
    ]
    ends = range(len(nodes))
    edges = [
        Edge(chance.choice(ends), chance.choice(LABELS), chance.choice(ends))
        for _ in range(chance.randint(0, 8))
    ]
    return Graph(nodes, edges, id=id)


@pytest.fixture(scope="module", params=ENGINES)
def stored(request, tmp_path_factory):
    chance = random.Random(0)
    documents = [
        Document(f"s:{n}", graphs=[random_graph(chance, id) for id in "ab"]) for n in range(12)
    ]
    folder = tmp_path_factory.mktemp("patterns")
    with fresh_store(request.param, folder / "store") as where, scenebase.open(where) as library:
        put(library, documents)
        yield library, list(library.graphs())


@st.composite
def patterns(draw):
    tests = draw(st.lists(st.sampled_from(list(NODE_TESTS)), min_size=1, max_size=3))
    node = st.sampled_from(range(len(tests)))
    return {
        "tests": tests,
        "edges": draw(st.lists(st.tuples(node, st.sampled_from(LABELS), node), max_size=3)),
        "colours": draw(st.lists(st.tuples(node, st.sampled_from(COLOURS)), max_size=1)),
        "boxes": draw(st.lists(st.tuples(node, st.sampled_from(list(BOXES)), node), max_size=1)),
        "absent": draw(st.lists(st.tuples(node, st.sampled_from(LABELS)), max_size=1)),
    }


def written(pattern):
    facts = [f"(?n{n}={test})" if test else f"(?n{n})" for n, test in enumerate(pattern["tests"])]
    facts += [f"(?n{a}, {label}, ?n{b})" for a, label, b in pattern["edges"]]
    facts += [f"(?n{a}, is, {colour})" for a, colour in pattern["colours"]]
    facts += [f"(?n{a}, @{relation}, ?n{b})" for a, relation, b in pattern["boxes"]]
    facts += [f"not (?n{a}, {label}, dog)" for a, label in pattern["absent"]]
    return ", ".join(facts)


def digraph(nodes, edges):
    graph = nx.DiGraph()
    graph.add_nodes_from(enumerate(nodes))
    for a, label, b in edges:
        graph.add_edge(a, b)
        graph[a][b].setdefault("labels", set()).add(label)
    return graph


def networkx_matches(graph, tests, edges, colours):
    nodes = [{"name": n.name, "has": {a.name for a in n.attributes}} for n in graph.nodes]
    wanted = [
        {"names": NODE_TESTS[test], "has": {colour for at, colour in colours if at == n}}
        for n, test in enumerate(tests)
    ]
    matcher = DiGraphMatcher(
        digraph(nodes, [(edge.subject, edge.label, edge.object) for edge in graph.edges]),
        digraph(wanted, edges),
        lambda node, asked: node["name"] in asked["names"] and node["has"] >= asked["has"],
        lambda edge, asked: edge["labels"] >= asked["labels"],
    )
    return {tuple(sorted(m, key=m.get)) for m in matcher.subgraph_monomorphisms_iter()}


def expected_matches(graph, tests, edges, colours, boxes, absent):
    found = networkx_matches(graph, tests, edges, colours)
    for node, label in absent:
        larger = [*edges, (node, label, len(tests))]
        found -= {m[:-1] for m in networkx_matches(graph, [*tests, "dog"], larger, colours)}
    for a, relation, b in boxes:
        ends = {m: graph.nodes[m[a]].boxes + graph.nodes[m[b]].boxes for m in found}
        found = {m for m, both in ends.items() if len(both) == 2 and BOXES[relation](*both)}
    return found


@settings(derandomize=True, max_examples=80, deadline=None)
@given(patterns())
def test_matches_equal_networkx(stored, pattern):
    library, graphs = stored
    expected = [(graph, m) for graph in graphs for m in expected_matches(graph, **pattern)]
    found = library.match(written(pattern), 10_000)
    bindings = [
        (match.nodes["?n0"].graph, tuple(node.index for node in match.nodes.values()))
        for match in found.matches
    ]
    assert sorted(bindings) == sorted((graph.key, nodes) for graph, nodes in expected)
    assert found.total == len(expected)
    assert found.documents == len({graph.document for graph, _ in expected})
    assert dict(found.facets["?n0"]) == Counter(graph.nodes[m[0]].name for graph, m in expected)


def test_pages_join_up(stored):
    library, _ = stored
    whole = library.match("(?a, ?label, ?b)", 1000)
    pages = [library.match("(?a, ?label, ?b)", 7, offset=at) for at in range(0, whole.total + 7, 7)]
    assert [match for page in pages for match in page.matches] == whole.matches


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.text('?x=~+|@:1 .#"', max_size=4), min_size=1, max_size=3), max_size=3))
def test_any_pattern_is_answered_or_refused(stored, facts):
    written = " not ".join(f"({','.join(fact)})" for fact in facts)
    try:
        found = stored[0].match(written, 1000)
    except ScenebaseError as error:
        assert str(error).endswith(".")
    else:
        assert len(found) == found.total
        assert len({match.key for match in found}) == found.documents


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", "is empty"),
        ("man wear hat", "outside any fact"),
        ("not (dog)", "needs a fact that is present"),
        ("(dog.n.77)", "not a WordNet 3.0 synset"),
        ("(cat, @beside, dog)", "not a box relation"),
        ("(dog), ?y = cat", "no node or variable"),
        ("(?x, ?x, dog)", "for a node and for a label"),
        (" ".join(f"(?n{n})" for n in range(13)), "at most 12 nodes"),
    ],
)
def test_a_bad_pattern_says_why(stored, pattern, message):
    with pytest.raises(ScenebaseError, match=message):
        stored[0].match(pattern)


def test_limits_on_time_and_memory(library, monkeypatch):
    put(library, [Document("s:crowd", graphs=[Graph([Node(["man"])] * 200)])])
    with pytest.raises(ScenebaseError, match="partial matches"):
        library.match("(?a), (?b), (?c), (?d)")
    searcher = library.finder()
    searcher.match("(man)", 0)
    with within(Deadline(0)), pytest.raises(DeadlineExceeded):
        searcher.match("(man)", 0)
    monkeypatch.setattr(matching, "MAX_SECONDS", -1)
    with pytest.raises(ScenebaseError, match="seconds"):
        library.match("(man)")


def test_facets_variables_and_loose_names(library):
    put_graphs(
        library,
        {
            "1": "(man, wearing, hat), (man, wears, shirt), (hat, is, red), (shirt, is, red)",
            "2": "(men, wear, hat), (hat, is, blue), (poodle)",
        },
    )
    assert library.match("(man, wear, ?x)").total == 0
    assert library.match("(~man, ~wear, ?x)").facets["?x"] == [("hat", 2), ("shirt", 1)]
    [match] = library.match("(hat, is, ?c), (shirt, is, ?c)").matches
    assert match.labels == {"?c": "red"}
    assert library.match("(?x), not [(?x, ?, hat), (hat, is, red)], (?x=person+)").total == 1
    assert library.match("(dog.n.01+)").total == 0
    assert library.match("(~dog.n.01+)").total == library.match("(animal+)").total == 1


def test_captions_match_by_their_parses(library, tmp_path):
    library.load(write_captions(tmp_path))
    [match] = library.match("(man, ride, ?x)", fields={"album": "trip"}).matches
    assert [words.content for words in match.nodes["?x"].words] == ["bike"]
    assert library.match("(cars)").total == 0


def test_any_name_can_be_quoted_and_each_facet_leads_to_its_count(library):
    names = ["c++", "?mark", "is", 'a, (b)|"c"', "#1", "dog:2", "~x = y", "back\\slash"]
    nodes = [Node([name, "thing"], attributes=[Attribute(name)]) for name in names]
    edges = [Edge(0, name, at) for at, name in enumerate(names) if at]
    put(library, [Document("s:1", graphs=[Graph(nodes, edges)])])
    assert [library.match(f"({quoted(name)})").total for name in names] == [1] * len(names)
    for pattern in (
        "(?a, ?label, ~thing)",
        '(?, is, ?what), not ("c++", ?, "is")',
        "(?x=thing|is)",
    ):
        for name, values in library.match(pattern, facet_size=20).facets.items():
            totals = [library.match(narrowed(pattern, name, value)).total for value, _ in values]
            assert totals == [count for _, count in values]
    assert library.match("(?x)").facets["?x"][0] == ("thing", len(names))


def test_only_stored_graphs_count_if_asked(library, tmp_path):
    library.load(write_captions(tmp_path))
    put_graphs(library, {"1": "(man, ride, horse)"})
    assert [library.match("(man)", parsed=parsed).total for parsed in (True, False)] == [3, 1]
    assert dict(library.finder(parsed=False).usage.names("nodes", 9)) == {"man": 1, "horse": 1}
