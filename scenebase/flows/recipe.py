"""Questions about a recipe: what went into a thing, what became of it, what waits for what."""

import heapq
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from scenebase.flows.graph import Flow
from scenebase.flows.passages import Passage, recipe_of
from scenebase.schema import Document, Graph, LinkedBox, Node, NotFound, Picture, Text, normalise
from scenebase.support.lazy import cached_property
from scenebase.support.traversal import reached

_KINDS = {"F": "food", "T": "tool", "Ac": "action", "Ac2": "action", "Sf": "state", "Af": "state"}
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|[。！？]|$)", re.DOTALL)
_VESSELS = re.compile(r"bowl|pan\b|pot\b|dish|tin\b|tray|skillet|wok|oven|casserole|鍋|ボウル|パン")


class Thing(Struct):
    """A node; `index` is its position in the graph. Ingredient lines have no step."""

    index: int
    name: str
    tag: str | None
    step: int | None


class Contents(Struct):
    ingredients: list[Thing]
    tools: list[Thing]
    actions: list[Thing]
    nodes: list[int]
    """Every node that the answer passes through."""


class Event(Struct):
    kind: str
    """food, tool, action or state"""
    node: Thing
    boxes: list[LinkedBox]
    picture: Picture | None


class Step(Struct):
    number: int
    text: str
    needs: list[int]
    """The steps whose results it uses."""
    stage: int
    """1 if it needs nothing, and otherwise one more than the latest stage that it needs."""
    alongside: list[int]
    """The steps that it neither waits for nor holds up."""


def texts_read(document: Document, graph: Graph) -> list[Text]:
    """The text that a graph describes, or all texts of the datasets that its nodes point at."""
    if own := document.text_of(graph):
        return [own]
    refs = {span.text for node in graph.nodes for span in node.spans}
    datasets = {text.dataset for text in document.texts if text.ref in refs}
    return [text for text in document.texts if text.dataset in datasets]


class RecipeGraph:
    """A flow graph with its document. A node is given by its position, its id or its words."""

    def __init__(self, document: Document, graph: Graph) -> None:
        self.document, self.graph = document, graph
        texts = texts_read(document, graph)
        numbers = {text.ref: text.step for text in texts}
        passages = recipe_of(texts).steps
        if len(passages) == 1 and not (numbers[passages[0].text or ""] and document.pictures):
            whole = passages[0]
            sentences = _SENTENCE.finditer(whole.content)
            passages = [Passage(s[0], whole.text, whole.start + s.start()) for s in sentences]
            numbers = {}
        self._passages: dict[str | None, list[tuple[Passage, int]]] = defaultdict(list)
        for count, passage in enumerate(passages, 1):
            number = numbers.get(passage.text or "")
            self._passages[passage.text].append((passage, count if number is None else number))
        self.step_of = [self._step(node) for node in graph.nodes]
        places = [
            (step or 0, node.spans[0].start if step and node.spans else 0, at)
            for at, (step, node) in enumerate(zip(self.step_of, graph.nodes, strict=True))
        ]
        ranks = {place[-1]: rank for rank, place in enumerate(sorted(places))}
        self.flow = Flow(graph, [ranks[at] for at in range(len(ranks))])

    def contents(self, node: int | str | None = None, *, box: str | None = None) -> Contents:
        """What went into a node, into what a box shows, or, by default, into the dish.

        A tool holds what its step puts into it. Of several nodes with the same words, the last
        is meant.
        """
        flow = self.flow
        if box is not None:
            asked = self._nodes_of_box(box)
        elif node is not None:
            asked = self._nodes_named(node)[-1:]
        else:
            asked = list(range(len(flow.tags)))
        inside = flow.upstream(held for each in asked for held in self._held_by(each))
        return Contents(
            self.things(flow.ingredients.intersection(inside)),
            self.things(flow.tool(each) for each in inside if flow.tags[each] == "T"),
            self.things(each for each in inside if flow.tags[each] == "Ac"),
            flow.in_text_order(inside),
        )

    def history(self, ingredient: int | str) -> list[Event]:
        """An ingredient's mentions, actions and states, in the order in which they happen."""
        flow = self.flow
        named = self._nodes_named(ingredient)
        path = set(flow.downstream(flow.ingredients.intersection(named) or named))

        def described(node: int) -> Iterable[int]:
            """Modifiers, and clauses such as "for a minute, until soft" that name no food."""
            return (
                each
                for each, label in flow.dependents[node]
                if label not in ("t", "d") and flow.tags[each] in ("Sf", "Af", "D")
                if each not in path
                and not any(flow.tags[other] == "F" for other in flow.upstream([each]))
            )

        events = []
        for node in self._in_flow_order(path):
            for each in reached([node], described):
                kind, boxes = _KINDS.get(flow.tags[each] or ""), self.graph.nodes[each].boxes
                if kind and (kind != "tool" or boxes or each in named):
                    picture = self._pictures.get(self.step_of[each])
                    events.append(Event(kind, self.thing(each), boxes, picture))
        return list({event.node.index: event for event in events}.values())

    def steps(self) -> list[Step]:
        """A recipe that is not divided into steps has its sentences for steps."""
        texts: dict[int, list[str]] = defaultdict(list)
        for passages in self._passages.values():
            for passage, number in passages:
                texts[number].append(passage.content)
        needs: dict[int, set[int]] = {number: set() for number in sorted(texts)}
        for node, heads in enumerate(self.flow.heads):
            for head, _ in heads:
                before, after = self.step_of[node], self.step_of[head]
                if before is None or after is None or before == after:
                    continue
                if before < after or head in self.flow.onward[node]:
                    needs[after].add(before)
        earlier = {number: set(reached([number], needs.__getitem__)) for number in needs}
        stages: dict[int, int] = {}
        for number in sorted(needs, key=lambda each: len(earlier[each])):
            waits = (stages[each] for each in earlier[number] if number not in earlier[each])
            stages[number] = 1 + max(waits, default=0)
        return [
            Step(
                number,
                " ".join(texts[number]),
                sorted(needs[number]),
                stages[number],
                [other for other in needs if other not in own and number not in earlier[other]],
            )
            for number, own in earlier.items()
        ]

    def thing(self, index: int) -> Thing:
        node = self.graph.nodes[index]
        return Thing(index, node.name, node.tag, self.step_of[index])

    def things(self, nodes: Iterable[int]) -> list[Thing]:
        return [self.thing(each) for each in self.flow.in_text_order(nodes)]

    @cached_property
    def _pictures(self) -> dict[int | None, Picture]:
        return {each.step: each for each in self.document.pictures if each.step is not None}

    def _step(self, node: Node) -> int | None:
        for span in node.spans[:1]:
            passages = self._passages.get(span.text or self.graph.text, [])
            if at := bisect_right(passages, span.start, key=lambda each: each[0].start):
                passage, number = passages[at - 1]
                return number if span.start < passage.start + len(passage.content) else None
        return None

    def _nodes_named(self, wanted: int | str) -> list[int]:
        nodes = self.graph.nodes
        if isinstance(wanted, int):
            if not 0 <= wanted < len(nodes):
                raise NotFound(f"There is no node {wanted}: the graph has {len(nodes)}, from 0.")
            return [wanted]
        name = normalise(wanted)
        within = re.compile(rf"(?<![a-z]){re.escape(name.removesuffix('s'))}(e?s)?(?![a-z])")
        found = (
            [at for at, node in enumerate(nodes) if name and node.name == name]
            or [at for at, node in enumerate(nodes) if str(node.id) == wanted]
            or [at for at, node in enumerate(nodes) if name and within.search(node.name)]
        )
        if not found:
            foods = ", ".join(each.name for each in self.things(self.flow.ingredients)[:12])
            raise NotFound(
                f"No node of {self.document.key} is called {wanted!r}. Its ingredients: {foods}."
            )
        return self.flow.in_text_order(found)

    def _nodes_of_box(self, box: str) -> list[int]:
        linked = [(each.id, at) for at, node in enumerate(self.graph.nodes) for each in node.boxes]
        if found := [at for id, at in linked if id == box]:
            return found
        known = ", ".join(dict.fromkeys(str(id) for id, _ in linked)) or "none"
        raise NotFound(f"No node is linked to a box {box!r}. The graph's linked boxes: {known}.")

    def _held_by(self, node: int) -> list[int]:
        """A tool with the actions of its step, up to one that moves the food out of it."""
        flow = self.flow
        if flow.tags[node] != "T":
            return [node]
        tool = flow.tool(node)

        def moves(source: int, action: int) -> bool:
            others = [each for each in flow.dependents[action] if each[0] != source]
            return (source, "d") not in flow.dependents[action] and any(
                (label == "d" or _VESSELS.search(self.graph.nodes[other].name))
                and not (flow.tags[other] == "T" and flow.tool(other) == tool)
                for other, label in others
            )

        def onward(source: int) -> Iterable[int]:
            return (
                head
                for head in flow.onward[source]
                if self.step_of[head] == self.step_of[node]
                and (source == node or not moves(source, head))
            )

        return reached([node], onward)

    def _in_flow_order(self, nodes: set[int]) -> list[int]:
        """Each node after those that flow into it, and otherwise as in the text."""
        flow = self.flow
        groups = [flow.in_text_order(group) for group in flow.groups if group[0] in nodes]
        group_of = {node: at for at, group in enumerate(groups) for node in group}
        waits = [
            {group_of.get(each, at) for node in group for each in flow.inward[node]} - {at}
            for at, group in enumerate(groups)
        ]
        ready = sorted((flow.ranks[groups[at][0]], at) for at, own in enumerate(waits) if not own)
        ordered = []
        while ready:
            _, at = heapq.heappop(ready)
            ordered += groups[at]
            for other in {group_of[head] for node in groups[at] for head in flow.onward[node]}:
                if at in waits[other]:
                    waits[other].remove(at)
                    if not waits[other]:
                        heapq.heappush(ready, (flow.ranks[groups[other][0]], other))
        return ordered
