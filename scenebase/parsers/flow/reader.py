"""The flow network at serving time: entities from words, then arcs from entities."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.parsers.flow.cues import MOST_ENTITIES, Cues
from scenebase.parsers.flow.decoding import Arc, best_entities
from scenebase.parsers.flow.labels import ARCS_FILE, FlowLabels
from scenebase.parsers.flow.matching import list_flags
from scenebase.parsers.flow.words import Entity, Words, windows
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.session import Session
from scenebase.support.deadline import check_deadline

_STRIDE = 144
_LOOK_BACK = 16
_LEAST = 1e-3


class Reader:
    def __init__(self, folder: ModelFolder) -> None:
        self.labels = folder.read_labels(FlowLabels)
        self._pieces = folder.pieces()
        self._tagger = Session(folder.weights)
        self._pairer = Session(folder.path / ARCS_FILE)
        self._cues = Cues(self.labels)

    def entities(self, words: Words) -> tuple[NDArray[Any], list[Entity]]:
        """Each word's state, and the entities."""
        read = []
        for ids, firsts in windows(words, self._pieces, self.labels.reads_lists):
            check_deadline()
            read.append(self._tagger.run({"ids": np.array(ids), "firsts": np.array(firsts)}))
        if not read:
            return np.empty((0, 0)), []
        states, scores = map(np.concatenate, zip(*read, strict=True))
        return states, best_entities(scores, words, self.labels.tags)

    def candidates(
        self, words: Words, states: NDArray[Any], entities: Sequence[Entity]
    ) -> list[Arc]:
        """The arcs that are not ruled out, and each entity's arc to itself."""
        if len(entities) < 2:
            return []
        listed = list_flags(words, entities)
        starts = range(0, max(len(entities) - MOST_ENTITIES + _STRIDE, 1), _STRIDE)
        found: list[Arc] = []
        for start in starts:
            check_deadline()
            stretch = slice(start, start + MOST_ENTITIES)
            # Each entity takes its heads from the stretch that sees furthest ahead of it.
            first = start and start + _LOOK_BACK
            end = len(entities) if start == starts[-1] else start + _STRIDE + _LOOK_BACK
            arcs = self._scored(words, states, entities[stretch], listed[stretch], start)
            found += (arc for arc in arcs if first <= arc.dependent < end)
        return found

    def _scored(
        self,
        words: Words,
        states: NDArray[Any],
        stretch: Sequence[Entity],
        listed: NDArray[Any],
        start: int,
    ) -> Iterator[Arc]:
        inputs, allowed = self._cues.of(words, stretch, listed)
        chances, shares = self._pairer.run({"states": entity_states(states, stretch), **inputs})
        pairs = inputs["pairs"] + start
        kept = (np.maximum(shares, 1 - chances[:, 0]) > _LEAST) | (pairs[:, 0] == pairs[:, 1])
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
