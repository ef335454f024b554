"""How alike the tuples of two graphs are, each with each.

A tuple's vector is the sum of its words' shipped vectors, so no network runs. A sum knows neither
order nor denial, so those are compared apart.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.lexicon.embedding import unit_rows
from scenebase.lexicon.word_vectors import shipped_vectors
from scenebase.scoring.contrasts import ASPECTS, contrast
from scenebase.scoring.meaning import is_symmetric, split_negation
from scenebase.scoring.profile import Fact, check_comparisons
from scenebase.scoring.synonyms import PARTS_OF_SPEECH, gold_relatives, predicted_relatives
from scenebase.support.deadline import check_deadline

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

LISTED_AS_MATCHED = 0.75
"""Lists and breakdowns call a tuple matched from this similarity up. No figure depends on it."""


def vector_rules() -> dict[str, str]:
    return {"vectors": shipped_vectors().signature}


class Side:
    """One graph's facts, each as three numbers of labels. Number 0 fills the shorter facts."""

    def __init__(self, facts: Sequence[Fact], uses: Sequence[int] | None = None) -> None:
        """`uses` says how many references state each fact."""
        numbers = {("", ""): 0}
        rows = [
            [
                numbers.setdefault(label, len(numbers))
                for label in zip(fact, PARTS_OF_SPEECH[len(fact)], strict=True)
            ]
            + [0] * (3 - len(fact))
            for fact in facts
        ]
        self.parts = np.array(rows).T
        negated, plain = zip(*(split_negation(label) for label, _ in numbers), strict=True)
        self.labels = [(label, pos) for label, (_, pos) in zip(plain, numbers, strict=True)]
        vectors = np.array(list(map(label_vector, plain)))
        sums = vectors[self.parts].sum(axis=0)
        self.label_directions, self.directions = unit_rows(vectors), unit_rows(sums)
        self.negated: Flags = np.array(negated)[self.parts].any(axis=0)
        self.gist = unit_rows((~self.negated * np.array(uses or 1, np.float32)) @ sums)
        """The direction of all that the graph affirms."""
        self.symmetric: Flags = np.array(list(map(is_symmetric, plain)))[self.parts[1]]
        self.aspects, self.values = np.array(list(map(_aspect, plain)))[self.parts[1]].T
        self.sizes = np.count_nonzero(self.parts, axis=0)


class Comparison:
    """Matrices with a row for each predicted fact and a column for each gold one."""

    def __init__(self, ours: Side, theirs: Side) -> None:
        check_comparisons(len(ours.sizes) * len(theirs.sizes))
        self.ours, self.theirs = ours, theirs
        synonyms = _synonyms(ours, theirs)

        def across(matrix: NDArray[Any], our_place: int, their_place: int) -> NDArray[Any]:
            rows: NDArray[Any] = matrix[ours.parts[our_place]]
            return rows[:, theirs.parts[their_place]]

        subjects, labels, objects = (across(synonyms, place, place) for place in range(3))
        swapped = across(synonyms, 0, 2) & labels & across(synonyms, 2, 0)
        alike = subjects & labels & objects | swapped & ours.symmetric[:, None]
        denied = ours.negated[:, None] != theirs.negated
        attributes = np.outer(ours.sizes == 2, theirs.sizes == 2) & subjects & ~denied
        rivals = (ours.aspects[:, None] == theirs.aspects) & (ours.values[:, None] != theirs.values)
        self.same: Flags = alike & ~denied
        """They match as the `caption` profile has it."""
        self.opposed: Flags = (
            alike & denied
            | swapped & ~alike & ~denied
            | attributes & rivals & ~ours.negated[:, None]
        )
        """One is the other denied or turned round, or gives its thing a rival attribute."""
        check_deadline()

        cosines = ours.label_directions @ theirs.label_directions.T
        crossed = across(cosines, 0, 2) + across(cosines, 2, 0)
        straight = across(cosines, 0, 0) + across(cosines, 2, 2)
        directed = np.outer(*((side.sizes == 3) & ~side.symmetric for side in (ours, theirs)))
        turned = directed * (crossed - straight).clip(0) / 2
        self.cosines = ours.directions @ theirs.directions.T - turned
        """Less if two relations' ends fit better crosswise, and -1 if only one is a denial."""
        self.cosines[denied | self.opposed] = -1


def _synonyms(ours: Side, theirs: Side) -> Flags:
    holders = defaultdict(list)
    for number, (label, pos) in enumerate(theirs.labels[1:], 1):
        for sense in gold_relatives(label, pos):
            holders[sense].append(number)
    synonyms = np.zeros((len(ours.labels), len(theirs.labels)), bool)
    synonyms[0, 0] = True
    for number, (label, pos) in enumerate(ours.labels[1:], 1):
        for sense in holders.keys() & predicted_relatives(label, pos):
            for other in holders[sense]:
                synonyms[number, other] = theirs.labels[other][1] == pos
    return synonyms


@lru_cache(1 << 14)
def label_vector(label: str) -> Floats:
    vector: Floats = shipped_vectors().of(label.strip('"').replace("-", " ").split()).sum(axis=0)
    return vector


def _aspect(label: str) -> tuple[int, int]:
    found = contrast(label)
    return (ASPECTS.index(found[0]), found[1]) if found else (-1, 0)
