"""`scenebase parse`, and model folders that are not what they should be."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from scenebase.cli import main
from scenebase.parsers import SHIPPED_MODELS


def run(*arguments, fails=False, input=None):
    arguments = ["parse", *map(str, arguments)]
    result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result.stderr if fails else result.stdout


def test_summary_shows_what_notation_cannot():
    summary = run("a street with no cars")
    assert "cars[1] car.n.01 (negated)" in summary
    assert "street[0] --with--> cars[1]" in summary


def test_a_line_in_gives_a_line_out(tmp_path):
    file = tmp_path / "texts.txt"
    file.write_bytes("\ufeffa cat on a table\r\n\r\na dog".encode())
    assert run("--input", file, "--to", "factual") == "( cat , on , table )\n\n( dog )\n"


def test_json_from_standard_input():
    cat, nothing = map(json.loads, run("--input", "-", "--json", input="a cat\n\n").splitlines())
    assert cat["text"] == "a cat"
    assert cat["nodes"][0]["spans"] == [{"start": 2, "end": 5}]
    assert nothing == {"text": "", "nodes": [], "edges": []}


def test_bad_input_is_explained(tmp_path):
    file = tmp_path / "texts.txt"
    file.write_bytes(b"a dog\na caf\xe9\n")
    assert "texts.txt, line 2: is not UTF-8" in run("--input", file, fails=True)
    assert "either a TEXT" in run(fails=True)
    assert "scenebase train --parser multiset" in run("a dog", "--parser", "multiset", fails=True)
    assert "is not a model" in run("a dog", "--model", tmp_path, fails=True)
    shipped = ["--model", SHIPPED_MODELS / "scene", "--parser", "multiset"]
    assert "is a model for scene" in run("a dog", *shipped, fails=True)


@pytest.mark.parametrize("name", ["model.onnx", "labels.json", "tokenizer.json"])
def test_a_truncated_model_is_named(tmp_path, name):
    folder = shutil.copytree(SHIPPED_MODELS / "scene", tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:1000])
    assert name in run("a dog", "--model", folder, fails=True)


def test_parsing_needs_no_torch_and_no_store(tmp_path):
    program = "import scenebase, sys; scenebase.parse('a dog'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert {"torch", "transformers", "ladybug"}.isdisjoint(modules.split())
    assert not list(tmp_path.iterdir())


def test_the_shipped_model_is_small():
    assert sum(file.stat().st_size for file in (SHIPPED_MODELS / "scene").iterdir()) <= 25e6
