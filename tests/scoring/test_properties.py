import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenebase.schema.notation import format_graph
from scenebase.scoring.pairing import score_graphs
from tests.scoring.graphs import graphs, quick, shuffled

WORD_PROFILES = [
    *("exact", "synonym", "caption", "factual", "soft", "softspice", "detail"),
    *("aligned", "synset", "nodes"),
]
every_profile = pytest.mark.parametrize("profile", [*WORD_PROFILES, "sgdet", "sgcls", "predcls"])
pair_lists = st.lists(
    st.tuples(graphs(), st.lists(graphs(), min_size=1, max_size=2)), min_size=1, max_size=3
)


@every_profile
@quick
@given(graphs())
def test_a_graph_scores_one_against_itself(profile, graph):
    score = score_graphs(shuffled(graph, random.Random(0)), graph, profile)
    # One predicate for each pair cannot find two that the gold gives to a pair.
    constrained = ("recall_at", "mean_recall_at")
    assert {value for name, value in score.figures.items() if not name.startswith(constrained)} == {
        1
    }


@pytest.mark.parametrize("profile", WORD_PROFILES)
@quick
@given(pair_lists, st.integers(0, 99))
def test_order_never_matters(profile, pairs, seed):
    chance = random.Random(seed)
    mixed = [
        (shuffled(predicted, chance), [shuffled(graph, chance) for graph in reversed(gold)])
        for predicted, gold in chance.sample(pairs, len(pairs))
    ]
    first, second = (score_graphs(*zip(*each, strict=True), profile) for each in (pairs, mixed))
    assert first.figures == pytest.approx(second.figures)
    assert first.intervals["f1"] == pytest.approx(second.intervals["f1"])


@every_profile
@quick
@given(pair_lists)
def test_every_value_lies_between_zero_and_one(profile, pairs):
    score = score_graphs(*zip(*pairs, strict=True), profile)
    bounds = [bound for interval in score.intervals.values() for bound in interval]
    rows = [value for row in score.breakdown("frequency") for value in (row.precision, row.recall)]
    values = [*score.figures.values(), *bounds, *score.per_item().values(), *rows]
    assert all(0 <= value <= 1 for value in values)


@quick
@given(graphs(), graphs(), st.booleans())
def test_notation_scores_as_its_graph_does(predicted, gold, identifiers):
    written = [format_graph(graph, identifiers=identifiers) for graph in (predicted, gold)]
    untidy = [notation.upper().replace(" ", "") for notation in written]
    expected = score_graphs(predicted, gold).figures
    assert score_graphs(*written).figures == score_graphs(*untidy).figures == expected


@quick
@given(graphs(), graphs())
def test_looser_profiles_never_score_less(predicted, gold):
    exact = score_graphs(predicted, gold).f1
    assert score_graphs(predicted, gold, "synonym").f1 >= exact
    assert score_graphs(predicted, gold, "soft").f1 >= exact - 1e-12
    stages = score_graphs(predicted, gold, "detail").figures
    assert (
        stages["f1"] + 1e-12 >= stages["synonym_f1"] >= stages["exact_f1"] == pytest.approx(exact)
    )
