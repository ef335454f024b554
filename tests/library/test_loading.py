import gzip
import json
import shutil

import pytest

import scenebase
from scenebase import InputError, NotFound, ScenebaseError, format_graph
from tests.samples import EXAMPLES, PHOTOS, everything, scene_graphs, write_csv, write_scene_graphs
from tests.shared_data import DATA, needs_data

HEADER = ("id", "text", "album")


@needs_data
def test_records_of_one_image_meet_in_one_document(library):
    genome = DATA / "visual-genome"
    library.load(DATA / "factual/factual_sg/dev.csv", genome / "paragraphs")
    report = library.load(genome / "visualsense")
    assert report.counts["objects without a synset"] == 187
    assert report.counts["objects without attributes"] == 1397
    held = library.info()["datasets"]
    assert [held["visual-genome"][size] for size in ("graphs", "nodes", "edges")] == [
        76,
        2835,
        4427,
    ]
    assert held["paragraphs"]["splits"] == {"val": 2487}
    assert held["factual"]["splits"] == {"dev": 1000}
    met = [each for each in library.documents("visual-genome") if "paragraphs" in each.datasets]
    assert len(met) == 3
    for document in met:
        [picture] = document.pictures
        assert picture.path.endswith(f"{document.id}.jpg") and picture.width and picture.url
        assert "paragraph" in {text.kind for text in document.texts} and document.graphs


def test_a_renamed_corpus_still_meets_its_photos(tmp_path):
    write_scene_graphs(tmp_path / "corpus/graphs.json", 1)
    shutil.copy(EXAMPLES / "photos/cat.jpg", tmp_path / "corpus/1.jpg")
    with scenebase.open(tmp_path / "store") as library:
        library.load(tmp_path / "corpus", dataset="renamed")
        [document] = library.documents("renamed")
    assert document.key == "vg:1" and document.pictures and document.graphs


def test_loading_again_adds_nothing(library):
    library.load(EXAMPLES)
    commit = library.store.snapshot().commit
    report = library.load(EXAMPLES)
    assert not [label for label in report.counts if label.endswith(("added", "changed", "removed"))]
    assert library.store.snapshot().commit == commit


def test_separate_files_of_an_image_merge_in_either_order(tmp_path):
    records = list(scene_graphs(30))
    files = []
    for part in ("objects", "relationships"):
        files.append(tmp_path / f"{part}.json")
        files[-1].write_text(
            json.dumps([{"image_id": r["image_id"], part: r[part]} for r in records])
        )
    found = []
    for name, loads in {
        "a": [files],
        "b": [files[:1], files[1:]],
        "c": [files[1:], files[:1]],
    }.items():
        with scenebase.open(tmp_path / name) as library:
            for paths in loads:
                library.load(*paths)
            found.append(everything(library))
            assert library.info()["nodes"] == sum(len(record["objects"]) for record in records)
    assert found[0] == found[1] == found[2]


def test_a_split_list_labels_documents_that_came_before_it(library, tmp_path):
    paragraphs = [{"image_id": n, "url": f"u{n}", "paragraph": "A dog. It runs."} for n in (1, 2)]
    (tmp_path / "paragraphs_v1.json").write_text(json.dumps(paragraphs))
    (tmp_path / "val_split.json").write_text("[2, 3]")
    library.load(tmp_path / "paragraphs_v1.json")
    library.predict("paragraphs", run="early", parser=lambda text: "( dog )")
    library.load(tmp_path / "val_split.json")
    assert library.info()["documents"] == 2
    assert [text.document for text in library.texts("paragraphs", split="val")] == ["vg:2"]
    assert [graph.document for graph in library.graphs(run="early", split="val")] == ["vg:2"]


def test_an_edited_file_replaces_its_captions_and_only_those_are_parsed_again(library, tmp_path):
    rows = [(1, "a red cup", "home"), (1, "a cup on a desk", "home"), (2, "two dogs", "park")]
    file = write_csv(tmp_path / "mine.csv", HEADER, *rows)
    library.load(file)
    library.store_text("mine:1", "added by hand", dataset="mine")
    assert library.predict("mine", run="parsed").parsed == 4
    write_csv(file, HEADER, (1, "a blue cup", ""), (2, "two dogs", "park"))
    library.load(file)
    assert {text.content for text in library.texts()} == {"a blue cup", "two dogs", "added by hand"}
    assert not list(library.documents(fields={"album": "home"}))
    report = library.predict("mine", run="parsed")
    assert (report.parsed, report.kept) == (1, 2)
    graphs = [format_graph(graph) for graph in library.document("mine:1").graphs]
    assert "( cup , is , blue )" in graphs and "( cup , is , red )" not in graphs


def test_another_file_of_the_same_name_does_not_overwrite_the_first(library, tmp_path):
    library.load(write_csv(tmp_path / "2023/captions.csv", HEADER, (1, "snow", "")))
    other = write_csv(tmp_path / "2024/captions.csv", HEADER, (1, "sand", ""))
    with pytest.raises(ScenebaseError, match="--dataset"):
        library.load(other)
    library.load(other, dataset="later")
    assert [text.content for text in library.texts()] == ["snow", "sand"]


def test_a_truncated_file_names_its_place_and_changes_nothing(library, tmp_path):
    library.load(*PHOTOS, dataset="examples")
    before = everything(library)
    library.store.engine.batch_size = 500
    whole = write_scene_graphs(tmp_path / "whole.json", 300).read_bytes()
    (tmp_path / "cut.json").write_bytes(whole[:-200])
    (tmp_path / "cut.json.gz").write_bytes(gzip.compress(whole)[:-200])
    (tmp_path / "foreign.pdf").write_bytes(b"%PDF-1.7\n\x00\xff")
    for name, place in [("cut.json", "300"), ("cut.json.gz", ""), ("foreign.pdf", "format")]:
        with pytest.raises(InputError, match=f"{name}.*{place}"):
            library.load(tmp_path / "whole.json", tmp_path / name)
    assert everything(library) == before


def test_skip_bad_loads_the_rest_and_keeps_what_the_bad_row_had(library, tmp_path):
    header = ("id", "text", "graph")
    file = write_csv(tmp_path / "a.csv", header, (1, "sky", "( sky )"), (1, "sea", "( sea )"))
    library.load(file)
    write_csv(file, header, (1, "sky", "( sky )"), (1, "sea", "( sea"), (2, "sun", "( sun )"))
    [skipped] = library.load(file, skip_bad=True).skipped
    assert "line 3" in skipped
    assert [text.content for text in library.texts()] == ["sky", "sea", "sun"]


def test_pictures_can_be_followed_after_a_move(library, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "old")
    library.load(tmp_path / "old/captions.csv")
    (tmp_path / "old").rename(tmp_path / "new")
    with pytest.raises(NotFound):
        library.reroot(tmp_path / "ol", tmp_path / "new")
    assert library.reroot(tmp_path / "old", tmp_path / "new") == 5
    assert library.document("captions:cat").pictures[0].path == str(tmp_path / "new/photos/cat.jpg")


def test_a_backup_moves_a_store_between_engines(library, tmp_path):
    with scenebase.open(tmp_path / "first") as first:
        first.load(EXAMPLES, write_scene_graphs(tmp_path / "graphs.json", 20))
        first.predict("examples", run="parsed")
        first.score("parsed")
        first.backup(tmp_path / "all.jsonl.gz")
        with pytest.raises(ScenebaseError, match="--replace"):
            first.backup(tmp_path / "all.jsonl.gz")
        library.restore(tmp_path / "all.jsonl.gz")
        assert everything(library) == everything(first)
        assert (library.datasets(), library.runs()) == (first.datasets(), first.runs())
        assert library.score("parsed").f1 == pytest.approx(first.score("parsed").f1)
    with pytest.raises(ScenebaseError, match="not empty"):
        library.restore(tmp_path / "all.jsonl.gz")


def test_an_export_holds_only_the_selection(library, tmp_path):
    header = ("id", "text", "graph", "split")
    rows = [
        (1, "sky", "( sky )", "train"),
        (1, "sea", "( sea )", "dev"),
        (2, "sun", "( sun )", "train"),
    ]
    library.load(write_csv(tmp_path / "a.csv", header, *rows))
    library.predict("a", run="r", parser=lambda text: f"( {text} , is , big )")
    library.export(tmp_path / "gold", format="graph-lines", dataset="a", split="train")
    library.export(tmp_path / "run", format="graph-lines", run="r", split="dev")
    assert (tmp_path / "gold").read_text() == "( sky )\n( sun )\n"
    assert (tmp_path / "run").read_text() == "( sea , is , big )\n"
