"""Users' tables, sidecar folders and files of graphs."""

import json
import shutil

import pytest
from PIL import Image

from scenebase.loaders import FORMATS
from scenebase.schema import InputError
from tests.loaders.helpers import load, only, photo, put, triples

CLEAN = 'id,text,album\n1,"a dog, asleep",home\n2,a café,trip\n'
SAVED = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\nid;text;album\n1;a dog, asleep;home\n2;a café;trip",
    "tabs": "id\ttext\talbum\n1\ta dog, asleep\thome\n2\ta café\ttrip\n",
    "title and empty rows": "My photos,,\n\n" + CLEAN.replace("home\n", "home\n,,\n\n"),
    "case and spaces": 'ID, Text , Album\n1 , "a dog, asleep", home\n2,a café ,trip\n',
    "ids from a data frame": CLEAN.replace("\n2,", "\n2.0,"),
    "a closing line": CLEAN + "End of report\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "repeated header": CLEAN.replace("home\n", "home\nid,text,album\n"),
    "json lines": '{"id": 1, "text": "a dog, asleep", "album": "home"}\n\n'
    '{"id": "2", "caption": "a café", "Album": "trip"}',
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, how):
    clean, _ = load(put(tmp_path / "a" / "mine.csv", CLEAN))
    assert [(key, each.texts[0].content, each.fields) for key, each in clean.items()] == [
        ("mine:1", "a dog, asleep", {"album": "home"}),
        ("mine:2", "a café", {"album": "trip"}),
    ]
    assert load(put(tmp_path / "b" / "mine.csv", SAVED[how]))[0] == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "line 3: the text is not UTF-8. Save"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace('"', ""), "line 2: the row has 4 cells.*Quote"),
        (CLEAN[:25], "line 2: a quoted cell is not closed"),
        (CLEAN[:-8], "line 3: the file ends in the middle of a row"),
        (CLEAN + ",no id,x\n", "line 4: the row has no id"),
        ("id,text\n5.75E+09,a\n", "line 2: the id 5.75E.09 was rounded"),
        ("id,text,Text\n1,a,b\n", "two columns are named 'text'"),
        ("id,graph\n1,man on bike\n", "line 2: .*outside any fact"),
        ("id,image\n1,a.jpg\n1,b.jpg\n", "line 3: an earlier row gave this id the image"),
        ('{"id": 1, "text": "a"}\n{"id": 2, "te', "line 2: .*truncated"),
        ('{"id": 1, "text": {"en": "a"}}', "line 1: the text is not a string"),
    ],
)
def test_a_bad_table_names_the_place_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(put(tmp_path / "mine.csv", content))


def test_rows_of_one_id_are_one_document(tmp_path):
    rows = """id,text,graph,split
vg:7,a red bus,"( bus , is , red )",dev
other,,,
vg:7,,( bus ),
vg:7,,( road ),
"""
    documents, _ = load(put(tmp_path / "mine.csv", rows))
    assert set(documents) == {"vg:7", "mine:other"}
    document = documents["vg:7"]
    described, *whole = document.graphs
    assert (document.text_of(described).content, described.split) == ("a red bus", "dev")
    assert [(graph.text, graph.nodes[0].name) for graph in whole] == [(None, "bus"), (None, "road")]


def test_only_an_edited_caption_changes_its_id(tmp_path):
    before = only(put(tmp_path / "mine.csv", "id,text\n1,a dog\n1,a cat\n")).texts
    after = only(put(tmp_path / "mine.csv", "id,text\n1,a kitten\n1,a dog\n")).texts
    assert after[1] == before[0]
    assert after[0].id not in {text.id for text in before}
    assert after[0].origin == "mine.csv"


def test_images_are_relative_to_the_file_and_must_be_pictures(tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    path = photo(tmp_path / "photos" / "a.jpg", exif=turned)
    put(tmp_path / "secret.txt", "secret")
    (tmp_path / "link.jpg").symlink_to(tmp_path / "secret.txt")
    images = ["photos\\a.jpg", "secret.txt", "link.jpg", "gone.png", "https://example.org/a.jpg"]
    put(tmp_path / "mine.csv", "id,image\n" + "".join(f"{n},{x}\n" for n, x in enumerate(images)))
    documents, report = load(tmp_path)
    found = [[(p.path or p.url, p.width) for p in each.pictures] for each in documents.values()]
    assert found == [
        [(str(path), 30)],
        [],
        [],
        [(str(tmp_path / "gone.png"), None)],
        [(images[4], None)],
    ]
    assert report.counts["pictures not found"] == 1


def test_sidecars_caption_the_photos_of_a_folder_or_its_zip(tmp_path):
    folder = tmp_path / "holiday"
    for name in ("2020/1.jpg", "2021/1.JPG", "plain.png"):
        photo(folder / name)
    put(folder / "2020" / "1.txt", "\ufeffa beach\r\n\r\n( sunset )\r\n")
    put(folder / "2021" / "1.JPG.txt", "(blurred)\n")
    archive = shutil.make_archive(tmp_path / "holiday", "zip", tmp_path, "holiday")
    for path in (folder, archive):
        documents, report = load(path, pictures=tmp_path / "unpacked")
        assert {key: [text.content for text in each.texts] for key, each in documents.items()} == {
            "holiday:2020/1": ["a beach", "( sunset )"],
            "holiday:2021/1": ["(blurred)"],
            "holiday:plain": [],
        }
        assert not report.ignored
        assert Image.open(documents["holiday:plain"].pictures[0].path).size == (40, 30)


def test_photos_meet_the_rows_that_have_their_names_as_ids(tmp_path):
    path = photo(tmp_path / "mine" / "dog.jpg")
    put(tmp_path / "mine" / "captions.csv", "id,text\ndog,a dog\n")
    document = only(tmp_path / "mine")
    assert (document.pictures[0].path, document.texts[0].content) == (str(path), "a dog")


def test_rows_can_be_a_recipe(tmp_path):
    photo(tmp_path / "chop.jpg")
    rows = [
        {"id": "soup", "kind": "ingredient", "text": "1 leek"},
        {"id": "soup", "kind": "step", "step": 1, "text": "Stir.", "image": "chop.jpg"},
        {"id": "soup", "kind": "step", "step": 2, "text": "Stir."},
    ]
    recipe = only(put(tmp_path / "food.jsonl", "\n".join(map(json.dumps, rows))))
    assert recipe.kind == "recipe"
    assert [(t.kind, t.step) for t in recipe.texts] == [
        ("ingredient", None),
        ("step", 1),
        ("step", 2),
    ]
    assert recipe.pictures[0].step == 1


def test_a_blank_line_of_graphs_is_an_empty_graph(tmp_path):
    documents, report = load(put(tmp_path / "out.txt", "\n( man , ride , bike )\n\n"))
    found = [(each.fields["line"], triples(each.graphs[0])) for each in documents.values()]
    assert found == [(1, []), (2, [("man", "ride", "bike")]), (3, [])]
    assert not FORMATS[report.files["out"][0][1]].has_ids
