"""Properties of writers and readers together, on generated graphs and damaged files."""

import contextlib
import json
import random
import tempfile
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.loaders import read, write
from scenebase.loaders.networkx import from_networkx, to_networkx
from scenebase.schema import (
    Attribute,
    Document,
    Edge,
    Graph,
    InputError,
    LinkedBox,
    Lookup,
    Node,
    ScenebaseError,
    Source,
    Span,
    Text,
)
from scenebase.schema.notation import format_graph
from tests.loaders import test_captions, test_own_data, test_recipes
from tests.loaders.helpers import load, only, put, scene, triples

quick = settings(derandomize=True, max_examples=40, deadline=None)
ANY = st.text(max_size=8)
WORD = st.text("abcé火", min_size=1, max_size=4)
NUMBER = st.integers(0, 999) | st.floats(0, 999)


@st.composite
def graphs(draw, word=ANY, **node_fields):
    node = st.builds(
        Node,
        st.lists(word, min_size=1, max_size=2),
        synsets=st.lists(word, max_size=2),
        boxes=st.lists(st.builds(LinkedBox, NUMBER, NUMBER, NUMBER, NUMBER), max_size=1),
        attributes=st.lists(st.builds(Attribute, word), max_size=2),
        **node_fields,
    )
    nodes = draw(st.lists(node, min_size=1, max_size=4))
    end = st.integers(0, len(nodes) - 1)
    return Graph(nodes, draw(st.lists(st.builds(Edge, end, word, end), max_size=4)), source="d")


FULL_GRAPHS = graphs(
    id=st.none() | st.integers(0, 9) | ANY,
    spans=st.lists(st.builds(Span, st.just(0), st.integers(0, 5)), max_size=1),
    negated=st.booleans(),
    score=st.none() | st.floats(0, 1),
    extra=st.dictionaries(ANY, ANY, max_size=2),
)


@contextlib.contextmanager
def written(format, records, name="out.json"):
    with tempfile.TemporaryDirectory() as folder:
        write(format, records, Path(folder, name))
        yield Path(folder, name)


@quick
@given(FULL_GRAPHS, ANY)
def test_the_dump_loses_nothing(graph, words):
    document = Document("d:1", {"d": "dev"}, [], [Text(words, "1", "d")], [graph], {words: [1]})
    records = [Source("d"), Lookup("d", "splits", {words: "dev"}), document]
    with written("jsonl", records, "dump.jsonl.gz") as file:
        assert list(read(file)) == records


def test_a_dump_that_is_cut_at_a_line_end_is_an_error(tmp_path):
    write("jsonl", [Document("d:1"), Document("d:2")], file := tmp_path / "dump.jsonl")
    put(file, "".join(file.read_text().splitlines(keepends=True)[:2]))
    with pytest.raises(InputError, match="cut short"):
        load(file)


@quick
@given(FULL_GRAPHS)
def test_networkx_loses_nothing(graph):
    assert from_networkx(to_networkx(graph)) == graph


def test_a_plain_networkx_graph_converts_and_edits_count():
    plain = nx.DiGraph()
    plain.add_node("bike", attributes=["red"], weight=3)
    plain.add_node(7, label="man")
    plain.add_edge(7, "bike", predicate="ride")
    graph = from_networkx(plain)
    assert format_graph(graph) == "( bike , is , red ) , ( man , ride , bike )"
    assert graph.nodes[0].extra == {"weight": 3}
    edited = to_networkx(graph)
    edited.nodes[1]["name"] = "woman"
    assert triples(from_networkx(edited)) == [("woman", "ride", "bike")]
    plain.nodes[7]["count"] = "many"
    with pytest.raises(ScenebaseError, match="The node 7 does not fit"):
        from_networkx(plain)


@quick
@given(graphs(), st.sampled_from(["out.json", "folder"]))
def test_visual_genome_json(graph, name):
    with written("visual-genome", [Document("vg:1", graphs=[graph])], name) as file:
        (again,) = only(file).graphs
    for item in (*again.nodes, *again.edges):
        item.id = None
    assert (again.nodes, again.edges) == (graph.nodes, graph.edges)


@quick
@given(graphs(WORD), st.text(st.sampled_from('ab ,;"\n\té'), max_size=10))
def test_factual(graph, caption):
    text = Text(caption, "5", "d")
    graph.text = text.ref
    with written("factual-id", [Document("vg:1", texts=[text], graphs=[graph])]) as file:
        again = only(file)
    assert again.texts[0].content == caption
    assert triples(again.graphs[0]) == triples(graph)
    assert len(again.graphs[0].nodes) == len(graph.nodes)


@quick
@given(
    st.data(), st.lists(st.tuples(WORD, st.sampled_from(["F-B", "F-I", "T-I", "O"])), min_size=1)
)
def test_list_flow(data, tokens):
    lines = "".join(f"1 1 {at} {word} N {tag}\n" for at, (word, tag) in enumerate(tokens, 1))
    end = st.sampled_from([at for at, (_, tag) in enumerate(tokens, 1) if tag != "F-I"] + [0])
    ends = data.draw(st.lists(st.tuples(end, end), max_size=4))
    edges = "".join(f"1 1 {subject} t 1 1 {head}\n" for subject, head in ends)
    with tempfile.TemporaryDirectory() as folder:
        put(Path(folder, "a.flow"), edges)
        with written("list-flow", [only(put(Path(folder, "a.list"), lines))], "out") as out:
            assert [(out / name).read_text() for name in ("a.list", "a.flow")] == [lines, edges]


@quick
@given(st.data(), st.lists(WORD | st.just("next to"), min_size=1, max_size=6))
def test_pp_flickr(data, words):
    head = st.integers(0, len(words))
    lines = "".join(
        f"{at}\t{word}\t{word}\t_\tNN\t_\t{data.draw(head)}\tP\t"
        f"{data.draw(st.sampled_from('_07'))}\t{data.draw(head | st.just('_'))}\n"
        for at, word in enumerate(words, 1)
    )
    with tempfile.TemporaryDirectory() as folder:
        document = only(put(Path(folder, "1_2.conll"), lines))
    with written("pp-flickr", [document], "out") as out:
        assert (out / "1" / "1_2.conll").read_text() == lines


@quick
@given(graphs(st.text(st.sampled_from("a<>&\"'\\\n]é"), min_size=1, max_size=6)))
def test_graphml_is_read_by_networkx(graph):
    with written("graphml", [Document("d:1", graphs=[graph, graph])]) as file:
        found = nx.read_graphml(file, force_multigraph=True)
    assert [json.loads(names) for _, names in found.nodes(data="names")] == [
        node.names for node in graph.nodes * 2
    ]
    labels = [label for *_, label in found.edges(data="label")]
    assert sorted(labels) == sorted(edge.label for edge in graph.edges * 2)


def test_dot_quotes_labels():
    graph = Graph([Node(['a"]; x\\']), Node(["b"], tag="F")], [Edge(0, "<on>", 1)])
    with written("dot", [Document("d:1", graphs=[graph])]) as file:
        lines = [line.strip() for line in file.read_text().splitlines()]
    assert lines[4:7] == [
        'g0n0 [label="a\\"]; x\\\\"];',
        'g0n1 [label="b\\nF"];',
        'g0n0 -> g0n1 [label="<on>"];',
    ]


def test_a_format_that_fits_no_graph_is_an_error(tmp_path):
    with pytest.raises(ScenebaseError, match="no flow graph"):
        write("list-flow", [Document("d:1", graphs=[Graph()])], tmp_path / "out")


SAMPLES = {
    "a.json": json.dumps([scene(1), scene(2)]),
    "a.csv": test_own_data.CLEAN,
    "1_1.conll": test_captions.CONLL,
    "1.xml": test_captions.XML,
    "1.txt": test_captions.SENTENCES,
    "a.list": test_recipes.LIST,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_message_and_never_a_crash(tmp_path, name):
    put(tmp_path / "a.flow", test_recipes.FLOW)
    chance, refused = random.Random(0), 0
    for _ in range(150):
        content = bytearray(SAMPLES[name].encode())
        at = chance.randrange(len(content))
        content[at : at + chance.choice([0, 1, 5, 999])] = [chance.choice(b'\0\xff\t\n"-9[]{<')]
        try:
            load(put(tmp_path / name, bytes(content)))
        except InputError as error:
            assert str(tmp_path) in str(error)
            refused += 1
    assert refused
