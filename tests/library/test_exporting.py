"""Annotations, which point at the texts of other datasets, in the corpora's formats."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

import scenebase
from scenebase import NotFound, ScenebaseError
from scenebase.schema import Edge
from tests.loaders.helpers import load, only, photo, put, triples
from tests.loaders.test_captions import CONLL

STEPS = ["Slice the leek.", "Wait.", "Boil it."]
RECIPE = {
    "id": "soup",
    "steps": STEPS,
    "nodes": [
        {"id": 1, "tag": "Ac", "step": 1, "start": 0, "end": 5},
        {"id": 2, "tag": "Ac", "step": 3, "start": 0, "end": 4},
    ],
    "arcs": [],
}
UNIVERSAL = """1|saw|_|VERB|_|_|0|root|_|_
2|men|_|NOUN|_|_|1|obj|_|_
3|with|_|ADP|_|_|4|case|_|_
4|hats|_|NOUN|_|_|1|obl|1:obl|_

""".replace("|", "\t")


def annotate(library, key, annotator, *edges):
    graph = library.document(key).graphs[0]
    kept = [edge for edge in graph.edges if edge.label != "attachment"]
    library.annotate(key, replace(graph, edges=[*kept, *edges]), annotator=annotator)


def test_an_annotated_recipe_is_written_with_the_words_it_was_made_on(library, tmp_path):
    file = put(tmp_path / "soup.json", [RECIPE])
    library.load(file)
    annotate(library, "recipe:soup", "ann", Edge(0, "t", 1))
    annotate(library, "recipe:soup", "bob")
    with pytest.raises(ScenebaseError, match="ann and bob.*--annotator"):
        library.export(tmp_path / "both", format="flow-conllu", dataset="annotations")
    with pytest.raises(NotFound, match="It has: ann, bob"):
        library.export(tmp_path / "none", annotator="cy")
    library.export(tmp_path / "both.json", format="r-fg-bb", dataset="annotations")
    assert [graph.author for graph in only(tmp_path / "both.json").graphs] == ["ann", "bob"]
    for state in ("present", "earlier"):
        for format in ("r-fg-bb", "list-flow", "flow-conllu"):
            target = tmp_path / state / format
            assert library.export(target, format=format, annotator="ann") == 1
            written = only(target)
            assert triples(written.graphs[0]) == [("slice", "t", "boil")]
            assert "".join(t.content for t in written.texts).replace(" ", "") == (
                "".join(STEPS).replace(" ", "")
            )
        library.load(put(file, [RECIPE | {"steps": ["Grate the root.", *STEPS[1:]]}]))


def test_a_chosen_governor_is_written_for_its_own_caption(tmp_path):
    with scenebase.open(tmp_path / "store") as library:
        library.load(put(tmp_path / "12_3.conll", CONLL), put(tmp_path / "ud.conllu", UNIVERSAL))
        annotate(library, "flickr:12", "ann", Edge(5, "attachment", 4, extra={"gold": True}))
        annotate(library, "ud:ud-1", "bob", Edge(2, "attachment", 1, extra={"gold": True}))
        library.export(tmp_path / "pp", format="pp-flickr", annotator="ann")
        library.export(tmp_path / "all.conllu", dataset="annotations")
        library.export(tmp_path / "dump.jsonl", dataset="annotations")
    assert (tmp_path / "pp/12/12_3.conll").read_text() == CONLL
    first, second = (each.graphs[0] for each in load(tmp_path / "all.conllu")[0].values())
    assert ("in front of", "NMOD", "waits") in triples(first)
    assert {("hats", "nmod", "men"), ("with", "case", "hats")} < set(triples(second))
    with scenebase.open(tmp_path / "other") as other:
        other.load(tmp_path / "dump.jsonl")
        assert [each.annotator for each in other.annotations()] == ["ann", "bob"]


def test_a_backup_holds_the_pictures_that_came_out_of_archives(library, tmp_path):
    photo(tmp_path / "trip/a.jpg")
    archive = shutil.make_archive(tmp_path / "trip", "zip", tmp_path / "trip")
    with scenebase.open(tmp_path / "first") as first:
        first.load(archive)
        first.backup(tmp_path / "all.jsonl.gz")
    shutil.rmtree(tmp_path / "first")
    library.restore(tmp_path / "all.jsonl.gz")
    library.load(archive)
    (picture,) = library.document("trip:a").pictures
    assert Path(picture.path).read_bytes() == (tmp_path / "trip/a.jpg").read_bytes()
