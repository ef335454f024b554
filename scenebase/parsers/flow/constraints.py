"""What the ingredient list and clauses of waiting say about the arcs that the network proposes."""

from collections import Counter
from collections.abc import Sequence

from scenebase.flows.passages import Passage, waiting_clauses
from scenebase.parsers.flow.decoding import NAMING, Arc, rooted_arcs
from scenebase.parsers.flow.ingredients import Link
from scenebase.parsers.flow.words import Entity, Words

_UNLIKELY = 1e-3


def apart_from_waiting(
    candidates: list[Arc], steps: Sequence[Passage], words: Words, entities: Sequence[Entity]
) -> list[Arc]:
    """ "While the potatoes roast" only times its sentence: the potatoes do not flow through it."""
    clauses = [waiting_clauses(step.content) for step in steps]
    waits = [
        any(words.starts[first] in clause for clause in clauses[words.passages[first]])
        for first, _, _ in entities
    ]
    kept = []
    for arc in candidates:
        if waits[arc.dependent] == waits[arc.head]:
            kept.append(arc)
        elif waits[arc.head]:
            kept.append(arc._replace(share=arc.share * _UNLIKELY))
        elif len({words.sentences[entities[end].first] for end in (arc.dependent, arc.head)}) == 1:
            kept.append(arc._replace(label="v-tm"))
    return kept


def naming_chances(candidates: list[Arc], entities: Sequence[Entity]) -> dict[Entity, float]:
    """For each entity, the probability that it names earlier food."""
    chances = dict.fromkeys(entities, 0.0)
    for arc in candidates:
        if arc.label in NAMING and arc.dependent != arc.head:
            head = entities[arc.head]
            chances[head] = min(1, chances[head] + arc.chance)
    return chances


def consistent_arcs(
    entities: Sequence[Entity], candidates: list[Arc], links: Sequence[Link]
) -> list[Arc]:
    """Food that comes fresh from the list is no earlier result, and other food usually is one."""
    if not candidates:
        return []
    fresh = {link.mention: link.chance or 0 for link in links}

    def weighed(arc: Arc) -> Arc:
        if arc.label not in NAMING or arc.head not in fresh or arc.dependent == arc.head:
            return arc
        weight = max(1 - fresh[arc.head], _UNLIKELY)
        return arc._replace(share=arc.share * weight, chance=arc.chance * weight)

    unlisted = [at for at, each in enumerate(entities) if each.tag == "F" and at not in fresh]
    tags = [entity.tag for entity in entities]
    arcs = rooted_arcs(tags, list(map(weighed, candidates)), unlisted if links else ())
    return _one_name_each(arcs) if links else arcs


def _one_name_each(arcs: list[Arc]) -> list[Arc]:
    """A result that alone is "the wet ingredients" is not also "the dry" ones of another bowl."""
    same = [arc for arc in arcs if arc.label == "f-eq"]
    sources = Counter(arc.head for arc in same)
    named = {arc.dependent for arc in same if sources[arc.head] == 1}
    others = {arc.head for arc in same if arc.dependent not in named}
    return [
        arc
        for arc in arcs
        if not (arc.label == "f-eq" and arc.dependent in named and arc.head in others)
    ]
