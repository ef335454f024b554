import json
import math

import pytest

from scenebase import Spice, parse_graph, score_captions
from scenebase.schema import ScenebaseError

REFERENCES = ["a red car on a street", "a red automobile"]


def test_captions_against_captions_or_a_graph():
    result = score_captions(["a red car", "a sleeping cat"], [REFERENCES, REFERENCES])
    assert list(result.per_item("precision").values()) == [1, 0]
    assert "profile:caption" in result.signature
    assert "parser:scene" in result.signature
    assert score_captions("a red car", parse_graph("( car , is , red )")).f1 == 1
    assert score_captions("a red car", "( car , is , red )").f1 == 1


def test_files_of_lines_and_of_coco_results(tmp_path):
    lines, gold, results, coco = (
        tmp_path / name for name in ("a.txt", "b.txt", "a.json", "b.json")
    )
    lines.write_text("a red car\n\n")
    gold.write_text("a red car\na dog\n")
    assert score_captions(lines, gold).per_item() == {"1": 1, "2": 0}
    results.write_text(json.dumps([{"image_id": 5, "caption": "a red car"}]))
    annotations = [{"id": at, "image_id": 5, "caption": text} for at, text in enumerate(REFERENCES)]
    coco.write_text(
        json.dumps({"images": [{"id": 5, "file_name": "5.jpg"}], "annotations": annotations})
    )
    assert score_captions(results, coco).f1 == score_captions("a red car", REFERENCES).f1
    with pytest.raises(ScenebaseError, match="one caption for each image"):
        score_captions(coco, results)


def test_spice_answers_as_pycocoevalcap_expects():
    scorer = Spice()
    mean, images = scorer.compute_score(
        {9: ["a dog"], 4: ["a red car"]}, {4: ["a red car"], 9: ["a cat"]}
    )
    assert (scorer.method(), mean) == ("SPICE", 0.5)
    assert images[0]["All"] == {"pr": 0, "re": 0, "f": 0, "tp": 0, "fp": 1, "fn": 1}
    assert images[1]["Attribute"]["f"] == 1
    assert math.isnan(images[1]["Relation"]["f"])
    with pytest.raises(ScenebaseError, match="exactly one caption"):
        scorer.compute_score({1: ["a dog"]}, {1: ["a dog", "a cat"]})
