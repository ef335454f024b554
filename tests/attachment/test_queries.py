import json
from xml.etree import ElementTree

import pytest

import scenebase
from scenebase.schema import ScenebaseError
from tests.attachment.corpus import TREES, conll

embedded_only = pytest.mark.parametrize("location", ["embedded"], indirect=True)


def found(library, **conditions):
    return [
        (each.graph.document, each.preposition.word) for each in library.attachments(**conditions)
    ]


def test_a_corpus_and_a_run_are_filtered_and_counted(library, corpus):
    library.load(corpus / "trees")
    assert found(library, entity_type="clothing") == []
    library.load(corpus / "entities")
    assert found(library, entity_type="Clothing") == [("flickr:2", "in")]
    assert found(library, preposition="In  front of") == [("flickr:2", "in front of")]
    assert found(library, governor_kind="noun") == [("flickr:2", "in")]
    assert found(library, differing=True) == [("flickr:1", "into")]
    assert found(library, documents=["flickr:3"]) == [("flickr:3", "in")]
    assert found(library, language="fr") == []
    first, *_, total = library.attachment_table("pp-flickr")
    assert (first.preposition, first.count, first.verb_share, first.mean_distance) == (
        "in",
        2,
        0.5,
        1,
    )
    assert (total.count, total.accuracy, total.nearest_accuracy) == (4, 0.75, 0.75)

    library.predict("pp-flickr", run="ours", parser="attachment")
    total = library.attachment_table(run="ours")[-1]
    assert (total.checked, total.accuracy, total.corpus_accuracy) == (4, 1, 0.75)
    (hat,) = library.attachments(run="ours", entity_type="clothing")
    assert [hat.governor.boxes[0].x, hat.object.boxes[0].x] == [10, 20]


@embedded_only
def test_slips_in_a_filter_are_errors(library, corpus):
    library.load(corpus / "trees")
    for slip in ({"entity_type": "hats"}, {"governor_kind": "v"}, {"run": "x"}, {"split": "dev"}):
        with pytest.raises(ScenebaseError, match="no "):
            library.attachments(**slip)


@embedded_only
def test_a_run_that_differs_is_drawn_with_both_arcs(library, corpus):
    library.load(corpus / "trees")
    library.predict(
        "pp-flickr", run="low", parser=lambda text: scenebase.attach(text, fixed={3: 1}).graph
    )
    (wrong,) = library.attachments(run="low", differing=True)
    assert (wrong.governor.word, wrong.gold.word, wrong.correct) == ("dog", "runs", False)
    arcs = {
        arc.get("class"): arc.get("data-object")
        for arc in ElementTree.fromstring(wrong.svg()).findall(".//*[@data-subject='3']")
    }
    assert arcs == {"edge chosen wrong": "1", "edge gold": "2"}
    assert "style" not in wrong.svg()


@embedded_only
def test_graphql_pages_counts_and_resolves(library, graphql, corpus):
    library.load(corpus / "trees", corpus / "entities")
    query = """query($after: String) {
      attachments(filter: {dataset: "pp-flickr"}, first: 1, after: $after) {
        totalCount pageInfo { endCursor }
        nodes { document { key } text { content } correct svg object { types boxes { width } } } }
      attachmentTable(filter: {governorKind: "verb"}) { preposition count accuracy } }"""
    first = graphql(query)
    assert first["attachments"]["totalCount"] == 4
    assert first["attachments"]["nodes"][0]["correct"] is False
    assert first["attachmentTable"][-1] == {"preposition": None, "count": 3, "accuracy": 2 / 3}
    after = first["attachments"]["pageInfo"]["endCursor"]
    (second,) = graphql(query, {"after": after})["attachments"]["nodes"]
    assert (second["document"]["key"], second["object"]["types"]) == ("flickr:2", ["clothing"])
    resolved = graphql(
        """{ attach(text: "a dog runs in a park", fixed: [{dependent: 3, head: 1}]) {
          svg graph { nodeCount } attachments { document { key } governor { word }
            candidates { word { word } } } } }"""
    )["attach"]["attachments"][0]
    assert resolved["governor"]["word"] == "dog"
    assert resolved["candidates"][0]["word"]["word"] == "runs"


@embedded_only
def test_the_command_line_from_load_to_export(cli, corpus, tmp_path):
    assert "in[3] park -> runs[2]" in cli("attach", "a dog runs in a park").stdout
    assert "-> dog[1]" in cli("attach", "a dog runs in a park", "--fix", "3=1").stdout
    assert "8=2" in cli("attach", "a dog", "--fix", "dog", fails=True).stderr
    cli("load", corpus / "trees", corpus / "entities")
    assert "-> ball[4], gold throws[2]" in cli("attachments", "--differing").stdout
    cli("predict", "--dataset", "pp-flickr", "--parser", "attachment", "--run", "ours")
    assert json.loads(cli("score", "--run", "ours", "--json").stdout)["accuracy"] == 1
    assert len(cli("attachments", "--run", "ours", "--json").stdout.splitlines()) == 4
    assert "(all)" in cli("attachments", "--run", "ours", "--table").stdout
    assert cli("attachments", "--run", "ours", "--svg").stdout.startswith("<svg")
    ablation = json.loads(cli("ablate", "--dataset", "pp-flickr", "--json").stdout)
    assert (ablation["attachments"], ablation["with_mentions"]) == (4, 2)
    assert {"types", "geometry"} < ablation["accuracy"].keys() and ablation["accuracy"]["text"] == 1
    cli("export", tmp_path / "out", "--run", "ours", "--format", "pp-flickr")
    into = (tmp_path / "out/1/1_1.conll").read_text().splitlines()[5].split("\t")
    assert (into[1], into[6], into[9]) == ("into", "3", "3")


@embedded_only
def test_bad_corpus_files_name_the_line(cli, corpus):
    (corpus / "trees/1/1_1.conll").write_text(conll(TREES["1_1"].replace("NMOD/3", "NMOD/30")))
    assert "line 6" in cli("load", corpus / "trees", fails=True).stderr
    (corpus / "multi30k/raw/val.fr").write_text("Un homme.\n")
    assert "line 2" in cli("load", corpus / "multi30k", fails=True).stderr
