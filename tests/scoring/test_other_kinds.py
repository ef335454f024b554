"""Syntax and flow graphs."""

import re

import pytest

from scenebase import score
from scenebase.schema import Edge, Graph, Node, ScenebaseError, Span

WORDS = "man throws child into air at beach"


def tree(arcs, tokens=r"\S+"):
    nodes = [Node([word[0]], spans=[Span(*word.span())]) for word in re.finditer(tokens, WORDS)]
    return Graph(nodes, [Edge(*arc) for arc in arcs], "syntax")


GOLD_TREE = tree([(3, "attachment", 1), (5, "NMOD", 4), (5, "attachment", 1), (6, "PMOD", 5)])


def test_attachment_accuracy_by_preposition():
    result = score(tree([(0, "SBJ", 2), (3, "ADV", 1), (5, "NMOD", 4)]), GOLD_TREE)
    assert result.figures["accuracy"] == 0.5
    assert {row.label: row.recall for row in result.breakdown("preposition")} == {
        "into": 1,
        "at": 0,
    }
    (confusion,) = result.confusions()
    assert (confusion.part, confusion.gold, confusion.predicted) == ("governor", "throws", "air")


def test_a_chosen_attachment_overrides_the_tree_and_a_missing_tree_is_wrong():
    assert score([GOLD_TREE, None], [GOLD_TREE, GOLD_TREE]).figures["accuracy"] == 0.5


def test_attachments_compare_across_tokenisations():
    predicted = tree([(3, "ADV", 1), (4, "ADV", 1)], tokens=r"into air|\S+")
    assert score(predicted, GOLD_TREE).figures["accuracy"] == 1


def test_gold_without_attachments_is_refused():
    with pytest.raises(ScenebaseError, match="marks no attachments"):
        score(GOLD_TREE, tree([(3, "ADV", 1)]))


def flow(entities, arcs):
    nodes = [Node([word], spans=[Span(at, at + 3, "d/1")], tag=tag) for word, at, tag in entities]
    return Graph(nodes, [Edge(*arc) for arc in arcs], "flow")


def test_flow_figures_pool_all_recipes():
    gold = flow([("fry", 0, "Ac"), ("egg", 4, "F"), ("pan", 8, "T")], [(1, "t", 0), (2, "d", 0)])
    predicted = flow(
        [("egg", 4, "F"), ("fry", 0, "Ac"), ("pan", 8, "F"), ("egg", 20, "F")],
        [(0, "Targ", 1), (2, "t", 1), (3, "t", 1)],
    )
    small = flow([("mix", 0, "Ac")], [])
    figures = score([predicted, small], [gold, small]).figures
    assert figures["entity_f1"] == pytest.approx(2 * 3 / (5 + 4))
    assert figures["edge_f1"] == pytest.approx(2 * 1 / (3 + 2))
    assert figures["unlabelled_edge_f1"] == pytest.approx(2 * 2 / (3 + 2))
