"""No work is lost between tabs: on the embedded store, and on Neo4j with two replicas."""

from contextlib import ExitStack
from itertools import count

import pytest
from playwright.sync_api import expect

import scenebase
from scenebase.schema import Document, Picture
from tests.engines import fresh_store, needs_neo4j
from tests.samples import EXAMPLES
from tests.web.browser import served, settle
from tests.web.editor import (
    add_node,
    drag,
    expect_nodes,
    press,
    refused,
    reload,
    rename,
    saved,
    sign_in,
)
from tests.web.proxy import needs_nginx, proxied

CHANGED = "changed elsewhere"
_numbers = count()


@pytest.fixture(
    scope="module", params=["embedded", pytest.param("neo4j", marks=[needs_neo4j, needs_nginx])]
)
def site(request, browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saving")
    with ExitStack() as stack:
        enter = stack.enter_context
        where = enter(fresh_store(request.param, folder / "store"))
        library = enter(scenebase.open(where))
        address = enter(served(library))
        if request.param == "neo4j":
            address = enter(proxied([address, enter(served(enter(scenebase.open(where))))], folder))
        yield library, address


class Work:
    """A new document, with a photo and a graph of a cat on a mat."""

    def __init__(self, site, page):
        self.library, self._address = site
        self.key, self._context = f"photos:{next(_numbers)}", page.context
        self.library.store_graph(self.key, "( cat , on , mat )", source="photos")
        with self.library.store.write() as work:
            work.put([Document(self.key, pictures=[Picture(path=f"{EXAMPLES}/photos/cat.jpg")])])
        self.first = sign_in(self.tab(page), "ann")

    def tab(self, page=None):
        page = page or self._context.new_page()
        page.goto(f"{self._address}#/annotate?document={self.key}")
        settle(page)
        return page

    def save(self, page):
        return saved(page, self.library, self.key, "ann")

    def stored(self):
        [annotation] = self.library.annotations(self.key)
        return [node.name for node in annotation.graph.nodes]


@pytest.fixture
def work(site, page):
    return Work(site, page)


def test_a_refusal_is_seen_and_a_closed_tab_s_draft_comes_back_to_be_merged(work):
    a, b = work.first, work.tab()
    drag(b, (200, 100), (260, 160))
    drag(a, (20, 30), (80, 70))
    work.save(a)
    b.set_viewport_size({"width": 800, "height": 400})
    b.evaluate("scrollTo(0, 300)")
    refused(b, CHANGED)
    b.close()

    again = work.tab()
    expect(again.locator(".box")).to_have_count(1)
    refused(again, "touch different things")
    press(again, "Merge and save")
    assert [box.x for box in work.save(again).boxes] == [20, 200]
    reload(again)
    expect(again.get_by_text("other unsaved work")).to_have_count(0)


def test_no_way_through_the_history_overwrites_another_edit(work):
    a, b = work.first, work.tab()
    add_node(a, "ball")
    add_node(b, "bowl")
    work.save(a)
    reload(b)
    press(b, "Undo")
    press(b, "Redo")
    refused(b, CHANGED)
    press(b, "Show the stored version")
    expect_nodes(b, ["cat", "mat", "ball"])
    press(b, "Undo")
    refused(b, CHANGED)
    assert work.stored() == ["cat", "mat", "ball"]

    press(b, "Show the stored version")
    reload(b)
    expect_nodes(b, ["cat", "mat", "bowl"])

    # Work on the stored version sets the draft aside, and keeps it.
    press(b, "Undo")
    rename(b, "ball", "toy")
    work.save(b)
    reload(b)
    press(b, "Restore")
    expect_nodes(b, ["cat", "mat", "bowl"])


def test_edits_of_one_thing_are_not_merged(work):
    a, b = work.first, work.tab()
    rename(a, "mat", "rug")
    rename(b, "mat", "carpet")
    work.save(a)
    refused(b, "Both edits changed “carpet”")
    expect(b.get_by_role("button", name="Merge and save")).to_have_count(0)
    press(b, "Save mine over it")
    assert work.stored() == ["cat", "carpet"]
    press(b, "Undo")
    assert work.save(b).nodes[1].name == "mat"


def test_a_deleted_annotation_can_be_saved_again(work):
    a = work.first
    add_node(a, "ball")
    work.save(a)
    b = work.tab()
    a.on("dialog", lambda question: question.accept())
    press(a, "Delete annotation")
    assert work.library.annotations(work.key) == []
    add_node(b, "bowl")
    refused(b, "deleted elsewhere")
    press(b, "Save mine again")
    assert work.stored() == ["cat", "mat", "ball", "bowl"]
