"""Scores of the three grounding tasks, beside chance and the models' own baselines.

A run's graph is its dataset's with the boxes linked anew. Its `extra` holds the `profile`, the
pictures that were `unseen`, and by name the `baselines`, each with an answer for every case.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scenebase.schema import Box, Graph, ScenebaseError
from scenebase.schema.boxes import BOXED_TAGS, box_key, node_key, pooled
from scenebase.scoring.profile import Array, Match, Profile, Scorable, as_graph, keyed_overlap
from scenebase.support.traversal import reached

WITHOUT_IMAGES = "without_images"
EVENTS = ("doing", "done")
LINKS = ("apart", "connected")


class Answer(NamedTuple):
    label: str
    group: str
    words: str


class Case(NamedTuple):
    """One question about one or two boxes. `nodes` are those that it may be answered by, or that
    it asks about."""

    key: str
    boxes: tuple[Box, ...]
    nodes: list[int]
    answers: list[Answer]
    """What the graph says; nothing for a box that is still to be linked."""
    chance: float


class _Task(Profile):
    rules: dict[str, str] = {}
    kind = ""
    parts = {2: ("words", "answer")}
    pools_groups = True
    counts_empty_items = False
    ablation: str
    """The model again, with part of its input left out."""

    @staticmethod
    def cases(graph: Graph) -> Iterator[Case]:
        raise NotImplementedError

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        ours = as_graph(predicted)
        unseen = set(ours.extra.get("unseen", ()))
        asked = [case for case in self.cases(pooled(list(map(as_graph, gold)))) if case.answers]
        cases = [case for case in asked if unseen.isdisjoint(box.picture for box in case.boxes)]
        guesses = {case.key: case.answers[0] for case in self.cases(ours) if case.answers}
        sides: dict[str, tuple[dict[object, tuple[str, ...]], ...]] = defaultdict(lambda: ({}, {}))
        for case in cases:
            guess = guesses.get(case.key)
            truth = next((a for a in case.answers if guess and a.label == guess.label), None)
            for side, answer in enumerate((guess, truth or case.answers[0])):
                if answer:
                    sides[answer.group][side][case.key, answer.label] = answer.words, answer.group
        extras = [len(asked) - len(cases), sum(case.chance for case in cases)]
        for name in (WITHOUT_IMAGES, self.ablation):
            said = ours.extra.get("baselines", {}).get(name, {})
            right = (any(said.get(c.key) == a.label for a in c.answers) for c in cases)
            extras += [sum(right), len(cases) if said else 0]
        return [keyed_overlap(*sides[group]) for group in self.groups], extras

    def shares(self, counts: Array) -> dict[str, tuple[Array, Array]]:
        total = self.totals(counts)[""]
        _, chance, blind, blind_cases, ablated, ablated_cases = self.extras(counts)
        return {
            "accuracy": (total.found, total.gold),
            self.ablation: (ablated, ablated_cases),
            WITHOUT_IMAGES: (blind, blind_cases),
            "chance": (chance, total.gold),
        }

    def notes(self, counts: Array) -> list[str]:
        skipped = int(self.extras(counts)[0].sum())
        if not self.totals(counts)[""].gold.any():
            raise ScenebaseError(
                f"There is nothing to score: the gold answers no {self.name} case on a photo that "
                "could be read. Check the gold's links, and the paths of its photos."
            )
        return [f"Cases left out for a missing or unreadable photo: {skipped:,}."] * bool(skipped)


class Grounding(_Task):
    """Which node of its step a box shows. Nodes without spans count as one if they share a name."""

    groups = (*BOXED_TAGS, "object")
    ablation = "without_context"

    @staticmethod
    def cases(graph: Graph) -> Iterator[Case]:
        boxes = {box_key(box): box for box in graph.boxes}
        answers: dict[str, list[Answer]] = defaultdict(list)
        for node in graph.nodes:
            for linked in node.boxes:
                boxes[box_key(linked)] = linked
                group = node.tag if node.tag in BOXED_TAGS else "object"
                answers[box_key(linked)].append(Answer(node_key(node), group or "", node.name))
        on_picture = {
            each: _candidates(graph, each) for each in {b.picture for b in boxes.values()}
        }
        for key, box in boxes.items():
            if nodes := on_picture[box.picture]:
                labels = {answer.label for answer in answers[key]}
                fitting = sum(node_key(graph.nodes[node]) in labels for node in nodes)
                yield Case(key, (box,), nodes, answers[key], fitting / len(nodes))


class Linking(_Task):
    """Whether a directed path leads from a box's node to that of a box in the next step."""

    groups = LINKS
    ablation = "images_only"

    @staticmethod
    def cases(graph: Graph) -> Iterator[Case]:
        heads = defaultdict(list)
        for edge in graph.edges:
            heads[edge.subject].append(edge.object)
        shown: dict[int, dict[str, tuple[Box, list[int]]]] = defaultdict(dict)
        linked = [(box, [at]) for at, node in enumerate(graph.nodes) for box in node.boxes]
        for box, nodes in [*linked, *((box, []) for box in graph.boxes)]:
            if box.picture.isdecimal():
                shown[int(box.picture)].setdefault(box_key(box), (box, []))[1].extend(nodes)
        said = graph.extra.get("connected")
        for step, boxes in shown.items():
            for first, (before, sources) in boxes.items():
                onward = set(reached(sources, heads.__getitem__))
                for second, (after, targets) in shown.get(step + 1, {}).items():
                    key, answers = f"{first} > {second}", []
                    if said is not None or (sources and targets):
                        joined = not onward.isdisjoint(targets) if said is None else said.get(key)
                        names = (graph.nodes[at].name for at in sources[:1] + targets[:1])
                        answers = [
                            Answer(LINKS[bool(joined)], LINKS[bool(joined)], " > ".join(names))
                        ]
                    yield Case(key, (before, after), [], answers, 1 / len(LINKS))


class Events(_Task):
    """Whether the action that a box shows is under way or done."""

    groups = EVENTS
    ablation = "images_only"

    @staticmethod
    def cases(graph: Graph) -> Iterator[Case]:
        for at, node in enumerate(graph.nodes):
            for box in node.boxes:
                if node.tag == "Ac" or box.state:
                    answers = [
                        Answer(each, each, node.name) for each in EVENTS if each == box.state
                    ]
                    key = f"{box_key(box)} > {node_key(node)}"
                    yield Case(key, (box,), [at], answers, 1 / len(EVENTS))


def _candidates(graph: Graph, picture: str) -> list[int]:
    """An image's named nodes, or a recipe's F, T and Ac nodes of the picture's step."""
    if graph.kind != "flow":
        return [at for at, node in enumerate(graph.nodes) if node.name]
    texts = [node.spans[0].text if node.spans else None for node in graph.nodes]
    steps = graph.extra.get("steps", {})
    own: set[str | None]
    own = {text for text in texts if text and steps.get(text, text.partition("/")[2]) == picture}
    own = own or {
        text
        for text, node in zip(texts, graph.nodes, strict=True)
        if any(box.picture == picture for box in node.boxes)
    }
    return [
        at
        for at, node in enumerate(graph.nodes)
        if node.tag in BOXED_TAGS and (texts[at] in own or not own)
    ]
