"""The `multiset` baseline: how many nodes of each synset the image's graph has, said or not."""

from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct, field

from scenebase.lexicon.sense_priors import SensePriors, Senses
from scenebase.parsers.base import Parser
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.passage import Passage
from scenebase.parsers.pieces import Pieces
from scenebase.parsers.session import Session
from scenebase.schema import Graph, Node

MAX_COUNT = 10
# For F1, the best cut lies near half the F1 that can be reached, and so below one half.
_PRESENT = 0.3


class MultisetLabels(Struct):
    synsets: dict[str, str]
    """The vocabulary, each synset with its commonest name."""
    priors: SensePriors = field(name="habits")
    head: str
    parser: str = "multiset"


class MultisetInputs:
    def __init__(self, labels: MultisetLabels, pieces: Pieces) -> None:
        self._numbers = {synset: number for number, synset in enumerate(labels.synsets)}
        self._senses = Senses(labels.priors)
        self._pieces = pieces

    def __call__(self, text: str) -> dict[str, Any]:
        """The pieces, and how often each synset is named."""
        passage = Passage(text, self._pieces)
        named = np.zeros(len(self._numbers), np.float32)
        for before, word in pairwise([".", *passage.words]):
            for synset in set(map(self._senses.of_object, (word, f"{before} {word}"))):
                if synset in self._numbers:
                    named[self._numbers[synset]] += 1
        return {"ids": passage.ids, "named": named}


class MultisetParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        labels = folder.read_labels(MultisetLabels)
        self.signature = f"multiset:{folder.digest()}"
        self._vocabulary = list(labels.synsets.items())
        self._inputs = MultisetInputs(labels, folder.pieces())
        self._session = Session(folder.weights)

    def _parse(self, texts: list[str]) -> list[Graph]:
        inputs = [self._inputs(text) for text in texts]
        outputs = self._session.map(inputs)
        return [
            self._graph(*output) if given["ids"].size > 1 else Graph()
            for given, output in zip(inputs, outputs, strict=True)
        ]

    def _graph(self, probabilities: Any, counts: Any) -> Graph:
        graph = Graph()
        for number in np.flatnonzero(probabilities >= _PRESENT):
            synset, name = self._vocabulary[number]
            score = round(float(probabilities[number]), 3)
            count = min(max(round(float(counts[number])), 1), MAX_COUNT)
            graph.nodes += [Node([name], synsets=[synset], score=score) for _ in range(count)]
        return graph
