"""Detector output in its three forms."""

import pytest

from scenebase.schema import InputError, LinkedBox
from tests.loaders.helpers import load, only, photo, put, triples


@pytest.fixture
def benchmark_run(tmp_path):
    info = {
        "idx_to_files": ["/elsewhere/VG_100K/7.jpg"],
        "ind_to_classes": ["__background__", "man", "horse", "hat"],
        "ind_to_predicates": ["__background__", "riding", "near"],
    }
    prediction = {
        "bbox": [[100, 50, 300, 450], [0, 0, 9, 9], [0, 0, 500, 500]],
        "bbox_labels": [1, 3, 2],
        "bbox_scores": [0.9, 0.05, 0.8],
        "rel_pairs": [[0, 2], [0, 1], [2, 0]],
        "rel_labels": [1, 2, 2],
        "rel_scores": [0.7, 0.6, 0.01],
        "rel_all_scores": [[0.2, 0.7, 0.1]] * 3,
    }
    put(tmp_path / "custom_data_info.json", info)
    return put(tmp_path / "custom_prediction.json", {"0": prediction})


@pytest.mark.parametrize(("size", "scale"), [((400, 300), 0.5), ((500, 2000), 2)])
def test_benchmark_boxes_are_scaled_back(benchmark_run, size, scale):
    with pytest.raises(InputError, match="the size of 7.jpg is unknown"):
        load(benchmark_run)
    stored = only(benchmark_run, picture_size={"7": size}.get)
    assert stored.key == "vg:7"
    expected = LinkedBox(100 * scale, 50 * scale, 200 * scale, 400 * scale)
    assert stored.graphs[0].nodes[0].boxes == [expected]
    photo(benchmark_run.with_name("7.jpg"), size)
    assert only(benchmark_run).graphs == stored.graphs


def test_the_threshold_cuts_objects_and_relations_and_says_so(benchmark_run):
    photo(benchmark_run.with_name("7.jpg"))
    documents, report = load(benchmark_run.parent)
    assert triples(documents["vg:7"].graphs[0]) == [("man", "riding", "horse")]
    assert report.counts["relations under the threshold 0.1, left out"] == 2
    assert len(only(benchmark_run, threshold=0).graphs[0].edges) == 3


def test_sgbench_triplets_are_subject_object_predicate(tmp_path):
    boxes = [[0, 0, 5, 5], [1, 2, 4, 8]]
    image = {"id": "7", "bboxes": boxes, "categories": [0, 1], "triplets": [[1, 0, 0], [0, 1, 1]]}
    predictions = put(tmp_path / "run.json", {"version": 1, "images": [image]})
    with pytest.raises(InputError, match="nothing names them"):
        load(predictions)
    annotations = [{"bbox": box, "category_id": 0} for box in boxes]
    truth = {"data": [{"image_id": "7", "annotations": annotations, "relations": [[0, 1, 1]]}]}
    truth |= {"thing_classes": ["man"], "stuff_classes": ["sky"], "test_image_ids": ["7"]}
    gold = put(tmp_path / "gold.json", truth | {"predicate_classes": ["above", "under"]})
    (graph,) = only(predictions, gold, dataset="d").graphs
    assert triples(graph) == [("sky", "above", "man"), ("man", "under", "sky")]
    assert graph.nodes[1].boxes == [LinkedBox(1, 2, 3, 6)]
    assert only(gold).datasets == {"openpsg": "test"}
    assert triples(only(gold).graphs[0]) == [("man", "under", "man")]


def test_plain_detections_keep_weak_scores_unless_asked(tmp_path):
    objects = [{"label": "man", "box": [1, 2, 4, 8], "score": 0.9}, {"label": "hat", "score": 0.01}]
    relations = [{"subject": 0, "predicate": "has", "object": 1, "score": 0.5}]
    file = put(tmp_path / "run.jsonl", {"id": "vg:7", "objects": objects, "relations": relations})
    (graph,) = only(file).graphs
    assert (triples(graph), graph.edges[0].score) == ([("man", "has", "hat")], 0.5)
    assert graph.nodes[0].boxes == [LinkedBox(1, 2, 3, 6)]
    assert len(only(file, threshold=0.1).graphs[0].nodes) == 1
    with pytest.raises(InputError, match="line 1: a relation names an object beyond"):
        load(put(file, {"id": 7, "objects": objects[:1], "relations": relations}))
