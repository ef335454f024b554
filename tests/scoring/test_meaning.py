"""What the profiles for descriptions take to mean the same, and what not."""

import pytest

from scenebase import score
from scenebase.schema import Attribute, Edge, Graph, Node

for_descriptions = pytest.mark.parametrize("profile", ["caption", "soft", "detail"])


def related(subject, predicate, other):
    return f"( {subject} , {predicate} , {other} )"


def absent(name):
    return Graph([Node([name], negated=True)])


@for_descriptions
@pytest.mark.parametrize(
    ("relation", "converse"),
    [
        ("left of", "right of"),
        ("at the left of", "on the right side of"),
        ("stand to the left of", "is to the right of"),
        ("above", "below"),
        ("over", "under"),
        ("in front of", "behind"),
        ("bigger than", "smaller than"),
        ("not above", "not beneath"),
    ],
)
def test_a_relation_equals_its_converse_and_not_its_opposite(profile, relation, converse):
    def f1(*fact):
        return score(related(*fact), related("lamp", relation, "sofa"), profile=profile).f1

    assert f1("couch", converse, "lamps") == 1
    assert f1("lamp", converse, "sofa") == f1("sofa", relation, "lamp") < 0.85


@for_descriptions
def test_who_does_it_matters_unless_the_relation_is_symmetric(profile):
    def f1(ours, theirs):
        return score(
            related("zebra", ours, "car"), related("auto", theirs, "zebra"), profile=profile
        ).f1

    assert f1("beside", "next to") == 1 > 0.85 > f1("chase", "chase")


@for_descriptions
def test_a_verb_before_a_direction_still_counts(profile):
    sits, stands = (related("man", f"{verb} behind", "car") for verb in ("sit", "stand"))
    assert score(sits, stands, profile=profile).f1 < 1


@for_descriptions
def test_absent_things_and_denials(profile):
    def f1(*pair):
        return score(*pair, profile=profile).f1

    assert f1(absent("dogs"), absent("dog")) == 1
    assert f1(absent("dog"), absent("cat")) < 0.5
    assert f1(absent("dog"), "( dog )") == f1("( dog )", absent("dog")) == 0
    assert f1(related("dog", "not on", "sofa"), related("dog", "on", "sofa")) < 0.85
    assert f1("( sea , is , not calm )", "( sea , is , calm )") < 0.75
    bareheaded = Graph([Node(["man"]), Node(["hat"], negated=True)], [Edge(0, "with", 1)])
    assert f1(related("man", "without", "hat"), bareheaded) == 1


@for_descriptions
@pytest.mark.parametrize("rivals", [("left", "right"), ("two", "3"), ("blue", "dark red")])
def test_a_rival_attribute_is_worse_than_none_of_the_kind(profile, rivals):
    ours, theirs = (f"( lamp , is , {each} )" for each in rivals)
    result = score(ours, theirs, profile=profile)
    assert result.f1 < 0.75
    assert len(result.items()[0].invented) == 1


def test_written_text_is_no_object():
    def sign(words):
        return Graph([Node(["sign"]), Node([words], tag="text")], [Edge(0, "read", 1)])

    (item,) = score(sign("Hot Dog"), sign("Dog"), profile="caption").items()
    assert (item.matched, item.invented) == ([("sign",)], [("sign", "read", '"hot dog"')])


def test_detail_matches_in_stages_and_one_to_one():
    ours = "( dog ) , ( couch ) , ( kitten ) , ( dog , is , brown )"
    figures = score(ours, "( dog ) , ( sofa ) , ( cat , is , small )", profile="detail").figures
    assert (figures["exact_f1"], figures["synonym_f1"]) == (1 / 4, 2 / 4)
    assert 2 / 3 < figures["object_f1"] < 1
    weighted = (figures["object_f1"] + figures["attribute_f1"]) / 2
    assert figures["weighted_f1"] == pytest.approx(weighted)
    assert score("( car ) , ( auto )", "( car )", profile="detail").precision == 1 / 2


def test_two_spellings_of_a_count_agree():
    dogs = Graph([Node(["dogs"], attributes=[Attribute("2")])])
    assert score("( dog , is , two )", dogs, profile="caption").f1 == 1
