"""The training set of paragraph and graph pairs."""

import json

import pytest

from scenebase.schema import ScenebaseError
from scenebase.store import Filter
from tests.loaders.helpers import put, scene, thing, triples


@pytest.fixture
def corpus(tmp_path):
    scenes = [scene(id) for id in range(1, 102)]
    scenes[0]["objects"].insert(0, thing(3, "yak", synsets=["yak.n.02"]))
    scenes[100] |= {"objects": scenes[100]["objects"][:1], "relationships": []}
    folder = tmp_path / "corpus"
    put(folder / "scene_graphs.json", scenes)
    put(folder / "object_synsets.json", {"bike": "bicycle.n.01"})
    paragraphs = [{"image_id": id, "paragraph": f"Man {id} rides."} for id in range(1, 104)]
    put(folder / "paragraphs_v1.json", paragraphs)
    return folder


def splits(library):
    graphs = library.store.snapshot().graphs(Filter(source="paragraph-pairs"))
    return {graph.document: graph.split for graph in graphs}


def test_pairs_are_joined_filtered_and_split(library, corpus, tmp_path):
    library.load(corpus)
    made = library.pairs()
    assert (made.pairs, made.object_synsets, made.relation_synsets) == (100, 2, 1)
    assert made.splits == {"train": 90, "val": 7, "test": 3}
    assert made.notes["objects with a rare synset, dropped"] == 1
    assert made.notes["graphs that are too small, dropped"] == 1
    (graph,) = library.store.snapshot().graphs(Filter(source=made.dataset, documents=["vg:1"]))
    assert [node.synsets for node in graph.nodes] == [["man.n.01"], ["bicycle.n.01"]]
    assert triples(graph) == [("man", "RIDING", "bike")]

    first = splits(library)
    library.pairs()
    assert splits(library) == first
    library.pairs(seed=1)
    assert splits(library) != first

    library.load(put(tmp_path / "train_split.json", [1, 2]), put(tmp_path / "val_split.json", [3]))
    assert library.pairs().split_by == "official"
    assert splits(library) == {"vg:1": "train", "vg:2": "train", "vg:3": "val"}


def test_pairs_never_replace_other_data(library, corpus):
    library.load(corpus)
    with pytest.raises(ScenebaseError, match="holds other data"):
        library.pairs(dataset="paragraphs")
    with pytest.raises(ScenebaseError, match="Lower --min-count"):
        library.pairs(min_count=1000)


def test_the_command_prints_statistics(cli, corpus):
    cli("load", corpus)
    assert "100  pairs" in cli("pairs").stdout
    assert json.loads(cli("pairs", "--min-count", 1, "--json").stdout)["object_synsets"] == 3
