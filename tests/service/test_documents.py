"""Adding, changing, filtering and deleting documents, in Python, commands and GraphQL."""

import base64
import io
import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from PIL import Image

import scenebase
from scenebase import Range
from scenebase.service.app import create_app
from scenebase.service.limits import Limits
from tests.processes import ask
from tests.samples import write_csv

ADD = """mutation($file: Upload!, $id: String) {
  addPicture(file: $file, dataset: "mine", id: $id, fields: {album: "new"}) {
    key fields texts { content } pictures { src width height } } }"""
ROWS = [
    ("id", "text", "Year", "taken", "place"),
    ("a", "a dog", "2016", "2016-05-31 18:00", "Oslo; harbour"),
    ("b", "a dog", "2017", "2017-01-02", "Bergen"),
    ("c", "a dog", "2021", "2016:06:01 09:00:00", "1..5"),
    ("d", "a dog", "900", "", "Bergen"),
]


def photo(colour="red"):
    exif = Image.Exif()
    exif[0x010E], exif[0x0112], exif[0x0132] = "A red kite over a field", 6, "2024:05:01 10:00:00"
    Image.new("RGB", (80, 40), colour).save(content := io.BytesIO(), "JPEG", exif=exif)
    return content.getvalue()


def upload(client, content, **variables):
    parts = {
        "operations": json.dumps({"query": ADD, "variables": {"file": None, **variables}}),
        "map": '{"0": ["variables.file"]}',
    }
    return client.post("/graphql", data=parts, files={"0": ("kite.jpg", content)})


def test_an_uploaded_picture_is_stored_found_changed_and_deleted(
    location, client, graphql, library
):
    added = upload(client, photo(), id="kite").json()["data"]["addPicture"]
    [picture] = added["pictures"]
    assert (added["key"], added["fields"]["album"]) == ("mine:kite", "new")
    assert added["texts"] == [{"content": "A red kite over a field"}]
    assert Image.open(io.BytesIO(client.get(picture["src"]).content)).size == (40, 80)
    assert (picture["width"], picture["height"]) == (40, 80)
    assert library.search("a red kite")[0].key == "mine:kite"

    again = graphql(ADD, {"file": base64.b64encode(photo()).decode(), "id": "kite"})
    assert again["addPicture"] == added
    assert library.add_picture(photo(), dataset="mine", id="kite") == library.document("mine:kite")
    [error] = upload(client, photo("blue"), id="kite").json()["errors"]
    assert error["extensions"] == {"code": "CONFLICT"}

    change = (
        'mutation { setFields(document: "mine:kite", fields: {stars: 5, album: null}) {fields} }'
    )
    fields = graphql(change)["setFields"]["fields"]
    assert fields == library.document("mine:kite").fields
    assert fields["stars"] == 5 and "album" not in fields

    path = Path(library.document("mine:kite").pictures[0].path)
    assert graphql('mutation { deleteDocument(key: "mine:kite") }')["deleteDocument"] == "mine:kite"
    assert client.get(picture["src"]).status_code == 404
    library.sweep()
    # Neo4j keeps hidden records for a while, since other processes may be reading them.
    assert path.exists() == ("://" in location)


def test_a_bad_upload_is_refused_and_leaves_nothing(tmp_path):
    with scenebase.open(tmp_path) as library:
        client = TestClient(create_app(library, Limits(upload_bytes=9000)), "http://localhost")
        for content in (b"<svg onload='x'/>", b"", photo()[:-60]):
            [error] = upload(client, content).json()["errors"]
            assert error["extensions"] == {"code": "BAD_INPUT"} and "JPEG" in error["message"]
        assert "`upload_bytes`" in upload(client, bytes(9001)).text
        assert client.post("/graphql", files={"0": ("a.jpg", photo())}).status_code == 400
        assert library.info()["documents"] == 0 and not list(tmp_path.rglob("*.jpg"))


CONDITIONS = [
    (["year=2016", "year=2017"], {"year": [2016, 2017]}, {"values": ["2016", "2017"]}, "ab"),
    (["year=1000..2017"], {"year": Range(1000, 2017)}, {"min": 1000, "max": 2017}, "ab"),
    (["Year>=2017", "year<=2020"], {"year": Range(2017, 2020)}, {"min": 2017, "max": 2020}, "b"),
    (["taken<=2016-05"], {"taken": Range(None, "2016-05")}, {"max": "2016-05"}, "a"),
    (["taken=2016..2016"], {"taken": Range(2016, 2016)}, {"min": 2016, "max": 2016}, "ac"),
    (["place=Oslo; harbour"], {"place": "Oslo; harbour"}, {"value": "Oslo; harbour"}, "a"),
    (["place=1..5"], {"place": "1..5"}, {"value": "1..5"}, "c"),
]


def test_the_interfaces_agree_on_fields(location, cli, tmp_path):
    cli("load", write_csv(tmp_path / "mine.csv", *ROWS))
    cli("set-fields", "mine:d", "stars=5")

    def listed(command, *options):
        return json.loads(cli(command, "--json", *options).stdout)

    for written, _, _, ids in CONDITIONS:
        options = [part for each in written for part in ("--field", each)]
        assert [each["key"] for each in listed("documents", *options)] == [f"mine:{i}" for i in ids]
    by_year = [each["key"] for each in listed("documents", "--sort", "year", "--descending")]
    summaries = [(each["name"], each["kind"], each["low"]) for each in listed("fields")]
    assert "NAME>=LOW" in cli("documents", "--field", "year>2016", fails=True).stderr

    with scenebase.open(location) as library:
        client = TestClient(create_app(library), "http://localhost")
        for _, fields, given, ids in CONDITIONS:
            keys = [f"mine:{each}" for each in ids]
            assert [document.key for document in library.documents(fields=fields)] == keys
            assert sorted(hit.key for hit in library.search("a dog", fields=fields)) == keys
            query = """query($f: [FieldValue!]) { documents(filter: {fields: $f}) { nodes { key } }
              search(text: "a dog", filter: {fields: $f}) { totalCount } }"""
            found = ask(client, query, f=[{"name": next(iter(fields)), **given}])
            assert [each["key"] for each in found["documents"]["nodes"]] == keys
            assert found["search"]["totalCount"] == len(keys)

        found = ask(
            client,
            """{ documents(sort: "year", descending: true) { nodes { key } }
              fields { name kind low values { value count } } }""",
        )
        assert by_year == ["mine:c", "mine:b", "mine:a", "mine:d"]
        assert by_year == [each["key"] for each in found["documents"]["nodes"]]
        assert by_year == [each.key for each in library.documents(sort="year", descending=True)]
        assert summaries == [(each["name"], each["kind"], each["low"]) for each in found["fields"]]
        assert summaries == [(each.name, each.kind, each.low) for each in library.fields()]
        assert {("year", "number", "900"), ("stars", "number", "5")} < set(summaries)
        [places] = [each["values"] for each in found["fields"] if each["name"] == "place"]
        assert places[0] == {"value": "Bergen", "count": 2}


@pytest.mark.parametrize(
    ("filters", "said"),
    [({"split": "tarin"}, "no split 'tarin'"), ({"run": "r", "dataset": "nosuch"}, "'nosuch'")],
)
def test_a_mistyped_filter_is_the_same_error_everywhere(location, cli, tmp_path, filters, said):
    cli("load", write_csv(tmp_path / "mine.csv", *ROWS), "--split", "train")
    with scenebase.open(location) as library:
        library.store_run("r", {"a": "( dog )"}, dataset="mine")
        client = TestClient(create_app(library), "http://localhost")
        with pytest.raises(scenebase.NotFound, match=said):
            library.graphs(**filters)
        for field in ("graphs(filter: $f)", "documents(filter: $f)", "nodes(filter: $f)"):
            query = f"query($f: Filter) {{ {field} {{ totalCount }} }}"
            answer = client.post("/graphql", json={"query": query, "variables": {"f": filters}})
            assert said in answer.json()["errors"][0]["message"]
    options = [part for name, value in filters.items() for part in (f"--{name}", value)]
    for command in (["documents"], ["search", "a dog"]):
        assert said in cli(*command, *options, fails=True).stderr
