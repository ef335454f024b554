"""What is known of a candidate beside the words, and the small networks that weigh it."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from scenebase.parsers.attachment.candidates import KINDS, TYPES, kind_of
from scenebase.schema import Box, Node

GROUPS = ("text", "types", "geometry", "tree")
"""The network's reading; entity types; boxes; the governor in the tree that was loaded."""

_RELATIVE_GEOMETRY = 10
_WIDTHS = {"": len(KINDS), "text": 2, "types": 2 * len(TYPES), "geometry": 12, "tree": 4}

Rows = NDArray[np.float32]


class Choice(Struct, gc=False):
    """A preposition and its candidates, as positions among `tokens`."""

    tokens: list[Node]
    preposition: int
    object: int | None
    candidates: list[int]
    scores: list[float]
    """The network's log probability of each candidate."""
    given: int | None
    """The governor in the tree that was loaded, if any."""

    def groups(self) -> set[str]:
        """The evidence that there is."""
        groups = {"text"} if self.given is None else {"text", "tree"}
        if any("types" in token.extra for token in self.tokens):
            groups |= {"types", "geometry"}
        return groups

    def features(self, prepositions: Sequence[str]) -> Rows:
        """A row for each candidate, in the order of `columns`."""
        word = self.tokens[self.preposition].name
        which = [word == each for each in prepositions]
        noun = Node() if self.object is None else self.tokens[self.object]
        given = Node() if self.given is None else self.tokens[self.given]
        rows = []
        for candidate, score in zip(self.candidates, self.scores, strict=True):
            governor, is_given = self.tokens[candidate], candidate == self.given
            kind, given_kind = kind_of(governor.tag), kind_of(given.tag)
            row = [*which, *(kind == each for each in KINDS), score, math.exp(score)]
            row += [
                each in node.extra.get("types", ()) for node in (governor, noun) for each in TYPES
            ]
            row += _geometry(governor.boxes, noun.boxes)
            row += [
                is_given,
                given_kind == "verb",
                kind == given_kind,
                candidate < (self.given or 0),
            ]
            rows.append(row)
        return np.array(rows, np.float32)


def columns(groups: Collection[str], prepositions: int) -> list[int]:
    """The features in some groups. The preposition and the candidate's kind are always there."""
    used = [True] * prepositions
    for group, width in _WIDTHS.items():
        used += [not group or group in groups] * width
    return [column for column, is_used in enumerate(used) if is_used]


class Reranker(Struct):
    """One hidden layer, whose output corrects the network's score."""

    groups: list[str]
    hidden: list[list[float]]
    bias: list[float]
    output: list[float]
    trust: float
    """The weight of the network's score."""


class Weigher:
    def __init__(self, reranker: Reranker, prepositions: Sequence[str]) -> None:
        self._reranker, self._prepositions = reranker, prepositions
        self._columns = columns(reranker.groups, len(prepositions))
        self._layers = [
            np.array(each) for each in (reranker.hidden, reranker.bias, reranker.output)
        ]

    def __call__(self, choice: Choice) -> list[float]:
        hidden, bias, output = self._layers
        rows = choice.features(self._prepositions)[:, self._columns]
        corrections = np.maximum(rows @ hidden.T + bias, 0) @ output
        scores: list[float] = (
            corrections + self._reranker.trust * np.array(choice.scores)
        ).tolist()
        return scores


def _geometry(governor: Sequence[Box], noun: Sequence[Box]) -> list[float]:
    """Corner distances, areas, their ratio and overlaps, in units of the box around both."""
    present: list[float] = [bool(governor), bool(noun)]
    if not (governor and noun):
        return present + [0] * _RELATIVE_GEOMETRY
    ours, theirs, both = _around(governor), _around(noun), _around([*governor, *noun])
    size = [max(both[2] - both[0], 1), max(both[3] - both[1], 1)] * 2
    corners = [(b - a) / unit for a, b, unit in zip(ours, theirs, size, strict=True)]
    shared = _area([*map(max, ours[:2], theirs[:2]), *map(min, ours[2:], theirs[2:])])
    first, second, whole = (max(_area(box), 1) for box in (ours, theirs, both))
    areas = [first / whole, second / whole, math.log(first / second) / 4]
    return [*present, *corners, *areas, shared / first, shared / second, shared == 0]


def _around(boxes: Sequence[Box]) -> list[float]:
    return [
        min(box.x for box in boxes),
        min(box.y for box in boxes),
        max(box.x + box.width for box in boxes),
        max(box.y + box.height for box in boxes),
    ]


def _area(corners: Sequence[float]) -> float:
    return max(corners[2] - corners[0], 0) * max(corners[3] - corners[1], 0)
