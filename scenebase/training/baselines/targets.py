"""Graphs as synsets, which is what both baselines predict."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from scenebase.parsers.scene.senses import Habits, Senses
from scenebase.schema import ScenebaseError
from scenebase.training.data import TrainingData
from scenebase.training.scene.habits import learn_habits

T = TypeVar("T")

_TEXTS_IN_A_BATCH = 2


def map_names_to_synsets(data: TrainingData) -> Habits:
    """Give synsets to the graphs that have none, such as DiscoSG's, in train and dev alike."""
    habits = learn_habits(data)
    senses = Senses(habits)
    for pair in (*data.train, *data.dev):
        if not any(node.synsets for node in pair.graph.nodes):
            senses.label(pair.graph)
    if not any(node.synsets for pair in data.train for node in pair.graph.nodes):
        raise ScenebaseError("No node's name is in WordNet. Train on graphs with English names.")
    return habits


def vocabulary(named: Iterable[tuple[list[str], str]], size: int) -> dict[str, str]:
    """The commonest first synsets, each with its commonest name."""
    names: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for synsets, name in named:
        if synsets and name:
            names[synsets[0]][name] += 1
    commonest = sorted(names, key=lambda synset: -names[synset].total())[:size]
    return {synset: names[synset].most_common(1)[0][0] for synset in commonest}


def shuffled_batches(items: Sequence[T], chance: random.Random) -> list[list[T]]:
    order = chance.sample(items, len(items))
    return [order[at : at + _TEXTS_IN_A_BATCH] for at in range(0, len(order), _TEXTS_IN_A_BATCH)]
