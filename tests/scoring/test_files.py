"""Files, which need no store."""

import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from scenebase import score
from scenebase.cli import main
from scenebase.schema import ScenebaseError
from tests.shared_data import DATA, needs_data

REGIONS = "image_id,region_id,caption,scene_graph\n7,70,a cat,( cat )\n7,71,a dog,( dog )\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scored(predicted, *gold, **options):
    names = [f"gold{number}.txt" for number in range(len(gold))]
    for name, content in zip(["predicted.txt", *names], [predicted, *gold], strict=True):
        Path(name).write_bytes(content.encode())
    return score("predicted.txt", names, **options)


def command(*options, code=0):
    result = CliRunner().invoke(main, ["score", *options], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output if code else result.stdout


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ("( a )\n\n( x )\n", "( a )\n( b )\n( c )\n", {"1": 1, "2": 0, "3": 0}),
        ("\ufeff(A)\r\n(b)\r\n\r\n", "( a )\n( b )", {"1": 1, "2": 1}),
        (
            "id,graph\nb,( b )\na,( x )\n",
            "id;graph\na;( a )\nb;( b )\nc;( c )\n",
            {"a": 0, "b": 1, "c": 0},
        ),
        ("( a )\n\n( x )\n\n", "( a )\n\n( b )\n\n", {"1": 1, "3": 0}),
        ("id,graph\nCOCO_val2014_000000000042.jpg,( a )\n", "id,graph\n42,( a )\n", {"42": 1}),
        ('{"id": 1, "graph": "( a )"}\n', "id,text,graph\n1,an a,( a )\n", {"1": 1}),
        ("id,text,graph\n1,an a .,( a )\n", "id,text,graph\n1,an a,( a )\n", {"1": 1}),
        ("id,graph\n1,( a )\n", "id,graph\n1,( a )\n1,( b )\n1,( c )\n", {"1": 0.5}),
        ("id,text,graph\n1,a,( a )\n", "id,graph\n1,( a )\n2,( b )\n", {"1": 1, "2": 0}),
        ("( cat )\n( cow )\n", REGIONS, {"1": 1, "2": 0}),
        ("id,graph\n71,( dog )\n", REGIONS, {"70": 0, "71": 1}),
        ("id,text,graph\n7,a dog,( dog )\n", REGIONS, {"7#70": 0, "7#71": 1}),
        (REGIONS.replace("( cat )", "( cow )"), REGIONS, {"7#70": 0, "7#71": 1}),
    ],
)
def test_pairing(predicted, gold, expected):
    assert scored(predicted, gold).per_item() == pytest.approx(expected)


def test_each_gold_file_is_a_reference():
    assert scored("( a )\n", "( b )\n", "( a )\n", references="best").f1 == 1


def test_a_split_of_the_gold():
    gold = "id,graph,split\n1,( a ),dev\n2,( b ),train\n"
    assert scored("id,graph\n1,( a )\n", gold, split="dev").per_item() == {"1": 1}


@pytest.mark.parametrize(
    ("predicted", "gold", "message"),
    [
        ("( a )\n", "( a )\n( b )\n", "has 1 items and gold0.txt has 2"),
        ("( a )\n( b\n", "( a )\n( b )\n", "predicted.txt, line 2"),
        ("id,graph\n1,( a )\n", "id,graph\n2,( a )\n", "no item in common"),
        ("id,graph\n1,( a )\n1,( b )\n", "id,graph\n1,( a )\n", "2 predictions for 1"),
        ("( a )\n", "id,graph\n1,( a )\n1,( b )\n", "cannot be paired line by line"),
        ("id,text\n1,a cat\n", "id,graph\n1,( cat )\n", "say --captions"),
        ("a cat\n", "( cat )\n", "--captions"),
    ],
)
def test_what_cannot_be_paired_is_refused(predicted, gold, message):
    with pytest.raises(ScenebaseError, match=message):
        scored(predicted, gold)


def test_command_line_forms():
    scored("( a , =cmd , b )\n", "( a , on , b )\n")
    files = "predicted.txt", "gold0.txt"
    assert json.loads(command(*files, "--json"))["f1"] == pytest.approx(2 / 3)
    figures = {row["figure"]: row for row in csv.DictReader(command(*files, "--csv").splitlines())}
    assert float(figures["object_f1"]["low"]) == 1
    rows = csv.DictReader(command(*files, "--by", "predicate", "--csv").splitlines())
    assert [row["label"] for row in rows] == ["on", "'=cmd"]
    scored("( a , x;=3+3 , b )\n", "( a , on , b )\n")
    assert "x;'=3+3" in command(*files, "--by", "item", "--csv")
    compared = command(*files, "--by", "predicate", "--compare", "gold0.txt", "--csv")
    assert next(csv.DictReader(compared.splitlines()))["difference"] == "-1.0"
    assert "missed    ( a , on , b )" in command(*files, "--by", "item")
    assert "-33.33" in command(*files, "--compare", "gold0.txt")
    assert not Path("scenebase-data").exists()
    assert "Give --run" in command("predicted.txt", code=2)
    assert "no such file" in command("absent.txt", "gold0.txt", code=1)


@needs_data
@pytest.mark.parametrize(
    ("path", "figure"),
    [
        ("factual/factual_sg/dev.csv", "set_match"),
        ("visual-genome/visualsense", "set_match"),
        ("recipes/english-flow-graphs/dev.conllu", "edge_f1"),
    ],
)
def test_real_files_match_themselves(path, figure):
    result = score(DATA / path, DATA / path)
    assert result.f1 == result.figures[figure] == 1
    assert result.summary.items >= 30
