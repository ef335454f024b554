"""Flow graphs in their three formats, with photos and boxes."""

import pytest

from scenebase.loaders import write
from scenebase.schema import Document, Edge, Graph, InputError, Node, Span, Text
from tests.loaders.helpers import load, only, photo, put, rewritten, triples

LIST = """1 1 1 玉 名詞 F-B
1 1 2 ねぎ 名詞 F-I
1 1 4 を 助詞 O
1 1 5 切 動詞 Ac-B
2 1 1 炒め 動詞 Ac-B
"""
FLOW = "1 1 1 Targ 1 1 5\n1 1 5 Targ 2 1 1\n"
BOX = {"step": 1, "x": 1, "y": 2, "width": 3, "height": 4.5}
GROUNDING = {
    "photos": [{"step": 1, "path": "cut.jpg"}],
    "boxes": [BOX | {"id": "b1", "annotator": "A"}, BOX | {"id": "b2"}],
    "links": [{"box": "b1", "node": "1-1-1"}, {"box": "b1", "node": "1-1-5", "event": "Ac_ed"}],
}


@pytest.fixture
def recipe(tmp_path):
    photo(tmp_path / "in" / "cut.jpg")
    put(tmp_path / "in" / "curry.flow", FLOW)
    put(tmp_path / "in" / "curry.boxes.json", GROUNDING)
    return put(tmp_path / "in" / "curry.list", LIST)


def test_a_japanese_recipe_with_boxes(recipe):
    document = only(recipe)
    assert document == only(recipe.parent)
    assert [(t.content, t.language) for t in document.texts] == [
        ("玉ねぎを切", "ja"),
        ("炒め", "ja"),
    ]
    (graph,) = document.graphs
    assert triples(graph) == [("玉ねぎ", "Targ", "切"), ("切", "Targ", "炒め")]
    links = [[(box.id, box.state, box.author) for box in node.boxes] for node in graph.nodes]
    assert links == [[("b1", None, "A")], [("b1", "done", "A")], []]
    assert [box.id for box in graph.boxes] == ["b2"]
    assert (document.pictures[0].step, document.pictures[0].width) == (1, 40)


def test_list_flow_and_the_json_form_give_a_recipe_back(recipe, tmp_path):
    documents, _ = load(recipe, dataset="food")
    assert rewritten("list-flow", documents, tmp_path / "out", dataset="food") == documents
    assert (tmp_path / "out" / "curry.list").read_text() == LIST
    for text in documents["recipe:curry"].texts:
        text.extra = {}
    assert rewritten("r-fg-bb", documents, tmp_path / "out.json", dataset="food") == documents


def test_cycles_extra_roots_and_dangling_ends_load_and_are_reported(recipe):
    put(recipe.with_suffix(".flow"), "1 1 1 t 1 1 5\n1 1 5 t 1 1 1\n1 1 5 zz 9 9 9")
    documents, report = load(recipe)
    assert len(documents["recipe:curry"].graphs[0].edges) == 3
    for quirk in ("with a cycle", "several roots", "dangling", "label outside"):
        assert [count for label, count in report.counts.items() if quirk in label] == [1]


def test_faults_name_their_file(recipe):
    boxes = recipe.with_suffix(".boxes.json")
    put(boxes, GROUNDING | {"links": [{"box": "b9", "node": "1-1-1"}]})
    with pytest.raises(InputError, match="curry.boxes.json: a link names box 'b9'"):
        load(recipe)
    put(recipe.with_suffix(".flow"), FLOW + "1 1 1 t")
    with pytest.raises(InputError, match="curry.flow, line 3"):
        load(recipe)
    recipe.with_suffix(".flow").unlink()
    with pytest.raises(InputError, match="curry.flow is missing"):
        load(recipe)


@pytest.mark.parametrize("format", ["list-flow", "flow-conllu", "r-fg-bb"])
def test_a_parsed_recipe_without_tokens_can_be_written(tmp_path, format):
    text = Text("Boil red beans.", "a", "mine", "step")
    nodes = [Node(spans=[Span(0, 4)], tag="Ac"), Node(spans=[Span(5, 14)], tag="F")]
    graph = Graph(nodes, [Edge(1, "t", 0)], "flow", "run", text.ref)
    write(format, [Document("mine:../up", texts=[text], graphs=[graph])], tmp_path / "a" / "out")
    assert triples(only(tmp_path / "a" / "out").graphs[0]) == [("red beans", "t", "boil")]
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["out"]


def test_the_json_form_holds_ingredients_and_annotators(tmp_path):
    nodes = [
        {"id": 1, "tag": "F", "ingredient": 1, "start": 2, "end": 6},
        {"id": 2, "tag": "Ac", "step": 1, "start": 0, "end": 4},
    ]
    recipe = {"id": "soup", "title": "Soup", "ingredients": ["1 leek"], "steps": ["Boil it."]}
    recipe |= {"nodes": nodes, "arcs": [{"from": 1, "label": "Targ", "to": 2}]}
    documents, _ = load(put(tmp_path / "a.json", [recipe | {"annotator": name} for name in "AB"]))
    assert [(graph.author, triples(graph)) for graph in documents["recipe:soup"].graphs] == [
        (name, [("leek", "Targ", "boil")]) for name in "AB"
    ]
    assert rewritten("r-fg-bb", documents, tmp_path / "b.json") == documents
    nodes[1]["end"] = 99
    with pytest.raises(InputError, match="record 1: node 2 points at characters"):
        load(put(tmp_path / "a.json", [recipe]))
