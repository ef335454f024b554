import json
import subprocess
import sys

from tests import processes
from tests.samples import EXAMPLES


def test_the_main_job_from_the_command_line(cli, tmp_path):
    assert "Loaded into examples" in cli("load", EXAMPLES).stderr
    cli("predict", "--dataset", "examples", "--parser", "scene", "--run", "parsed")
    held = json.loads(cli("info", "--json").stdout)
    assert held["runs"]["parsed"]["graphs"] == 12
    assert {"documents", "texts", "graphs", "nodes", "edges"} <= held.keys()
    score = json.loads(cli("score", "--run", "parsed", "--json").stdout)
    assert 0.7 < score["f1"] <= 1 and score["signature"]
    found = json.loads(cli("search", "a red cup on a saucer", "--json", "-k", 2).stdout)
    assert found["hits"][0]["id"] == "coffee"
    cli("export", tmp_path / "parsed.txt", "--run", "parsed", "--format", "graph-lines")
    assert len((tmp_path / "parsed.txt").read_text().splitlines()) == 12
    assert json.loads(cli("delete", "--run", "parsed", "--json").stdout) == {"graphs removed": 12}
    assert "no run named 'parsed'" in cli("score", "--run", "parsed", fails=True).stderr


def test_a_slip_in_the_stores_name_makes_no_new_store(tmp_path):
    result = processes.run("search", "a dog", "--store", tmp_path / "typo")
    assert "There is no store" in result.stderr and not (tmp_path / "typo").exists()


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "ladybug", "neo4j", "strawberry", "onnxruntime", "faiss", "nltk", "torch"}
    code = "import sys, scenebase.cli; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "click" in imported and heavy.isdisjoint(imported.split())
