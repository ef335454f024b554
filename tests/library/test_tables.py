"""Graphs as tables and tensors, and runs from memory."""

import csv

import networkx as nx
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import scenebase
from scenebase import Attribute, Edge, Graph, LinkedBox, Node, Span
from tests.samples import PHOTOS, write_csv

ROWS = [
    ("id", "text", "graph", "split", "year", "note"),
    (
        "1",
        "a man rides a bike",
        "( man , ride , bike ) , ( bike , is , red )",
        "train",
        2016,
        "=1+1",
    ),
    ("2", "a dog, on a sofa", "( dog , on , sofa )", "train", 2019, 'a "b"; c'),
    ("3", "a cat", "( cat )", "dev", 2021, ""),
]
PLATE = Graph(
    [
        Node(["Plate"], 7, ["plate.n.04"], [LinkedBox(1, 2, 30, 40)], [Attribute("white")]),
        Node(["banana"], negated=True, spans=[Span(0, 1)]),
        Node(["table"], "t", score=0.5),
    ],
    [Edge(0, "with", 1), Edge(0, "ON", 2, id=3), Edge(0, "not under", 2)],
)


@pytest.fixture
def stocked(library, tmp_path):
    library.load(write_csv(tmp_path / "mine.csv", *ROWS))
    return library


def test_tables_follow_the_usual_filters(stocked):
    assert stocked.table("documents", "mine").select(["key", "split"]).to_pydict() == {
        "key": ["mine:1", "mine:2", "mine:3"],
        "split": ["train", "train", "dev"],
    }
    assert stocked.table("texts", split="dev").to_pandas()["content"].tolist() == ["a cat"]
    edges = pl.DataFrame(stocked.table("edges", "mine", fields={"year": 2019}))
    assert edges.select("subject", "label", "object").rows() == [("dog", "on", "sofa")]
    nodes = stocked.table("nodes", documents=["mine:1"]).select(["name", "attributes"])
    assert nodes.to_pydict() == {"name": ["man", "bike"], "attributes": [[], ["red"]]}
    assert stocked.table("boxes").shape == (0, 17)
    for name, filters in [("nodez", {}), ("nodes", {"split": "tarin"}), ("nodes", {"run": "no"})]:
        with pytest.raises(scenebase.ScenebaseError):
            stocked.table(name, **filters)


def test_what_is_negated_is_no_fact_in_any_interface(library, graphql):
    library.store_graph("a:1", PLATE, source="a")
    found = graphql("{ nodes { totalCount nodes { name } } edges { totalCount nodes { label } } }")
    assert library.table("nodes")["name"].to_pylist() == ["plate", "table"]
    assert found["nodes"] == {"totalCount": 2, "nodes": [{"name": "plate"}, {"name": "table"}]}
    assert library.table("edges")["label"].to_pylist() == ["on"]
    assert found["edges"] == {"totalCount": 1, "nodes": [{"label": "ON"}]}
    assert library.match("( plate , ?relation , ?x )").total == 1
    assert library.table("edges", negated=True)["negated"].to_pylist() == [True, False, True]
    [box] = library.table("boxes").to_pylist()
    assert [box[name] for name in ("name", "x", "y", "width", "height")] == ["plate", 1, 2, 30, 40]


@pytest.mark.parametrize("suffix", ["csv", "TSV", "parquet"])
def test_an_export_by_suffix_loads_again(stocked, tmp_path, suffix):
    stocked.export(file := tmp_path / f"out/mine.{suffix}", dataset="mine")
    with scenebase.open(tmp_path / "other") as other:
        other.load(file)
        assert other.table("captions") == stocked.table("captions")


def test_the_command_line_exports_the_same_tables(location, cli, tmp_path):
    cli("load", write_csv(tmp_path / "mine.csv", *ROWS))
    cli("export", tmp_path / "edges.parquet", "--table", "edges")
    cli("export", tmp_path / "documents.csv", "--table", "documents")
    cli("backup", tmp_path / "backup.csv")
    assert (
        "Name such a file" in cli("export", tmp_path / "a", "--table", "edges", fails=True).stderr
    )
    with scenebase.open(location) as library:
        assert pq.read_table(tmp_path / "edges.parquet") == library.table("edges")
    with (tmp_path / "documents.csv").open(newline="") as file:
        assert [row["note"] for row in csv.DictReader(file)][0] == "'=1+1"
    assert (tmp_path / "backup.csv").read_text().startswith("{")


def test_graphs_share_a_vocabulary_of_label_ids(tmp_path):
    other = scenebase.parse_graph("( cup , on , table ) , ( cup , is , white )")
    scenebase.Vocabulary.of([PLATE, PLATE, other], min_count=2).save(tmp_path / "labels.json")
    vocabulary = scenebase.Vocabulary.load(tmp_path / "labels.json")
    plate, cup = (scenebase.to_arrays(graph, vocabulary) for graph in (PLATE, other))
    assert [vocabulary.names[at] for at in plate["x"]] == ["plate", "table"]
    assert cup["x"].tolist() == [0, plate["x"][1]]
    assert plate["edge_index"].tolist() == [[0], [1]] and plate["position"].tolist() == [0, 2]
    assert plate["edge_type"].tolist() == cup["edge_type"].tolist() == [1]
    assert plate["boxes"][0].tolist() == [1, 2, 30, 40]
    empty = scenebase.to_tensors(Graph(), vocabulary)["edge_index"]
    assert (tuple(empty.shape), str(empty.dtype)) == ((2, 0), "torch.int64")


def test_a_flat_networkx_graph_goes_through_graphml(tmp_path):
    nx.write_graphml(scenebase.to_networkx(PLATE, flat=True), tmp_path / "plate.graphml")
    read = nx.read_graphml(tmp_path / "plate.graphml", force_multigraph=True)
    assert scenebase.from_networkx(read) == PLATE


def test_predictions_in_memory_are_a_run_that_can_be_scored(stocked, graphql):
    [text] = stocked.document("mine:3").texts
    given = {"mine:1": "( man , ride , bike ) , ( bike , is , red )", 2: "( dog , on , sofa )"}
    assert stocked.store_run("model", given, dataset="mine") == 2
    with pytest.raises(scenebase.ScenebaseError, match="already a run"):
        stocked.store_run("model", [(text, "( cat )")], dataset="mine")
    stocked.store_run("model", [(text, "( cat )")], dataset="mine", append=True)
    assert stocked.score("model").f1 == 1
    predictions = [
        {"of": graph.key.partition("#")[0], "notation": "( cat )"}
        for graph in stocked.graphs("mine")
    ]
    query = (
        'mutation($p: [Prediction!]!) { storeRun(name: "cats", dataset: "mine", predictions: $p) }'
    )
    assert graphql(query, {"p": predictions}) == {"storeRun": 3}
    assert stocked.score("cats").f1 == pytest.approx(1 / 3)
    for wrong in [
        {"mine:9": "( cat )"},
        {"mine:1#mine/x": "( cat )"},
        {"mine:1": 5},
        {},
        ["( a )"],
    ]:
        with pytest.raises(scenebase.ScenebaseError):
            stocked.store_run("wrong", wrong, dataset="mine")
    assert [run.name for run in stocked.runs()] == ["model", "cats"]


def test_a_run_from_memory_may_describe_whole_images(library):
    library.load(*PHOTOS, dataset="examples")
    whole = {g.document: g for g in library.graphs("examples") if g.text is None}
    library.store_run("detector", whole, dataset="examples")
    assert {graph.text for graph in library.graphs(run="detector")} == {None}
    assert library.score("detector", profile="sgdet").recall == 1


def test_results_become_data_frames(stocked):
    stocked.store_run("model", {"mine:1": "( man , ride , horse )"}, dataset="mine")
    score = stocked.score("model")
    for found, column, first in [
        (stocked.search("a dog on a sofa"), "key", "mine:2"),
        (stocked.match("( ?who , ride , ?what )"), "?what", "bike"),
        (score.breakdown("predicate"), "gold", 1),
        (score.items(), "missing", False),
    ]:
        assert pd.DataFrame(found)[column][0] == pl.DataFrame(found)[column][0] == first
        assert found.to_arrow()[column][0].as_py() == found.to_pandas()[column][0] == first
    assert score.to_pandas()["f1"].tolist() == list(score.per_item().values())


def test_jupyter_shows_pictures_and_keeps_text_as_text(library):
    library.load(*PHOTOS, dataset="examples")
    library.store_text("examples:cat", "<script>a cat</script> for $5 or $6", dataset="examples")
    library.store_run("model", {"examples:cat": PLATE}, dataset="examples")
    document, hits = library.document("examples:cat"), library.search("a cat")
    for html in (document._repr_html_(), hits._repr_html_()):
        assert "data:image/jpeg;base64," in html and "<script" not in html
    assert "&lt;script&gt;" in document._repr_html_() and "<svg" in document._repr_html_()
    assert "f1" in library.score("model")._repr_html_()
