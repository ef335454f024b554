"""Binds the things of a query to distinct entities of one candidate, by branch and bound."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scenebase.retrieval.index.arrays import Flags, Floats
from scenebase.retrieval.ranking.alignment import Alignment
from scenebase.retrieval.ranking.query import Query
from scenebase.retrieval.ranking.similarity import CONVINCING
from scenebase.support.deadline import check_deadline

_MOST_STEPS = 300
_MOST_OPTIONS = 30

Pairs = dict[tuple[int, int], tuple[float, int]]
"""For a subject and an object, the strength and the number of the best edge between them."""


class Binding(NamedTuple):
    entities: list[int]
    """For each thing; 0 if it has none."""
    edges: list[int | None]
    """For each relation, the edge that meets it."""
    verdicts: list[float]
    """The strength of each of the query's `tuples`; 0 if it is missed."""


def needs_binding(query: Query) -> bool:
    """False if conditions that hold one by one are sure to hold together."""
    facts = query.facts
    joined = len(query.things) - len(query.relations)
    return len(facts) > 1 or joined > 1 or any(fact.denied for fact in facts)


def strengths_along_links(alignment: Alignment) -> tuple[Flags, Floats]:
    """Where a query is two things and one relation, each link is a whole binding, so all rows are
    judged at once. Gives the rows that this settles, and their mean verdict, or 0 for a miss."""
    query, links = alignment.query, alignment.links
    ends = {e.subject: links.subjects for e in query.relations}
    ends |= {e.object: links.objects for e in query.relations}
    shape = len(query.relations), len(query.things), len(ends)
    if shape != (1, 2, 2) or any(fact.denied for fact in query.facts):
        return np.zeros(alignment.size, bool), np.zeros(alignment.size, np.float32)
    things = [alignment.things[at, ends[at]] for at in range(2)]
    qualities = [
        np.minimum(things[each.thing], held[ends[each.thing]])
        for each, held in zip(query.qualities, alignment.qualities, strict=True)
    ]
    met = np.stack([*things, *qualities, np.minimum(links.ends, links.labels)[0]])
    sums = met.sum(axis=0, keepdims=True) * (met >= CONVINCING).all(axis=0)
    [best] = alignment.by_row(sums, links.subjects)
    means = (best + alignment.verdicts[len(met) :].sum(axis=0)) / len(alignment.verdicts)
    settled: Flags = np.concatenate(alignment.in_words).max(axis=0) == 0
    return settled, means * (best > 0)


class Binder:
    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._query = alignment, alignment.query
        query, links = alignment.query, alignment.links
        self._firsts = (
            alignment.owners[1:].searchsorted(np.arange(alignment.size + 1)) + 1
        ).tolist()
        self._pairs: dict[int, list[Pairs]] = defaultdict(lambda: [{} for _ in query.relations])
        strengths = np.minimum(links.ends, links.labels)
        relations, places = np.nonzero(strengths >= CONVINCING)
        found = (
            strengths[relations, places],
            relations,
            alignment.owners[links.subjects[places]],
            *(column[places] for column in (links.subjects, links.objects, links.edges)),
        )
        for strength, relation, row, subject, target, edge in sorted(
            zip(*(column.tolist() for column in found), strict=True)
        ):
            self._pairs[row][relation][subject, target] = strength, edge
        self._order = _most_connected_first(query)
        place = {thing: at for at, thing in enumerate(self._order)}
        self._closed: list[list[int]] = [[] for _ in query.things]
        """For each step, the relations whose ends are both bound once it is taken."""
        for at, each in enumerate(query.relations):
            self._closed[max(place[each.subject], place[each.object])].append(at)

    def bind(self, row: int) -> Binding:
        check_deadline()
        alignment, query, pairs = self._alignment, self._query, self._pairs[row]
        first, end = self._firsts[row : row + 2]
        things: list[list[float]]
        things, qualities = (
            each[:, first:end].tolist() for each in (alignment.things, alignment.qualities)
        )
        in_words: list[list[float]] = [each[:, row].tolist() for each in alignment.in_words]

        def thing(at: int, entity: int) -> float:
            return things[at][entity - first] if entity else in_words[0][at]

        def quality(at: int, entity: int) -> float:
            own = thing(query.qualities[at].thing, entity)
            held = max(qualities[at][entity - first] if entity else 0, in_words[1][at])
            return min(own, held < CONVINCING if query.qualities[at].denied else held)

        def relation(at: int, bound: list[int]) -> float:
            subject, _, target, *_, denied = query.relations[at]
            held = pairs[at].get((bound[subject], bound[target]), (in_words[2][at],))[0]
            ends = min(thing(subject, bound[subject]), thing(target, bound[target]))
            return min(ends, held < CONVINCING if denied else held)

        options: list[dict[int, float]] = []
        for at in range(len(query.things)):
            named = (e for e, strength in enumerate(things[at], first) if strength >= CONVINCING)
            options.append({entity: _worth(thing(at, entity)) for entity in [*named, 0]})
        for at, each in enumerate(query.qualities):
            for entity in options[each.thing]:
                options[each.thing][entity] += _worth(quality(at, entity))
        bound = self._search(options, pairs, relation)
        judged = [
            *map(thing, range(len(bound)), bound),
            *(quality(at, bound[each.thing]) for at, each in enumerate(query.qualities)),
            *(relation(at, bound) for at in range(len(pairs))),
        ]
        judged += alignment.verdicts[len(judged) :, row].tolist()
        ends = ((bound[each.subject], bound[each.object]) for each in query.relations)
        edges = [
            own[pair][1] if pair in own else None for own, pair in zip(pairs, ends, strict=True)
        ]
        return Binding(bound, edges, [float(each) * (each >= CONVINCING) for each in judged])

    def _search(
        self,
        options: list[dict[int, float]],
        pairs: list[Pairs],
        relation: Callable[[int, list[int]], float],
    ) -> list[int]:
        """The binding of the greatest worth, or the best found within the limit on steps."""
        relations, order = self._query.relations, self._order
        hopes = [dict(each) for each in options]
        limits = [max(each.values()) for each in options]
        for own, each in zip(pairs, relations, strict=True):
            for thing, end in ((each.subject, 0), (each.object, 1)):
                for entity in {pair[end] for pair in own}:
                    hopes[thing][entity] += -1 if each.denied else 1
        attainable = [0.0]
        for step in reversed(range(len(order))):
            edges = (
                1 if relations[at].denied else max(pairs[at].values(), default=(0,))[0]
                for at in self._closed[step]
            )
            attainable.insert(0, attainable[0] + limits[order[step]] + sum(map(_worth, edges)))
        tried = [sorted(each, key=each.__getitem__, reverse=True)[:_MOST_OPTIONS] for each in hopes]
        bound, best, most, steps = [0] * len(order), [0] * len(order), -1.0, 0

        def extend(step: int, worth: float) -> None:
            nonlocal best, most, steps
            if step == len(order):
                best, most = (bound.copy(), worth) if worth > most else (best, most)
                return
            thing, gains = order[step], []
            for entity in tried[thing]:
                if not entity or entity not in bound:
                    bound[thing] = entity
                    linked = sum([_worth(relation(at, bound)) for at in self._closed[step]])
                    gains.append((worth + options[thing][entity] + linked, entity))
                    bound[thing] = 0
            for gain, entity in sorted(gains, key=lambda pair: -pair[0]):
                if gain + attainable[step + 1] <= most + 1e-6 or steps > _MOST_STEPS:
                    break
                steps += 1
                bound[thing] = entity
                extend(step + 1, gain)
            bound[thing] = 0

        extend(0, 0)
        return best


def _worth(strength: float) -> float:
    """Meeting one more condition is worth more than meeting the others more literally."""
    return 1 + strength / 100 if strength >= CONVINCING else 0


def _most_connected_first(query: Query) -> list[int]:
    """Next is the thing tied most to those already taken, and then the one with most relations."""
    neighbours: list[list[int]] = [[] for _ in query.things]
    for each in query.relations:
        neighbours[each.subject].append(each.object)
        neighbours[each.object].append(each.subject)
    waiting, order = {at: len(own) / 1000 for at, own in enumerate(neighbours)}, []
    while waiting:
        order.append(max(waiting, key=waiting.__getitem__))
        del waiting[order[-1]]
        for other in neighbours[order[-1]]:
            if other in waiting:
                waiting[other] += 1
    return order
