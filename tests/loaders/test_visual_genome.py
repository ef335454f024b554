"""Visual Genome's layouts, and the merging of its separate files."""

import json
import re
from functools import reduce
from itertools import permutations

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.loaders import read, write
from scenebase.schema import Attribute, Edge, Graph, InputError, Lookup, Node
from scenebase.schema.merging import merge_graphs, split_parts
from tests.loaders.helpers import load, only, photo, put, rewritten, scene, thing, triples


def separate_files(folder):
    on = {"relationship_id": 7, "predicate": "on", "synsets": []}
    ends = {"subject": thing(1, "guy"), "object": thing(3, "road")}
    records = {
        "objects": [thing(1, "man"), thing(2, "hat", merged_object_ids=[20])],
        "attributes": [thing(20, "cap", attributes=["red"]), thing(1, "man")],
        "relationships": [on | ends],
    }
    return [put(folder / f"{k}.json", [{"image_id": 5, k: v}]) for k, v in records.items()]


def test_separate_files_make_one_graph_in_any_order(tmp_path):
    files = separate_files(tmp_path)
    (graph,) = only(*files).graphs
    assert [node.name for node in graph.nodes] == ["man", "hat", "road"]
    assert graph.nodes[1].attributes == [Attribute("red")]
    assert triples(graph) == [("man", "on", "road")]
    for order in permutations(files):
        assert only(*order).graphs == [graph]
        assert reduce(merge_graphs, [only(file).graphs[0] for file in order]) == graph


def test_of_two_versions_v1_4_counts_in_any_order(tmp_path):
    versions = {"a.json": thing(1, "new", merged_object_ids=[]), "b.json": thing(1, "old")}
    files = [put(tmp_path / n, [{"image_id": 5, "objects": [o]}]) for n, o in versions.items()]
    for order in permutations(files):
        documents, report = load(*order)
        assert documents["vg:5"].graphs[0].nodes[0].name == "new"
        assert report.counts["records replaced by another version of their file"] == 1


def test_a_newer_file_replaces_only_its_own_part(tmp_path):
    (graph,) = only(*separate_files(tmp_path)).graphs
    newer = [{"image_id": 5, "attributes": [thing(1, "man", attributes=["old"])]}]
    merged = merge_graphs(graph, only(put(tmp_path / "new.json", newer)).graphs[0])
    assert [node.attributes for node in merged.nodes] == [[Attribute("old")], [], []]
    assert triples(merged) == triples(graph)


@st.composite
def parts(draw, name):
    words = st.lists(st.sampled_from(["a", "b", "c"]), max_size=2)
    ids = st.none() | st.integers(1, 5)
    extra = st.just({}) | st.fixed_dictionaries({"merged_object_ids": st.lists(st.integers(1, 5))})
    attributes = words.map(lambda names: list(map(Attribute, names)))
    node = st.builds(Node, words, ids, words, attributes=attributes, extra=extra)
    nodes = draw(st.lists(node, min_size=1, max_size=4))
    end = st.integers(0, len(nodes) - 1)
    edges = draw(st.lists(st.builds(Edge, end, st.sampled_from("xy"), end, ids), max_size=3))
    return Graph(nodes, edges, parts=[name])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.tuples(*map(parts, ["objects", "attributes", "relationships"])))
def test_merging_is_order_free_repeatable_and_loses_nothing(graphs):
    def stored(graph):
        return msgspec.json.decode(msgspec.json.encode(graph), type=Graph)

    merged = stored(reduce(merge_graphs, graphs))
    for order in permutations(graphs):
        assert stored(reduce(lambda a, b: merge_graphs(stored(a), b), order)) == merged
        assert stored(merge_graphs(merged, order[0])) == merged
    assert split_parts(merged) == list(graphs)


def test_a_dangling_endpoint_is_a_nameless_node_and_is_written_back(tmp_path):
    record = scene(1)
    record["relationships"][0]["object_id"] = 77
    documents, report = load(put(tmp_path / "graphs.json", [record]))
    assert documents["vg:1"].graphs[0].nodes[2] == Node(id=77)
    assert report.counts["dangling endpoints, kept as nameless nodes"] == 1
    write("visual-genome", documents.values(), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [record]


@pytest.mark.parametrize("place", [0, 1])
def test_a_record_without_an_image_id_is_an_error(tmp_path, place):
    records = [scene(1), scene(2)]
    del records[place]["image_id"]
    with pytest.raises(InputError, match=f"record {place + 1}: the record has no image_id"):
        load(put(tmp_path / "graphs.json", records))


def test_both_paragraph_layouts_give_the_same_document(tmp_path):
    url = "https://example.org/VG_100K/4.jpg"
    official = [{"url": url, "image_id": 4, "paragraph": "A dog. It runs."}]
    coco = {
        "images": [{"id": 4, "url": url, "file_name": "4.jpg"}],
        "annotations": [{"id": 1, "image_id": 4, "caption": "A dog. It runs."}],
    }
    document = only(put(tmp_path / "a.json", official))
    assert document == only(put(tmp_path / "b.json", coco))
    assert (document.key, document.texts[0].kind) == ("vg:4", "paragraph")
    assert list(document.datasets) == ["paragraphs"]


def test_coco_captions_meet_their_photos(tmp_path):
    name = "COCO_val2014_000000000042.jpg"
    captions = [{"id": id, "image_id": 42, "caption": f"Dog {id}"} for id in (8, 9)]
    images = [{"id": 42, "file_name": name, "width": 40, "height": 30}]
    put(tmp_path / "captions_val2014.json", {"annotations": captions, "images": images})
    photo(tmp_path / "val2014" / name)
    document = only(tmp_path)
    assert (document.key, [text.id for text in document.texts]) == ("coco:42", ["8", "9"])
    assert document.pictures[-1].path.endswith(name)


def test_split_lists_come_first_and_make_no_documents(tmp_path):
    graphs, listed = put(tmp_path / "a.json", [scene(1)]), put(tmp_path / "val_split.json", [1, 2])
    lookup, document = read([graphs, listed])
    assert lookup == Lookup("paragraphs", "splits", {"vg:1": "val", "vg:2": "val"})
    with pytest.raises(InputError, match="which split"):
        load(put(tmp_path / "ids.json", [1, 2]))


def test_graphs_without_ids_or_boxes_can_be_written(tmp_path):
    rows = 'id,text,graph\nx,a man on a bike,"( man , on , bike )"\n'
    documents, _ = load(put(tmp_path / "mine.csv", rows))
    (again,) = rewritten("visual-genome", documents, tmp_path / "out.json").values()
    assert triples(again.graphs[0]) == [("man", "on", "bike")]
    assert again.text_of(again.graphs[0]).content == "a man on a bike"


def test_whole_numbers_may_be_written_as_decimals(tmp_path):
    recipe = {"id": 7, "steps": ["Stir."], "nodes": [{"id": 1, "step": 1, "end": 4}], "arcs": []}
    for record in (scene(4), recipe):
        decimals = re.sub(r": (\d+)", r": \1.0", json.dumps([record]))
        assert only(put(tmp_path / "a.json", decimals)) == only(put(tmp_path / "b.json", [record]))
