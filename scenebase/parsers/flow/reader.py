"""The flow network at serving time: entities from words, then arcs from entities."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.parsers.flow.cues import MOST_ENTITIES, Cues
from scenebase.parsers.flow.decoding import Arc, best_entities, rooted_arcs
from scenebase.parsers.flow.labels import ARCS_FILE, FlowLabels
from scenebase.parsers.flow.words import Entity, Words, windows
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.session import Session

_STRIDE = MOST_ENTITIES // 2
_LOOK_BACK = 32
_LEAST_SHARE = 1e-3


class Reader:
    def __init__(self, folder: ModelFolder) -> None:
        self.labels = folder.read_labels(FlowLabels)
        self._pieces = folder.pieces()
        self._tagger = Session(folder.weights)
        self._linker = Session(folder.path / ARCS_FILE)
        self._cues = Cues(self.labels)

    def entities(self, words: Words) -> tuple[NDArray[Any], list[Entity]]:
        """Each word's state, and the entities."""
        read = [
            self._tagger.run({"ids": np.array(ids), "firsts": np.array(firsts)})
            for ids, firsts in windows(words.words, words.sentences, self._pieces)
        ]
        if not read:
            return np.empty((0, 0)), []
        states, scores = map(np.concatenate, zip(*read, strict=True))
        return states, best_entities(scores, words, self.labels.tags)

    def arcs(self, words: Words, states: NDArray[Any], entities: Sequence[Entity]) -> list[Arc]:
        if len(entities) < 2:
            return []
        starts = range(0, max(len(entities) - _STRIDE, 1), _STRIDE)
        candidates = [
            arc
            for start in starts
            for arc in self._candidates(words, states, entities, start)
            # Each entity takes its heads from the stretch that sees furthest ahead of it.
            if start == 0 or arc.dependent >= start + _LOOK_BACK
            if start == starts[-1] or arc.dependent < start + _STRIDE + _LOOK_BACK
        ]
        return rooted_arcs([entity.tag for entity in entities], candidates)

    def _candidates(
        self, words: Words, states: NDArray[Any], entities: Sequence[Entity], start: int
    ) -> Iterator[Arc]:
        stretch = entities[start : start + MOST_ENTITIES]
        inputs, allowed = self._cues.of(words, stretch)
        chances, shares = self._linker.run({"states": entity_states(states, stretch), **inputs})
        pairs = inputs["pairs"] + start
        kept = (shares > _LEAST_SHARE) | (chances[:, 0] < 0.5) | (pairs[:, 0] == pairs[:, 1])
        best = np.where(allowed[kept], chances[kept, 1:], -1).argmax(1).tolist()
        columns = (shares[kept], 1 - chances[kept, 0], *pairs[kept].T)
        labels = (self.labels.arcs[number] for number in best)
        return map(Arc, *(column.tolist() for column in columns), labels)


def entity_states(states: NDArray[Any], entities: Sequence[Entity]) -> NDArray[Any]:
    """The mean state of each entity's words."""
    means = states[[entity.first for entity in entities]]
    for at, (first, last, _) in enumerate(entities):
        if first < last:
            means[at] = states[first : last + 1].mean(0)
    return means
