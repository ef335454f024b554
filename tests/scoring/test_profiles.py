import pytest
from hypothesis import given
from hypothesis import strategies as st
from networkx import Graph as Network
from networkx import max_weight_matching

from scenebase import score
from scenebase.lexicon.wordnet import synsets_of
from scenebase.schema import Edge, Graph, Node, ScenebaseError
from tests.scoring.graphs import quick

RIDER = "( man , ride , bike ) , ( bike , is , red )"


def test_figures_by_kind():
    result = score("( Man , ride , bike ) , ( bike , is , blue ) , ( sky )", RIDER)
    assert (result.precision, result.recall) == (3 / 5, 3 / 4)
    assert result.figures["object_precision"] == 2 / 3
    assert result.figures["attribute_f1"] == result.figures["set_match"] == 0
    assert result.figures["relation_f1"] == 1
    (item,) = result.items()
    assert item.matched == [("bike",), ("man",), ("man", "ride", "bike")]
    assert (item.missed, item.invented) == ([("bike", "red")], [("sky",), ("bike", "blue")])


def test_micro_pools_tuples_and_macro_averages_items():
    predicted, gold = [RIDER, "( cat )"], [RIDER, "( dog )"]
    assert score(predicted, gold).f1 == 0.5
    assert score(predicted, gold, average="micro").f1 == pytest.approx(0.8)
    assert score(predicted, gold).figures["micro_f1"] == pytest.approx(0.8)


def test_items_without_attributes_do_not_count_for_attributes():
    assert score([RIDER, "( cat )"], [RIDER, "( dog )"]).figures["attribute_f1"] == 1
    assert "attribute_f1" not in score("( cat )", "( cat )").figures


def test_several_references_unite_unless_the_best_is_asked_for():
    references = ["( dog )", "( cat ) , ( sofa )"]
    assert score("( dog )", references).recall == pytest.approx(1 / 3)
    assert score("( dog )", references, references="best").recall == 1


def test_negated_and_nameless_nodes_yield_no_tuple():
    nodes = [Node(["street"]), Node(["cars"], negated=True), Node()]
    graph = Graph(nodes, [Edge(0, "with", 1), Edge(0, "near", 2)])
    for profile in ("exact", "factual", "aligned", "nodes"):
        assert score(graph, "( street )", profile=profile).f1 == 1


def test_synonyms_match_beside_words_that_wordnet_lacks():
    pair = "( autos , with , wheel )", "( car , with , wheel )"
    assert score(*pair).f1 == pytest.approx(1 / 3)
    assert score(*pair, profile="factual").f1 == pytest.approx(2 / 3)
    assert score(*pair, profile="synonym").f1 == 1


def test_synonyms_respect_the_part_of_speech():
    assert score("( bear )", "( carry )", profile="synonym").f1 == 0


def test_the_caption_profile_takes_heads_and_near_hypernyms():
    def f1(*pair):
        return score(*pair, profile="caption").f1

    specific, general = "( puppy , sit on , park bench )", "( dog , sit in , bench )"
    assert f1(specific, general) == f1(general, specific) == 1
    assert f1("( poodle )", "( puppy )") == f1("( entity )", "( puppy )") == 0


WORDS = st.sets(
    st.sampled_from(["car", "auto", "gondola", "machine", "railcar", "motorcar"]), min_size=1
)


@quick
@given(WORDS, WORDS)
def test_synonyms_take_the_best_assignment(predicted, gold):
    options = Network(
        ((ours, 0), (theirs, 1))
        for ours in predicted
        for theirs in gold
        if set(synsets_of(ours, "n")) & set(synsets_of(theirs, "n"))
    )
    written = (" , ".join(f"( {word} )" for word in words) for words in (predicted, gold))
    result = score(*written, profile="synonym")
    assert result.precision == len(max_weight_matching(options)) / len(predicted)


@pytest.mark.parametrize("profile", ["soft", "softspice"])
def test_soft_prefers_the_nearer_meaning(profile):
    near, far = (
        score(predicted, "( dog , lie on , sofa )", profile=profile).f1
        for predicted in ("( puppy , sleep on , couch )", "( plane , fly over , city )")
    )
    assert 1 > near > 0.7 > 0.4 > far


def test_node_multisets():
    gold = "( man ) , ( man:1 ) , ( hat ) , ( tree )"
    figures = score("( man ) , ( hat ) , ( dog )", gold, profile="nodes").figures
    assert figures["node_f1"] == pytest.approx(4 / 7)
    assert figures["accuracy"] == pytest.approx(2 / 3)
    assert figures["order_accuracy"] == 1 / 2


def test_synsets_match_whatever_the_names():
    def graph(*nodes):
        edge = Edge(0, nodes[0][0], 1, synsets=["ride.v.01"])
        return Graph([Node([name], synsets=synsets) for name, *synsets in nodes], [edge])

    predicted = graph(("guy", "man.n.01"), ("bike", "bicycle.n.01"))
    gold = graph(("man", "man.n.01"), ("bicycle", "bicycle.n.01"), ("he", "man.n.01"), ("blur",))
    result = score(predicted, gold, profile="synset")
    assert (result.precision, result.recall) == (1, 3 / 4)
    assert [(row.label, row.gold) for row in result.breakdown("synset")][0] == ("man.n.01", 2)
    assert result.summary.notes == ["Left out for lack of a synset: 1 gold nodes."]


def test_graphs_without_synsets_are_not_a_perfect_synset_match():
    with pytest.raises(ScenebaseError, match="No predicted node has a synset"):
        score("( cat )", "( dog )", profile="synset")


@pytest.mark.parametrize(
    ("predicted", "gold", "options", "message"),
    [
        ([RIDER], [RIDER, RIDER], {}, "1 predictions for 2 gold items"),
        ({"a": RIDER}, {"b": RIDER}, {}, "no id in common"),
        ({"a": RIDER}, [RIDER], {}, "two dicts"),
        ([RIDER, "( a , b"], [RIDER, RIDER], {}, "Item 2: .* outside any fact"),
        ([RIDER, "( a , b"], [RIDER, RIDER], {"profile": "soft"}, "Item 2: "),
        ([3], [RIDER], {}, "Item 1: a prediction must be"),
        ([RIDER], [[]], {}, "Item 1: the gold must be"),
        (None, 3, {}, "Give two graphs"),
        ([], [], {}, "nothing to score"),
        (RIDER, RIDER, {"profile": "spice"}, "Choose from exact"),
        (RIDER, RIDER, {"profile": "flow"}, "This is a scene graph"),
        (RIDER, RIDER, {"profile": "sgdet"}, "has no boxes"),
    ],
)
def test_bad_input_is_explained(predicted, gold, options, message):
    with pytest.raises(ScenebaseError, match=message):
        score(predicted, gold, **options)
