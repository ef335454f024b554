"""Adds to explained hits what their photos show, with the boxes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scenebase.retrieval.pictures.binding import Binding, bind
from scenebase.retrieval.pictures.conditions import MOST_COUNTED, Condition, PictureQuery
from scenebase.retrieval.pictures.evidence import probability, text_odds
from scenebase.retrieval.pictures.index import PictureIndex
from scenebase.retrieval.pictures.objects import FAINT
from scenebase.retrieval.results import FoundNode, Hit, TupleMatch
from scenebase.schema import Graph

LOOKS_LIKE = "(looks like it)"
"""What is `found` for words that a photo's vector fits, and no box does."""

_MET = 0.3
_MOST_WORDS_TRIED = 3


class Shown(NamedTuple):
    hit: Hit
    graph: Graph
    """Of its photo."""
    described: bool
    """Whether it has words of its own. What they match stands, whatever the boxes say."""
    odds: float


def explain_by_pictures(query: PictureQuery | None, shown: list[Shown]) -> None:
    """Without a query, the search was for a picture."""
    if query is None:
        for hit, _, _, odds in shown:
            if odds > 0:
                strength = round(float(probability(np.array(odds, np.float32))), 2)
                hit.related.insert(0, TupleMatch(["the picture"], [LOOKS_LIKE], strength, [], []))
        return
    index = PictureIndex.empty("", "").updated((), (each.graph for each in shown))
    for condition in (*query.conditions, *query.worn):
        binding = bind(condition, index.objects, len(index))
        for photo, (hit, graph, described, _) in enumerate(shown):
            strength = round(float(binding.probabilities[photo]), 2)
            nodes = list(_nodes(condition, binding, photo, graph)) if strength >= _MET else []
            match = TupleMatch(condition.tuple, _found(condition, nodes), strength, nodes, [])
            _settle(hit, match, strength >= _MET, described)
    for phrase in query.unboxed_absences[:_MOST_WORDS_TRIED]:
        absent = probability(-text_odds(phrase, index)).tolist()
        for (hit, _, described, _), strength in zip(shown, absent, strict=True):
            match = TupleMatch(["no", phrase], [], round(strength, 2), [], [])
            _settle(hit, match, strength >= _MET, described)
    _add_likeness(query, [each.hit for each in shown], index)


def _settle(hit: Hit, match: TupleMatch, met: bool, described: bool) -> None:
    said = next((each for each in hit.matches if each.tuple == match.tuple), None)
    if said and described:
        said.nodes += [] if said.boxes else match.nodes
        return
    hit.matches = [
        match if each is said else each for each in hit.matches if met or each is not said
    ]
    hit.matches += [match] if met and not said else []
    hit.missed = [each for each in hit.missed if each != match.tuple] + [match.tuple] * (not met)


def _add_likeness(query: PictureQuery, hits: list[Hit], index: PictureIndex) -> None:
    """For things that the detector has no class for, and for the query as a whole."""
    bound = [condition.tuple for condition in query.conditions]
    words = [each[0] for each in query.tuples if len(each) == 1 and each not in bound]
    for word in words[:_MOST_WORDS_TRIED]:
        if any([word] in hit.missed for hit in hits):
            for hit, strength in zip(
                hits, probability(text_odds(word, index)).tolist(), strict=True
            ):
                if strength > 0.5 and [word] in hit.missed:
                    hit.missed.remove([word])
                    hit.matches.append(TupleMatch([word], [LOOKS_LIKE], round(strength, 2), [], []))
    if query.text and not query.decided_by_boxes:
        for hit, strength in zip(
            hits, probability(text_odds(query.text, index)).tolist(), strict=True
        ):
            if strength > 0.5 and hit.missed:
                hit.related.append(
                    TupleMatch([query.text], [LOOKS_LIKE], round(strength, 2), [], [])
                )


def _nodes(condition: Condition, binding: Binding, photo: int, graph: Graph) -> Iterator[FoundNode]:
    own = np.flatnonzero((binding.objects["photo"] == photo) & (binding.objects["node"] != FAINT))
    own = own[np.argsort(-binding.fits[own], kind="stable")]
    if condition.kind == "absence":
        places = []
    elif binding.partners is not None:
        places = [each["node"][own[0]] for each in (binding.objects, binding.partners)]
    else:
        fitting = own[binding.fits[own] >= binding.fits[own].max(initial=0) / 2]
        places = list(binding.objects["node"][fitting])
        if condition.kind == "count" and condition.between.stop <= MOST_COUNTED:
            del places[condition.between.stop - 1 :]
    for at in map(int, places):
        node = graph.nodes[at]
        yield FoundNode(node.name, graph.source, graph.key, at, list(node.boxes), [])


def _found(condition: Condition, nodes: list[FoundNode]) -> list[str]:
    if condition.kind == "absence" or not nodes:
        return []
    if condition.other:
        return [nodes[0].name, condition.tuple[1], nodes[1].name]
    if len(condition.tuple) == 3:
        return condition.tuple
    if condition.kind == "count":
        return [nodes[0].name, str(len(nodes))]
    return [nodes[0].name, *(condition.tuple[1:] or condition.wanted.colours)]
