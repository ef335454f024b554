from itertools import product

import numpy as np
import pytest

from scenebase.parsers.attachment.candidates import is_ambiguous, projective_governors
from scenebase.parsers.attachment.trees import ROOT, best_tree


def is_tree(heads):
    reached = {ROOT}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads) if head in reached}
    return list(heads).count(ROOT) == 1 and len(reached) == len(heads) + 1


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_the_tree_is_the_best_of_all_that_hold_the_fixed_arcs(size):
    rng = np.random.default_rng(size)
    trees = np.array(list(filter(is_tree, product(range(ROOT, size), repeat=size))))
    for _ in range(60):
        scores = rng.normal(size=(size, size + 1))
        some = trees[rng.integers(len(trees))].tolist()
        fixed = {word: head for word, head in enumerate(some) if rng.random() < 0.25}
        allowed = trees[(trees[:, list(fixed)] == list(fixed.values())).all(1)]
        best = allowed[scores[np.arange(size), allowed].sum(1).argmax()]
        assert best_tree(scores, fixed) == best.tolist()


def test_candidates_leave_earlier_prepositions_open_and_skip_what_would_cross():
    # A man is throwing a beach ball into the air at ...
    tags = ["DT", "NN", "VBZ", "VBG", "DT", "NN", "NN", "IN", "DT", "NN", "IN"]
    labels = ["NMOD", "SBJ", "", "VC", "NMOD", "NMOD", "OBJ", "DIR", "NMOD", "PMOD", "LOC"]
    heads = [1, 2, ROOT, 2, 6, 6, 3, 3, 9, 7, 3]
    assert projective_governors(10, tags, labels, heads) == [9, 6, 3]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("DT NN", False),
        ("NN NN", False),
        ("NN IN NN", True),
        ("VBG NN", True),
        ("NN VBZ . NN", False),
    ],
)
def test_ambiguity_is_a_pattern_of_tags(before, expected):
    tags = [*before.split(), "IN"]
    assert is_ambiguous(len(tags) - 1, tags) is expected
