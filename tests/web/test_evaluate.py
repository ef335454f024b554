import csv

from playwright.sync_api import expect


def test_runs_sort_and_export_without_formulas(visit):
    page = visit("evaluate")
    expect(page.get_by_role("row", name="perfect")).to_contain_text("profile:exact")
    page.get_by_role("button", name="F1", exact=True).click()
    page.reload()
    expect(page.locator("tbody tr").last).to_contain_text("=1+1")
    expect(page.locator("tbody tr").first).to_contain_text("100.0 to 100.0")
    expect(page.get_by_text("scoring…")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        scores = {row["run"]: row["f1"] for row in csv.DictReader(file)}
    assert scores["perfect"] == "1" and "'=1+1" in scores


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
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".jobs")).to_contain_text("done, 12 of 12 texts")
    page.get_by_role("link", name="fresh").click()
    expect(page.get_by_role("heading", name="12 items, worst first")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("link", name="perfect")).to_be_visible()
    assert "fresh" not in [run.name for run in store.runs()]
