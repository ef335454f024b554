"""Real training runs, from a store to a model folder that parses."""

import json

import pytest
from click.testing import CliRunner

import scenebase
from scenebase import ScenebaseError, format_graph
from scenebase.cli import main

TEXT = "a brown dog sitting on a bench"


@pytest.fixture(scope="module")
def store(corpus, tmp_path_factory):
    location = tmp_path_factory.mktemp("training") / "store"
    with scenebase.open(location) as library:
        library.load(corpus / "toy.csv")
        library.load(corpus / "scenes.csv")
    return location


@pytest.fixture(scope="module")
def job(store, encoder):
    def make(dataset, output, **options):
        with scenebase.open(store) as library:
            options = {"encoder": encoder, "learning_rate": 2e-3, "device": "cpu"} | options
            return library.training_job(dataset, output, **options)

    return make


@pytest.fixture(scope="module")
def trained(store, encoder, tmp_path_factory):
    output = tmp_path_factory.mktemp("scene") / "model"
    options = "--dataset toy --hold-out 20 --epochs 25 --learning-rate 0.002 --json"
    places = ["--store", store, "--encoder", encoder, "--output", output]
    result = CliRunner().invoke(
        main, ["train", *options.split(), *map(str, places)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return output, json.loads(result.stdout)


def test_the_command_writes_a_model_that_parses(trained):
    model, report = trained
    assert report["pairs"] == 172
    assert report["scores"]["toy"]["exact tuple F1"] > 0.95
    graph = scenebase.parse(TEXT, model=model)
    assert format_graph(graph) == "( dog , is , brown ) , ( dog , sit on , bench )"
    assert report["signature"] in (model / "README.md").read_text()
    assert not (model / "checkpoint.safetensors").exists()


def test_an_interrupted_run_ends_as_an_unbroken_one(job, tmp_path, monkeypatch, capsys):
    from scenebase.training import trainer

    unbroken = job("toy", tmp_path / "unbroken", epochs=2).run()

    def interrupt(items, *, label, unit):
        for item in items:
            yield item
            if label == "Epoch 2/2" and item == 1:
                raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(trainer, "progress", interrupt)
        job("toy", tmp_path / "broken", epochs=2).run()
    with pytest.raises(ScenebaseError, match="other data or settings"):
        job("toy", tmp_path / "broken", epochs=2, seed=1).run()
    assert job("toy", tmp_path / "broken", epochs=2).run().signature == unbroken.signature
    assert "Resuming in epoch 2, at batch 2" in capsys.readouterr().err
    assert job("toy", tmp_path / "other", epochs=2, seed=1).run().signature != unbroken.signature


def test_training_goes_on_from_a_model(job, trained, tmp_path):
    report = job("toy", tmp_path, start_from=trained[0], epochs=0, hold_out=20).run()
    assert report.scores == trained[1]["scores"]


def test_a_student_learns_from_a_teacher(job, trained, tmp_path):
    student = job(
        "toy", tmp_path, teacher=trained[0], unlabelled=["scenes"], epochs=20, hold_out=20
    )
    assert student.data.unlabelled
    assert {pair.text for pair in student.data.dev}.isdisjoint(student.data.unlabelled)
    assert student.run().scores["toy"]["exact tuple F1"] > 0.9


@pytest.mark.parametrize("head", ["presence", "counts"])
def test_multiset_predicts_what_is_not_mentioned(job, tmp_path, head, precision):
    job("scenes", tmp_path, parser="multiset", head=head, epochs=12, learning_rate=5e-3).run()
    graph, empty = scenebase.parse([TEXT, ""], parser="multiset", model=tmp_path)
    assert {node.synsets[0] for node in graph.nodes} == {"dog.n.01", "bench.n.01", "tree.n.01"}
    assert min(node.score for node in graph.nodes) > 0.8
    assert not any(node.spans for node in graph.nodes)
    assert not empty.nodes


def test_seq2graph_learns_edges_without_spans(job, tmp_path, precision):
    job("scenes", tmp_path, parser="seq2graph", epochs=4).run()
    texts = [TEXT, "", "two cats near a rock"]
    graph, empty, counted = scenebase.parse(texts, parser="seq2graph", model=tmp_path)
    assert [node.synsets for node in graph.nodes] == [["dog.n.01"], ["bench.n.01"]]
    assert [(edge.subject, edge.object) for edge in graph.edges] == [(0, 1)]
    assert min(each.score for each in (*graph.nodes, *graph.edges)) > 0.6
    assert not empty.nodes
    assert [node.name for node in counted.nodes] == ["cats", "cats", "rock"]
    with pytest.raises(ScenebaseError, match="4,000 words"):
        scenebase.parse("a dog. " * 1500, parser="seq2graph", model=tmp_path)


def test_nouns_are_matched_one_to_one_by_spelling_and_then_by_meaning():
    from scenebase.training.baselines.matching import match_names

    nouns, names = ["dog", "dog", "trees", "sofa", "cat"], ["sky", "couch", "tree", "dog"]
    distinct = ["dog", "trees", "tree", "cat", "sky", "sofa"]
    vectors = {name: [float(name == other) for other in distinct] for name in distinct}
    vectors["couch"] = vectors["sofa"]
    assert match_names(nouns, names, vectors) == {0: 3, 2: 2, 3: 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parser": "t5"}, "no parser 't5'"),
        ({"epochs": -1}, "epochs"),
        ({"epoch": 3}, "unknown field"),
        ({"hold_out": 1000}, "no text has a scene graph"),
        ({"unlabelled": ["scenes"]}, "--teacher"),
        ({"device": "abacus"}, "not usable"),
        ({"encoder": "/"}, "Could not load the encoder"),
    ],
)
def test_wrong_requests_are_explained(job, tmp_path, options, message):
    with pytest.raises(ScenebaseError, match=message):
        job("toy", tmp_path, **options).run()


def test_nothing_of_the_user_is_overwritten(job, trained, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(ScenebaseError, match="would overwrite"):
        job("toy", tmp_path, replace=True)
    with pytest.raises(ScenebaseError, match="--replace"):
        job("toy", trained[0])
