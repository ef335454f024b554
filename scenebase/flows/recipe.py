"""Questions about a recipe: what went into a thing, what became of it, what waits for what."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from scenebase.flows.containers import Containers
from scenebase.flows.graph import Flow
from scenebase.flows.ingredients import read_ingredient
from scenebase.flows.passages import Passage, locate, recipe_of
from scenebase.flows.steps import Step, needed_steps, scheduled
from scenebase.schema import Document, Graph, LinkedBox, NotFound, Picture, Text, normalise
from scenebase.support.deadline import check_deadline
from scenebase.support.lazy import cached_property
from scenebase.support.traversal import reached

_KINDS = {"F": "food", "T": "tool", "Ac": "action", "Ac2": "action", "Sf": "state", "Af": "state"}
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|[。！？]|$)", re.DOTALL)
_LEAD_IN = 40
_DESCRIPTION = re.compile(
    r"\b(?:(?:the|an?|your) |(?=another ))"
    r"((?:(?!(?:the|an?|and|or|in|into|on|onto|to|of|with|from|over) )[^\s.;]+ ){1,4})$"
)


class Thing(Struct):
    """A node; `index` is its position in the graph. Ingredient lines have no step."""

    index: int
    name: str
    tag: str | None
    step: int | None
    label: str
    """Its name, and for a tool the words that tell it from others: "large bowl"."""
    line: int | None
    """Its position in the ingredient list, from 1."""


class Line(Struct):
    """A line of the ingredient list. A heading, such as "For the sauce:", has no `food`."""

    number: int
    text: str
    amount: float | None
    most: float | None
    """If the amount is a range, its upper end."""
    unit: str | None
    food: str | None
    preparation: str | None
    alternatives: list[str]
    optional: bool
    steps: list[int]
    """The steps that take some of it."""
    index: int | None
    """Its node."""


class Filling(Struct):
    step: int
    ingredients: list[Thing]


class Vessel(Struct):
    """A container by its first mention, and what it holds after each step that changes that."""

    tool: Thing
    fillings: list[Filling]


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


def texts_read(document: Document, graph: Graph) -> list[Text]:
    """The text that a graph describes, or all texts of the datasets that its nodes point at."""
    texts = document.texts_as_of(graph)
    if own := [text for text in texts if text.ref == graph.text]:
        return own
    refs = {span.text for node in graph.nodes for span in node.spans}
    datasets = {text.dataset for text in texts if text.ref in refs}
    return [text for text in texts if text.dataset in datasets]


class RecipeGraph:
    """A flow graph with its document. A node is given by its position, its id or its words."""

    def __init__(self, document: Document, graph: Graph) -> None:
        self.document, self.graph = document, graph
        texts = texts_read(document, graph)
        numbers = {text.ref: text.step for text in texts}
        self._lines, passages = recipe_of(texts)
        if len(passages) == 1 and not (numbers[passages[0].text or ""] and document.pictures):
            whole = passages[0]
            sentences = _SENTENCE.finditer(whole.content)
            passages = [Passage(s[0], whole.text, whole.start + s.start()) for s in sentences]
            numbers = {}
        self._passages = passages
        self._numbers = [
            count if (number := numbers.get(passage.text or "")) is None else number
            for count, passage in enumerate(passages, 1)
        ]
        self._passage_of = locate(passages, graph)
        self.step_of = [None if at is None else self._numbers[at] for at in self._passage_of]
        self._line_of = [None if at is None else at + 1 for at in locate(self._lines, graph)]
        self._line_nodes = self._nodes_of_lines()
        places = [
            (step or 0, node.spans[0].start if step and node.spans else line or 0, at)
            for at, (step, line, node) in enumerate(
                zip(self.step_of, self._line_of, graph.nodes, strict=True)
            )
        ]
        ranks = {place[-1]: rank for rank, place in enumerate(sorted(places))}
        self.flow = Flow(graph, [ranks[at] for at in range(len(ranks))], self._line_nodes.values())

    def contents(
        self, node: int | str | None = None, *, box: str | None = None, step: int | None = None
    ) -> Contents:
        """What went into a node, into what a box shows, or, by default, into the dish.

        A container holds all that is ever put into it, and a box of one what it holds in the box's
        step. With `step`, the answer is the state after that step. Of several things with the
        same words, the last is meant, up to `step`.
        """
        flow = self.flow
        if step is not None and step not in self._numbers:
            raise NotFound(
                f"{self.document.key} has no step {step}. It has {len(set(self._numbers))} steps."
            )
        if box is not None:
            asked = self._nodes_of_box(box)
            inside = {n for at in asked for n in self._inside(at, step, self.step_of[at])}
        elif node is not None:
            named = self._nodes_named(node)
            asked = self._up_to(step, named)[-1:] or named[:1]
            inside = set(self._inside(asked[0], step))
        else:
            every = range(len(flow.tags))
            in_steps = (at for at in self._up_to(step, every) if self.step_of[at] is not None)
            inside = set(every if step is None else self._upstream(in_steps, step))
        present = [each for each in inside if not self.graph.nodes[each].negated]
        return Contents(
            self.things(flow.ingredients.intersection(present)),
            self.things(self._first_mention(each) for each in present if flow.tags[each] == "T"),
            self.things(each for each in present if flow.tags[each] == "Ac"),
            flow.in_text_order(inside),
        )

    def ingredients(self) -> list[Line]:
        """The lines of the list, each read into its parts."""
        lines = []
        for number, passage in enumerate(self._lines, 1):
            read = read_ingredient(passage.content)
            lines.append(
                Line(
                    number,
                    read.text,
                    read.amount,
                    read.most,
                    read.unit,
                    read.food or None,
                    read.preparation,
                    list(read.alternatives),
                    read.optional,
                    sorted(self._takers[number]),
                    self._line_nodes.get(number),
                )
            )
        return lines

    def containers(self) -> list[Vessel]:
        """Each bowl, pan and the like that ever holds an ingredient."""
        vessels = []
        for container in self._containers.all:
            fillings: list[Filling] = []
            for step in sorted({step for step, _ in container.states}):
                check_deadline()
                held = self.things(self.flow.ingredients.intersection(container.after(step)))
                if held != (fillings[-1].ingredients if fillings else []):
                    fillings.append(Filling(step, held))
            if fillings:
                vessels.append(Vessel(self.thing(container.mentions[0]), fillings))
        return vessels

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
        for node in flow.in_flow_order(path):
            for each in reached([node], described):
                kind, boxes = _KINDS.get(flow.tags[each] or ""), self.graph.nodes[each].boxes
                if kind and (kind != "tool" or boxes or each in named):
                    picture = self._pictures.get(self.step_of[each])
                    events.append(Event(kind, self.thing(each), boxes, picture))
        return list({event.node.index: event for event in events}.values())

    def steps(self) -> list[Step]:
        """A recipe that is not divided into steps has its sentences for steps."""
        texts: dict[int, list[str]] = defaultdict(list)
        for number, passage in zip(self._numbers, self._passages, strict=True):
            texts[number].append(passage.content)
        lines = defaultdict(list)
        for line, steps in sorted(self._takers.items()):
            for step in steps:
                lines[step].append(line)
        places = [
            None if at is None else (self._numbers[at], self._passages[at], node.spans[0].start)
            for at, node in zip(self._passage_of, self.graph.nodes, strict=True)
        ]
        joined = {number: " ".join(texts[number]) for number in sorted(texts)}
        return scheduled(joined, needed_steps(self.flow, places, joined), lines)

    def total_time(self) -> int:
        """The least seconds that the stated times add up to, if steps overlap wherever they can."""
        return max((step.start + (step.duration or 0) for step in self.steps()), default=0)

    def thing(self, index: int) -> Thing:
        node, step, line = self.graph.nodes[index], self.step_of[index], self._line_of[index]
        return Thing(index, node.name, node.tag, step, self._label(index), line)

    def things(self, nodes: Iterable[int]) -> list[Thing]:
        return [self.thing(each) for each in self.flow.in_text_order(nodes)]

    @cached_property
    def _pictures(self) -> dict[int | None, Picture]:
        return {each.step: each for each in self.document.pictures if each.step is not None}

    @cached_property
    def _containers(self) -> Containers:
        return Containers(self.flow, self.step_of, self._lead_in, self._label)

    @cached_property
    def _takers(self) -> dict[int, set[int]]:
        """For each line, the steps that take it. A mere part of the dish is taken by none."""
        flow, takers = self.flow, defaultdict(set)

        def onward(node: int) -> Iterable[int]:
            return (
                head
                for head, label in (flow.heads[node] if self.step_of[node] is None else ())
                if label != "f-part-of" or flow.heads[head]
            )

        for line, node in self._line_nodes.items():
            steps = (self.step_of[each] for each in reached([node], onward))
            takers[line] = {step for step in steps if step is not None}
        return takers

    def _nodes_of_lines(self) -> dict[int, int]:
        """Of several foods on a line, the one that names its ingredient."""
        chosen: dict[int, int] = {}
        for at, (line, node) in enumerate(zip(self._line_of, self.graph.nodes, strict=True)):
            if line and node.tag == "F":
                passage = self._lines[line - 1]
                start, end = read_ingredient(passage.content).span
                if line not in chosen or start <= node.spans[0].start - passage.start < end:
                    chosen[line] = at
        return chosen

    def _lead_in(self, node: int) -> str:
        if (at := self._passage_of[node]) is None:
            return ""
        passage = self._passages[at]
        end = self.graph.nodes[node].spans[0].start - passage.start
        return passage.content[max(end - _LEAD_IN, 0) : end].lower()

    def _label(self, node: int) -> str:
        name = self.graph.nodes[node].name
        if self.flow.tags[node] != "T":
            return name
        described = _DESCRIPTION.search(self._lead_in(node))
        return described[1] + name if described else name

    def _first_mention(self, tool: int) -> int:
        container = self._containers.of_mention.get(tool)
        return container.mentions[0] if container else self.flow.tool(tool)

    def _up_to(self, step: int | None, nodes: Iterable[int]) -> list[int]:
        return [node for node in nodes if step is None or (self.step_of[node] or 0) <= step]

    def _upstream(self, nodes: Iterable[int], step: int | None) -> list[int]:
        return self._up_to(step, self.flow.upstream(nodes))

    def _inside(self, node: int, step: int | None, shown_in: int | None = None) -> list[int]:
        if container := self._containers.of_mention.get(node):
            held = container.during(shown_in) if step is None else container.after(step)
            return [node, *held, *self._tools_for(held)]
        used_by = self.flow.onward[node] if self.flow.tags[node] == "T" else []
        return self._upstream([node, *used_by], step)

    def _tools_for(self, actions: Iterable[int]) -> list[int]:
        inputs = (node for action in actions for node in self.flow.inward[action])
        return [node for node in inputs if self.flow.tags[node] == "T"]

    def _nodes_named(self, wanted: int | str) -> list[int]:
        nodes = self.graph.nodes
        if isinstance(wanted, int):
            if not 0 <= wanted < len(nodes):
                raise NotFound(f"There is no node {wanted}: the graph has {len(nodes)}, from 0.")
            return [wanted]
        name = re.sub("^(?:the|an?) ", "", normalise(wanted))
        within = re.compile(rf"(?<![a-z]){re.escape(name.removesuffix('s'))}(e?s)?(?![a-z])")
        found = (
            [at for at, node in enumerate(nodes) if name and node.name == name]
            or [at for at, node in enumerate(nodes) if str(node.id) == wanted]
            or [at for at, node in enumerate(nodes) if name and within.search(node.name)]
            or self._described_as(name)
        )
        if not found:
            foods = ", ".join(each.name for each in self.things(self.flow.ingredients)[:12])
            vessels = ", ".join(self._label(each.mentions[0]) for each in self._containers.all[:12])
            raise NotFound(
                f"No node of {self.document.key} is called {wanted!r}. Its ingredients: {foods}. "
                f"Its containers: {vessels or 'none'}."
            )
        return self.flow.in_text_order(found)

    def _described_as(self, name: str) -> list[int]:
        """The nodes that have all these words, such as a "large mixing bowl" for "large bowl"."""

        def words(phrase: str) -> set[str]:
            return {word.removesuffix("s") for word in re.findall(r"\w+", phrase)}

        wanted = words(name)
        return [
            at
            for at, node in enumerate(self.graph.nodes)
            if wanted & words(node.name) and wanted <= words(self._label(at))
        ]

    def _nodes_of_box(self, box: str) -> list[int]:
        linked = [(each.id, at) for at, node in enumerate(self.graph.nodes) for each in node.boxes]
        if found := [at for id, at in linked if id == box]:
            return found
        known = ", ".join(dict.fromkeys(str(id) for id, _ in linked)) or "none"
        raise NotFound(f"No node is linked to a box {box!r}. The graph's linked boxes: {known}.")
