import re

from playwright.sync_api import expect

from tests.retrieval.scenes import put_graphs


def test_a_description_finds_the_photo_and_names_what_is_missing(visit):
    page = visit("search", dataset="examples")
    page.keyboard.type("a red cup and a banana.\n")
    expect(page.locator(".summary")).to_contain_text("red cup")
    best = page.locator(".card").first
    expect(best).to_contain_text("examples:coffee")
    expect(best.locator(".missed")).to_contain_text(["banana"])
    best.locator(".matched", has_text="red cup").hover()
    expect(best.locator(".box.lit")).to_contain_text(["cup"])
    expect(best.locator("img")).not_to_have_js_property("naturalWidth", 0)

    page.reload()
    expect(page.get_by_label("Description")).to_have_value("a red cup and a banana.")
    best.get_by_text("More like this").click()
    expect(page.get_by_label("Dataset")).to_have_value("examples")
    expect(page.locator(".summary")).to_contain_text("Like examples:coffee")
    expect(page.locator(".card", has_text="examples:coffee")).to_have_count(0)


def test_a_suggested_synset_finds_a_document_without_a_photo(visit):
    page = visit("search")
    page.keyboard.type("zebra")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("zebra.n.01")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text("1 match in 1 document")
    expect(page.locator(".card")).to_contain_text("no photo")
    expect(page.locator(".card .box")).to_have_text(["zebra"])


def test_a_facet_narrows_a_pattern(visit):
    page = visit("search", mode="pattern", q="( ?x , on , ?y )", dataset="examples")
    page.get_by_label("Facets").get_by_role("link", name="tripod").last.click()
    expect(page.get_by_role("combobox", name="Pattern")).to_have_value(
        "( ?x , on , ?y ) , ?y = tripod"
    )
    expect(page.locator(".card .key")).to_have_text(["examples:photographer"])


def test_filters_and_pages(visit):
    page = visit("search")
    page.get_by_label("Field", exact=True).fill("album=space")
    page.keyboard.press("Enter")
    expect(page.locator(".card .key")).to_have_text(["examples:astronaut", "examples:rocket"])

    visit("search", dataset="many")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".card")).to_have_count(6)
    page.get_by_role("link", name="Previous").click()
    expect(page.locator(".card")).to_have_count(24)


def test_empty_and_error_states(visit):
    page = visit("search", mode="pattern", q="( unicorn , on , moon )")
    expect(page.locator(".empty")).to_contain_text("Nothing matches")
    visit("search", mode="pattern", q="( a , b , c , d )")
    expect(page.get_by_role("alert")).to_contain_text("is not a fact")
    visit("document", key="no:such")
    expect(page.get_by_role("alert")).to_contain_text("There is no document “no:such”")
    visit("constructor")
    expect(page.locator(".empty")).to_contain_text("There is no such page")


def test_matches_stand_apart_from_the_nearest(visit):
    page = visit("search", q="a cup without a banana", dataset="examples")
    expect(page.locator(".summary")).to_contain_text("no banana")
    expect(page.locator(".summary")).to_contain_text("1 match")
    page.get_by_role("link", name="As a pattern").click()
    expect(page.get_by_role("combobox", name="Pattern")).to_have_value("( ~cup ) , not ( ~banana )")
    expect(page.locator(".card .key")).to_have_text(["examples:coffee"])

    visit("search", q="a cup on a saucer")
    expect(page.get_by_role("heading", name="Nearest")).to_be_visible()
    page.get_by_role("link", name="Exact matches only").click()
    expect(page.locator(".card .key")).to_have_text(["examples:coffee"])
    visit("search", q="(purple) elephant in a rocket")
    expect(page.get_by_role("heading", name="Nothing matches; nearest")).to_be_visible()


def test_the_description_and_the_filters_outlast_each_other(visit):
    page = visit("search")
    typed = page.get_by_role("combobox", name="Description")
    typed.press_sequentially("a striped zebr")
    typed.press("a")
    suggestion = page.get_by_role("listbox").get_by_role("option").first
    dataset = page.get_by_label("Dataset")
    assert suggestion.bounding_box()["y"] > dataset.bounding_box()["y"] + 20
    suggestion.click()
    expect(typed).to_have_value("a striped zebra")
    dataset.select_option("extra")
    expect(page.locator(".summary")).to_contain_text("striped zebra")
    expect(typed).to_have_value("a striped zebra")
    expect(page.get_by_label("Run")).to_have_count(0)
    page.get_by_role("button", name="Pattern").click()
    expect(page.get_by_role("combobox", name="Pattern")).to_be_visible()
    expect(dataset).to_have_value("extra")


def test_odd_addresses(visit):
    page = visit("search", dataset="nosuch")
    expect(page.get_by_label("Dataset")).to_have_value("nosuch")
    expect(page.get_by_role("alert")).to_contain_text("no dataset named 'nosuch'")
    visit("search", dataset="many", run="perfect")
    expect(page.locator(".empty")).to_contain_text("No document passes")
    visit("search", mode="pattern", like="examples:coffee")
    expect(page.locator(".summary")).to_contain_text("Like examples:coffee")


def test_fields_are_listed_filtered_and_sorted(visit, store, tmp_path):
    rows = "".join(f'{n},a ladle,{2015 + n},"{"a;b" if n else "c"}"\n' for n in range(4))
    (tmp_path / "dated.csv").write_text(f"id,text,year,shelf\n{rows}")
    store.load(tmp_path / "dated.csv")
    page = visit("search", q="ladle", dataset="dated")
    keys = page.locator(".card .key")
    page.get_by_text("Fields", exact=True).click()
    page.get_by_role("region", name="shelf").get_by_label("a;b").click()
    expect(keys).to_have_count(3)
    page.get_by_label("year to").fill("2017")
    page.keyboard.press("Enter")
    expect(keys).to_have_count(2)
    page.get_by_role("button", name="Sort by year, descending").click()
    expect(keys).to_have_text(["dated:2", "dated:1"])
    page.get_by_role("button", name="Remove shelf=a;b").click()
    expect(keys).to_have_text(["dated:2", "dated:1", "dated:0"])
    store.delete_dataset("dated")


def test_a_hit_opens_on_the_graph_that_matched(visit, store):
    put_graphs(store, {"mug": "(mug, with, cream)"})
    saved = store.annotate("s:mug", "(mug, with, crema)", annotator="Ann", dataset="mended")
    page = visit("search", q="a mug with crema")
    expect(page.locator(".summary")).to_contain_text("mug with crema")
    page.get_by_role("link", name="Open s:mug").click()
    expect(page).to_have_url(re.compile("graph=.*mended"))
    expect(page.locator(".drawing")).to_contain_text(saved.graph.nodes[1].name)
    store.delete_documents("s:mug")
    for name in ("scenes", "mended"):
        store.delete_dataset(name)
