import pytest
from playwright.sync_api import expect

from scenebase.schema import Box
from tests.web.browser import settle

CAT = "examples:cat"


@pytest.fixture
def editor(visit):
    def begin(annotator, document, **params):
        page = visit("annotate", document=document, **params)
        page.get_by_label("Your name").fill(annotator)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"As {annotator}")).to_be_visible()
        settle(page)
        return page

    return begin


def saved(page, store, document, annotator):
    page.keyboard.press("Control+s")
    expect(page.get_by_role("status")).to_have_text("Saved")
    [graph] = [each.graph for each in store.annotations(document) if each.annotator == annotator]
    return graph


def drag(page, start, end):
    """Between two pixels of the cat's photo."""
    frame = page.locator(".canvas").bounding_box()
    scale = frame["width"] / page.locator(".canvas img").evaluate("image => image.naturalWidth")
    for (x, y), act in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(frame["x"] + x * scale, frame["y"] + y * scale)
        act()


def rename(page, old, new):
    page.get_by_label("Node", exact=True).select_option(label=old)
    page.get_by_label("Name").fill(new)
    page.keyboard.press("Enter")


def test_boxes_are_drawn_moved_resized_and_linked(editor, store):
    gold = list(store.graphs("examples"))
    page = editor("mouse", CAT)
    drag(page, (20, 30), (80, 70))
    drag(page, (50, 50), (60, 55))
    drag(page, (90, 75), (100, 95))
    page.keyboard.type("npaw")
    page.get_by_role("button", name="Add an edge").click()
    page.keyboard.type("of\n")
    page.get_by_label("State of paw").select_option("uncertain")
    graph = saved(page, store, CAT, "mouse")

    [box] = graph.nodes[-1].boxes
    assert (box.x, box.y, box.width, box.height, box.state) == (30, 35, 70, 60, "uncertain")
    edge = graph.edges[-1]
    assert (graph.nodes[edge.subject].name, edge.label, graph.nodes[edge.object].name) == (
        "paw",
        "of",
        "cat",
    )
    assert list(store.graphs("examples")) == gold


def test_the_keyboard_alone_annotates_and_undoes(editor, store):
    page = editor("keys", "extra:turned")
    rename(page, "poodle", "dog")
    for key in ("Escape", "Delete", "b", "ArrowRight", "Shift+ArrowDown", "Delete", "Control+z"):
        page.keyboard.press(key)
    graph = saved(page, store, "extra:turned", "keys")
    assert [node.name for node in graph.nodes] == ["rug"] and not graph.edges
    assert graph.boxes[1] == Box(77, 113, 50, 77, graph.boxes[1].id, author="keys")


def test_selected_words_become_a_node_of_a_recipe(editor, store):
    page = editor("cook", "recipe:tomato-omelette")
    page.locator("mark", has_text="fork").dblclick()
    page.keyboard.type("n")
    page.get_by_label("Tag").fill("T")
    page.keyboard.press("Escape")
    page.keyboard.type("b2")
    node = saved(page, store, "recipe:tomato-omelette", "cook").nodes[-1]
    recipe = store.document("recipe:tomato-omelette")
    [step] = [text for text in recipe.texts if text.ref == node.spans[0].text]
    assert (step.content[node.spans[0].start : node.spans[0].end], node.tag) == ("fork", "T")
    [picture] = [picture for picture in recipe.pictures if picture.step == step.step]
    assert [(box.picture, box.state) for box in node.boxes] == [(picture.id, "done")]


def test_an_attachment_is_corrected(editor, store):
    page = editor("linguist", "extra:caption")
    page.get_by_label("“with” attaches to").select_option(label="man")
    graph = saved(page, store, "extra:caption", "linguist")
    assert [(e.subject, e.object) for e in graph.edges if e.label == "attachment"] == [(3, 0)]


def test_the_later_of_two_edits_is_told_and_keeps_its_work(editor, visit, store):
    first = editor("twice", CAT)
    second = visit("annotate", tab=first.context.new_page(), document=CAT)
    rename(first, "nose", "snout")
    assert saved(first, store, CAT, "twice").nodes[3].name == "snout"
    rename(second, "nose", "muzzle")
    for _ in range(2):
        second.keyboard.press("Control+s")
        expect(second.get_by_role("alert")).to_contain_text("Your work is still here")
        assert saved(first, store, CAT, "twice").nodes[3].name == "snout"
        second.reload()
        expect(second.locator(".box", has_text="muzzle")).to_be_visible()
    second.get_by_role("button", name="Save", exact=True).click()
    second.get_by_role("button", name="Save mine over it").click()
    expect(second.get_by_role("status")).to_have_text("Saved")
    assert saved(second, store, CAT, "twice").nodes[3].name == "muzzle"


def test_two_annotators_are_compared(visit, store):
    figures = store.agreement("recipes")
    page = visit("agreement", dataset="recipes")
    expect(page.locator(".stats dd").first).to_contain_text(f"{100 * figures.node_iou:.1f}")
    expect(page.get_by_role("columnheader", name="uncertain")).to_be_visible()
    expect(page.locator(".box[data-look=first]", has_text="fork")).to_have_count(1)
    expect(page.locator(".box[data-look=second]", has_text="fork")).to_have_count(0)
