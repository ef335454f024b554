"""Files that share ids: what joins, what is refused, and what a reload changes."""

import json
import shutil

import pytest

import scenebase
from scenebase import ScenebaseError, format_graph
from scenebase.library.ownership import ledger
from tests.loaders.helpers import photo, put, scene, thing
from tests.samples import everything

FACTUAL = "image_id,region_id,caption,scene_graph\n1,7,a dog,( {} )\n"


def texts(library):
    found = {}
    for text in library.texts():
        found.setdefault(text.document, []).append(text.content)
    return {key: sorted(contents) for key, contents in found.items()}


def sentence(*words):
    return "".join(f"1\t{word}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for word in words)


def imagefolder(folder, **captions):
    for width, (split, caption) in enumerate(captions.items(), 10):
        photo(folder / split / "0.jpg", (width, 10))
        put(folder / split / "metadata.jsonl", {"file_name": "0.jpg", "text": caption})
    return folder


def coco(name, caption):
    images = [{"id": 42, "file_name": name}]
    return {"images": images, "annotations": [{"id": 1, "image_id": 42, "caption": caption}]}


def forget_files(library):
    """Make the store like one of format 1, which does not know which file stored what."""
    with library.store.write() as work:
        for source in work.view().sources():
            work.delete_lookups(source.name, ledger.PREFIX)


@pytest.fixture
def embedded(tmp_path):
    with scenebase.open(tmp_path / "store") as library:
        yield library


def recipe(step):
    return {"id": "soup", "steps": [step], "nodes": [], "arcs": []}


def boxes(label):
    return {"id": 1, "objects": [{"label": label}]}


CONTRADICTIONS = {
    "pictures": ("a.csv", "id,image\n1,a.jpg\n", "b.csv", "id,image\n1,b.jpg\n"),
    "splits": ("train.csv", "id,text\n1,snow\n", "val.csv", "id,text\n1,sand\n"),
    "fields": ("a.csv", "id,text,year\n1,x,2023\n", "b.csv", "id,text,year\n1,x,2024\n"),
    "graphs": ("a.csv", "id,graph\n1,( dog )\n", "b.csv", "id,graph\n1,( cat )\n"),
    "rows without ids": ("a.csv", "prompt\na fox\n", "b.csv", "prompt\nan owl\n"),
    "gold": ("dev.csv", FACTUAL.format("dog"), "predicted.csv", FACTUAL.format("cat")),
    "treebanks": ("a/train.conllu", sentence("dog"), "b/train.conllu", sentence("cat")),
    "graph lines": ("a/train.txt", "( dog )\n", "b/train.txt", "( cat )\n"),
    "recipes": ("a.json", [recipe("Boil.")], "b.json", [recipe("Fry.")]),
    "detections": ("a.jsonl", boxes("dog"), "b.jsonl", boxes("cat")),
    "scene graphs": (
        "a.json",
        [scene(1)],
        "b.json",
        [scene(1) | {"objects": [thing(5, "cat")], "relationships": []}],
    ),
    "coco layouts": ("a.json", coco("a.jpg", "a pier"), "b.json", coco("b.jpg", "a tram")),
}


@pytest.mark.parametrize("kind", CONTRADICTIONS)
def test_a_file_replaces_what_another_stored_only_on_request(embedded, tmp_path, kind):
    names, contents = CONTRADICTIONS[kind][::2], CONTRADICTIONS[kind][1::2]
    first, second = (put(tmp_path / n, c) for n, c in zip(names, contents, strict=True))
    if kind not in ("treebanks", "coco layouts"):  # In one load, these are kept apart.
        with pytest.raises(ScenebaseError, match=f"{names[1]}.*{names[0]}"):
            embedded.load(first, second, dataset="d", replace=True)
    embedded.load(first, dataset="d")
    before = everything(embedded)
    with pytest.raises(ScenebaseError, match=f"{names[1]}.*{names[0]}.*--replace"):
        embedded.load(second, dataset="d")
    assert everything(embedded) == before
    embedded.load(second, dataset="d", replace=True)
    replaced = everything(embedded)
    embedded.delete_dataset("d")
    embedded.load(second, dataset="d")
    for documents, _ in (replaced, alone := everything(embedded)):
        for text in (text for each in documents.values() for text in each.texts):
            text.origin = None
    assert replaced == alone != before


def test_files_join_and_each_reload_changes_only_its_own(library, tmp_path):
    first = put(tmp_path / "a/captions.csv", "id,text,album\n1,snow,alps\n1,white,\n2,ice,\n")
    second = put(tmp_path / "b/captions.csv", "id,text,album\n1,sand,\n1,white,\n")
    with pytest.raises(ScenebaseError, match="b/captions.csv.*a/captions.csv.*--dataset captions"):
        library.load(first, second)
    library.load(first, second, dataset="captions")
    library.load(second)
    assert library.document("captions:1").fields == {"album": "alps"}
    report = library.load(put(first, "id,text\n1,sleet\n"))
    assert texts(library) == {"captions:1": ["sand", "sleet", "white"], "captions:2": ["ice"]}
    assert report.missing == {"captions": 1} and not library.document("captions:1").fields
    assert not library.load(first, prune=True).missing
    assert [each.key for each in library.documents()] == ["captions:1"]


def test_the_command_reports_and_prunes(cli, tmp_path):
    file = put(tmp_path / "mine.csv", "key,words\n1,snow\n2,ice\n3,hail\n")
    assert "Its columns: key, words" in cli("load", file, fails=True).output
    command = "load", file, "--column", "id=Key", "--column", "text=words"
    cli(*command)
    put(file, "key,words\n1,snow\n")
    assert "2 documents of mine are no longer in the files" in cli("load", file).output
    assert json.loads(cli(*command, "--prune", "--json").stdout)["counts"]["documents removed"] == 2


def test_pruning_spares_what_people_and_other_datasets_added(library, tmp_path):
    file = put(tmp_path / "mine.csv", "id,text\n1,snow\n2,ice\n3,hail\n4,fog\n5,rain\n")
    library.load(file)
    library.predict("mine", run="r", parser=lambda text: "( weather )")
    library.store_text("mine:2", "by hand", dataset="mine")
    library.store_text("mine:3", "elsewhere", dataset="other")
    ref = library.document("mine:4").texts[0].ref
    library.annotate("mine:4", "( fog )", annotator="ann", text=ref)
    put(file, "id,text\n1,snow\n,broken\n")
    assert "nothing was pruned" in library.load(file, prune=True, skip_bad=True).notes["prune"]
    assert len(texts(library)) == 5
    library.load(put(file, "id,text\n1,snow\n"), prune=True)
    assert texts(library) == {"mine:1": ["snow"], "mine:2": ["by hand"], "mine:3": ["elsewhere"]}
    assert len(library.annotations("mine:4")) == 1
    assert "mine:5" not in [each.key for each in library.documents()]


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.txt", lambda *words: "".join(f"( {word} )\n" for word in words)),
        ("t.conllu", sentence),
        ("d.json", lambda *words: [{"caption": w, "scene_graph": f"( {w} )"} for w in words]),
    ],
)
def test_a_file_without_ids_is_replaced_whole(embedded, tmp_path, name, content, recorded):
    embedded.load(put(tmp_path / name, content("a", "b", "c")))
    if not recorded:
        forget_files(embedded)
    embedded.load(put(tmp_path / name, content("a", "c")))
    assert [graph.nodes[0].name for graph in embedded.graphs()] == ["a", "c"]
    assert embedded.info()["documents"] == 2


def test_a_picture_keeps_its_key_when_a_namesake_arrives(library, tmp_path):
    library.load(imagefolder(tmp_path / "set", train="a goat"))
    library.load(imagefolder(tmp_path / "set", train="a goat", test="a tram"))
    assert texts(library) == {"set:0.jpg": ["a goat"], "set:test/0.jpg": ["a tram"]}
    library.load(
        put(tmp_path / "set/test/metadata.jsonl", '{"file_name": "0.jpg", "text": "a bus"}'),
        dataset="set",
    )
    assert texts(library) == {"set:0.jpg": ["a goat"], "set:test/0.jpg": ["a bus"]}


def test_folders_with_the_same_names_load_together_but_not_over_each_other(embedded, tmp_path):
    paths = [photo(tmp_path / f"p/{year}/1.jpg", (year, 9)) for year in (2020, 2021)]
    embedded.load(paths[0].parent, dataset="p")
    with pytest.raises(ScenebaseError, match="2021/1.jpg.*2020/1.jpg.*folder that holds both"):
        embedded.load(paths[1].parent, dataset="p")
    embedded.load(tmp_path / "p")
    found = {each.key: each.pictures[0].width for each in embedded.documents()}
    assert found == {"p:1": 2020, "p:2021/1": 2021}
    paths[0].unlink()
    assert embedded.load(tmp_path / "p").missing == {"p": 1}
    embedded.load(tmp_path / "p", prune=True)
    assert [each.key for each in embedded.documents()] == ["p:2021/1"]


def test_a_private_collection_in_cocos_layout_is_not_coco(embedded, tmp_path):
    embedded.load(put(tmp_path / "a.json", coco("COCO_val2014_000000000042.jpg", "a puppy")))
    embedded.load(put(tmp_path / "b.json", coco("harbour.jpg", "a ferry")), dataset="mine")
    assert texts(embedded) == {"coco:42": ["a puppy"], "mine:42": ["a ferry"]}


def test_a_moved_file_is_known_by_what_it_still_says(embedded, tmp_path):
    embedded.load(put(tmp_path / "old/mine.csv", "id,text\n1,snow\n2,ice\n"))
    shutil.rmtree(tmp_path / "old")
    with pytest.raises(ScenebaseError, match="too little in common.*--replace"):
        embedded.load(put(tmp_path / "other/mine.csv", "id,text\n1,sand\n2,dune\n"))
    moved = put(tmp_path / "new/mine.csv", "id,text\n1,snow\n2,frost\n")
    embedded.load(moved)
    embedded.load(put(moved, "id,text\n1,sleet\n2,frost\n"))
    assert texts(embedded) == {"mine:1": ["sleet"], "mine:2": ["frost"]}


def test_a_tables_date_prevails_over_the_cameras(embedded, tmp_path):
    from PIL import Image

    exif = Image.Exif()
    exif[306] = "2020:01:02 03:04:05"
    photo(tmp_path / "p/dog.jpg", exif=exif)
    embedded.load(tmp_path / "p")
    embedded.load(put(tmp_path / "dates.csv", "id,text,date\ndog,a dog,1999\n"), dataset="p")
    embedded.load(tmp_path / "p")
    assert embedded.document("p:dog").fields == {"date": "1999"}


def test_a_small_copy_of_a_corpus_photo_leaves_the_size_of_its_boxes(embedded, tmp_path):
    size = "<annotation><size><width>500</width><height>375</height></size></annotation>"
    photo(tmp_path / "kaggle/Images/1234567_0123456789.jpg")
    put(tmp_path / "kaggle/captions.txt", "image,caption\n1234567_0123456789.jpg,A dog .\n")
    embedded.load(put(tmp_path / "1234567.xml", size))
    embedded.load(tmp_path / "kaggle")
    (picture,) = embedded.document("flickr:1234567").pictures
    assert picture.width == 500 and picture.path


def test_a_store_without_ledgers_is_reloaded_by_the_same_rule(library, tmp_path):
    gold = put(tmp_path / "dev.csv", FACTUAL.format("dog"))
    own = put(tmp_path / "mine.csv", "id,text\n1,snow\n2,ice\n")
    library.load(gold, own)
    library.store_text("mine:3", "by hand", dataset="mine")
    forget_files(library)
    with pytest.raises(ScenebaseError, match="predicted.csv.*dev.csv.*--run"):
        library.load(put(tmp_path / "predicted.csv", FACTUAL.format("cat")))
    library.load(put(gold, FACTUAL.format("puppy")))
    assert [format_graph(graph) for graph in library.graphs()] == ["( puppy )"]
    assert library.load(put(own, "id,text\n1,sleet\n")).missing == {"mine": 1}
    library.load(own, prune=True)
    assert texts(library) == {"vg:1": ["a dog"], "mine:1": ["sleet"], "mine:3": ["by hand"]}


def test_a_backup_remembers_the_files_and_overwrites_nothing(library, tmp_path):
    file = put(tmp_path / "mine.csv", "id,graph\n1,( dog )\nsecret,( cat )\n")
    with scenebase.open(tmp_path / "first") as first:
        first.load(file)
        first.delete_documents("mine:secret")
        first.backup(backup := tmp_path / "backup.jsonl")
    assert "secret" not in backup.read_text()
    library.restore(backup)
    library.load(put(file, "id,graph\n1,( puppy )\n"))
    with pytest.raises(ScenebaseError, match="backup.jsonl.*mine.csv.*--replace"):
        library.load(backup)


def test_frames_and_arrow_tables_load_like_files(embedded):
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    columns = {"id": [1, 2], "Caption": ["snow", "ice"], "year": [2023, None]}
    frames = {"a": pd.DataFrame(columns).set_index("id"), "b": pl.DataFrame(columns)}
    for name, frame in (frames | {"c": pa.table(columns)}).items():
        embedded.load(frame, dataset=name)
        found = [(d.id, d.texts[0].content, d.fields) for d in embedded.documents(name)]
        assert found == [("1", "snow", {"year": 2023}), ("2", "ice", {})]
    embedded.load(pa.table({"id": [1, 2], "text": ["snow", "frost"]}), dataset="c")
    embedded.load(pa.table({"id": [3], "text": ["hail"]}), dataset="c")
    assert [text.content for text in embedded.texts("c")] == ["snow", "frost", "hail"]
    with pytest.raises(ScenebaseError, match="too little in common"):
        embedded.load(pa.table({"id": [1, 2], "text": ["sand", "dune"]}), dataset="c")
    embedded.load(pa.table({"id": [1], "graph": ["( snow )"]}), dataset="c", run="r")
    assert len(list(embedded.graphs(run="r"))) == 1
    for wrong, message in ((frames["b"], "dataset="), ({"id": [1]}, "A dict cannot")):
        with pytest.raises(ScenebaseError, match=message):
            embedded.load(wrong)


def test_another_dataset_does_not_hide_that_a_corpus_key_is_taken(embedded, tmp_path):
    def image(width):
        return [{"image_id": 1, "url": "", "width": width, "height": 600}]

    for name, first, same, other in [
        ("a", [recipe("Boil the leek.")], [recipe("Boil the leek .")], [recipe("Fry an egg.")]),
        ("b", image(800), image(801), image(600)),
    ]:
        embedded.load(put(tmp_path / f"{name}.json", first))
        embedded.load(put(tmp_path / f"{name}-same.json", same), dataset="same")
        with pytest.raises(ScenebaseError, match=f"other.json.*{name}.json.*another id"):
            embedded.load(put(tmp_path / "other.json", other), dataset="mine")


def test_photos_of_one_folder_can_be_loaded_one_by_one(embedded, tmp_path):
    for name in ("a", "b"):
        embedded.load(photo(tmp_path / f"trip/{name}.jpg"))
    embedded.load(tmp_path / "trip")
    assert [each.key for each in embedded.documents()] == ["trip:a", "trip:b"]


def test_a_contradiction_is_found_however_far_apart_its_rows_are(embedded, tmp_path):
    rows = "id,graph\n" + "".join(f"{number},( dog )\n" for number in range(1100))
    first = put(tmp_path / "a.csv", rows)
    with pytest.raises(ScenebaseError, match="d:3 is also in .*a.csv"):
        embedded.load(
            first, put(tmp_path / "b.csv", "id,graph\n2,( dog )\n3,( cat )\n"), dataset="d"
        )


def test_a_store_inside_the_loaded_folder_is_not_loaded(tmp_path):
    photo(tmp_path / "trip" / "a.jpg", (10, 10))
    photo(tmp_path / "upload.jpg", (20, 10))
    with scenebase.open(tmp_path / "trip" / "scenebase-data") as library:
        library.add_picture(tmp_path / "upload.jpg", dataset="uploads")
        report = library.load(tmp_path / "trip")
        assert [each.key for each in library.documents("trip")] == ["trip:a"]
        assert not report.ignored


def test_loading_only_a_folders_table_again_keeps_the_sidecars_captions(library, tmp_path):
    folder = tmp_path / "trip"
    photo(folder / "a.jpg", (10, 10))
    put(folder / "a.txt", "a dog")
    put(folder / "captions.csv", "image,caption\na.jpg,a cat\n")
    library.load(folder)
    put(folder / "captions.csv", "image,caption\na.jpg,a cow\n")
    library.load(folder / "captions.csv", dataset="trip")
    assert texts(library) == {"trip:a.jpg": ["a cow", "a dog"]}
