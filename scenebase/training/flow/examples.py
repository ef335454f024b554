"""Recipes with their entities and arcs, as the network learns them."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scenebase.flows.passages import Passage
from scenebase.parsers.flow.cues import REACHES, stem
from scenebase.parsers.flow.labels import FlowLabels
from scenebase.parsers.flow.words import Entity, Words, split_words
from scenebase.schema import Graph
from scenebase.schema.labels import short_label

_SWAPPED = 0.2
_WITHOUT_STEPS = 0.25
_LEAST_SEEN = 2
_MANY_ARCS = 2000


@dataclass
class Example:
    words: Words
    entities: list[Entity]
    arcs: dict[tuple[int, int], str]


def example_of(passages: Sequence[Passage], graph: Graph) -> Example:
    """Nodes without a tag, outside the passages, or inside an earlier node are left out."""
    words = split_words(passages)
    found = [
        (entity, position)
        for position, node in enumerate(graph.nodes)
        for span in node.spans[:1]
        for number, passage in enumerate(passages)
        if node.tag and passage.text == (span.text or graph.text)
        if (
            entity := words.entity(
                number, span.start - passage.start, span.end - passage.start, node.tag
            )
        )
    ]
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
    return Example(words, entities, arcs)


def labels_of(examples: Sequence[Example], languages: list[str]) -> FlowLabels:
    """In a large corpus, what happens once between two tags is taken for a slip."""
    counts: Counter[tuple[str, str]] = Counter()
    for example in examples:
        for ends, label in example.arcs.items():
            dependent, head = (example.entities[end] for end in ends)
            start, end = (example.words.sentences[each.first] for each in (dependent, head))
            reach = REACHES[1 + (end > start) - (end < start)]
            counts[f"{dependent.tag}\t{head.tag}\t{reach}", label] += 1
    seen = defaultdict(list)
    for (place, label), count in sorted(counts.items()):
        if count >= _LEAST_SEEN or counts.total() < _MANY_ARCS:
            seen[place].append(label)
    tags = sorted({entity.tag for example in examples for entity in example.entities})
    return FlowLabels(tags, sorted({label for _, label in counts}), dict(seen), languages)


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
        return replace(example, words=replace(example.words, words=words, passages=steps))
