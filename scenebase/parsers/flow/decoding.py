"""From the network's chances to entities, and to arcs that form one acyclic graph."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenebase.parsers.flow.words import Entity, Words
from scenebase.support.traversal import reached

FURTHER_HEAD = 0.6
"""How likely an arc must be to give its dependent a second head."""
_NEEDED_HEAD = 0.05
NAMING = ("f-eq", "f-part-of", "f-set")
"""The labels of arcs whose head names an earlier food."""
_FALLBACK = "o"


class Arc(NamedTuple):
    """One from an entity to itself says that the entity has no head."""

    share: float
    """The chance that this is the dependent's one head."""
    chance: float
    dependent: int
    head: int
    label: str


def best_entities(scores: NDArray[Any], words: Words, tags: Sequence[str]) -> list[Entity]:
    """The likeliest tagging in which each I follows a B or I of its tag and sentence.

    `scores` are log chances, by word, of O and then of each tag's B and I.
    """
    ends_sentence = np.diff(words.sentences, append=-1) != 0
    scores = scores.copy()
    scores[ends_sentence, 1:] = -np.inf
    path = scores.argmax(1)
    before = np.append(0, path[:-1])
    stray = (path % 2 == 0) & (path > 0) & ((before + 1) // 2 != path // 2)
    bounds = np.append(0, ends_sentence.nonzero()[0] + 1)
    for number in np.unique(np.searchsorted(bounds, stray.nonzero()[0], "right")):
        sentence = slice(bounds[number - 1], bounds[number])
        path[sentence] = _viterbi(scores[sentence])
    entities: list[Entity] = []
    for word, label in enumerate(path.tolist()):
        if label % 2:
            entities.append(Entity(word, word, tags[label // 2]))
        elif label:
            entities[-1] = entities[-1]._replace(last=word)
    return entities


def _viterbi(scores: NDArray[Any]) -> list[int]:
    labels = np.arange(scores.shape[1])
    inside = (labels % 2 == 0) & (labels > 0)
    moves = np.where(inside & ((labels[:, None] + 1) // 2 != labels // 2), -np.inf, 0)
    best, origins = moves[0] + scores[0], []
    for row in scores[1:]:
        totals = best[:, None] + moves
        origins.append(totals.argmax(0))
        best = totals.max(0) + row
    path = [int(best.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]


def rooted_arcs(
    tags: Sequence[str], candidates: list[Arc], derived: Iterable[int] = ()
) -> list[Arc]:
    """A tree of the likeliest arcs, and then further heads where they close no cycle.

    The `derived` foods must come from somewhere, so less will do for an arc that names one.
    """
    heads: list[list[int]] = [[] for _ in tags]
    tops = list(range(len(tags)))

    def top(entity: int) -> int:
        while tops[entity] != entity:
            tops[entity] = tops[tops[entity]]
            entity = tops[entity]
        return entity

    root = _dish(tags, candidates)
    chosen = []
    for arc in sorted(candidates, reverse=True):
        free = arc.dependent != root and not heads[arc.dependent]
        if free and top(arc.head) != arc.dependent:
            heads[arc.dependent].append(arc.head)
            tops[arc.dependent] = top(arc.head)
            chosen.append(arc)
    for entity, own in enumerate(heads):
        if not own and entity != root:
            own.append(root)
            chosen.append(Arc(0, 0, entity, root, _FALLBACK))
    unnamed = set(derived) - {arc.head for arc in chosen if arc.label in NAMING}
    for arc in sorted(candidates, key=lambda arc: -arc.chance):
        needed = arc.head in unnamed and arc.label in NAMING
        if (
            arc.chance > (_NEEDED_HEAD if needed else FURTHER_HEAD)
            and arc.dependent != root
            and arc.head not in heads[arc.dependent]
            and arc.dependent not in reached([arc.head], heads.__getitem__)
        ):
            heads[arc.dependent].append(arc.head)
            chosen.append(arc)
            if needed:
                unnamed.remove(arc.head)
    return sorted(chosen, key=lambda arc: (arc.dependent, arc.head))


def _dish(tags: Sequence[str], candidates: list[Arc]) -> int:
    """Of the entities that seem to have no head, the last action; else the likeliest one."""
    headless = [arc for arc in candidates if arc.dependent == arc.head]
    return max(
        headless,
        key=lambda arc: (
            arc.dependent if arc.share > 0.5 and tags[arc.dependent].startswith("A") else -1,
            arc.share,
        ),
    ).dependent
