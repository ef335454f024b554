import random

import pytest

from scenebase import __version__, score
from scenebase.schema import ScenebaseError

GOLD = ["( dog )"] * 400


def system(accuracy, seed):
    chance = random.Random(seed)
    return score(["( dog )" if chance.random() < accuracy else "( cat )" for _ in GOLD], GOLD)


def test_the_signature_names_what_decides_the_figure():
    assert score("( a )", "( a )", profile="synonym", average="micro").signature == (
        "profile:synonym|norm:lower|wordnet:3.0|refs:union|avg:micro|parser:none|boot:1000@12345"
        f"|version:{__version__}"
    )


def test_the_interval_is_seeded_and_as_wide_as_theory_says():
    result = system(0.7, 0)
    low, high = result.intervals["f1"]
    assert (low, high) == system(0.7, 0).intervals["f1"]
    assert low < result.f1 < high
    assert high - low == pytest.approx(2 * 1.96 * (result.f1 * (1 - result.f1) / 400) ** 0.5, 0.1)


def test_the_paired_test_tells_a_real_gap_from_chance():
    assert system(0.8, 0).compare(system(0.6, 1))["f1"].p_value < 0.01
    assert system(0.7, 0).compare(system(0.7, 0))["f1"].p_value == 1
    tests = [system(0.7, seed).compare(system(0.7, 100 + seed))["f1"] for seed in range(20)]
    assert sum(test.p_value < 0.05 for test in tests) <= 3


def test_pairing_sees_a_gap_that_the_intervals_hide():
    better, worse = (score(["( dog )"] * n + ["( cat )"] * (400 - n), GOLD) for n in (210, 200))
    assert better.intervals["f1"][0] < worse.f1
    test = better.compare(worse)["f1"]
    assert test.difference == pytest.approx(0.025)
    assert test.p_value < 0.01 < test.interval[0] + 0.005


def test_one_item_proves_nothing():
    assert score("( a )", "( a )").compare(score("( b )", "( a )"))["f1"].p_value == 1


def test_unlike_scores_are_not_compared():
    with pytest.raises(ScenebaseError, match="different rules"):
        score(GOLD, GOLD).compare(score(GOLD, GOLD, average="micro"))
    with pytest.raises(ScenebaseError, match="same items"):
        score(GOLD, GOLD).compare(score(GOLD[1:], GOLD[1:]))


def test_a_missing_prediction_is_a_reported_miss():
    result = score({1: "( a )", 4: "( d )"}, {"1": "( a )", "2": "( b )", "3": ""})
    assert result.per_item() == {"1": 1, "2": 0, "3": 0}
    assert result.figures["set_match"] == pytest.approx(1 / 3)
    assert result.summary.notes == [
        "Items with no prediction, counted as misses: 2 of 3.",
        "Predictions with no gold, left out: 1.",
    ]
    assert [item.missing for item in result.items(worst_first=True)] == [True, True, False]


def test_breakdowns_and_confusions():
    gold = ["( cat , on , sofa )", "( cats , on , bed )", "( dog , in , car ) , ( car , is , red )"]
    predicted = ["( cat , in , sofa )", "( cats , in , bed )", "( dog , in , car )"]
    result = score(predicted, gold)

    def rows(by):
        return {row.label: (row.found, row.predicted, row.gold) for row in result.breakdown(by)}

    assert rows("predicate") == {"on": (0, 0, 2), "in": (1, 3, 1)}
    assert rows("synset")["cat.n.01"] == (2, 2, 2)
    assert rows("frequency") == {"1": (7, 9, 8), "2 to 4": (0, 0, 2)}
    assert [(c.part, c.gold, c.predicted, c.count) for c in result.confusions()] == [
        ("predicate", "on", "in", 2)
    ]
