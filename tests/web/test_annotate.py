import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from scenebase.schema import (
    Attribute,
    Box,
    Document,
    Edge,
    Graph,
    LinkedBox,
    Node,
    Picture,
    Source,
    Span,
)
from scenebase.vision.sight import LIKELIHOODS, SIGHT
from tests.samples import EXAMPLES
from tests.web.browser import settle
from tests.web.editor import (
    add_node,
    choose,
    drag,
    expect_nodes,
    press,
    refused,
    reload,
    rename,
    saved,
    sign_in,
)

CAT = "examples:cat"


@pytest.fixture
def editor(visit):
    return lambda annotator, document, **params: sign_in(
        visit("annotate", document=document, **params), annotator
    )


def start_from(page, label):
    menu = page.get_by_label("Start from")
    menu.select_option(menu.locator("option", has_text=label).first.get_attribute("value"))
    settle(page)


def become(page, annotator):
    press(page, "change")
    return sign_in(page, annotator)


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
    governors = page.get_by_label("“with” attaches to")
    expect(governors.locator("option")).to_have_text(["not marked", "man", "sees", "dog"])
    governors.select_option(label="man")
    graph = saved(page, store, "extra:caption", "linguist")
    assert [(e.subject, e.object) for e in graph.edges if e.label == "attachment"] == [(3, 0)]


def test_a_tab_keeps_its_name_and_what_was_being_typed(editor, visit):
    first = editor("typist", CAT)
    second = become(visit("annotate", tab=first.context.new_page(), document=CAT), "other")
    choose(first, "nose")
    first.get_by_label("Attributes").fill("")
    first.keyboard.type("wet, cold")
    press(first, "Undo")
    expect(first.get_by_role("status")).to_have_text("Nothing saved yet")
    press(first, "Redo")
    first.get_by_label("Name").press_sequentially("big ")
    reload(first)
    expect(first.get_by_text("As typist")).to_be_visible()
    expect(first.locator(".frame .node", has_text="big")).to_contain_text("cold")
    expect(second.get_by_text("As other")).to_be_visible()


def test_slips_are_refused_and_delete_takes_what_was_chosen_last(editor, store):
    page = editor("hasty", "extra:bare")
    page.locator(".box", has_text="zebra").click()
    page.locator(".frame .node", has_text="giraffe").last.click()
    page.keyboard.press("Delete")
    expect_nodes(page, ["zebra"])
    expect(page.locator(".box")).to_have_count(2)

    rename(page, "zebra", " ")
    refused(page, "Node #0 has no name")
    page.get_by_label("Name").fill("horse")
    page.get_by_label("Synsets").fill("horse.n.99")
    refused(page, "WordNet 3.0 lacks")
    page.get_by_label("Synsets").fill("horse.n.01")
    page.get_by_label("Absent").check()
    [node] = saved(page, store, "extra:bare", "hasty").nodes
    assert (node.name, node.synsets, node.negated) == ("horse", ["horse.n.01"], True)


def test_what_is_not_edited_is_kept(editor, store):
    text = store.store_text("kept:1", "two dogs", dataset="kept", id="1")
    box = LinkedBox(1.5, 2, 3, 4, "7", author="keeper", state="doing")
    word = Span(4, 8)
    described = Attribute("big, bad", "large.a.01", Span(0, 3), 0.5)
    dogs = Node(["Dogs", "hounds"], 12, ["dog.n.01"], [box], [described], [word], "NNS", 2, 0.25)
    dogs = replace(dogs, chain="c", negated=True, extra={"more": [0, "", {"deep": None}]})
    loop = Edge(0, "not Chase", 0, 99, ["chase.v.01"], [word], 0.0, {"voice": "active"})
    loose = [Box(0, 0, 5, 5, author="keeper")]
    gold = Graph([dogs, Node(["x"], "007")], [loop], boxes=loose, extra={"note": 1})
    store.store_graph("kept:1", gold, source="kept", text=text.ref)
    graph = saved(editor("keeper", "kept:1"), store, "kept:1", "keeper")
    assert (graph.nodes, graph.edges, graph.boxes) == (gold.nodes, gold.edges, gold.boxes)
    assert graph.extra == gold.extra


def test_each_annotator_starts_from_the_parse_and_may_start_again(visit, store):
    store.store_text("starts:1", "a dog on a sofa", dataset="starts", id="1")
    page = visit("document", key="starts:1")
    page.get_by_role("main").get_by_role("link", name="Annotate").click()
    sign_in(page, "early")
    expect_nodes(page, ["dog", "sofa"])
    add_node(page, "ball")
    saved(page, store, "starts:1", "early")

    visit("document", key="starts:1").get_by_role("main").get_by_text("Annotate").click()
    expect_nodes(page, ["dog", "sofa", "ball"])
    become(page, "late")
    expect_nodes(page, [])
    start_from(page, "annotations · early")
    rename(page, "ball", "bone")
    saved(page, store, "starts:1", "late")
    start_from(page, "the parser")
    expect_nodes(page, ["dog", "sofa"])
    assert len(saved(page, store, "starts:1", "late").nodes) == 2

    start_from(page, "an empty graph: the whole image")
    add_node(page, "room")
    assert saved(page, store, "starts:1", "late").text is None
    start_from(page, "an empty graph: the whole image")
    start_from(page, "annotations · early")
    expect_nodes(page, ["dog", "sofa", "ball"])
    expect(page.get_by_role("status")).to_have_text("Unsaved changes")
    page.get_by_role("link", name="Open it").click()
    expect(page.get_by_text("unsaved work on “a dog on a sofa”")).to_be_visible()
    expect_nodes(page, [])


def test_a_bare_photo_offers_a_look_and_then_the_photo_s_graph(editor, store):
    key = "bare:1"
    with store.store.write() as work:
        work.put_source(Source("bare"))
        work.put([Document(key, {"bare": None}, [Picture(path=f"{EXAMPLES}/photos/cat.jpg")])])
    page = editor("looker", key)
    expect(page.get_by_role("button", name="Look at it")).to_be_visible()
    add_node(page, "ear")

    cat = Node(["cat"], boxes=[LinkedBox(1, 2, 30, 40)], extra={LIKELIHOODS: {"red": 0.5}})
    seen = Graph([cat], source="bare-vision", extra={SIGHT: {"embedder": "none"}})
    with store.store.write() as work:
        work.put_source(Source("bare-vision", "run", dataset="bare", parser="vision"))
        work.put([Document(key, graphs=[seen])])
    try:
        reload(page)
        start_from(page, "the photo's graph")
        graph = saved(page, store, key, "looker")
        assert [(node.name, node.extra) for node in graph.nodes] == [("cat", {})]
        assert graph.extra == {}
    finally:
        store.delete_dataset("bare", with_runs=True)
        store.delete_documents(key)


def test_work_keeps_its_words_when_the_text_is_loaded_anew(editor, visit, store):
    key = "reworded:1"
    text = store.store_text(key, "a dog on a sofa", dataset="reworded", id="1")
    page = editor("patient", key, graph=text.ref)
    add_node(page, "ball")
    store.store_text(key, "The hotdog and a dog on a bed.", dataset="reworded", id="1")
    earlier = saved(page, store, key, "patient")
    assert [each.content for each in earlier.earlier_texts] == [text.content]

    visit("document", key=key)
    expect(page.get_by_text("made on an earlier text")).to_contain_text("dog on a bed")
    expect(page.locator("mark")).to_have_text(["dog", "sofa"])
    page.get_by_role("main").get_by_role("link", name="Annotate").click()
    expect(page.locator(".editor mark")).to_have_text(["dog", "sofa"])
    press(page, "Carry it over to the present text")
    present = saved(page, store, key, "patient")
    assert [node.spans for node in present.nodes] == [[Span(17, 20)], [], []]
    assert [each.graph for each in store.annotations(key)] == [earlier, present]

    visit("document", key=key, graph=earlier.key)
    page.on("dialog", lambda question: question.accept())
    press(page, "Delete annotation")
    expect(page.locator(".texts")).to_contain_text("hotdog")
    assert [each.graph for each in store.annotations(key)] == [present]


def test_two_annotators_are_compared(visit, store):
    figures = store.agreement("recipes")
    page = visit("agreement", dataset="recipes")
    expect(page.locator(".stats dd").first).to_contain_text(f"{100 * figures.node_iou:.1f}")
    expect(page.get_by_role("columnheader", name="uncertain")).to_be_visible()
    expect(page.locator(".box[data-look=first]", has_text="fork")).to_have_count(1)
    expect(page.locator(".box[data-look=second]", has_text="fork")).to_have_count(0)


def test_the_agreement_link_compares_the_annotator_with_one_of_the_document(editor, store):
    key = "four:1"
    text = store.store_text(key, "two eyes", dataset="four", id="1")
    eyes = [Node(["eye"], boxes=[LinkedBox(left, 0, 10, 10)]) for left in (0, 20)]
    for name in ("aa", "ab"):
        store.annotate("many:20", "( kettle )", annotator=name)
    store.annotate(key, Graph(eyes[:1]), annotator="yy", text=text.ref)
    store.annotate(key, Graph(eyes), annotator="zz")
    page = editor("zz", key)
    page.get_by_role("link", name="Agreement").click()
    expect(page.locator(".stats dd")).to_contain_text(["50.0", "100.0"])
    assert [page.get_by_label(side).input_value() for side in ("First", "Second")] == ["zz", "yy"]
    expect(page.locator(".box[data-look=second]")).to_have_count(1)


def test_both_choices_of_a_governor_are_drawn(visit, store):
    [tree] = [graph for graph in store.graphs("extra") if graph.text == "extra/en"]
    for name, governor in (("low", 2), ("high", 0)):
        tree.edges[-1].object = governor
        store.annotate("extra:caption", tree, annotator=name, dataset="trees")
    page = visit("agreement", dataset="trees")
    expect(page.locator(".stats")).to_contain_text("Same governor0.0")
    for name, governor in (("low", "2"), ("high", "0")):
        expect(page.locator(".edge", has_text=name)).to_have_attribute("data-object", governor)
