from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import scenebase
from benchmarks.attachment_projection import documents
from scenebase.drawing.tree import tree_svg
from scenebase.parsers.attachment.trees import ROOT
from scenebase.schema import ScenebaseError
from scenebase.scoring.pairing import score_graphs
from tests.attachment.test_trees import is_tree
from tests.shared_data import DATA, needs_data

BEACH = "a man throws a child into the air at a beach"


def heads_of(graph):
    arcs = {edge.subject: edge.object for edge in graph.edges if edge.label != "attachment"}
    return [arcs.get(word, ROOT) for word in range(len(graph.nodes))]


def test_a_preposition_comes_with_its_candidates_and_their_probabilities():
    _, at = scenebase.attach(BEACH).attachments
    assert (at.preposition.word, at.object.word, at.governor.word) == ("at", "beach", "throws")
    assert {each.word.word for each in at.candidates if each.projective} == {
        "child",
        "air",
        "throws",
    }
    assert sum(each.probability for each in at.candidates) == pytest.approx(1, abs=1e-3)
    assert at.ambiguous and at.probability == at.candidates[0].probability


def test_compounds_are_one_token_and_sentences_have_their_own_trees():
    text = "A woman in a red hat stands in front of a shop. She waits while a dog sleeps on a mat!"
    result = scenebase.attach(text)
    found = [(each.preposition.word, each.governor.word) for each in result.attachments]
    assert found == [("in", "woman"), ("in front of", "stands"), ("on", "sleeps")]
    assert heads_of(result.graph).count(ROOT) == 2
    assert all(text[n.spans[0].start : n.spans[0].end] == n.names[0] for n in result.graph.nodes)


@pytest.mark.parametrize("fixed", [{8: 7}, {8: 1, 5: 4}, {10: None}, {2: 8}])
def test_fixed_arcs_are_held_in_a_valid_tree(fixed):
    heads = heads_of(scenebase.attach(BEACH, fixed=fixed).graph)
    assert is_tree(heads)
    assert all(heads[word] == (ROOT if head is None else head) for word, head in fixed.items())


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({1: 40}, "out of range"),
        ({1: -1}, "out of range"),
        ({0: 1, 1: 0}, "cycle"),
        ({1: 1}, "cycle"),
        ({0: None, 1: None}, "second root"),
        ({0: 4}, "two sentences"),
    ],
)
def test_impossible_arcs_are_refused(fixed, message):
    with pytest.raises(ScenebaseError, match=message):
        scenebase.attach("Dogs run. Cats sleep.", fixed=fixed)


def test_a_parse_does_not_depend_on_the_other_texts(parser):
    texts = [BEACH, "a boy kicks a stone into the sea at a party", "", "Dogs."]
    assert parser.parse(texts) == [parser.parse([text])[0] for text in texts]


def test_a_very_long_sentence_is_parsed_in_parts(parser):
    (graph,) = parser.parse(["a dog in a park " * 50])
    assert (len(graph.nodes), heads_of(graph).count(ROOT)) == (250, 3)


_WORDS = st.sampled_from(["in", "dog", "runs", ".", '"', "<b>&", "next to", "\ud800"]) | st.text(
    max_size=4
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(_WORDS, max_size=12).map(" ".join))
def test_any_text_gives_trees_that_draw(parser, text):
    (graph,) = parser.parse([text])
    heads = heads_of(graph)
    assert is_tree([len(heads) if head == ROOT else head for head in heads] + [ROOT])
    drawn = ElementTree.fromstring(tree_svg(graph, text))
    assert len(drawn.findall(".//*[@data-node]")) == len(graph.nodes)


@needs_data
def test_stored_captions_are_resolved_without_their_gold(parser):
    stored = list(documents(DATA / "attachment/pp-flickr/conll-valid.tar.xz").values())[:400]
    gold = [graph for document in stored for graph in document.graphs]
    predicted = sum(parser.parse_documents(stored, "pp-flickr"), [])
    assert score_graphs(predicted, gold, "attachment").figures["accuracy"] > 0.91
    assert all(is_tree(heads_of(graph)) for graph in predicted)
    for document in stored:
        document.graphs = [
            replace(graph, edges=[edge for edge in graph.edges if edge.label != "attachment"])
            for graph in document.graphs
        ]
    assert sum(parser.parse_documents(stored[:80], "pp-flickr"), [])[:80] == predicted[:80]
