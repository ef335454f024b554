"""Recall@K and mean Recall@K of a detector's ranked triplets, with boxes matched at IoU 0.5."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from scenebase.loaders.ranking import ranking_of
from scenebase.schema import Graph, Node, ScenebaseError
from scenebase.scoring.profile import (
    Array,
    Counts,
    Fact,
    Match,
    Overlap,
    Profile,
    Scorable,
    as_graph,
    check_comparisons,
    ratio,
)
from scenebase.scoring.tuples import label_of, scored_names

CUTOFFS = (20, 50, 100)
LEAST_IOU = 0.5
# With one predicate for each pair of boxes (the graph constraint), and then with any number.
_FIGURES = [f"{prefix}{{}}recall_at_{k}" for prefix in ("", "ng_") for k in CUTOFFS]

Triplet = tuple[int, str, int]


class Detection(Profile):
    """The one extra is a list: for each gold predicate, its label, triplets and hits by figure.

    `sgdet` gives a predicted box to the gold box of its own label that it overlaps most. With
    given boxes, a box is the gold one that it lies on, and `sgcls` also asks for the right label.
    """

    rules = {"norm": "lower", "iou": str(LEAST_IOU), "ranking": "all-scores"}
    groups = ("object", "relation")
    unites_references = False

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours, theirs = as_graph(predicted), as_graph(gold[0])
        if ranking := ranking_of(ours):
            ours = ranking.graph(ranking.constrained)
        their_names = scored_names(theirs)
        our_names = _detected_names(ours, set(their_names))
        targets = self._targets(ours, theirs, our_names, their_names)
        if self.name == "predcls":
            our_names = [
                their_names[target] if target >= 0 else name
                for name, target in zip(our_names, targets, strict=True)
            ]
        wanted = set(_triplets(theirs, their_names))
        ranked = _triplets(ours, our_names)
        best_of_pair = {(a, b): (a, label, b) for a, label, b in reversed(ranked)}
        constrained = [triplet for triplet in ranked if best_of_pair[triplet[::2]] == triplet]
        free = _triplets(ranking.graph(ranking.unconstrained), our_names) if ranking else ranked

        def hits(triplets: list[Triplet]) -> set[Triplet]:
            return wanted.intersection((targets[a], label, targets[b]) for a, label, b in triplets)

        by_figure = [
            Counter(label for _, label, _ in hits(triplets[:k]))
            for triplets in (constrained, free)
            for k in CUTOFFS
        ]
        by_predicate = tuple(
            (label, count, *(found[label] for found in by_figure))
            for label, count in sorted(Counter(label for _, label, _ in wanted).items())
        )
        located: list[Fact] = [(their_names[target],) for target in set(targets) - {-1}]
        related = _facts(hits(ranked), their_names)
        objects = [[(name,) for name in names if name] for names in (our_names, their_names)]
        return [
            Overlap(objects[0], objects[1], located, located),
            Overlap(_facts(ranked, our_names), _facts(wanted, their_names), related, related),
        ], (by_predicate,)

    def table(self, rows: Sequence[Counts]) -> Array:
        """Without the predicates, which only `mean_shares` tells apart."""
        blank = (0,) * (1 + len(_FIGURES))
        sums = (map(sum, zip(blank, *(each[1:] for each in row[-1]), strict=True)) for row in rows)
        return super().table([(*row[:-1], *more) for row, more in zip(rows, sums, strict=True)])

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        wanted, *hits = self.extras(counts)
        return {
            name.format(""): (found, wanted) for name, found in zip(_FIGURES, hits, strict=True)
        }

    def mean_shares(self, rows: Sequence[Counts], pooled: bool) -> dict[str, tuple[Any, Any]]:
        from scipy.sparse import csr_array

        entries = [(item, *entry) for item, row in enumerate(rows) for entry in row[-1]]
        if not entries:
            return {}
        items, labels, *numbers = zip(*entries, strict=True)
        distinct, predicates = np.unique(labels, return_inverse=True)
        wanted, *hits = np.array(numbers, dtype=np.float64)

        def matrix(counts: Array) -> Any:
            values = counts if pooled else ratio(counts, wanted)
            return csr_array((values, (items, predicates)), shape=(len(rows), len(distinct)))

        wholes = matrix(wanted)
        return {
            name.format("mean_"): (matrix(found), wholes)
            for name, found in zip(_FIGURES, hits, strict=True)
        }

    def _targets(
        self, ours: Graph, theirs: Graph, our_names: list[str], their_names: list[str]
    ) -> list[int]:
        """The gold node that each predicted node stands for, or -1."""
        check_comparisons(len(ours.nodes) * len(theirs.nodes))
        iou = _iou(_corners(ours, "predicted"), _corners(theirs, "gold"))
        if not iou.size:
            return [-1] * len(ours.nodes)
        named = np.array(their_names) != ""
        agrees = (np.array(our_names)[:, None] == np.array(their_names)) & named
        if self.name != "sgdet":
            iou = iou * named
            iou = iou * (iou == iou.max(axis=1, keepdims=True))
        if self.name == "predcls":
            # The label only tells apart gold nodes that share a box.
            agrees |= ~(agrees & (iou > 0)).any(axis=1, keepdims=True)
        iou = iou * agrees
        targets: list[int] = np.where(iou.max(axis=1) >= LEAST_IOU, iou.argmax(axis=1), -1).tolist()
        return targets


def _detected_names(graph: Graph, gold: set[str]) -> list[str]:
    """A "woman" who is also named "person" goes by the gold's word. A scene is no detection."""
    return [
        next((each for each in map(label_of, node.names) if each in gold), name)
        if name and not _is_scene(node)
        else ""
        for node, name in zip(graph.nodes, scored_names(graph), strict=True)
    ]


def _is_scene(node: Node) -> bool:
    return node.tag == "scene" and not node.boxes


def _triplets(graph: Graph, names: list[str]) -> list[Triplet]:
    """Distinct triplets, by the product of their three scores, or else in the order given."""
    scores = [1.0 if node.score is None else node.score for node in graph.nodes]
    edges = graph.edges
    if all(edge.score is not None for edge in edges):
        edges = sorted(
            edges, key=lambda edge: -(edge.score or 0) * scores[edge.subject] * scores[edge.object]
        )
    triplets = ((edge.subject, label_of(edge.label), edge.object) for edge in edges)
    return [each for each in dict.fromkeys(triplets) if names[each[0]] and names[each[2]]]


def _facts(triplets: Sequence[Triplet] | set[Triplet], names: list[str]) -> list[Fact]:
    return [(names[a], label, names[b]) for a, label, b in triplets]


def _corners(graph: Graph, side: str) -> Array:
    """Each node's first box; a node without one gets an empty box, which overlaps nothing."""
    named = [node for node in graph.nodes if node.names and not _is_scene(node)]
    if named and not any(node.boxes for node in graph.nodes):
        raise ScenebaseError(
            f"The {side} graph has no boxes. Choose a profile that compares words, such as exact."
        )
    corners = np.zeros((len(graph.nodes), 4))
    for row, node in zip(corners, graph.nodes, strict=True):
        for box in node.boxes[:1]:
            row[:] = box.x, box.y, box.x + box.width, box.y + box.height
    return corners


def _iou(ours: Array, theirs: Array) -> Array:
    starts = np.maximum(ours[:, None, :2], theirs[:, :2])
    ends = np.minimum(ours[:, None, 2:], theirs[:, 2:])
    shared = (ends - starts).clip(0).prod(axis=2)
    our_areas, their_areas = (
        (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (ours, theirs)
    )
    return ratio(shared, our_areas[:, None] + their_areas - shared, 0.0)
