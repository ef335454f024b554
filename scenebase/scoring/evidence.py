"""Whether a picture's graphs bear out each fact of a caption."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

from scenebase.lexicon.senses import lineage, meanings
from scenebase.schema import Box, Graph, Node
from scenebase.scoring import meaning
from scenebase.scoring.classes import Classes
from scenebase.scoring.contrasts import conflict
from scenebase.scoring.geometry import Size, in_frame, relation_holds
from scenebase.scoring.meaning import singular, split_negation
from scenebase.scoring.profile import Fact, check_comparisons
from scenebase.scoring.synonyms import ATTRIBUTE, NOUN, PREDICATE, alike
from scenebase.support.deadline import check_deadline

Verdict = Literal["seen", "unseen", "unchecked"]
"""Borne out, not borne out, or of a kind that these graphs say nothing about."""
_OPPOSITE: dict[Verdict, Verdict] = {"seen": "unseen", "unseen": "seen", "unchecked": "unchecked"}


class Thing(NamedTuple):
    graph: int
    node: Node
    names: list[str]
    attributes: list[str]
    links: list[tuple[str, Node]]
    """The relations that it is the subject of, each with its object."""
    described: bool
    """Whether its graph would have stated an attribute or a relation that holds."""


class Finding(NamedTuple):
    verdict: Verdict
    things: Sequence[Thing] = ()
    """What it rests on."""


def is_detection(graph: Graph) -> bool:
    return any(node.score is not None and not node.spans for node in graph.nodes)


def only_locates(graph: Graph) -> bool:
    """True of a set of boxes and of a detector's output, which name only their own classes."""
    boxed = all(node.boxes and not node.spans for node in graph.nodes)
    return is_detection(graph) or (boxed and not graph.edges)


class Evidence:
    """With `closed`, a thing outside the classes is unchecked unless a graph names it."""

    def __init__(
        self, graphs: Sequence[Graph], classes: Classes, closed: bool, size: Size | None = None
    ) -> None:
        self._classes, self._closed, self._size = classes, closed, size
        self.things = [thing for at, graph in enumerate(graphs) for thing in _things(at, graph)]
        self._bearers: dict[str, list[Thing]] = {}

    def judge(self, fact: Fact) -> Finding:
        """A fact about an absent thing, or a denial, holds if its opposite does not."""
        check_deadline()
        negated, plain = zip(*map(split_negation, fact), strict=True)
        names = plain[::2]
        if lacking := [name for name in names if not self.bearers(name)]:
            found = Finding("unseen" if any(map(self.looks_for, lacking)) else "unchecked")
        elif len(plain) == 1:
            found = Finding("seen", self.bearers(plain[0]))
        else:
            found = self._attribute(*plain) if len(plain) == 2 else self._relation(*plain)
        return found._replace(verdict=_OPPOSITE[found.verdict]) if any(negated) else found

    def bearers(self, name: str) -> list[Thing]:
        """The things that a name can stand for."""
        if name not in self._bearers:
            self._bearers[name] = [thing for thing in self.things if self.fits(name, thing)]
        return self._bearers[name]

    def fits(self, name: str, thing: Thing) -> bool:
        if own := self._classes.of(name):
            return any(self._classes.of(other) == own for other in thing.names)
        kinds = meanings(name)
        return any(
            alike(name, other, NOUN) or not set(kinds).isdisjoint(lineage(other))
            for other in thing.names
        )

    def looks_for(self, name: str) -> bool:
        """Whether such a thing would be in the graphs if it were in the picture."""
        return not name.startswith('"') and (not self._closed or bool(self._classes.of(name)))

    def counts(self, name: str, said: int, boxed: int) -> Verdict:
        """A caption that counts three people may mean three of five."""
        return "seen" if said <= boxed else "unseen"

    def rules_out(self, label: str, thing: Thing) -> bool:
        return any(conflict(label, other) for other in thing.attributes)

    def _attribute(self, name: str, label: str) -> Finding:
        things = self.bearers(name)
        if having := [
            thing
            for thing in things
            if any(alike(label, other, ATTRIBUTE) for other in thing.attributes)
        ]:
            return Finding("seen", having)
        boxed = [thing for thing in things if thing.node.boxes]
        if boxed and label.isdecimal() and len(label) < 10:
            if any(thing.node.extra.get("crowd") for thing in boxed):
                return Finding("unchecked", boxed)
            most = max(Counter(thing.graph for thing in boxed).values())
            return Finding(self.counts(name, int(label), most), boxed)
        if boxed and self._size:
            placed = [in_frame(label, _box(thing), self._size) for thing in boxed]
            if any(placed):
                return Finding("seen", [t for t, fits in zip(boxed, placed, strict=True) if fits])
            if False in placed:
                return Finding("unseen", boxed)
        rivals = all(self.rules_out(label, thing) for thing in things)
        unseen = rivals or any(thing.described for thing in things)
        return Finding("unseen" if unseen else "unchecked", things)

    def _relation(self, subject: str, label: str, target: str) -> Finding:
        firsts, seconds = self.bearers(subject), self.bearers(target)
        check_comparisons(len(firsts) * len(seconds))
        answers = set()
        for first, second in product(firsts, seconds):
            if _linked(first, label, second) or (
                meaning.is_symmetric(label) and _linked(second, label, first)
            ):
                return Finding("seen", (first, second))
        for first, second in product(firsts, seconds):
            if first.node.boxes and second.node.boxes and first is not second:
                if holds := relation_holds(label, _box(first), _box(second)):
                    return Finding("seen", (first, second))
                answers.add(holds)
        described = all(any(thing.described for thing in each) for each in (firsts, seconds))
        unseen = answers == {False} or described
        return Finding("unseen" if unseen else "unchecked", [*firsts, *seconds])


def _things(position: int, graph: Graph) -> list[Thing]:
    attributes: dict[int, list[str]] = defaultdict(list)
    links: dict[int, list[tuple[str, Node]]] = defaultdict(list)
    present = []
    for fact, nodes, _ in meaning.statements(graph):
        if any(split_negation(label)[0] for label in fact):
            continue
        if len(fact) == 1:
            present.append(nodes[0])
        elif len(fact) == 2:
            attributes[nodes[0]].append(fact[1])
        else:
            links[nodes[0]].append((fact[1], graph.nodes[nodes[1]]))
    described = not only_locates(graph)
    return [
        Thing(position, node, list(map(singular, node.names)), attributes[at], links[at], described)
        for at in present
        for node in [graph.nodes[at]]
    ]


def _linked(first: Thing, label: str, second: Thing) -> bool:
    return any(end is second.node and alike(label, own, PREDICATE) for own, end in first.links)


def _box(thing: Thing) -> Box:
    return thing.node.boxes[0]
