import shutil

from playwright.sync_api import expect

import scenebase
from tests.samples import EXAMPLES
from tests.web.browser import served


def test_bare_photos_are_looked_at_and_then_found_by_words_and_by_a_picture(page, tmp_path):
    (folder := tmp_path / "holiday").mkdir()
    for number, name in enumerate(("cat", "coffee")):
        shutil.copy(EXAMPLES / f"photos/{name}.jpg", folder / f"IMG_000{number}.jpg")
    with scenebase.open(tmp_path / "store") as library, served(library) as address:
        library.load(folder)
        page.goto(f"{address}#/search?q=a+cup+and+a+laptop")
        expect(page.locator(".notice")).to_contain_text("2 photos cannot be found")
        page.get_by_role("button", name="Look at them").click()
        best = page.locator(".card").first
        # The first look on a machine also fetches and converts the models.
        expect(best).to_contain_text("IMG_0001", timeout=600_000)
        expect(best.locator(".box")).to_contain_text(["cup"])
        expect(best.locator(".missed")).to_contain_text(["laptop"])
        expect(page.locator(".notice")).to_have_count(0)

        page.locator(".query input[type=file]").set_input_files(EXAMPLES / "photos/cat.jpg")
        expect(page.locator(".summary")).to_contain_text("Like cat.jpg")
        expect(best).to_contain_text("IMG_0000")
        page.goto("about:blank")
