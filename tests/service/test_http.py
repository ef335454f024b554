"""GraphQL over HTTP, other origins and proxies. None depends on the engine."""

import json

import pytest
from fastapi.testclient import TestClient

import scenebase
from scenebase.service.access import Tokens
from scenebase.service.app import create_app
from tests.samples import PHOTOS

INFO = {"query": "{ info { documents } }"}
FIVE = {"data": {"info": {"documents": 5}}}
STORE = {"query": 'mutation { storeText(document: "a:1", dataset: "a", content: "b") { key } }'}
MODERN = {"Accept": "application/graphql-response+json, application/json;q=0.9"}
APP = "http://localhost:5173"
TOKEN = "a-token-for-writing"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with scenebase.open(tmp_path_factory.mktemp("http") / "store") as opened:
        opened.load(*PHOTOS, dataset="examples")
        yield opened


def test_get_answers_queries_and_never_writes(client, library):
    query = "query Other { __typename } query One($k: String!) { document(key: $k) { id } }"
    asked = {"query": query, "operationName": "One", "variables": json.dumps({"k": "examples:cat"})}
    assert client.get("/graphql", params=asked).json() == {"data": {"document": {"id": "cat"}}}
    refused = client.get("/graphql", params=STORE)
    assert (refused.status_code, refused.headers["allow"]) == (405, "POST")
    assert library.info()["documents"] == 5
    assert client.get("/graphql", params=INFO | {"variables": "{"}).status_code == 400
    assert client.get("/graphql").status_code == 400


def test_a_browser_is_led_to_the_console(client):
    page = {"Accept": "text/html,*/*;q=0.8", "Sec-Fetch-Site": "cross-site"}
    answer = client.get("/graphql", headers=page, follow_redirects=False)
    assert answer.is_redirect and answer.headers["location"] == "./#/console"
    assert client.get("/graphql", params=INFO, headers=page).status_code == 403


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (INFO, 200),
        ({"query": '{ texts(filter: {dataset: "nosuch"}) { totalCount } }'}, 200),
        ({"query": "{ info {"}, 400),
        ({"query": "{ nosuch }"}, 400),
        ({"query": "query($k: String!) { document(key: $k) { id } }", "variables": {"k": 1}}, 400),
    ],
)
def test_the_media_type_decides_whether_a_bad_request_has_its_own_status(client, body, status):
    modern, plain = (client.post("/graphql", json=body, headers=each) for each in (MODERN, {}))
    assert modern.headers["content-type"] == "application/graphql-response+json"
    assert (modern.status_code, "data" in modern.json()) == (status, status == 200)
    assert (plain.status_code, plain.headers["content-type"]) == (200, "application/json")
    assert plain.json() == {"data": None} | modern.json()


def test_health_checks_answer_head(client):
    assert [client.head(f"/health/{check}").status_code for check in ("live", "ready")] == [200] * 2


def test_only_the_allowed_origin_may_use_the_api(library):
    app = create_app(library, allow_origins=["HTTP://LocalHost:5173/app/"])
    client = TestClient(app, base_url="http://localhost:8000")
    preflight = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type, authorization",
    }
    allowed = client.options("/graphql", headers=preflight | {"Origin": APP})
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, APP)
    answer = client.post("/graphql", json=INFO, headers={"Origin": APP})
    assert (answer.json(), answer.headers["access-control-allow-origin"]) == (FIVE, APP)
    for other in ("http://localhost:5174", "https://localhost:5173", f"{APP}.example", "null"):
        for refused in (
            client.options("/graphql", headers=preflight | {"Origin": other}),
            client.post("/graphql", json=INFO, headers={"Origin": other}),
        ):
            assert refused.status_code == 403
            assert "access-control-allow-origin" not in refused.headers

    def policy(page):
        picture = client.get("/picture?document=examples:cat", headers={"Referer": page})
        return picture.headers["cross-origin-resource-policy"]

    assert (policy(f"{APP}/"), policy(f"{APP}0/")) == ("cross-origin", "same-origin")


@pytest.mark.parametrize("origin", ["*", "localhost:5173", "http://*.example", "http://a:port"])
def test_an_origin_names_one_site(library, origin):
    with pytest.raises(scenebase.ScenebaseError, match="Write it as"):
        create_app(library, allow_origins=[origin])


def test_a_proxy_may_drop_the_port_from_the_host(library):
    client = TestClient(create_app(library, tokens=Tokens(write=TOKEN)), "http://127.0.0.1:8000")
    proxied = {"Host": "lab.example", "Origin": "https://lab.example:8443"}
    client.headers.update(proxied | {"Authorization": f"Bearer {TOKEN}"})

    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.post("/graphql", json=INFO, headers=named).status_code

    assert status() == status(sec_fetch_site="same-origin") == 200
    assert status(sec_fetch_site="same-site") == status(origin="https://other.example") == 403
    assert client.post("/graphql", files={"operations": (None, "{}")}).status_code == 403
