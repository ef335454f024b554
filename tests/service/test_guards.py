"""Limits, access and pictures. None depends on the engine."""

import io
import threading
import time

import pytest
from fastapi.testclient import TestClient
from graphql import get_introspection_query
from PIL import Image

import scenebase
from scenebase.service.access import Tokens
from scenebase.service.app import create_app
from scenebase.service.limits import Limits
from tests.samples import PHOTOS, write_csv

READ, WRITE = "a-token-for-reading", "a-token-for-writing"
INFO = {"query": "{ info { documents } }"}
STORE = {"query": 'mutation { storeText(document: "a:1", dataset: "a", content: "b") { key } }'}


@pytest.fixture
def library(tmp_path):
    with scenebase.open(tmp_path / "store") as opened:
        opened.load(*PHOTOS, dataset="examples")
        yield opened


def serve(library, limits=None, tokens=None):
    return TestClient(create_app(library, limits, tokens), base_url="http://localhost:8000")


def refusal(client, query, **variables):
    return client.post("/graphql", json={"query": query, "variables": variables}).json()["errors"][
        0
    ]["message"]


def test_each_limit_refuses_by_name(client):
    cycle = "graphs(first: 5) { nodes { " + "nodes { graph { " * 5 + "%s" + " } }" * 6
    doubling = " ".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(60))
    cases = [
        ("body_bytes", " " * 4_000_001, {}),
        ("query_tokens", "{ " + "__typename " * 6000 + "}", {}),
        ("query_tokens", f"{{ ...f0 }} {doubling} fragment f60 on Query {{ __typename }}", {}),
        ("depth", "{ " + cycle % "document { key }" + " }", {}),
        ("depth", "{ a " * 1500 + "}" * 1500, {}),
        ("aliases", "{ " + " ".join(f"a{n}: __typename" for n in range(31)) + " }", {}),
        ("page_size", "{ documents(first: 1001) { totalCount } }", {}),
        (
            "text_length",
            "query($t: String!) { parse(text: $t) { notation } }",
            {"t": "a" * 100_001},
        ),
        (
            "graph_size",
            'mutation($n: String) { storeGraph(document: "a:1", source: "a", notation: $n) '
            "{ key } }",
            {"n": "( a , b , c ) , " * 20_000},
        ),
        *(
            (
                "graph_size",
                'mutation($g: GraphInput) { storeGraph(document: "a:1", source: "a", graph: $g) '
                "{ key } }",
                {"g": {"nodes": [{"names": ["a"], part: [item] * 20_001}]}},
            )
            for part, item in [("attributes", {"name": "red"}), ("names", "dog")]
        ),
    ]
    for name, query, variables in cases:
        assert f"`{name}`" in refusal(client, query, **variables)
    assert "errors" not in client.post("/graphql", json={"query": get_introspection_query()}).json()


def test_nested_lists_and_long_texts_count_towards_one_total(library):
    library.store_graph("a:1", " , ".join(f"( n{n} )" for n in range(2000)), source="a")
    library.store_text("a:1", "long " * 100_000, dataset="a")
    client = serve(library)
    graph = '{ document(key: "a:1") { graphs { nodes { graph { %s } } } } }'
    assert "`items`" in refusal(client, graph % "nodes { graph { nodes { index } } }")
    assert "`items`" in refusal(client, graph % "document { texts { content } }")
    assert "`seconds`" in refusal(serve(library, Limits(seconds=0)), graph % "key")


def test_jobs_queue_up_to_a_limit_and_a_cancelled_one_resumes(library, tmp_path):
    rows = [(number, f"{number} cups on a table") for number in range(2500)]
    library.load(write_csv(tmp_path / "many.csv", ("id", "text"), *rows))
    start = {"query": 'mutation { startRun(name: "r", dataset: "many") { id } }'}
    with serve(library, Limits(queued_jobs=1)) as client:

        def ask(query):
            return client.post("/graphql", json={"query": query}).json()["data"]

        # Holding the job inside its first step makes the order of events certain.
        entered, proceed, predict = threading.Event(), threading.Event(), library.predict

        def held(*arguments, on_progress, **options):
            def step(done, total):
                entered.set()
                proceed.wait()
                on_progress(done, total)

            return predict(*arguments, on_progress=step, **options)

        library.predict = held
        job = client.post("/graphql", json=start).json()["data"]["startRun"]["id"]
        entered.wait(120)
        refused = refusal(client, start["query"])
        ask(f'mutation {{ cancelJob(id: "{job}") {{ id }} }}')
        proceed.set()
        while ask("{ jobs { state } }")["jobs"] != [{"state": "cancelled"}]:
            time.sleep(0.02)
        assert "`queued_jobs`" in refused
    with serve(library) as client:
        assert ask("{ unfinishedRuns { name } runs { totalCount } }") == {
            "unfinishedRuns": [{"name": "r"}],
            "runs": {"totalCount": 0},
        }
        again = 'mutation { startRun(name: "r", dataset: "many", wait: true) { state done } }'
        assert ask(again)["startRun"] == {"state": "done", "done": 2500}


def test_foreign_pages_can_neither_read_nor_write(client):
    for headers in [
        {"Host": "evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:9"},
    ]:
        assert client.post("/graphql", json=INFO, headers=headers).status_code == 403
    assert client.post("/graphql", content='{"query": "{ __typename }"}').status_code == 415
    own = client.post("/graphql", json=INFO, headers={"Origin": "http://127.0.0.1"})
    assert own.json() == {"data": {"info": {"documents": 5}}}
    assert own.headers["cross-origin-resource-policy"] == "same-origin"
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


def test_tokens_give_read_or_write_access(library):
    client = serve(library, tokens=Tokens(READ, WRITE))

    def post(body, token):
        return client.post("/graphql", json=body, headers={"Authorization": f"Bearer {token}"})

    assert post(INFO, "wrong").status_code == post(INFO, "").status_code == 401
    for path in ("/picture?document=examples:cat", "/metrics"):
        assert client.get(path).status_code == 401
    assert client.get("/health/ready").status_code == client.get("/").status_code == 200
    assert post(STORE, READ).json()["errors"][0]["extensions"] == {"code": "FORBIDDEN"}
    assert post(INFO, READ).json()["data"]["info"]["documents"] == 5
    assert post(STORE, WRITE).json()["data"]["storeText"]

    assert client.post("/login", json={"token": "wrong"}).status_code == 401
    cookie = client.post("/login", json={"token": READ}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and READ not in cookie
    assert client.get("/session").json() == {"access": "read", "login": True}
    assert 'route="/graphql",status="401"' in client.get("/metrics").text
    client.post("/logout")
    assert client.post("/graphql", json=INFO).status_code == 401


def test_a_fault_shows_no_internals(library, caplog):
    client = serve(library)
    library.store.engine._writer.execute("DROP TABLE bodies")
    answer = client.post("/graphql", json={"query": "{ texts { nodes { key } } }"})
    assert answer.json()["errors"][0]["extensions"] == {"code": "INTERNAL"}
    assert "bodies" not in answer.text and library.store.engine.name not in answer.text
    assert "no such table" in caplog.text


def test_only_loaded_pictures_are_served_upright_and_without_metadata(library, client, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "secret camera"
    Image.new("RGB", (800, 400)).save(tmp_path / "turned.jpg", exif=exif)
    (tmp_path / "notes.jpg").write_text("secret notes")
    rows = [(1, "turned.jpg"), (2, "notes.jpg")]
    library.load(write_csv(tmp_path / "mine.csv", ("id", "image"), *rows))
    query = '{ document(key: "mine:1") { pictures { src(size: 200) width height } } }'
    [picture] = client.post("/graphql", json={"query": query}).json()["data"]["document"][
        "pictures"
    ]
    served = client.get(picture["src"]).content
    assert (picture["width"], picture["height"]) == (400, 800)
    assert Image.open(io.BytesIO(served)).size == (120, 240) and b"secret" not in served
    for document in ("mine:2", "mine:3", str(tmp_path / "turned.jpg")):
        assert client.get("/picture", params={"document": document}).status_code == 404
