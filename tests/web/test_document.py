from itertools import combinations

from playwright.sync_api import expect

from scenebase.drawing import graph_svg
from scenebase.schema import Document, Graph, LinkedBox, Node, Picture, Source, Span, Text
from tests.samples import EXAMPLES
from tests.web.browser import settle
from tests.web.editor import saved, sign_in


def node(page, name):
    return page.locator(".frame .node", has=page.get_by_text(name, exact=True))


def test_a_word_a_box_and_a_node_light_each_other(visit):
    page = visit("document", key="examples:coffee")
    page.locator("mark", has_text="spoon").hover()
    expect(page.locator(".box.lit")).to_have_text(["spoon"])
    expect(page.locator(".node.lit")).to_contain_text(["spoon"])
    node(page, "saucer").hover()
    expect(page.locator("mark.lit")).to_have_text(["saucer"])
    page.locator(".box", has_text="handle").click()
    expect(page.locator(".details")).to_contain_text("cup has handle")
    page.reload()
    expect(page.locator(".node.lit")).to_contain_text(["handle"])


def test_the_keyboard_walks_the_graph_of_a_caption(visit):
    page = visit("document", key="examples:coffee")
    page.locator("li", has_text="A red cup").get_by_role("link", name="examples").click()
    expect(page.locator(".frame .node")).to_have_count(2)
    page.get_by_role("button", name="Save SVG").focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".details h3")).to_have_text("saucer")
    expect(page.locator(".box.lit")).to_have_text(["saucer"])


def test_the_saved_drawing_is_the_notebook_s(visit, store):
    page = visit("document", key="extra:bare")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save SVG").click()
    [graph] = [each for each in store.document("extra:bare").graphs if each.source == "extra"]
    assert download.value.path().read_text() == graph._repr_svg_() == graph_svg(graph)


def test_a_tree_shows_its_attachment_and_lights_the_translation(visit):
    page = visit("document", key="extra:caption")
    expect(page.locator(".frame .edge.gold")).to_have_count(1)
    node(page, "dog").hover()
    expect(page.locator("mark.lit")).to_have_text(["dog", "chien"])


def test_a_box_of_a_recipe_says_what_went_into_it(visit):
    page = visit("document", key="recipe:tomato-omelette")
    page.locator(".box", has_text="beat").click(position={"x": 10, "y": 80})
    details = page.locator(".details")
    expect(details.locator("dd").first.locator(".tuple")).to_have_text(["eggs", "salt"])
    expect(node(page, "salt").first).to_contain_class("lit")
    node(page, "fry").click()
    expect(details).to_contain_text("onion")
    expect(details).not_to_contain_text("eggs")


def test_a_text_without_a_graph_is_parsed(visit, store):
    store.store_text("unparsed:1", "a kettle on a stove", dataset="unparsed")
    expect(node(visit("document", key="unparsed:1"), "kettle")).to_be_visible()


def test_a_photo_stands_as_its_exif_says(visit):
    page = visit("document", key="extra:turned")
    expect(page.locator(".photo img")).to_have_js_property("naturalWidth", 200)
    frame = page.locator(".photo").bounding_box()
    assert round(frame["height"] / frame["width"], 1) == 1.5


def test_escape_lets_go_after_a_click_on_a_word_or_a_box(visit):
    page = visit("document", key="examples:coffee")
    for clicked in ("mark", ".box"):
        page.locator(clicked, has_text="spoon").click()
        expect(page.locator(".details h3")).to_contain_text("spoon")
        page.keyboard.press("Escape")
        expect(page.locator(".lit, .details h3")).to_have_count(0)


def test_the_photo_stays_beside_many_phrases_and_its_labels_apart(visit, store):
    nodes = [Node([f"lamp {at}"], boxes=[LinkedBox(90 + at, 90 + at, 150, 80)]) for at in range(12)]
    phrases = [Text(f"a bus at stop {at}", str(at), "busy", "phrase") for at in range(50)]
    pictures = [Picture(path=f"{EXAMPLES}/photos/cat.jpg")]
    with store.store.write() as work:
        work.put_source(Source("busy"))
        work.put([Document("busy:1", {}, pictures, phrases, [Graph(nodes, source="busy")])])
    page = visit("document", key="busy:1")
    expect(page.locator(".box span.covered")).not_to_have_count(0)
    labels = [each.bounding_box() for each in page.locator(".box span:visible").all()]
    assert len(labels) >= 6
    for a, b in combinations(labels, 2):
        apart = (a["x"] + a["width"] - b["x"], b["x"] + b["width"] - a["x"])
        assert min(apart) < 0.1 or abs(a["y"] - b["y"]) > a["height"] - 0.1

    phrase = page.locator("li", has_text="stop 40")
    phrase.get_by_role("link", name="parse now").click()
    expect(node(page, "bus")).to_be_in_viewport()
    settle(page)
    expect(phrase).to_be_in_viewport()
    expect(page.locator(".photo")).to_be_in_viewport(ratio=0.99)


def test_a_recipe_that_two_datasets_hold_is_shown_once(visit, store):
    store.keep_agreed("recipes", "agreed")
    try:
        for source in ("recipes", "agreed"):
            graph = next(iter(store.graphs(source)))
            page = visit("document", key=graph.document, graph=graph.key)
            expect(page.locator(".texts .step")).to_have_count(5)
            expect(page.locator("mark", has_text="fork")).to_have_count(1)
    finally:
        store.delete_dataset("agreed")


def test_a_recipe_without_a_graph_is_parsed_and_can_be_annotated(visit, store):
    key = "bare-recipe:1"
    step = Text("Chop the onion. Fry it in butter.", "1", "bare-recipe", "step", step=1)
    with store.store.write() as work:
        work.put_source(Source("bare-recipe"))
        work.put([Document(key, texts=[step], kind="recipe")])
    page = visit("document", key=key)
    expect(page.get_by_role("heading", name="Plan")).to_be_visible()
    page.locator("mark", has_text="Fry").click()
    expect(page.locator(".details")).to_contain_text("onion")
    page.get_by_role("main").get_by_role("link", name="Annotate").click()
    graph = saved(sign_in(page, "cook"), store, key, "cook")
    assert [node.spans for node in graph.nodes if node.name == "onion"] == [[Span(9, 14, step.ref)]]
