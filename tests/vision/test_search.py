import base64
import json
import shutil

import pytest
from fastapi.testclient import TestClient
from PIL import Image, ImageOps

import scenebase
from scenebase import ScenebaseError
from scenebase.service.app import create_app
from tests.vision.conftest import key_of


@pytest.fixture
def seen(library, photos):
    library.load(photos)
    library.look("holiday")
    return library


def matches(library, *query, **options):
    return [hit.key for hit in library.search(*query, nearest=False, **options)]


def test_bare_photos_are_found_by_what_they_show(seen):
    for text, name in [
        ("a space launch at night", "rocket"),
        ("espresso", "coffee"),
        ("a tabby with green eyes", "cat"),
        ("a man with a camera on a tripod", "photographer"),
    ]:
        assert matches(seen, text)[:1] == [key_of(name)]
    results = seen.search("a purple elephant on a skateboard")
    assert results.match_count == 0 and len(results) == results.total == 5


def test_a_hit_shows_its_boxes_and_what_it_missed(seen):
    hit = seen.search("a cup next to a laptop")[0]
    (cup,) = hit.matches
    assert hit.key == key_of("coffee") and cup.tuple == ["cup"] and cup.boxes
    assert ["laptop"] in hit.missed
    assert cup.nodes[0].graph in [graph.key for graph in hit.document.graphs]


def test_counts_absences_positions_and_colours_bind_to_boxes(library, photos):
    cat, cup = (Image.open(photos / f"IMG_000{n}.jpg").resize((400, 300)) for n in (2, 3))
    for number, halves in enumerate([(cat, cup), (cup, cat), (cup, ImageOps.mirror(cup))], 7):
        pair = Image.new("RGB", (840, 300), "white")
        for half, x in zip(halves, (0, 440), strict=True):
            pair.paste(half, (x, 0))
        pair.save(photos / f"IMG_000{number}.jpg")
    library.load(photos)
    library.look("holiday")
    assert matches(library, "two cups") == ["holiday:IMG_0009"]
    assert matches(library, "a cat to the left of a cup") == ["holiday:IMG_0007"]
    assert matches(library, "a cat on the right") == ["holiday:IMG_0008"]
    assert (
        matches(library, "a cat without a cup") == matches(library, "cat -cup") == [key_of("cat")]
    )
    assert matches(library, "a man in black") == [key_of("photographer")]
    assert not library.search("a man in black")[0].missed
    assert not matches(library, "a man in a red jacket")
    count = next(each for each in library.search("two cups")[0].matches if len(each.tuple) == 2)
    assert count.found == ["cup", "2"] and len(count.boxes) == 2


def test_captions_names_and_pixels_are_searched_together(library, photos):
    (photos / "IMG_0002.txt").write_text("Chelsea, the week we got her")
    (photos / "IMG_0005.jpg").rename(photos / "ticket-stub.jpg")
    (photos / "notes.csv").write_text("id,caption\nlost,a cat asleep on a piano\n")
    library.load(photos, dataset="holiday")
    library.look("holiday")
    assert matches(library, "Chelsea") == [key_of("cat")]
    assert matches(library, "stub")[:1] == ["holiday:ticket-stub"]
    assert set(matches(library, "a cat")) == {key_of("cat"), "holiday:lost"}
    assert matches(library, "a cat", documents=["holiday:lost"]) == ["holiday:lost"]
    whole = [hit.key for hit in library.search("a cat", 10)]
    assert [library.search("a cat", 1, offset=at)[0].key for at in range(len(whole))] == whole


def test_a_picture_finds_its_like_in_every_interface(location, cli, photos, tmp_path):
    example = tmp_path / "example.png"
    ImageOps.mirror(Image.open(photos / "IMG_0003.jpg")).save(example)
    shutil.copy(example, photos / "IMG_0006.png")
    cli("load", photos, "--vision")
    printed = json.loads(cli("search", "--image", example, "--json").stdout)["hits"]
    with (
        scenebase.open(location) as library,
        TestClient(create_app(library), base_url="http://127.0.0.1") as client,
    ):
        found = [(hit.key, hit.score) for hit in library.search(image=example)]
        query = (
            "query ($image: Upload) { search(image: $image) { nodes { score document { key } } } }"
        )
        variables = {"image": base64.b64encode(example.read_bytes()).decode()}
        answer = client.post("/graphql", json={"query": query, "variables": variables}).json()
        assert matches(library, like="holiday:IMG_0006") == [key_of("coffee")]
        with pytest.raises(ScenebaseError, match="no picture"):
            library.search(image=b"not a picture")
    assert [key for key, _ in found[:2]] == ["holiday:IMG_0006", key_of("coffee")]
    assert found == [(hit["key"], hit["score"]) for hit in printed]
    assert found == [
        (hit["document"]["key"], hit["score"]) for hit in answer["data"]["search"]["nodes"]
    ]


def test_vectors_survive_a_backup_without_the_photos_or_the_cache(seen, photos, tmp_path):
    expected = [(hit.key, hit.score) for hit in seen.search("espresso")]
    seen.export(tmp_path / "backup.jsonl")
    shutil.rmtree(photos)
    with scenebase.open(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.jsonl")
        assert [(hit.key, hit.score) for hit in restored.search("espresso")] == expected


def test_the_index_follows_changes_and_a_sweep_erases_what_was_deleted(seen, photos):
    assert matches(seen, "espresso") == [key_of("coffee")]
    (photos / "IMG_0003.jpg").rename(photos / "IMG_0009.jpg")
    seen.load(photos, prune=True)
    assert not matches(seen, "espresso")
    seen.look("holiday")
    assert matches(seen, "espresso") == ["holiday:IMG_0009"]
    seen.delete_run("holiday-vision")
    seen.sweep()
    assert not seen.search("espresso").hits and not list(seen.store.cache.glob("photos/*"))
