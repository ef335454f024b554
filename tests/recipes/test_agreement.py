from copy import deepcopy

import pytest
from msgspec.structs import replace

from scenebase.schema import Document, Graph, LinkedBox, Node, ScenebaseError, Span
from scenebase.scoring.agreement import agreed_graphs, agreement
from tests.recipes.recipes import EXAMPLE, KEY, names, recipe_json, written


def test_the_example(kitchen):
    found = kitchen.agreement(document=KEY)
    assert (found.annotators, found.shared_nodes, found.linked_nodes) == (
        ("first", "second"),
        10,
        14,
    )
    assert found.confusion["doing"] == {"doing": 2, "done": 1, "uncertain": 0}
    assert found.confusion["done"] == {"doing": 0, "done": 2, "uncertain": 1}
    swapped = kitchen.agreement("example", annotators=["second", "first"])
    assert swapped.confusion["uncertain"]["done"] == 1
    assert swapped.box_iou == pytest.approx(found.box_iou)


def test_the_agreed_dataset_stands_alone(library):
    library.load(EXAMPLE, dataset="both")
    report = library.keep_agreed("both", "agreed")
    assert (report.links, report.dropped) == (16, 8)
    assert library.agreement(document=KEY).box_pairs == 10
    with pytest.raises(ScenebaseError, match="exists already"):
        library.keep_agreed("both", "agreed")
    library.delete_dataset("both")
    recipe = library.recipe(KEY)
    linked = {node.id for node in recipe.graph.nodes if node.boxes}
    assert linked == {"board", "dice", "chop", "bowl", "beat", "simmer", "sprinkle", "plate"}
    assert names(recipe.contents(box="second-bowl").ingredients) == ["eggs", "salt"]
    assert len(recipe.steps()) == 5


def test_boxes_of_images_are_matched_one_to_one():
    def drawn(author, *lefts):
        nodes = [Node(["window"], boxes=[LinkedBox(left, 0, 10, 10)]) for left in lefts]
        return Graph(nodes, author=author)

    graphs = [drawn("a", 0, 100), drawn("b", 105, 0, 300)]
    found = agreement(("a", "b"), [Document("vg:1", graphs=graphs)])
    assert (found.node_iou, found.box_pairs, found.event_agreement) == (2 / 3, 2, None)
    assert found.box_iou == pytest.approx((1 + 1 / 3) / 2)
    for least, kept in ((0.7, [2, 0]), (1 / 3, [2, 2])):
        (graph,) = agreed_graphs(graphs, ("a", "b"), least)
        assert [len(node.boxes) for node in graph.nodes] == kept


def test_a_thing_is_the_same_in_a_caption_s_graph_and_the_image_s():
    left, right = LinkedBox(0, 0, 10, 10), LinkedBox(20, 0, 10, 10)
    of_caption = Graph([Node(["Eyes"], boxes=[left, right], spans=[Span(4, 8)])], text="a/1")
    of_image = Graph([Node(["eye"], boxes=[replace(box)]) for box in (right, left)])
    one_eye = Graph(of_image.nodes[:1])
    for first, second, expected in [
        ([of_caption], [of_image], 1),
        ([of_caption, deepcopy(of_image)], [of_image], 1),
        ([of_caption], [one_eye], 0.5),
    ]:
        graphs = [replace(g, author=n) for n, own in (("a", first), ("b", second)) for g in own]
        found = agreement(("a", "b"), [Document("vg:1", graphs=graphs)])
        assert (found.node_iou, found.box_iou) == (expected, 1)


def test_annotators_may_share_one_graph_and_must_be_two(kitchen, tmp_path):
    sides = {"step": 1, "x": 0, "y": 0, "height": 10}
    boxes = [{"id": n, "annotator": n, "width": 10 * at, **sides} for at, n in enumerate("abc", 1)]
    links = [{"box": name, "node": "pot"} for name in "abc"]
    recipe = recipe_json(["A [pot|T]."], boxes=boxes, links=links)
    kitchen.load(written(tmp_path, recipe), dataset="three")
    with pytest.raises(ScenebaseError, match="Name two annotators.*a, b, c"):
        kitchen.agreement("three")
    assert kitchen.agreement("three", annotators=["a", "b"]).box_iou == 0.5
