"""Recipes with their entities and arcs, as the network learns them."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from numpy.typing import NDArray

from scenebase.flows.ingredients import read_ingredient
from scenebase.flows.passages import Recipe, locate
from scenebase.parsers.flow.cues import REACHES, stem
from scenebase.parsers.flow.labels import FlowLabels
from scenebase.parsers.flow.matching import list_flags
from scenebase.parsers.flow.words import Entity, Words, split_words
from scenebase.schema import Graph
from scenebase.schema.labels import FLOW_LABELS, short_label

_CORPUS_LABELS = ("s", "v")
"""With the scheme's, they always get outputs, so that a model can go on to learn any corpus."""
_SWAPPED = 0.2
_WITHOUT_STEPS = 0.25
_WITHOUT_LIST = 0.12
_LEAST_SEEN = 2
_LEAST_RATE = 0.002
_MANY_ARCS = 2000


@dataclass
class Example:
    words: Words
    entities: list[Entity]
    arcs: dict[tuple[int, int], str]
    links: set[tuple[int, int]]
    """Each entity that takes a line of the list, with the line's position."""
    list_flags: NDArray[Any]


def example_of(recipe: Recipe, graph: Graph) -> Example:
    """Nodes without a tag, outside the steps, or inside an earlier node are left out."""
    words = split_words(recipe.steps)
    found = []
    for position, number in enumerate(locate(recipe.steps, graph)):
        node = graph.nodes[position]
        if number is not None and node.tag:
            span, shift = node.spans[0], recipe.steps[number].start
            if entity := words.entity(number, span.start - shift, span.end - shift, node.tag):
                found.append((entity, position))
    entities: list[Entity] = []
    places = {}
    for entity, position in sorted(found):
        if not entities or entities[-1].last < entity.first:
            places[position] = len(entities)
            entities.append(entity)
    arcs = {
        (places[edge.subject], places[edge.object]): short_label(edge.label)
        for edge in graph.edges
        if edge.subject in places and edge.object in places and edge.subject != edge.object
    }
    lines = locate(recipe.ingredients, graph)
    links = {
        (places[edge.object], line)
        for edge in graph.edges
        if (line := lines[edge.subject]) is not None and edge.object in places
        if short_label(edge.label) != "f-part-of"
    }
    if links:
        words.listed = [read_ingredient(line.content) for line in recipe.ingredients]
    return Example(words, entities, arcs, links, list_flags(words, entities))


def labels_of(examples: Sequence[Example], languages: list[str]) -> FlowLabels:
    """In a large corpus, what happens once between two tags is taken for a slip, and tags that are
    hardly ever joined are not paired. That leaves a third of the pairs and 99% of the arcs."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    pairs: Counter[str] = Counter()
    for example in examples:
        ends = [(each.tag, example.words.sentences[each.first]) for each in example.entities]
        for (dependent, head), label in example.arcs.items():
            counts[_place(ends[dependent], ends[head])][label] += 1
        for (first, some), (second, others) in product(Counter(ends).items(), repeat=2):
            pairs[_place(first, second)] += some * others
    small = sum(len(example.arcs) for example in examples) < _MANY_ARCS
    seen = {
        place: sorted(label for label, count in own.items() if small or count >= _LEAST_SEEN)
        for place, own in sorted(counts.items())
        if small or own.total() >= _LEAST_RATE * pairs[place]
    }
    return FlowLabels(
        sorted({entity.tag for example in examples for entity in example.entities}),
        sorted({*FLOW_LABELS, *_CORPUS_LABELS}.union(*counts.values())),
        {place: labels for place, labels in seen.items() if labels},
        languages,
        reads_lists=any(example.links for example in examples),
    )


def _place(dependent: tuple[str, int], head: tuple[str, int]) -> str:
    """Of two tags with their sentences."""
    reach = REACHES[1 + (head[1] > dependent[1]) - (head[1] < dependent[1])]
    return f"{dependent[0]}\t{head[0]}\t{reach}"


class Varier:
    """Swaps raw ingredients all through a recipe, so that no recipe is learnt by heart."""

    def __init__(self, examples: Sequence[Example]) -> None:
        raw: Counter[str] = Counter()
        for example in examples:
            fed = {head for _, head in example.arcs}
            for position, entity in enumerate(example.entities):
                if entity.tag == "F":
                    raw[example.words.words[entity.last].lower()] += -1 if position in fed else 2
        self._foods = sorted(word for word, count in raw.items() if count > 0 and word.isalpha())
        self._stems = set(map(stem, self._foods))

    def vary(self, example: Example, chance: random.Random) -> Example:
        words = list(example.words.words)
        swaps: dict[str, str | None] = {}
        for entity in example.entities:
            for at in range(entity.first, entity.last + 1):
                if entity.tag == "F" and (food := stem(words[at])) in self._stems:
                    other = chance.choice(self._foods) if chance.random() < _SWAPPED else None
                    words[at] = swaps.setdefault(food, other) or words[at]
        # Pasted recipes often come as one paragraph.
        steps = [0] * len(words) if chance.random() < _WITHOUT_STEPS else example.words.passages
        keeps_list = chance.random() >= _WITHOUT_LIST
        listed = example.words.listed * keeps_list
        varied = replace(example.words, words=words, passages=steps, listed=listed)
        return replace(example, words=varied, list_flags=example.list_flags * keeps_list)
