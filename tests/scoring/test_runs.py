"""Stored runs, through Python, the command line and GraphQL."""

import csv
import json

import pytest

import scenebase
from scenebase.library.scoring import counting
from scenebase.schema import NotFound, NotReady
from scenebase.scoring.evaluation import Scorer
from scenebase.support.deadline import Deadline, DeadlineExceeded, within

GOLD = """id,text,graph,split
1,a red bike,"( bike , is , red )",dev
1,a man on a bike,"( man , on , bike )",dev
2,a cat on a sofa,"( cat , on , sofa )",dev
3,a dog,( dog ),train
"""
GUESSES = {
    "a red bike": "( bike , is , red )",
    "a man on a bike": "( man , ride , bike )",
    "a cat on a sofa": "( cat , on , couch )",
    "a dog": "( dog )",
}
F1 = (1 + 2 / 3 + 1 / 3 + 1) / 4


def load(library, folder, name, content, **options):
    (folder / name).write_text(content)
    library.load(folder / name, **options)


def fill(library, folder):
    load(library, folder, "gold.csv", GOLD)
    library.predict("gold", run="guess", parser=GUESSES.get)
    library.predict("gold", run="blank", parser=lambda text: "")


@pytest.fixture
def filled(library, tmp_path):
    fill(library, tmp_path)
    return library


def test_a_run_scores_as_its_graphs_do(filled):
    gold = [row["graph"] for row in csv.DictReader(GOLD.splitlines())]
    stored, direct = filled.score("guess"), scenebase.score(list(GUESSES.values()), gold)
    assert stored.f1 == pytest.approx(F1)
    assert (stored.figures, stored.intervals) == (direct.figures, direct.intervals)
    assert "parser:get" in stored.signature
    assert filled.score("guess", split="train").f1 == 1
    assert filled.score("guess", profile="synonym").f1 > F1


def test_kept_counts_answer_until_the_gold_changes(filled, tmp_path, monkeypatch):
    first = filled.score("guess")
    with monkeypatch.context() as patch:
        patch.delattr(Scorer, "matches")
        again = filled.score("guess")
        assert again.to_dict() == first.to_dict()
        assert (again.analysis, again.per_item()) == (first.analysis, first.per_item())
    assert again.items(worst_first=True) == first.items(worst_first=True)
    load(filled, tmp_path, "gold.csv", GOLD.replace(", sofa )", ", couch )"))
    assert filled.score("guess").f1 == pytest.approx((3 + 2 / 3) / 4)
    filled.predict("gold", run="guess", parser=lambda text: "( dog )", replace=True)
    assert filled.score("guess").f1 == 1 / 4


def test_missing_predictions_are_misses_within_the_split(filled, tmp_path):
    rows = 'id,text,graph\n1,a red bike,"( bike , is , red )"\n'
    load(filled, tmp_path, "mine.csv", rows, dataset="gold", run="mine")
    score = filled.score("mine")
    assert (score.summary.items, score.summary.missing) == (3, 2)
    assert score.f1 == pytest.approx(1 / 3)


def test_other_gold_by_equal_text_or_for_the_whole_document(filled, tmp_path):
    texts = 'id,text,graph\n2,A cat  on a sofa,"( cat , on , couch )"\n'
    load(filled, tmp_path, "second.csv", texts)
    score = filled.score("guess", gold="second")
    assert (score.f1, score.summary.items) == (1, 1)
    assert score.summary.notes == ["Predictions with no gold, left out: 3."]
    load(
        filled, tmp_path, "whole.csv", 'id,graph\n1,"( man , ride , bike ) , ( bike , is , red )"\n'
    )
    score = filled.score("guess", gold="whole")
    assert (score.precision, list(score.per_item("recall").values())) == (1, [2 / 4, 3 / 4])


def test_an_image_without_a_text_is_no_miss_for_a_parser(library, tmp_path):
    load(library, tmp_path, "photos.csv", "id,text,graph\n1,a dog,\n1,,( dog )\n2,,( cat )\n")
    library.predict("photos", run="guess", parser=GUESSES.get)
    assert list(library.score("guess").per_item().values()) == [1]


def test_wrong_names_are_explained(filled):
    for options, message in [
        ({"run": "nobody"}, "no run named"),
        ({"run": "gold"}, "no run named"),
        ({"run": "guess", "gold": "nothing"}, "named 'nothing'"),
        ({"run": "guess", "split": "test"}, "no split 'test'"),
        ({"run": "guess", "profile": "flow"}, "no flow graphs"),
    ]:
        with pytest.raises(NotFound, match=message):
            filled.score(**options)


def test_command_line(location, cli, tmp_path):
    with scenebase.open(location) as library:
        fill(library, tmp_path)
    answer = json.loads(cli("score", "--run", "guess", "--json").stdout)
    assert answer["f1"] == pytest.approx(F1)
    assert {"precision", "recall", "signature", "attribute_f1"} <= answer.keys()
    assert "75.00" in cli("score", "--run", "guess").stdout
    compared = json.loads(cli("score", "--run", "guess", "--compare", "blank", "--json").stdout)
    assert compared["comparison"][2]["difference"] == pytest.approx(F1)
    (tmp_path / "captions.csv").write_text("id,text\n2,a cat on a sofa\n")
    result = cli("score", tmp_path / "captions.csv", "--captions", "--gold", "gold", "--json")
    assert json.loads(result.stdout)["f1"] == pytest.approx(1 / 3)
    assert "counted as misses: 2 of 3" in result.stderr


DASHBOARD = """query ($after: String) { score(run: "guess") {
  f1 signature itemCount missing notes interval { low high } attributes { f1 }
  figures { name value interval { low } }
  breakdown(by: "predicate") { nodes { label gold recall } }
  confusions { nodes { part gold predicted count } }
  compare(run: "blank") { figure difference pValue interval { low } }
  items(worstFirst: true, first: 1, after: $after) {
    totalCount pageInfo { endCursor } nodes { text missed invented document { key } }
  }
} }"""


def test_graphql_dashboard(filled, graphql):
    score = graphql(DASHBOARD)["score"]
    assert score["interval"]["low"] < score["f1"] == pytest.approx(F1)
    assert score["attributes"] == {"f1": 1}
    assert score["breakdown"]["nodes"][0] == {"label": "on", "gold": 2, "recall": 0}
    assert {"part": "object", "gold": "sofa", "predicted": "couch", "count": 1} in score[
        "confusions"
    ]["nodes"]
    assert score["compare"][2]["difference"] == pytest.approx(F1)
    (worst,) = score["items"]["nodes"]
    assert (worst["missed"][0], worst["document"]) == (["sofa"], {"key": "gold:2"})
    next_page = graphql(DASHBOARD, {"after": score["items"]["pageInfo"]["endCursor"]})
    assert next_page["score"]["items"]["nodes"][0]["text"] == "a man on a bike"


def test_each_row_and_confusion_leads_to_its_items(filled, graphql):
    cat, man, bike = "a cat on a sofa", "a man on a bike", "a red bike"
    for which, expected in {
        'by: "predicate", label: "on"': [cat, man],
        'by: "predicate", label: "ride"': [man],
        'by: "synset", label: "sofa.n.01"': [cat],
        'by: "frequency", label: "2 to 4"': [cat, man, bike],
        'by: "length", label: "0 to 4"': [bike, "a dog"],
        'by: "object", label: "unicorn"': [],
        'confusion: {part: "predicate", gold: "on", predicted: "ride"}': [man],
    }.items():
        fields = f"items({which}, worstFirst: true) {{ totalCount nodes {{ text }} }}"
        items = graphql(f'{{ score(run: "guess") {{ {fields} }} }}')["score"]["items"]
        assert [item["text"] for item in items["nodes"]] == expected
        assert items["totalCount"] == len(expected)


def test_graphql_playground(graphql, tmp_path):
    answer = graphql("""{
      scoreGraphs(predicted: "( cat )", gold: [["( cat )", "( sofa )"]]) { recall relations { f1 } }
      scoreCaptions(captions: ["a red car"], gold: [["a red automobile"]]) { f1 }
    }""")
    assert answer == {"scoreGraphs": {"recall": 0.5, "relations": None}, "scoreCaptions": {"f1": 1}}
    query = "query ($graph: String!) { scoreGraphs(predicted: [$graph], gold: [[$graph]]) { f1 } }"
    (path := tmp_path / "graphs.txt").write_text("( cat )\n")
    assert "outside any fact" in graphql(query, {"graph": str(path)}, errors=True)[0]
    assert "graph_size" in graphql(query, {"graph": "( a ) , " * 20_000}, errors=True)[0]


def test_a_reader_scores_without_a_commit(filled):
    before = filled.snapshot().commit
    for name in ("man", "cat"):
        filled.score("guess", labels={"objects": [name], "predicates": []}, keep=False).items()
    assert filled.snapshot().commit == before


def test_a_count_stops_at_the_deadline_and_goes_on_from_there(filled, monkeypatch):
    with within(Deadline(0)), pytest.raises(DeadlineExceeded):
        scenebase.score("( a )", "( b )")
    monkeypatch.setattr(counting, "_FIRST_STEP", 2)
    monkeypatch.setattr(counting, "_SECONDS_TO_ANSWER", 10_000)
    with within(Deadline(1000)):
        with pytest.raises(NotReady, match="67% of the run guess"):
            filled.score("guess")
        assert filled.score("guess").f1 == pytest.approx(F1)


def test_training_data_in_a_score_is_noted(filled):
    assert "training data" in filled.score("guess").summary.notes[0]
    assert filled.score("guess", split="dev").summary.notes == []


def test_breakdowns_sort_and_compare(filled, graphql):
    guess, blank = filled.score("guess"), filled.score("blank")
    assert [row.label for row in guess.breakdown("object", "f1")][:2] == ["sofa", "couch"]
    assert [row.errors for row in guess.breakdown("predicate", "errors")] == [3, 1]
    first = guess.compare_breakdown(blank, "object", "errors")[0]
    assert (first.label, first.difference) == ("bike", 1)
    fields = 'compareBreakdown(run: "blank", by: "object", order: "errors") { nodes { label } }'
    answer = graphql(f'{{ score(run: "guess") {{ {fields} }} }}')["score"]["compareBreakdown"]
    assert answer["nodes"][0] == {"label": "bike"}
