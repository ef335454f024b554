"""`scenebase parse`, and model folders that are not what they should be."""

import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import scenebase
from scenebase import format_graph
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


def test_python_the_command_line_and_graphql_agree(graphql):
    text = "a guy lying on a bed"
    for conventions in ("descriptions", "factual"):
        notation = format_graph(scenebase.parse(text, conventions=conventions))
        assert run(text, "--to", "factual", "--conventions", conventions) == notation + "\n"
        asked = f'{{ parse(text: "{text}", conventions: "{conventions}") {{ notation }} }}'
        assert graphql(asked)["parse"]["notation"] == notation
    (refusal,) = graphql('{ parse(text: "Un chat dort sur le lit") { notation } }', errors=True)
    assert "not in English" in refusal


def test_a_run_names_its_conventions_and_counts_other_languages(library, tmp_path):
    (tmp_path / "c.csv").write_text("id,text\n1,a guy on a bed\n2,Un chat dort sur le lit\n")
    library.load(tmp_path / "c.csv")
    assert library.predict("c", run="parsed", conventions="factual").unread == 1
    assert library.snapshot().find_source("parsed").settings["signature"].endswith("+factual")
    assert list(map(format_graph, library.graphs(run="parsed"))) == ["( person , on , bed )"]


def test_lines_in_other_languages_are_counted():
    lines = "a cat\nEin Hund schläft auf dem Sofa\n"
    result = CliRunner().invoke(main, ["parse", "--input", "-", "--to", "factual"], input=lines)
    assert result.stdout == "( cat )\n\n" and "not English: 1" in result.stderr
    assert "not in English" in run("Ein Hund schläft auf dem Sofa", fails=True)


def test_a_model_of_the_earlier_network_is_explained(tmp_path):
    (tmp_path / "model.onnx").touch()
    (tmp_path / "labels.json").write_text('{"parser": "scene", "vocabulary": {}}')
    assert "`scenebase train` command again" in run("a dog", "--model", tmp_path, fails=True)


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
    assert sum(file.stat().st_size for file in (SHIPPED_MODELS / "scene").iterdir()) <= 40e6
