import random
from itertools import permutations

import pytest
from hypothesis import given, settings

from scenebase.schema import Edge, Graph, Node, ScenebaseError
from scenebase.scoring.pairing import score_graphs
from tests.scoring.graphs import graphs, quick


def test_swapped_hats_are_not_a_perfect_match():
    scene = (
        "( man , is , tall ) , ( man:1 , is , short ) , ( hat , is , red ) , "
        "( hat:1 , is , blue ) , ( man , wear , {} ) , ( man:1 , wear , {} )"
    )
    swapped, gold = scene.format("hat:1", "hat"), scene.format("hat", "hat:1")
    assert score_graphs(swapped, gold).f1 == 1
    result = score_graphs(swapped, gold, "aligned")
    assert result.f1 == pytest.approx(8 / 10)
    assert not result.summary.notes


def facts(graph, identities):
    names = [(identity, node.name) for identity, node in zip(identities, graph.nodes, strict=False)]
    return {
        *names,
        *(
            (names[at], each.name)
            for at, node in enumerate(graph.nodes)
            for each in node.attributes
        ),
        *((names[edge.subject], edge.label, names[edge.object]) for edge in graph.edges),
    }


@settings(quick, max_examples=200)
@given(graphs(names=("man", "hat")), graphs(names=("man", "hat")))
def test_equals_brute_force(predicted, gold):
    wanted = facts(gold, range(5))
    best = max(len(facts(predicted, order) & wanted) for order in permutations(range(5)))
    result = score_graphs(predicted, gold, "aligned")
    assert len(result.items()[0].matched) == best
    assert "f1_at_most" not in result.figures


def crowd(people, edges, seed):
    chance = random.Random(seed)
    pairs = (chance.sample(range(people), 2) for _ in range(edges))
    return Graph([Node(["man"]) for _ in range(people)], [Edge(a, "near", b) for a, b in pairs])


def test_says_when_it_is_only_a_bound():
    result = score_graphs(crowd(60, 160, seed=0), crowd(60, 160, seed=1), "aligned")
    assert result.f1 < result.figures["f1_at_most"] <= 1
    assert "only a lower bound" in result.summary.notes[0]


def test_refuses_graphs_past_the_limit():
    with pytest.raises(ScenebaseError, match="too large for this profile"):
        score_graphs(crowd(1001, 0, 0), crowd(1001, 0, 0), "aligned")
