"""The words of a text that state a fact of its graph."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from scenebase.lexicon import wordnet
from scenebase.schema import Attribute, Graph, Node, Span
from scenebase.scoring.profile import Fact, Statement
from scenebase.support.lazy import cached_property

_WORD = re.compile(r"[^\W_]+")
_MENTIONS_TRIED = 20


class Words:
    """A graph that has no spans, such as one read from notation, is placed by its labels."""

    def __init__(self, graph: Graph, text: str) -> None:
        self._graph, self._text = graph, text

    @cached_property
    def _words(self) -> list[tuple[set[str], int, int]]:
        return [(_forms(word[0]), *word.span()) for word in _WORD.finditer(self._text)]

    def of_facts(self, statements: Iterable[Statement]) -> dict[Fact, list[Span]]:
        places: dict[Fact, set[tuple[int, int]]] = defaultdict(set)
        for statement in statements:
            places[statement.fact].update((span.start, span.end) for span in self.of(statement))
        return {fact: [Span(*each) for each in sorted(found)] for fact, found in places.items()}

    def of(self, statement: Statement) -> list[Span]:
        """A thing's mentions, or an attribute's or relation's own words, or else its things'."""
        _, nodes, source = statement
        ends = [self._mentions(self._graph.nodes[at]) for at in nodes]
        if isinstance(source, Node):
            return ends[0]
        if isinstance(source, Attribute):
            own, label = self._within([source.span] if source.span else []), source.name
        else:
            own, label = self._within(source.spans), source.label
        if own:
            return own
        if not all(ends):
            return []
        candidates = self._spelling(label) or self._spelling(label.partition(" ")[0])
        options = [each[:_MENTIONS_TRIED] for each in (candidates, *ends) if each]
        nearest = min(product(*options), key=_reach)
        return [nearest[0]] if candidates else list(nearest)

    def _mentions(self, node: Node) -> list[Span]:
        return self._within(node.spans) or self._spelling(node.name)

    def _within(self, spans: Sequence[Span]) -> list[Span]:
        own = (span for span in spans if span.text in (None, self._graph.text))
        return [span for span in own if span.end <= len(self._text)]

    def _spelling(self, label: str) -> list[Span]:
        wanted = list(map(_forms, _WORD.findall(label)))
        runs = (self._words[at : at + len(wanted)] for at in range(len(self._words)))
        return [
            Span(run[0][1], run[-1][2])
            for run in runs
            if len(run) == len(wanted) > 0
            and all(forms & word[0] for forms, word in zip(wanted, run, strict=True))
        ]


def _forms(word: str) -> set[str]:
    return {word.lower(), *wordnet.base_forms(word, "n"), *wordnet.base_forms(word, "v")}


def _reach(spans: Sequence[Span]) -> int:
    return max(span.end for span in spans) - min(span.start for span in spans)
