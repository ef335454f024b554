"""CHAIR, the words of what is invented, and the check of a caption against a picture's graph."""

import json

import pytest

import scenebase
from scenebase import check_caption, score, score_captions
from scenebase.schema import Attribute, Edge, Graph, LinkedBox, Node, ScenebaseError
from scenebase.scoring.classes import coco_classes, named_classes
from scenebase.vision.sight import LIKELIHOODS, Sight

INSTANCES = {
    "images": [{"id": id, "file_name": f"{id}.jpg", "width": 99, "height": 99} for id in (1, 2, 3)],
    "annotations": [
        {"id": 1, "image_id": 1, "category_id": 18, "bbox": [10, 10, 20, 20]},
        {"id": 2, "image_id": 1, "category_id": 63, "bbox": [0, 20, 60, 40]},
        {"id": 3, "image_id": 2, "category_id": 6, "bbox": [0, 0, 50, 50]},
        {"id": 4, "image_id": 2, "category_id": 18, "bbox": [70, 0, 9, 9]},
    ],
    "categories": [
        {"id": 18, "name": "dog"},
        {"id": 63, "name": "couch"},
        {"id": 6, "name": "bus"},
    ],
}
ANSWERS = {1: "A puppy on a sofa. A cat is under a lamp. The cat is black.", 2: "A red bus."}
FIGURES = {"chair_s": 1 / 2, "chair_i": 2 / 5, "object_recall": 3 / 4}


def boxes(*placed):
    return Graph([Node([name], boxes=[LinkedBox(x, 0, 10, 10)]) for name, x in placed])


def chair(predicted, gold, **options):
    return score(predicted, gold, profile="chair", **options)


@pytest.fixture
def files(tmp_path):
    answers, instances = tmp_path / "answers.jsonl", tmp_path / "instances.json"
    rows = [{"question_id": id, "prompt": "Describe", "text": text} for id, text in ANSWERS.items()]
    answers.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    instances.write_text(json.dumps(INSTANCES))
    return answers, instances


def test_chair_counts_mentions_of_cocos_classes(files):
    result = chair(*files)
    assert {name: result.figures[name] for name in result.leading} == pytest.approx(FIGURES)
    assert (result.summary.items, result.summary.missing) == (2, 1)
    (invention,) = result.items(worst_first=True)[0].inventions
    assert (invention.fact, invention.words) == (("cat",), ["cat", "cat"])
    assert [(row.label, row.invented) for row in result.breakdown("invented")] == [("cat", 2)]
    assert [item.id for item in result.items(by="invented", label="cat")] == ["1"]


def test_reference_captions_add_to_the_boxes(files, tmp_path):
    (tmp_path / "references.json").write_text('{"1": ["A kitten and a dog."], "2": ["A bus."]}')
    assert chair(files[0], [files[1], tmp_path / "references.json"]).figures["chair_s"] == 0


def test_every_interface_agrees(files, location, cli):
    answers, instances = files
    with scenebase.open(location) as library:
        library.load(instances, dataset="truth")
        library.load(answers, dataset="answers")
        library.predict("answers", run="model")
        results = [
            library.score("model", gold="truth", profile="chair").to_dict(),
            library.score_captions(ANSWERS, gold="truth", profile="chair").to_dict(),
        ]
    for arguments in (files, (answers, "--gold", "truth"), ("--run", "model", "--gold", "truth")):
        results.append(json.loads(cli("score", *arguments, "--profile", "chair", "--json").stdout))
    for result in results:
        assert {name: result[name] for name in FIGURES} == pytest.approx(FIGURES)


def test_graphql_marks_words_and_names_no_file(library, files, graphql):
    library.load(files[1], dataset="truth")
    library.load(files[0], dataset="answers")
    library.predict("answers", run="model")
    query = """query ($classes: String) {
      score(run: "model", gold: "truth", profile: "chair", classes: $classes) {
        figures { name value } items(worstFirst: true) { nodes { inventions { spans { start } } } }
    } }"""
    result = graphql(query)["score"]
    assert {"name": "chair_i", "value": 2 / 5} in result["figures"]
    assert result["items"]["nodes"][0]["inventions"] == [{"spans": [{"start": 21}, {"start": 46}]}]
    assert "no set of classes" in graphql(query, {"classes": str(files[0])}, errors=True)[0]


def test_a_run_is_scored_against_captions_that_have_no_graphs(library, files, tmp_path):
    (tmp_path / "people.csv").write_text("id,text\n1,A dog on a sofa.\n2,A red bus.\n2,A street.\n")
    library.load(tmp_path / "people.csv")
    library.load(files[0], dataset="answers")
    library.predict("answers", run="model")
    stored = library.score("model", gold="people")
    assert stored.figures == pytest.approx(library.score_captions(ANSWERS, gold="people").figures)
    assert "profile:caption" in stored.signature


def test_what_is_absent_or_written_is_no_hallucination():
    nodes = [Node(["dog"]), Node(["cats"], negated=True), Node(["Pizza"], tag="text")]
    assert chair(Graph(nodes, [Edge(0, "near", 1)]), boxes(("dog", 0))).figures["chair_s"] == 0


def test_attributes_and_relations_get_rates_where_the_gold_can_tell():
    said = "( dog , is , 3 ) , ( dog , is , brown ) , ( dog , left of , cat ) , ( cat , on , dog )"
    figures = chair(said, boxes(("dog", 0), ("dog", 12), ("cat", 80))).figures
    assert (figures["invented_attributes"], figures["invented_relations"]) == (1, 1 / 2)
    figures = chair(said, "( puppy , is , brown ) , ( cat , right of , puppy )").figures
    assert (figures["invented_attributes"], figures["invented_relations"]) == (1 / 2, 1 / 2)


def test_the_classes_fit_the_gold_unless_they_are_named(tmp_path):
    def invented(gold, **options):
        return chair("( cat ) , ( lamp ) , ( hammer )", gold, **options).items()[0].invented

    assert invented([boxes(("dog", 0))]) == [("cat",)]
    assert invented("( hammer )") == [("cat",), ("lamp",)]
    assert invented([boxes(("dog", 0))], classes=["lamp"]) == [("lamp",)]
    (tmp_path / "synonyms.txt").write_text("tool, hammer\r\ndog, cat\r\n")
    assert invented([boxes(("dog", 0))], classes=tmp_path / "synonyms.txt") == [("tool",)]
    tools = [boxes(("wrench", 0)), boxes(("hammer", 0))]
    assert chair(["( hammers ) , ( cat )", "( hammer )"], tools).figures["chair_i"] == 1 / 2
    with pytest.raises(ScenebaseError, match="chair profile"):
        score("( cat )", "( cat )", classes="all")


def test_a_pronoun_is_no_mention():
    result = score_captions("A cat sits on a bed. It is black.", "A bed.", profile="chair")
    assert result.figures["chair_i"] == 1 / 2


def test_words_count_as_their_class():
    classes = {
        "hot dog": "hot dog",
        "teddy bear": "teddy bear",
        "tennis player": "person",
        "pizza slice": "pizza",
        "toilet seat": "toilet",
        "seagull": "bird",
        "bus stop": "",
        "printer": "",
        "man": "person",
        "street sign": "",
    }
    assert {word: coco_classes().of(word) for word in classes} == classes
    own = named_classes(["aeroplane", "sofa", "poodle"])
    assert [own.of(word) for word in ("jet", "couch", "puppy")] == ["aeroplane", "sofa", ""]


def test_graphs_without_spans_still_point_at_words(tmp_path):
    row = 'id,text,graph\n1,Two men riding a red bike,"{}"\n'
    (tmp_path / "a.csv").write_text(row.format("( man , ride , bike ) , ( bike , is , red )"))
    (tmp_path / "b.csv").write_text(row.format("( bike )"))
    (item,) = score(tmp_path / "a.csv", tmp_path / "b.csv").items()
    assert item.invented_words == ["men", "red", "riding"]


def test_a_caption_is_checked_against_a_look_at_a_photo():
    def found(names, x, **parts):
        return Node(names, boxes=[LinkedBox(x, 0, 20, 20)], score=0.9, **parts)

    man = found(["man", "person"], 0, extra={LIKELIHOODS: {"man": 0.9}})
    graph = Graph([man, found(["dog"], 70, attributes=[Attribute("black")])])
    Sight(b"", "", 100, 100, {"cup": 0.4}).into(graph)
    caption = "A man is behind a white dog. Two dogs. A woman. A cup. A violin."
    verdicts = {fact.fact: fact.verdict for fact in check_caption(caption, graph).facts}
    assert verdicts == {
        **dict.fromkeys([("man",), ("dog",)], "seen"),
        **dict.fromkeys([("dog", "white"), ("dog", "2"), ("woman",)], "unseen"),
        **dict.fromkeys([("cup",), ("violin",), ("dog", "in front of", "man")], "unchecked"),
    }


def test_a_stored_picture_is_checked_alike_by_every_interface(library, files, graphql):
    library.load(files[1], dataset="truth")
    key = next(iter(library.documents("truth"))).key
    checked = library.check_caption("A dog. A horse.", key)
    assert [(fact.words, fact.verdict) for fact in checked.facts] == [
        (["dog"], "seen"),
        (["horse"], "unseen"),
    ]
    query = """query ($key: String!) { checkCaption(caption: "A dog. A horse.", document: $key) {
      seenShare source facts { boxes { x } }
    } }"""
    facts = [{"boxes": [{"x": 10}]}, {"boxes": []}]
    answer = {"seenShare": checked.seen_share, "source": "truth", "facts": facts}
    assert graphql(query, {"key": key}) == {"checkCaption": answer}
