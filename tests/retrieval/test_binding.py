"""The short cut for queries of one relation ranks as the general search for a binding does."""

import random

import numpy as np
import pytest

from scenebase.retrieval.ranking import ranker
from tests.retrieval.scenes import put_graphs

THINGS = ["dog", "dog:1", "puppy", "cat", "man", "man:1", "sofa"]
COLOURS, LABELS = ["red", "white", "small"], ["on", "near", "next to", "under"]
QUERIES = [
    "(dog, near, man), (dog, is, white)",
    "(animal, on, sofa), (animal, is, small), (sofa, is, red)",
    "(dog, near, dog:1), (dog:1, is, red)",
    "(man, under, cat), (man, is, white), (man, is, small)",
]


def test_both_ways_give_one_ranking(library, monkeypatch):
    chance = random.Random(23)

    def facts():
        pairs = [chance.sample(THINGS, 2) for _ in range(12)]
        said = [f"({a}, {chance.choice(LABELS)}, {b})" for a, b in pairs]
        return ", ".join(said + [f"({a}, is, {chance.choice(COLOURS)})" for a, _ in pairs[:9]])

    def results():
        return [library.search(graph=query, k=150) for query in QUERIES]

    def nothing_settled(alignment):
        return np.zeros(alignment.size, bool), np.zeros(alignment.size)

    put_graphs(library, {str(n): facts() for n in range(150)})
    short = results()
    monkeypatch.setattr(ranker, "strengths_along_links", nothing_settled)
    for ours, theirs in zip(short, results(), strict=True):
        assert 0 < ours.match_count == theirs.match_count < 150
        assert {h.key for h in ours if h.is_match} == {h.key for h in theirs if h.is_match}
        assert [h.score for h in ours] == pytest.approx([h.score for h in theirs], abs=2e-4)
