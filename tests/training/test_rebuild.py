"""`train --rebuild`, on a toy stand-in for the folder of corpora."""

import json
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

import scenebase
from scenebase.cli import main
from scenebase.parsers import SHIPPED_MODELS
from scenebase.parsers.registry import SPECS, ShippedModel, resolve
from scenebase.training.settings import Settings
from tests.shared_data import DATA, needs_data


def rebuild(corpora, output, *options):
    arguments = ["train", "--rebuild", str(corpora), "--output", str(output), *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def toy_model(encoder, monkeypatch):
    options = {"encoder": encoder, "learning_rate": 2e-3, "hold_out": 20}
    rounds = [options | {"epochs": 25}, options | {"epochs": 0}]
    shipped = ShippedModel({"toy": ["toy.csv"]}, rounds)
    monkeypatch.setitem(SPECS, "scene", replace(SPECS["scene"], shipped=shipped))


def test_each_round_goes_on_from_the_last(toy_model, corpus, tmp_path):
    report = json.loads(rebuild(corpus, tmp_path, "--json").stdout)
    # The last round has no epochs, so all that it knows came from the first.
    assert report["scores"]["toy"]["exact tuple F1"] > 0.9
    assert not any(path.is_dir() for path in tmp_path.iterdir())
    for name in ("model.onnx", "labels.json", "tokenizer.json"):
        (tmp_path / "copied").mkdir(exist_ok=True)
        shutil.copy(tmp_path / name, tmp_path / "copied")
    assert scenebase.parse("a red cow near a bed", model=tmp_path / "copied").edges


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "which the scene model learns from"),
        (["--parser", "multiset"], "No multiset model ships"),
        (["--epochs", "1"], "has its own settings"),
    ],
)
def test_wrong_requests_are_explained(tmp_path, options, message):
    result = rebuild(tmp_path, tmp_path / "model", *options)
    assert result.exit_code != 0 and message in result.output


@pytest.mark.parametrize("name", SPECS)
def test_an_entry_names_code_that_exists(name):
    pytest.importorskip("torch")
    spec = SPECS[name]
    labelled = spec.shipped.labelled.values() if spec.shipped else ()
    for path in filter(None, (spec.parser, spec.task, spec.scores, spec.pretrained, *labelled)):
        assert callable(resolve(path))
    assert bool(spec.shipped) == (SHIPPED_MODELS / name).is_dir()


@needs_data
@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if spec.shipped])
def test_a_shipped_model_names_real_files_and_settings(name):
    shipped = SPECS[name].shipped
    for path in sum(shipped.datasets.values(), list(shipped.beside)):
        assert (DATA / path).exists()
    for options in shipped.rounds:
        assert options.keys() <= {*Settings.__struct_fields__, "hold_out", "datasets", "unlabelled"}
