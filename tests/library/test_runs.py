import networkx
import numpy
import pytest

import scenebase
from scenebase import Graph, InputError, Node, NotFound, ScenebaseError, format_graph
from tests.samples import everything, write_csv
from tests.shared_data import DATA, needs_data

HEADER = ("id", "text", "graph")
GOLD = [(1, "a red cup", "( cup , is , red )"), (1, "a desk", "( desk )"), (2, "sky", "( sky )")]


@pytest.fixture
def gold(library, tmp_path):
    library.load(write_csv(tmp_path / "gold.csv", HEADER, *GOLD))
    return library


def predictions(library, run):
    texts = {text.key: text.content for text in library.texts()}
    return {texts[f"{g.document}#{g.text}"]: format_graph(g) for g in library.graphs(run=run)}


@needs_data
def test_the_shipped_parser_reaches_its_figure_on_factual_dev(library):
    library.load(DATA / "factual/factual_sg/dev.csv")
    report = library.predict("factual", split="dev", run="ours", conventions="factual")
    assert report.parsed == 1000
    assert library.score("ours", profile="exact").f1 >= 0.89


def test_a_function_may_return_any_form_of_graph(gold):
    plain = networkx.DiGraph([("cup", "desk", {"label": "on"})])
    forms = {
        "a red cup": "( cup )",
        "a desk": plain,
        "sky": Graph([Node(["sky"], score=numpy.float32(1))]),
    }
    gold.predict("gold", run="mine", parser=forms.get)
    assert predictions(gold, "mine") == {
        "a red cup": "( cup )",
        "a desk": "( cup , on , desk )",
        "sky": "( sky )",
    }


def test_a_failing_function_leaves_no_run(gold):
    before = everything(gold)
    with pytest.raises(ScenebaseError, match="a red cup.*Expected a graph"):
        gold.predict("gold", run="mine", parser=len)
    assert everything(gold) == before and not gold.unfinished_runs()


def test_a_run_is_only_replaced_on_request_and_never_replaces_a_dataset(gold):
    gold.predict("gold", run="mine", parser=lambda text: "( one )")
    with pytest.raises(ScenebaseError, match="--replace"):
        gold.predict("gold", run="mine", parser=lambda text: "( two )")
    with pytest.raises(ScenebaseError, match="name of a dataset"):
        gold.predict("gold", run="gold", parser=lambda text: "( two )", replace=True)
    gold.predict("gold", run="mine", parser=lambda text: "( two )", replace=True)
    assert set(predictions(gold, "mine").values()) == {"( two )"}


def test_slips_in_names_are_answered_with_the_right_ones(gold):
    with pytest.raises(NotFound, match="The store has: gold"):
        gold.predict("golf", run="r")
    with pytest.raises(NotFound, match="no split 'dev'"):
        gold.predict("gold", run="r", split="dev")


def test_a_file_of_predictions_meets_its_texts_in_any_order(gold, tmp_path):
    rows = [(2, "", "( sky )"), (1, "A desk ", "( table )"), (1, "a red cup", "( cup , is , red )")]
    file = write_csv(tmp_path / "theirs.csv", HEADER, *rows)
    before = list(gold.graphs("gold"))
    gold.load(file, dataset="gold", run="theirs")
    assert list(gold.graphs("gold")) == before and gold.info()["texts"] == 3
    assert gold.score("theirs", profile="exact").f1 == pytest.approx(2 / 3)
    write_csv(file, HEADER, *rows[:2])
    gold.load(file, dataset="gold", run="theirs")
    assert predictions(gold, "theirs") == {"sky": "( sky )", "a desk": "( table )"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((9, "sky", "( a )"), "no document"),
        ((2, "sea", "( a )"), "no text"),
        ((1, "", "( a )"), "2 texts"),
    ],
)
def test_a_prediction_that_fits_nothing_is_an_error(tmp_path, row, message):
    with scenebase.open(tmp_path / "store") as library:
        library.load(write_csv(tmp_path / "gold.csv", HEADER, *GOLD))
        with pytest.raises(InputError, match=f"theirs.csv, id {row[0]}.*{message}"):
            library.load(write_csv(tmp_path / "theirs.csv", HEADER, row), run="theirs")
        assert not library.runs()


def test_graphs_without_ids_follow_the_rows_of_the_corpus(library, tmp_path):
    rows = [(1, 10, "one", "( one )"), (2, 20, "two", "( two )"), (1, 30, "three", "( three )")]
    header = ("image_id", "region_id", "caption", "scene_graph")
    library.load(write_csv(tmp_path / "dev.csv", header, *rows))
    (tmp_path / "lines.txt").write_text("( one )\n( two )\n")
    with pytest.raises(InputError, match="2 graphs without ids, for 3 texts"):
        library.load(tmp_path / "lines.txt", run="lines")
    (tmp_path / "lines.txt").write_text("( one )\n( two )\n( three )\n")
    library.load(tmp_path / "lines.txt", run="lines")
    assert library.score("lines").f1 == 1


def test_deleting_takes_only_what_was_named(gold):
    alone = everything(gold)
    gold.store_text("gold:2", "shared", dataset="other")
    gold.store_text("other:1", "own", dataset="other")
    gold.predict("other", run="r", parser=lambda text: "( a )")
    with pytest.raises(ScenebaseError, match="has runs"):
        gold.delete_dataset("other")
    with pytest.raises(NotFound):
        gold.delete_run("gold")
    gold.delete_dataset("other", with_runs=True)
    assert everything(gold) == alone
