"""The playground, datasets and console, and what holds of every page."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

import scenebase.service
from scenebase.service.access import Tokens
from tests.web.browser import served, settle
from tests.web.conftest import MARKUP


def test_the_playground_parses_and_scores(visit):
    page = visit("playground")
    page.keyboard.type("a red cup")
    page.get_by_label("Reference").fill("( cup , is , blue )")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".stats dd").first).to_have_text("50.0")
    expect(page.locator(".judged .tuple")).to_have_text(
        ["missed: blue cup", "invented: red cup", "matched: cup"]
    )
    page.locator(".passage mark", has_text="cup").hover()
    expect(page.locator(".node.lit")).to_contain_text(["cup"])


def test_the_playground_reads_recipes_and_trees(visit):
    page = visit("playground")
    page.get_by_role("link", name="a tree").click()
    expect(page.locator(".frame .edge.chosen")).to_have_count(2)
    page.get_by_role("link", name="a recipe").click()
    page.locator(".passage mark", has_text="onion").hover()
    expect(page.locator(".node.food.lit")).to_contain_text(["onion"])


def test_a_dataset_shows_its_labels_its_report_and_wordnet(visit):
    page = visit("datasets")
    page.get_by_role("link", name="examples").click()
    expect(page.get_by_role("row", name="texts read")).to_contain_text("12")
    page.locator("a.bar", has_text="in front of").click()
    expect(page.locator(".card").first).to_contain_text("examples:astronaut")

    visit("dataset", name="extra")
    expect(page.locator("a.bar", has_text="zebra.n.01")).to_be_visible()
    page.get_by_text("whole.n.02").click()
    branch = page.get_by_role("link", name="uses of living_thing.n.01")
    uses = int(branch.inner_text())
    branch.click()
    expect(page.locator(".summary")).to_contain_text(f"{uses} matches")
    expect(page.locator(".card .box")).to_contain_text(["zebra", "poodle"])


def test_the_console_runs_every_example_and_shows_the_schema(visit):
    page = visit("console")
    for name in page.get_by_label("Examples").locator("option").all_inner_texts()[1:]:
        page.get_by_label("Examples").select_option(name)
        settle(page)
        page.locator("form").get_by_role("button", name="Run").click()
        assert list(json.loads(page.locator(".answer").inner_text())) == ["data"], name
    page.get_by_role("button", name="Totals").click()
    expect(page.locator(".schema")).to_contain_text("Rises with each change")
    page.get_by_label("Type").select_option("Query")
    page.locator(".schema > div").evaluate("panel => panel.scrollTo(0, 500)")
    page.get_by_label("Type").select_option("Mutation")
    expect(page.locator(".schema > div")).to_have_js_property("scrollTop", 0)


def test_a_shared_mutation_waits_to_be_run(visit, store):
    page = visit("console", query='mutation { deleteRun(name: "perfect") }')
    expect(page.get_by_text("No answer yet")).to_be_visible()
    assert "perfect" in [run.name for run in store.runs()]


def test_markup_stays_text(visit, page):
    key = f"extra:{MARKUP}"
    for name, params in [
        ("search", {"dataset": "extra"}),
        ("search", {"mode": "pattern", "q": "( ?x , ?how , kite )"}),
        ("document", {"key": key, "node": 0}),
        ("dataset", {"name": "extra"}),
        ("run", {"name": MARKUP}),
        ("playground", {"text": MARKUP}),
    ]:
        visit(name, **params)
        assert MARKUP in page.locator("main").text_content(), name
        assert page.locator("main script, main img[src=x]").count() == 0
    visit("document", key=key)
    expect(page.locator("mark").last).to_have_text("kite")

    sources = (Path(scenebase.service.__file__).parent / "web").rglob("*.js")
    assert not [
        path for path in sources if re.search(r"(inner|outer|Adjacent)HTML", path.read_text())
    ]


def test_every_page_fits_a_phone(visit, page):
    page.set_viewport_size({"width": 360, "height": 700})
    visit("datasets")
    page.evaluate("localStorage.setItem('scenebase annotator', 'phone')")
    for name, params in [
        ("search", {"mode": "pattern", "q": "( ?x , on , ?y )"}),
        ("document", {"key": "recipe:tomato-omelette"}),
        ("dataset", {"name": "recipes"}),
        ("playground", {"text": "a red cup", "reference": "a blue cup"}),
        ("evaluate", {}),
        ("run", {"name": "=1+1"}),
        ("compare", {"run": "perfect", "baseline": "=1+1"}),
        ("annotate", {"dataset": "examples"}),
        ("annotate", {"document": "examples:cat"}),
        ("agreement", {"dataset": "recipes"}),
        ("console", {}),
    ]:
        visit(name, **params)
        assert page.get_by_role("alert").all_inner_texts() == [], name
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name


def test_a_read_token_logs_in_and_cannot_write(page, store):
    token = "read-token-of-the-test"
    with served(store, Tokens(read=token)) as address:
        page.goto(f"{address}#/evaluate")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not one of this server's tokens")
        assert "401" in page.context.faults.pop()
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Starting a run needs the write token")).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_label("Token")).to_be_visible()
