"""Sessions: across replicas and restarts, and in a browser behind a TLS proxy."""

from fastapi.testclient import TestClient
from playwright.sync_api import expect

import scenebase
from scenebase.service.access import Tokens
from scenebase.service.app import create_app
from tests.web.browser import served, settle
from tests.web.editor import add_node, press, saved, sign_in
from tests.web.proxy import needs_nginx, proxied

READ, WRITE = "read-token-of-the-test", "write-token-of-the-test"
TOKENS = Tokens(READ, WRITE)
STORE = {"query": 'mutation { storeText(document: "a:1", dataset: "a", content: "x") { key } }'}


def server(library, tokens=TOKENS):
    return TestClient(create_app(library, tokens=tokens), "http://127.0.0.1")


def log_in(client, token):
    cookie = client.post("/login", json={"token": token}).cookies["scenebase"]
    client.cookies.clear()
    return {"Cookie": f"scenebase={cookie}"}


def access(client, cookie):
    return client.get("/session", headers=cookie).json()["access"]


def test_log_out_ends_copies_of_the_cookie_on_every_replica_and_for_good(location):
    with scenebase.open(location) as library, server(library) as one, server(library) as other:
        ended, kept = log_in(one, WRITE), log_in(one, WRITE)
        assert other.post("/graphql", json=STORE, headers=ended).json()["data"]
        commit = library.snapshot().commit
        one.post("/logout", headers=ended)
        assert other.post("/graphql", json=STORE, headers=ended).status_code == 401
        assert library.snapshot().commit == commit
    with scenebase.open(location) as library:
        with server(library) as restarted:
            assert [access(restarted, each) for each in (ended, kept)] == ["none", "write"]
            began, _, signature = ended["Cookie"].partition(".")
            assert access(restarted, {"Cookie": f"{began[:-1]}.{signature}"}) == "none"
        with server(library, Tokens(READ, f"another-{WRITE}")) as changed:
            assert access(changed, kept) == "none"


def test_many_log_outs_revive_no_cookie_and_end_no_writer_s_session(tmp_path):
    with scenebase.open(tmp_path) as library, server(library) as client:
        writer, readers = log_in(client, WRITE), []
        for _ in range(103):
            readers.append(log_in(client, READ))
            client.post("/logout", headers=readers[-1])
        assert {access(client, each) for each in readers[:5]} == {"none"}
        assert (access(client, writer), access(client, log_in(client, READ))) == ("write", "read")


@needs_nginx
def test_signing_in_and_saving_behind_a_tls_proxy(browser, store, tmp_path):
    with (
        served(store, TOKENS) as one,
        served(store, TOKENS) as other,
        proxied([one, other], tmp_path, tls=True) as address,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"{address}#/annotate?document=examples:rocket")
        page.get_by_label("Token").fill(WRITE)
        page.keyboard.press("Enter")
        sign_in(page, "remote")
        expect(page.locator(".canvas img")).not_to_have_js_property("naturalWidth", 0)
        add_node(page, "smoke")
        [cookie] = context.cookies()
        assert cookie["secure"] and cookie["httpOnly"]

        press(page, "Log out")
        expect(page.get_by_label("Token")).to_be_visible()
        context.add_cookies([cookie])
        page.reload()
        page.get_by_label("Token").fill(WRITE)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_have_text("Unsaved changes")
        settle(page)
        assert saved(page, store, "examples:rocket", "remote").nodes[-1].name == "smoke"
