from playwright.sync_api import expect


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
    expect(page.get_by_role("combobox", name="Pattern")).to_have_value("( ?x , on , ?y=tripod )")
    expect(page.locator(".card .key")).to_have_text(["examples:photographer"])


def test_filters_and_pages(visit):
    page = visit("search")
    page.get_by_label("Field").fill("album=space")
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
