"""One-to-one alignment of a text's nouns with the nodes of a graph that has no spans."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.optimize import linear_sum_assignment

MAX_EDITS = 3
MIN_SIMILARITY = 0.55


def match_names(
    nouns: Sequence[str], names: Sequence[str], vectors: Mapping[str, Any]
) -> dict[int, int]:
    """For positions of `nouns`, those of `names`: equal ones first, then those within a few
    edits, then those whose unit `vectors` are close."""
    if not (nouns and names):
        return {}
    edits = cdist(nouns, names, scorer=Levenshtein.distance).astype(float)
    # Three edits would turn any short word into any other.
    longer = np.maximum.outer([len(noun) for noun in nouns], [len(name) for name in names])
    near = (edits <= MAX_EDITS) & (3 * edits <= longer)
    similarity = np.stack([vectors[n] for n in nouns]) @ np.stack([vectors[n] for n in names]).T
    matched: dict[int, int] = {}
    for merit in (
        (edits == 0) * 1.0,
        near * (MAX_EDITS + 1 - edits),
        similarity * (similarity >= MIN_SIMILARITY),
    ):
        merit = merit * (1 - 1e-4 * np.arange(len(nouns)))[:, None]  # Ties go to the earlier noun.
        merit[list(matched)] = 0
        merit[:, list(matched.values())] = 0
        for noun, name in zip(*linear_sum_assignment(merit, maximize=True), strict=True):
            if merit[noun, name] > 0:
                matched[int(noun)] = int(name)
    return matched
