"""Graphs as synsets, which is what both baselines predict."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from scenebase.lexicon.sense_priors import SensePriors, Senses
from scenebase.schema import ScenebaseError
from scenebase.support.batching import batched
from scenebase.training.data import TrainingData
from scenebase.training.sense_priors import learn_sense_priors

T = TypeVar("T")

_TEXTS_IN_A_BATCH = 2


def map_names_to_synsets(data: TrainingData) -> SensePriors:
    """Give synsets to the graphs that have none, such as DiscoSG's, in train and dev alike."""
    priors = learn_sense_priors(data)
    senses = Senses(priors)
    for pair in (*data.train, *data.dev):
        if not any(node.synsets for node in pair.graph.nodes):
            senses.label(pair.graph)
    if not any(node.synsets for pair in data.train for node in pair.graph.nodes):
        raise ScenebaseError("No node's name is in WordNet. Train on graphs with English names.")
    return priors


def vocabulary(named: Iterable[tuple[list[str], str]], size: int) -> dict[str, str]:
    """The commonest first synsets, each with its commonest name."""
    names: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for synsets, name in named:
        if synsets and name:
            names[synsets[0]][name] += 1
    commonest = sorted(names, key=lambda synset: -names[synset].total())[:size]
    return {synset: names[synset].most_common(1)[0][0] for synset in commonest}


def shuffled_batches(items: Sequence[T], rng: random.Random) -> list[list[T]]:
    return list(batched(rng.sample(items, len(items)), _TEXTS_IN_A_BATCH))
