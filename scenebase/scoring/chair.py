"""CHAIR (Rohrbach et al. 2018): how many of the things that captions name are not there."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from msgspec.structs import replace

from scenebase.lexicon import coco
from scenebase.schema import Edge, Graph, Node
from scenebase.scoring import meaning
from scenebase.scoring.classes import Classes, coco_classes, listed_classes, named_classes
from scenebase.scoring.evidence import Evidence, is_detection, only_locates
from scenebase.scoring.profile import (
    Array,
    Counts,
    Fact,
    Match,
    Overlap,
    Pair,
    Profile,
    Scorable,
    Statement,
    as_graph,
)
from scenebase.scoring.settings import Settings
from scenebase.scoring.vocabulary import digest
from scenebase.support.lazy import cached_property

_GRAPHS_SAMPLED = 200
_MANY_IMAGES, _FEW_CLASSES = 50, 12
_is_pronoun = re.compile(
    "(?:he|she|it|they|him|her|them|his|hers|its|their|theirs)(?:self|selves)?"
    "|one|another|others?|both|each|some|this|that|these|those|who|which",
    re.IGNORECASE,
).fullmatch
_RATES = ("chair_s", "chair_i", "invented_attributes", "invented_relations")
_CLASS_NOTES = {
    "coco": "Only things of COCO's 80 classes are judged.",
    "gold": "Only things of the classes that the gold's boxes have are judged.",
}


class Chair(Profile):
    """Objects count once for each mention. Attributes and relations are matched too, as extras.

    Only those of things that are there count, and only if the gold could bear them out.
    """

    groups = ("object",)
    listed = slice(None)
    compares_descriptions = skips_missing = pools_groups = True
    counts_empty_items = False
    leading = ("chair_s", "chair_i", "object_recall", *_RATES[2:])
    lower_is_better = frozenset(_RATES)

    def survey(self, gold: Callable[[], Iterable[Scorable]], settings: Settings) -> None:
        self._gold = lambda: map(as_graph, gold())
        self._choice = settings.classes or _fitting(list(islice(self._gold(), _GRAPHS_SAMPLED)))
        name = self._choice if isinstance(self._choice, str) else digest(self._choice)
        self.rules = meaning.RULES | {"classes": name}

    def prediction(self, pair: Pair) -> Scorable:
        """A pronoun is no mention."""
        graph, text = as_graph(pair.predicted or ""), pair.text or ""

        def named(node: Node) -> Node:
            spans = [span for span in node.spans if not _is_pronoun(text[span.start : span.end])]
            return replace(node, spans=spans or node.spans[:1])

        return replace(graph, nodes=list(map(named, graph.nodes)))

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        evidence = Evidence(list(map(as_graph, gold)), self._classes, self._choice != "all")
        graph = as_graph(predicted)
        said: list[list[Fact]] = [[], [], []]
        right: list[list[Fact]] = [[], [], []]
        found: set[Fact] = set()
        for statement in _asserted(graph):
            fact, size = statement.fact, len(statement.fact)
            if size == 1 and not evidence.looks_for(fact[0]):
                continue
            if size > 1 and (fact in said[size - 1] or not all(map(evidence.bearers, fact[::2]))):
                continue
            verdict, things = evidence.judge(fact)
            facts = [fact]
            if size == 1:
                facts = [self._filed(fact)] * max(len(graph.nodes[statement.nodes[0]].spans), 1)
                found.update(self._gold_name(thing.names) for thing in things)
            said[size - 1] += facts * (verdict != "unchecked")
            right[size - 1] += facts * (verdict == "seen")
        listed = (t for t in evidence.things if any(map(evidence.looks_for, t.names)))
        present = {self._gold_name(thing.names) for thing in listed}
        others = (Overlap(said[at], (), right[at], ()) for at in (1, 2))
        return [Overlap(said[0], present, right[0], found & present), *others], ()

    def statements(self, graph: Graph) -> Iterable[Statement]:
        return (each._replace(fact=self._filed(each.fact)) for each in _asserted(graph))

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        right, said = counts[:, 1::4].T, counts[:, 3::4].T
        invented = said - right
        shares = [(np.sign(invented[0]), np.ones(len(counts))), *zip(invented, said, strict=True)]
        return dict(zip(_RATES, shares, strict=True))

    def badness(self, rows: Sequence[Counts]) -> Array:
        """Invented things decide, and other invented facts break ties."""
        counts = self.table(rows)
        weighted: Array = (counts[:, 3::4] - counts[:, 1::4]) @ np.array([1000, 1, 1])
        return weighted

    def notes(self, counts: Array) -> list[str]:
        note = isinstance(self._choice, str) and _CLASS_NOTES.get(self._choice)
        return [note] if note else []

    @cached_property
    def _classes(self) -> Classes:
        if not isinstance(self._choice, str):
            return listed_classes(self._choice)
        if self._choice != "gold":
            return coco_classes()
        boxed = (node for graph in self._gold() for node in graph.nodes if not node.spans)
        return named_classes({node.name for node in boxed if node.name})

    def _filed(self, fact: Fact) -> Fact:
        """An object goes by its class."""
        return (self._classes.of(fact[0]) or fact[0],) if len(fact) == 1 else fact

    def _gold_name(self, names: list[str]) -> Fact:
        return (next(filter(None, map(self._classes.of, names)), names[0]),)


def _asserted(graph: Graph) -> Iterator[Statement]:
    """Without what is absent or denied, written text, and the verbs that relations repeat."""
    unasserted = (meaning.ABSENT, meaning.DENIED, '"')
    for statement in meaning.statements(graph):
        repeats_verb = len(statement.fact) == 2 and isinstance(statement.source, Edge)
        if not (repeats_verb or any(label.startswith(unasserted) for label in statement.fact)):
            yield statement


def _fitting(sample: list[Graph]) -> str:
    """Boxes list their own classes, and a picture's graph anything. Captions go by COCO's."""
    pictures = [graph for graph in sample if not (graph.text or any(n.spans for n in graph.nodes))]
    boxed = list(filter(only_locates, pictures))
    if 2 * len(boxed) < len(pictures):
        return "all"
    if not boxed:
        return "coco"
    known = coco.CLASSES.keys()
    if any(map(is_detection, boxed)):
        # A look at a photo names more than it can find absent.
        named = [node for graph in boxed for node in graph.nodes if node.boxes and not node.tag]
        return "coco" if all(known & set(node.names) for node in named) else "gold"
    names = {node.name for graph in boxed for node in graph.nodes}
    too_few = len(boxed) >= _MANY_IMAGES and len(names) < _FEW_CLASSES
    return "coco" if names <= known and not too_few else "gold"
