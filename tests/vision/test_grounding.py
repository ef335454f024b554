import shutil

from PIL import Image

from tests.samples import EXAMPLES


def test_a_captions_nodes_get_boxes_without_training(library, photos):
    (photos / "captions.csv").write_text(
        "image,caption\n"
        "IMG_0003.jpg,a cup and a spoon on a table without a fork\n"
        "IMG_0004.jpg,a man wearing a black coat stands on the grass\n"
    )
    library.load(photos, dataset="holiday")
    library.predict("holiday", run="boxed", parser="grounding")
    nodes = {node.name: node for graph in library.graphs(run="boxed") for node in graph.nodes}
    assert not nodes.pop("fork").boxes
    boxes = {name: node.boxes[0] for name, node in nodes.items()}
    assert boxes["cup"].x < boxes["spoon"].x and boxes["cup"].width < boxes["table"].width
    assert boxes["man"].y <= boxes["coat"].y and boxes["coat"].height < boxes["man"].height
    assert boxes["grass"].width > 0.8 * Image.open(photos / "IMG_0004.jpg").width


def test_given_boxes_are_linked_anew_and_scored(library):
    library.load(EXAMPLES)
    library.predict("examples", run="linked", parser="grounding")
    figures = library.score("linked").figures
    assert figures["accuracy"] > 2 * figures["chance"]


def test_a_recipes_food_and_tools_get_boxes_on_their_steps_photo(library, tmp_path):
    shutil.copy(EXAMPLES / "photos/coffee.jpg", tmp_path)
    (tmp_path / "espresso.json").write_text(
        """{"@type": "Recipe", "name": "Espresso", "recipeInstructions": [
        {"@type": "HowToStep", "text": "Grind the beans."},
        {"@type": "HowToStep", "text": "Pour the coffee into a cup.", "image": "coffee.jpg"}]}"""
    )
    library.load(tmp_path / "espresso.json", dataset="drinks")
    library.predict("drinks", run="boxed", parser="grounding")
    (graph,) = library.graphs(run="boxed")
    boxed = {node.name for node in graph.nodes if node.boxes}
    assert graph.kind == "flow" and "cup" in boxed and boxed <= {"cup", "coffee"}
