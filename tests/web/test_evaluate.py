import csv

import pytest
from playwright.sync_api import expect

from scenebase.library import runs
from scenebase.support.spreadsheets import guarded
from tests.web.browser import settle

GOLD = """id,text,graph,split
1,a red bike,"( bike , is , red )",train
2,a cat on a sofa,"( cat , on , sofa )",dev
3,a dog in a car,"( dog , in , car ) , ( c++ , ?mark , car )",dev
"""


def exported(page, which=0):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").nth(which).click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        return download.value.suggested_filename, list(csv.DictReader(file))


@pytest.fixture(scope="module")
def splits(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("splits")
    (folder / "splits.csv").write_text(GOLD)
    (folder / "half.csv").write_text('id,text,graph\n2,a cat on a sofa,"( cat , in , sofa )"\n')
    store.load(folder / "splits.csv")
    store.load(folder / "half.csv", dataset="splits", run="half", split="dev")
    graphs = {row["text"]: row["graph"] for row in csv.DictReader(GOLD.splitlines())}
    store.predict("splits", run="whole", parser=graphs.get)
    yield store
    for run in ("half", "whole"):
        store.delete_run(run)
    store.delete_dataset("splits")


def test_runs_sort_and_export_without_formulas(visit):
    page = visit("evaluate")
    expect(page.get_by_role("row", name="perfect")).to_contain_text("profile:exact")
    page.get_by_role("button", name="F1", exact=True).click()
    page.reload()
    _, rows = exported(page)
    assert (rows[0]["f1"], rows[0]["scale"], rows[-1]["run"]) == ("1", "0 to 1", "'=1+1")
    assert rows[-1]["against"] == "examples" and "profile:exact" in rows[-1]["signature"]
    expect(page.locator("tbody tr").last).to_contain_text("=1+1")
    expect(page.locator("tbody tr").first).to_contain_text("100.0 to 100.0")
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator("tbody tr").first.locator("strong")).to_be_in_viewport(ratio=1)


def test_the_pages_guard_against_formulas_as_the_server_does(visit):
    cells = ["=1", "x;=3+3", "-1.5", "a-b", ' "\t@x', "'+1", "a\r\n－b", "a;b"]
    script = "async (cells) => cells.map((await import('./core/files.js')).guarded)"
    assert visit("evaluate").evaluate(script, cells) == list(map(guarded, cells))


def test_splits_and_missing_predictions_show_in_the_table_and_in_comparisons(visit, splits):
    page = visit("evaluate")
    expect(page.get_by_role("row", name="whole")).to_contain_text("with training data")
    expect(page.get_by_role("row", name="half")).to_contain_text("1 missing prediction")
    page.get_by_label("Compare half").check()
    page.get_by_label("Compare whole").check()
    page.get_by_role("button", name="Compare two").click()
    expect(page.get_by_text("half: Items with no prediction")).to_be_visible()
    page.get_by_label("Order").select_option("f1")
    expect(page.get_by_role("row", name="?mark")).to_contain_text("+100.0")
    name, rows = exported(page, 1)
    assert name == "whole-against-half-splits-dev-exact-by-predicate-f1.csv"
    assert (rows[0]["split"], rows[0]["baseline_missing"]) == ("dev", "1")
    page.get_by_role("link", name="?mark").click()
    expect(page.locator(".example .quote")).to_have_text(["a dog in a car"])
    page.get_by_role("link", name="All runs").click()
    expect(page.locator(".heading [name=split]")).to_have_value("dev")
    expect(page.get_by_role("row", name="whole")).not_to_contain_text("training data")


def test_back_returns_to_the_same_examples(visit):
    page = visit("run", name="=1+1", gold="examples")
    page.get_by_label("Order").select_option("errors")
    expect(page.locator("button.bar").first).to_contain_text("under")
    page.locator(".example ~ button").click()
    expect(page.locator(".example a")).to_have_count(10)
    settle(page)
    page.locator(".example a").last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator(".example a").last.click()
    expect(page.locator("main[data-page=document]")).to_be_visible()
    page.go_back()
    expect(page.locator(".example a")).to_have_count(10)
    expect(page.get_by_label("Order")).to_have_value("errors")
    page.wait_for_function("(place) => Math.abs(scrollY - place) < 50", arg=place)


def test_invented_words_are_marked_beside_the_photo(visit, store, tmp_path):
    (tmp_path / "answers.csv").write_text("id,text\ncoffee,🙂 A cup. A zebra.\n")
    store.load(tmp_path / "answers.csv")
    store.predict("answers", run="model")
    page = visit("run", name="model", gold="examples", profile="chair")
    expect(page.locator(".stats").first).to_contain_text("CHAIRi50.0")
    page.locator("button.bar", has_text="zebra").click()
    expect(page.get_by_role("heading", name="“zebra” invented")).to_be_visible()
    expect(page.locator(".example mark.thing")).to_have_text(["zebra"])
    expect(page.locator(".example .photo img")).to_be_visible()
    store.delete_run("model")
    store.delete_dataset("answers")


def test_two_runs_are_compared(visit):
    page = visit("evaluate")
    page.get_by_label("Compare =1+1").check()
    page.get_by_label("Compare perfect").check()
    page.get_by_role("button", name="Compare two").click()
    expect(page.get_by_role("heading", name="perfect against =1+1")).to_be_visible()
    f1 = page.get_by_role("row").filter(has=page.get_by_role("cell", name="F1", exact=True))
    expect(f1).to_contain_text("better")


def test_a_bar_leads_to_its_examples(visit):
    page = visit("run", name="=1+1")
    page.get_by_role("button", name="stand on").click()
    expect(page.locator(".example .quote")).to_have_text(
        ["A white rocket standing on a launch pad."]
    )
    for chart in ("Frequency", "Length", "Confusions"):
        page.get_by_role("button", name=chart).click()
        expect(page.locator("button.bar").first).to_be_visible()
    page.get_by_role("button", name="on → under").click()
    page.reload()
    expect(page.locator(".example .quote")).to_have_text(["A red cup on a saucer."])
    expect(page.locator(".example .edge.missed text")).to_have_text("− on")
    expect(page.locator(".example .edge.invented text")).to_have_text("+ under")


def test_a_run_is_started_watched_and_deleted(visit, store):
    page = visit("evaluate")
    page.get_by_label("Name").fill("fresh")
    page.locator("[name=dataset]").select_option("examples")
    page.get_by_role("button", name="Start").dblclick()
    expect(page.locator(".jobs")).to_contain_text("done, 12 of 12")
    expect(page.locator(".jobs p", has_text="fresh")).to_have_count(1)
    page.get_by_role("link", name="fresh").click()
    expect(page.get_by_role("heading", name="12 items, worst first")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("link", name="perfect")).to_be_visible()
    assert "fresh" not in [run.name for run in store.runs()]


def test_a_blank_name_and_a_parser_that_cannot_be_scored_are_refused(visit):
    page = visit("evaluate")
    page.locator("[name=dataset]").select_option("examples")
    page.get_by_label("Parser").select_option("flow")
    for name, refusal in (("  ", "Give the run a name"), ("flows", "could not be scored")):
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name="Start", exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    expect(page.locator(".jobs")).not_to_contain_text("flows")


def test_interrupted_runs_are_resumed_despite_a_failed_poll_or_discarded(visit, store, monkeypatch):
    def stop(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(runs, "_TEXTS_AT_ONCE", 5)
    for run in ("resumed", "discarded"):
        with pytest.raises(KeyboardInterrupt):
            store.predict("examples", run=run, on_progress=stop)
    page = visit("evaluate")
    failures = [{"errors": [{"message": "Busy."}]}]

    def poll(route):
        fails = failures and "unfinishedRuns" in route.request.post_data
        route.fulfill(json=failures.pop()) if fails else route.continue_()

    page.route("**/graphql", poll)
    page.get_by_label("Resume resumed").click()
    expect(page.locator(".jobs")).to_contain_text("resumeddone, 12 of 12")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Discard discarded").click()
    expect(page.locator(".jobs")).not_to_contain_text("interrupted")
    assert (failures, store.unfinished_runs()) == ([], [])
    store.delete_run("resumed")


def test_the_playground_keeps_namesakes_apart_and_takes_a_quoted_reference(visit):
    row = '7,two dogs,"( dog , is , black ) , ( dog:1 , is , white )"'
    page = visit("playground", text="A black dog. A white dog.", reference=row, profile="aligned")
    expect(page.locator(".stats dd").first).to_have_text("100.0")


def test_the_playground_checks_a_caption_against_a_picture(visit):
    page = visit("playground", text="A cup. A zebra.", document="examples:coffee")
    expect(page.locator(".checked mark")).to_have_text(["zebra"])
    expect(page.locator(".checked .box")).to_have_text(["cup"])


def test_a_datasets_bars_count_its_own_graphs_and_equal_their_pages(visit, splits, tmp_path):
    (tmp_path / "more.csv").write_text("id,text,split\n4,a cow on a sofa,dev\n")
    splits.load(tmp_path / "more.csv", dataset="splits")
    page = visit("dataset", name="splits")
    page.get_by_label("Split").select_option("dev")
    expect(page.locator(".stats")).to_contain_text("graphs2")
    expect(page.locator(".tree summary").first).to_contain_text("physical_entity.n.01")
    settle(page)
    links = page.locator("a.bar[href*=pattern], .tree > details > summary a").evaluate_all(
        "(links) => links.map((link) => [link.href, link.textContent])"
    )
    counts = [text for _, text in links]
    assert {"on1", "c++1", "?mark1", "sofa.n.011"} <= set(counts) and "cow1" not in counts
    for address, text in links:
        if text in ("on1", "c++1", "?mark1", "sofa.n.011") or text.isdecimal():
            page.goto(address)
            settle(page)
            expect(page.locator(".summary")).to_contain_text(f"{text[-1]} match")
