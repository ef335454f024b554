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


CANDIDATES = {"7": "a goat on a hill", "8": "a red tram"}
SHAPES = {
    "by id": lambda rows: json.dumps(rows, indent=1),
    "lists by id": lambda rows: json.dumps({id: [text] for id, text in rows.items()}),
    "pycocoevalcap": lambda rows: json.dumps({id: [{"caption": t}] for id, t in rows.items()}),
    "by file name": lambda rows: json.dumps(
        {f"COCO_val2014_{id:0>12}.jpg": rows[id] for id in rows}
    ),
    "llava": lambda rows: (
        "\ufeff"
        + "".join(
            json.dumps({"question_id": float(id), "prompt": "Describe", "Text": text}) + "\r\n\r\n"
            for id, text in rows.items()
        )
    ),
    "image ids before counters": lambda rows: json.dumps(
        [{"id": at, "image_id": id, "response": rows[id]} for at, id in enumerate(rows)]
    ),
    "a list": lambda rows: json.dumps(list(rows.values())),
    "a table": lambda rows: "id;caption\n" + "".join(f"{id};{t}\n" for id, t in rows.items()),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_file_serves_on_either_side(shape, tmp_path):
    shaped, plain = tmp_path / "shaped", tmp_path / "plain.json"
    shaped.write_bytes(SHAPES[shape](CANDIDATES).encode())
    plain.write_text(json.dumps(CANDIDATES | {"8": "a sofa"}))
    for sides in ((shaped, plain), (plain, shaped)):
        assert list(score_captions(*sides).per_item().values()) == [1, 0]


def test_spices_input_holds_both_sides(tmp_path):
    rows = [{"image_id": 1, "test": "a goat", "refs": ["a goat", "a hill"]}]
    (path := tmp_path / "input.json").write_text(json.dumps(rows))
    assert score_captions(path).recall == score_captions(path, path).recall == 1 / 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"image_id": 7, "words": "a"}]', "record 1: it has no caption, only image_id, words"),
        ('{"7": 3}', "key '7': a caption is not a string"),
        ('{"7": "a", "8": "b', "line 1"),
        ('{"test/7.jpg": "a"}', "no id in common"),
    ],
)
def test_a_bad_file_of_captions_is_explained(content, message, tmp_path):
    (tmp_path / "a.json").write_text(content)
    (tmp_path / "b.json").write_text('{"train/7.jpg": "a goat"}')
    with pytest.raises(ScenebaseError, match=message):
        score_captions(tmp_path / "a.json", tmp_path / "b.json")


def test_nothing_against_nothing_is_no_perfect_item(tmp_path):
    (tmp_path / "a.txt").write_text("a car\na cat\n\n")
    (tmp_path / "b.txt").write_text("a car\na sofa\n\n")
    assert score_captions(tmp_path / "a.txt", tmp_path / "b.txt").f1 == 1 / 2
    assert score_captions("...", "!").f1 == 0


def test_long_references_are_scored_softly():
    assert "profile:soft|" in score_captions("a car", "A red car is on a street. " * 5).signature
