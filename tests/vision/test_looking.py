import json
import os
import shutil
import time

import pytest
from PIL import Image

import scenebase
from scenebase import Document, Graph, LinkedBox, Node, ScenebaseError
from scenebase.lexicon import wordnet
from scenebase.vision import vocabulary
from scenebase.vision.sight import sight_of
from tests.samples import EXAMPLES
from tests.vision.conftest import key_of

RUN = "holiday-vision"


def graph_of(library, name):
    return next(graph for graph in library.graphs(run=RUN) if graph.document == key_of(name))


def test_a_photo_gets_a_scene_graph_that_patterns_find(library, photos):
    library.load(photos)
    with pytest.raises(ScenebaseError, match="--vision"):
        library.search(image=photos / "IMG_0001.jpg")
    assert library.unseen_photos() == [("holiday", 5, RUN)]
    assert library.look("holiday").parsed == 5
    assert not library.unseen_photos()

    nodes = {node.name: node for node in graph_of(library, "coffee").nodes}
    cup, (width, height) = nodes["cup"], Image.open(EXAMPLES / "photos/coffee.jpg").size
    (box,) = cup.boxes
    assert cup.synsets == ["cup.n.01"] and cup.score > 0.6
    assert box.x < width / 2 < box.x + box.width < width and box.y < height / 3 < box.y + box.height
    assert nodes["coffee"].tag == "scene" and not nodes["coffee"].boxes
    assert graph_of(library, "photographer").nodes[0].names == ["man", "person"]
    [match] = library.match("( man , wear , ?x ) , ( ?x , is , black )")
    assert match.key == key_of("photographer")
    assert any(edge.score < 1 for edge in graph_of(library, "coffee").edges)


def test_only_new_and_changed_pictures_are_looked_at(library, photos):
    library.load(photos)
    library.look("holiday")
    shutil.copy(photos / "IMG_0002.jpg", photos / "IMG_0006.jpg")
    shutil.copy(photos / "IMG_0003.jpg", photos / "IMG_0005.jpg")
    os.utime(photos / "IMG_0001.jpg", (0, 0))
    library.load(photos)
    report = library.look("holiday")
    assert (report.parsed, report.kept) == (2, 4)
    assert "cup" in [node.name for node in graph_of(library, "rocket").nodes]


def test_an_unreadable_picture_is_reported_and_the_rest_are_looked_at(library, photos):
    library.load(photos)
    (cut := photos / "IMG_0002.jpg").write_bytes(cut.read_bytes()[:2000])
    (photos / "IMG_0003.jpg").unlink()
    report = library.look("holiday")
    assert (report.parsed, report.unread) == (3, 2)
    assert "IMG_0002.jpg is damaged" in report.skipped[0]
    assert "IMG_0003.jpg is missing" in report.skipped[1]


def test_an_interrupted_look_resumes(library, photos):
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    library.load(photos)
    with pytest.raises(KeyboardInterrupt):
        library.look("holiday", stop)
    report = library.look("holiday")
    assert (report.kept, report.parsed) == (2, 3)


def test_load_offers_a_look_and_takes_one(cli, photos):
    assert "5 photos of holiday cannot be found by what they show" in cli("load", photos).stderr
    counts = json.loads(cli("load", photos, "--vision", "--json").stdout)["counts"]
    assert counts["pictures looked at"] == 5
    assert "cannot be found" not in cli("load", photos).stderr
    again = cli("predict", "--dataset", "holiday", "--run", RUN, "--parser", "vision")
    assert "Looked at 0 pictures" in again.stdout and "kept 5" in again.stdout


def test_the_service_offers_a_look_and_takes_one(library, graphql, photos):
    unseen = "{ unseenPhotos { dataset photos run } }"
    library.load(photos)
    assert graphql(unseen)["unseenPhotos"] == [{"dataset": "holiday", "photos": 5, "run": RUN}]
    start = 'mutation { startRun(name: "x", dataset: "holiday", parser: "vision") { id } }'
    job = {"id": graphql(start)["startRun"]["id"]}
    while (state := graphql("query ($id: String!) { job(id: $id) { state } }", job)["job"]) in (
        {"state": "queued"},
        {"state": "running"},
    ):
        time.sleep(0.1)
    assert state == {"state": "done"} and graphql(unseen)["unseenPhotos"] == []
    assert library.look("holiday").run == "x"


def test_a_look_is_scored_against_boxes_and_exported(library, tmp_path):
    library.load(EXAMPLES)
    run = library.look("examples").run
    assert library.score(run, profile="sgdet").figures["object_recall"] > 0
    library.export(tmp_path / "boxes.csv", run=run, table="boxes")
    assert ",cat," in (tmp_path / "boxes.csv").read_text()


def test_a_function_is_given_each_document_with_its_picture(library, photos):
    def detect(document, image):
        assert isinstance(document, Document) and image.mode == "RGB"
        return Graph([Node([document.id], boxes=[LinkedBox(0, 0, *image.size)])])

    library.load(photos)
    assert library.predict("holiday", run=RUN, parser=detect, reads="picture").parsed == 5
    (node,) = (graph := graph_of(library, "cat")).nodes
    assert node.names == ["IMG_0002"] and sight_of(graph) is None
    assert node.boxes[0].width == Image.open(photos / "IMG_0002.jpg").width


def test_a_dataset_without_picture_files_is_refused(library, tmp_path):
    (tmp_path / "words.csv").write_text("id,caption\n1,a dog\n")
    library.load(tmp_path / "words.csv")
    with pytest.raises(ScenebaseError, match="no picture files"):
        library.look("words")
    with pytest.raises(ScenebaseError, match="reads pictures"):
        scenebase.parse("a dog", parser="vision")


def test_every_name_has_a_synset():
    tables = ("DETECTED", "THINGS", "PEOPLE", "GARMENTS", "COLOURS", "POSES")
    assert all(wordnet.find(id) for name in tables for id in getattr(vocabulary, name).values())


def test_the_count_of_unseen_photos_follows_each_change(library, photos):
    library.load(photos)
    assert library.unseen_photos() == [("holiday", 5, RUN)]
    library.store_text(key_of("coffee"), "a cup", dataset="notes")
    library.delete_documents(key_of("photographer"))
    assert library.unseen_photos() == [("holiday", 3, RUN)]
    library.delete_dataset("notes")
    assert library.unseen_photos() == [("holiday", 4, RUN)]
