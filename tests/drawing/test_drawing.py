import random
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.drawing import graph_svg, tuples_svg
from scenebase.schema import Attribute, Edge, Graph, Node, ScenebaseError, Span
from scenebase.schema.notation import parse_graph


def groups(svg, kind):
    root = ElementTree.fromstring(svg)
    return [each for each in root.iterfind(".//{*}g[@class]") if kind in each.get("class").split()]


def words(group):
    return [text.text for text in group.iterfind("{*}text")]


def rectangles(svg):
    """Each node's left, top, right and bottom in the drawing."""
    found = {}
    for part in ElementTree.fromstring(svg).iterfind("{*}g"):
        left, top = map(float, part.get("transform")[len("translate(") : -1].split())
        for node in part.iterfind("{*}g[@data-node]"):
            x, y, width, height = (float(node[1].get(n)) for n in ("x", "y", "width", "height"))
            found[int(node.get("data-node"))] = (
                left + x,
                top + y,
                left + x + width,
                top + y + height,
            )
    return found


def assert_readable(graph):
    svg = graph_svg(graph)
    root, placed = ElementTree.fromstring(svg), rectangles(svg)
    assert sorted(placed) == list(range(len(graph.nodes)))
    for left, top, right, bottom in placed.values():
        assert 0 <= left < right <= int(root.get("width"))
        assert 0 <= top < bottom <= int(root.get("height"))
    for a, b in combinations(placed.values(), 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    drawn = {(int(e.get("data-subject")), int(e.get("data-object"))) for e in groups(svg, "edge")}
    assert drawn == {(e.subject, e.object) for e in graph.edges if e.subject != e.object}


@st.composite
def graphs(draw):
    labels = st.text(st.characters(), max_size=40)
    attributes = st.lists(st.builds(Attribute, labels), max_size=6)
    node = st.builds(
        Node, st.lists(labels, max_size=1), attributes=attributes, tag=st.none() | labels
    )
    nodes = draw(st.lists(node, min_size=1, max_size=9))
    ends = st.integers(0, len(nodes) - 1)
    edges = draw(st.lists(st.builds(Edge, ends, labels, ends), max_size=20))
    return Graph(nodes, edges, draw(st.sampled_from(["scene", "flow"])))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(graphs())
def test_any_graph_is_valid_xml_with_every_part_in_its_own_place(graph):
    assert_readable(graph)


def test_a_scene_graph_of_150_nodes_has_no_overlaps():
    chance = random.Random(0)
    edges = [Edge(chance.randrange(150), "on", chance.randrange(30)) for _ in range(170)]
    assert_readable(Graph([Node([f"thing {at}"]) for at in range(150)], edges))


def test_a_flow_graph_runs_down_to_the_dish():
    nodes = [Node([name]) for name in ("onion", "chop", "oil", "fry", "serve")]
    edges = [Edge(0, "t", 1), Edge(1, "t", 3), Edge(2, "d", 3), Edge(3, "t", 4), Edge(0, "o", 4)]
    placed = rectangles(graph_svg(Graph(nodes, edges, "flow")))
    assert all(placed[edge.subject][3] < placed[edge.object][1] for edge in edges)


def test_markup_stays_text_and_nothing_needs_a_style():
    svg = Graph([Node(['</text><script>"&'])])._repr_svg_()
    assert words(groups(svg, "node")[0]) == ['</text><script>"&']
    assert "<script" not in svg and "style" not in svg


def test_loops_parallel_edges_and_negation_are_written_out():
    graph = parse_graph("( cat , lick , cat ) , ( cat , on , mat ) , ( cat , over , mat )")
    graph.nodes[1].negated = True
    svg = graph_svg(graph)
    assert list(map(words, groups(svg, "node"))) == [["cat", "↺ lick"], ["no mat"]]
    assert list(map(words, groups(svg, "edge"))) == [["on", "over"]]


def test_written_text_is_quoted_and_an_absent_thing_is_not_the_present_one():
    graph = Graph([Node(["STOP"], tag="text"), Node(["car"], negated=True)])
    svg = graph_svg(graph, gold=Graph([graph.nodes[0], Node(["car"])]))
    assert list(map(words, groups(svg, "node"))) == [["“STOP”"], ["+ no car"], ["− car"]]


def test_an_overlay_marks_differences_by_sign():
    predicted = parse_graph("( cup , under , saucer ) , ( cup , is , red )")
    gold = parse_graph("( cup , on , saucer ) , ( spoon )")
    scored = tuples_svg(
        [["cup"], ["saucer"]],
        [["cup", "on", "saucer"], ["spoon"]],
        [["cup", "red"], ["cup", "under", "saucer"]],
    )
    for svg in (graph_svg(predicted, gold=gold), scored):
        assert list(map(words, groups(svg, "node"))) == [["cup", "+ red"], ["saucer"], ["− spoon"]]
        assert sorted(map(words, groups(svg, "edge"))) == [["+ under"], ["− on"]]


def test_opposite_links_do_not_share_their_ends():
    svg = graph_svg(parse_graph("( saucer , on , cup )"), gold=parse_graph("( cup , on , saucer )"))
    heights = [
        list(map(float, re.findall(r"[\d.]+", link.find("{*}path").get("d"))))[1::2]
        for link in groups(svg, "edge")
    ]
    assert all(abs(heights[0][end] - heights[1][end]) > 8 for end in (0, -1))


def test_a_tree_over_another_shows_each_annotator_s_choice():
    def tree(author, governor):
        words = [Node([word]) for word in ("man", "sees", "dog", "with", "hat")]
        arcs = [Edge(3, "ADV", 1), Edge(3, "attachment", governor, extra={"gold": True})]
        return Graph(words, arcs, "syntax", author=author)

    svg = graph_svg(tree("second", 0), gold=tree("first", 2))
    drawn = {words(arc)[0]: arc.get("data-object") for arc in groups(svg, "edge")}
    assert drawn == {"second": "0", "first": "2"}


def test_namesakes_in_a_recipe_stay_apart_in_an_overlay():
    onions = [Node(["onion"], spans=[Span(start, start + 5)]) for start in (0, 20)]
    svg = graph_svg(Graph(onions[:1], kind="flow"), gold=Graph(onions, kind="flow"))
    assert list(map(words, groups(svg, "node"))) == [["onion"], ["− onion"]]


def test_a_huge_graph_is_cut_and_says_so():
    chain = [Edge(at, "on", at + 1) for at in range(4999)]
    svg = graph_svg(Graph([Node(["link"])] * 5000, chain))
    assert "Showing 600 of 5,000 nodes and 599 of 4,999 links" in svg


def test_an_empty_graph_says_so_and_a_broken_one_is_refused():
    assert "An empty graph" in graph_svg(Graph())
    with pytest.raises(ScenebaseError, match="joins nodes 0 and 3"):
        graph_svg(Graph([Node(["cat"])], [Edge(0, "on", 3)]))
