"""F1 under the best one-to-one alignment of nodes, so that it matters which man has which hat.

Only nodes of one name can be aligned. A quick search usually reaches the score that the tuples
would have with no alignment at all, which proves it best; otherwise an integer program decides.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from scenebase.schema import Graph
from scenebase.scoring.profile import (
    Array,
    Fact,
    Match,
    Overlap,
    Profile,
    Scorable,
    Statement,
    as_graph,
    check_comparisons,
)
from scenebase.scoring.tuples import label_of, plain_statements, scored_names
from scenebase.support.deadline import check_deadline, seconds_left

MOST_CANDIDATES = 1_000_000
"""Pairs of equal tuples in two graphs. Dense Visual Genome graphs have a few thousand."""
_MOST_FOR_SOLVER = 20_000
_SOLVER_SECONDS = 10
_SEARCH_ROUNDS = 4

Link = tuple[int, int]
"""A predicted node and a gold node."""
Claim = tuple[Fact, Link, Link]
"""A fact that is matched if both links are made. An attribute has one link, twice."""


class Aligned(Profile):
    """The extra count is how many more facts an alignment that was not found could match."""

    unites_references = False

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours, theirs = _Placed(as_graph(predicted)), _Placed(as_graph(gold[0]))
        matched, slack = _Problem(ours, theirs).solve()
        matched += (ours.objects & theirs.objects).elements()
        sides = ours.facts(), theirs.facts(), matched, matched
        return [
            Overlap(*([fact for fact in side if len(fact) == size] for side in sides))  # type: ignore[arg-type]
            for size in (1, 2, 3)
        ], (slack,)

    def statements(self, graph: Graph) -> Iterable[Statement]:
        return plain_statements(graph)

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        slack = self.extras(counts)[0]
        if not slack.any():
            return {}
        total = self.totals(counts)[""]
        size = total.predicted + total.gold
        empty = size == 0
        return {
            "f1_at_most": (2 * (total.right + slack) + empty * (1 - counts[:, 0]), size + empty)
        }

    def notes(self, counts: Array) -> list[str]:
        if unproven := np.count_nonzero(self.extras(counts)[0]):
            return [
                f"F1 is only a lower bound, and f1_at_most an upper one. Items too large to "
                f"prove the best alignment for: {unproven:,}."
            ]
        return []


class _Placed:
    """A graph's facts, each with the nodes that it is said of."""

    def __init__(self, graph: Graph) -> None:
        names = scored_names(graph)
        self.named: dict[str, list[int]] = defaultdict(list)
        self.places: dict[Fact, set[tuple[int, int]]] = defaultdict(set)
        for position, (name, node) in enumerate(zip(names, graph.nodes, strict=True)):
            if name:
                self.named[name].append(position)
            for attribute in node.attributes:
                self._place((name, label_of(attribute.name)), position, position)
        for edge in graph.edges:
            fact = names[edge.subject], label_of(edge.label), names[edge.object]
            self._place(fact, edge.subject, edge.object)
        self.objects = Counter[Fact]({(name,): len(nodes) for name, nodes in self.named.items()})

    def _place(self, fact: Fact, first: int, second: int) -> None:
        if all(fact):
            self.places[fact].add((first, second))

    def facts(self) -> list[Fact]:
        said = (fact for fact, places in self.places.items() for _ in places)
        return [*self.objects.elements(), *said]


def _loops_apart(graph: _Placed) -> Counter[tuple[Fact, bool]]:
    return Counter((fact, a == b) for fact, places in graph.places.items() for a, b in places)


class _Problem:
    def __init__(self, ours: _Placed, theirs: _Placed) -> None:
        self._namesakes = [
            (nodes, theirs.named[name])
            for name, nodes in ours.named.items()
            if name in theirs.named
        ]
        shared = {
            fact: (places, theirs.places[fact])
            for fact, places in ours.places.items()
            if fact in theirs.places
        }
        candidates = sum(len(a) * len(b) for a, b in (*shared.values(), *self._namesakes))
        check_comparisons(candidates, MOST_CANDIDATES)
        self._ceiling = sum((_loops_apart(ours) & _loops_apart(theirs)).values())
        self._claims: list[Claim] = [
            (fact, (a[0], b[0]), (a[1], b[1]))
            for fact, places in shared.items()
            for a, b in product(*places)
            if (a[0] == a[1]) == (b[0] == b[1])
        ]

    def solve(self) -> tuple[list[Fact], int]:
        """The attributes and relations matched, and how many more might be."""
        in_order = {link for pair in self._namesakes for link in zip(*pair, strict=False)}
        best = self._matched(in_order)
        if all(len(ours) == len(theirs) == 1 for ours, theirs in self._namesakes):
            return best, 0
        links = None
        for _ in range(_SEARCH_ROUNDS):
            if len(best) < self._ceiling:
                links = self._improve(links)
                best = max(best, self._matched(links), key=len)
        if len(best) < self._ceiling and len(self._claims) <= _MOST_FOR_SOLVER:
            links, proven = self._optimise()
            if proven:
                return self._matched(links), 0
            best = max(best, self._matched(links), key=len)
        return best, self._ceiling - len(best)

    def _matched(self, links: set[Link]) -> list[Fact]:
        return [fact for fact, first, second in self._claims if first in links and second in links]

    def _improve(self, links: set[Link] | None) -> set[Link]:
        """Reassign the nodes of one name after another, holding the rest still."""
        from scipy.optimize import linear_sum_assignment

        partners: dict[Link, list[Link]] = defaultdict(list)
        for _, first, second in self._claims:
            partners[first].append(second)
            if first != second:
                partners[second].append(first)
        # To begin with every link is open, and each name's turn narrows its own to an assignment.
        links = set(partners if links is None else links)
        for ours, theirs in self._namesakes:
            check_deadline()
            gains = [
                [
                    sum(other in links or other == (a, b) for other in partners.get((a, b), ()))
                    for b in theirs
                ]
                for a in ours
            ]
            links.difference_update(product(ours, theirs))
            chosen = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
            links.update((ours[row], theirs[column]) for row, column in chosen)
        return links

    def _optimise(self) -> tuple[set[Link], bool]:
        """The best links by an integer program, and whether the solver finished."""
        from scipy.optimize import LinearConstraint, milp
        from scipy.sparse import coo_array

        links = sorted({link for _, *ends in self._claims for link in ends})
        variables = {link: at for at, link in enumerate(links)}
        # A node has one link at most.
        of_node: dict[tuple[int, int], list[int]] = defaultdict(list)
        for (link, variable), side in product(variables.items(), (0, 1)):
            of_node[side, link[side]].append(variable)
        # One tuple's claims through a link need that link, and only one of them can hold.
        through: dict[tuple[Link, int, Fact, int, int], list[int]] = defaultdict(list)
        for variable, (fact, first, second) in enumerate(self._claims, len(links)):
            for side in (0, 1):
                for link in {first, second}:
                    through[link, side, fact, first[side], second[side]].append(variable)
        groups = [*of_node.values(), *through.values()]
        entries = [(row, variable, 1) for row, group in enumerate(groups) for variable in group]
        entries += [(row, variables[key[0]], -1) for row, key in enumerate(through, len(of_node))]
        rows, columns, values = zip(*entries, strict=True)
        # Of equally good alignments the one with most attributes wins, whatever the nodes' order.
        gains = [self._ceiling + 1 + (len(fact) == 2) for fact, _, _ in self._claims]
        result = milp(
            -np.array([0] * len(links) + gains),
            integrality=[1] * len(links) + [0] * len(gains),
            bounds=(0, 1),
            constraints=LinearConstraint(
                coo_array((values, (rows, columns))), ub=[1] * len(of_node) + [0] * len(through)
            ),
            options={
                "time_limit": min(_SOLVER_SECONDS, seconds_left() or np.inf),
                "mip_rel_gap": 0,
            },
        )
        check_deadline()
        solution = () if result.x is None else result.x
        made = {link for link, value in zip(links, solution, strict=False) if value > 0.5}
        return made, result.success
