"""What an annotator does in the editor."""

from playwright.sync_api import expect

from tests.web.browser import settle


def sign_in(page, annotator):
    page.get_by_label("Your name").fill(annotator)
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"As {annotator}")).to_be_visible()
    settle(page)
    return page


def saved(page, library, document, annotator):
    """Saves, and gives the annotator's latest graph."""
    page.keyboard.press("Control+s")
    expect(page.get_by_role("status")).to_have_text("Saved")
    return [each.graph for each in library.annotations(document) if each.annotator == annotator][-1]


def refused(page, reason):
    page.keyboard.press("Control+s")
    settle(page)
    expect(page.get_by_role("alert")).to_contain_text(reason)
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.99)


def drag(page, start, end):
    """Between two pixels of the photo."""
    frame = page.locator(".canvas").bounding_box()
    scale = frame["width"] / page.locator(".canvas img").evaluate("image => image.naturalWidth")
    for (x, y), act in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(frame["x"] + x * scale, frame["y"] + y * scale)
        act()


def choose(page, name):
    page.get_by_label("Node", exact=True).select_option(label=name)


def rename(page, old, new):
    choose(page, old)
    page.get_by_label("Name").fill(new)


def add_node(page, name):
    press(page, "New node")
    page.keyboard.insert_text(name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def reload(page):
    page.reload()
    settle(page)


def expect_nodes(page, names):
    expect(page.get_by_label("Node", exact=True).locator("option")).to_have_text(
        ["Choose a node…", *names]
    )
