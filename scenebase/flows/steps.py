"""Which steps wait for which, and when each can start."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from scenebase.flows.durations import duration_of
from scenebase.flows.graph import ACTIONS, Flow
from scenebase.flows.passages import Passage, waiting_clauses
from scenebase.support.deadline import check_deadline

_HEATING = re.compile(r"\b(?:pre-?)?heat (?:\w+ ){0,2}(?:oven|broiler)\b(?<!dutch oven)", re.I)
_BAKING = re.compile(
    r"(?:^|[.,;:] |\b(?:and|then) )(?:bake|roast|broil)\b|\b(?:in|into|to) (?:the |a |your )?"
    r"(?:pre-?heated |hot )?oven\b(?![- ](?:proof|safe))",
    re.IGNORECASE,
)


class Step(Struct):
    """Times are in seconds."""

    number: int
    text: str
    needs: list[int]
    """The steps whose results it uses."""
    stage: int
    """1 if it needs nothing, and otherwise one more than the latest stage that it needs."""
    alongside: list[int]
    """The steps that it neither waits for nor holds up."""
    lines: list[int]
    """The lines of the ingredient list, from 1, that it takes fresh."""
    duration: int | None
    """The least time that it states."""
    longest: int | None
    start: int
    """The earliest time at which all that it needs is done."""


Place = tuple[int, Passage, int]
"""A node's step, the passage that holds it, and its first character in the passage's text."""


def needed_steps(
    flow: Flow, places: Sequence[Place | None], texts: Mapping[int, str]
) -> dict[int, set[int]]:
    """A step needs those from which an arc leads into it, but for an arc that a parser drew only to
    join up the graph, and one that names an older state of something."""
    clauses = {passage: waiting_clauses(passage.content) for _, passage, _ in filter(None, places)}
    sources: dict[int, dict[int, set[int]]] = {number: defaultdict(set) for number in texts}
    for edge in flow.graph.edges:
        source, target = places[edge.subject], places[edge.object]
        if not source or not target or source[0] == target[0]:
            continue
        step, passage, start = target
        if (
            not flow.is_doubtful(edge)
            and (edge.score is None or flow.tags[edge.subject] in (*ACTIONS, "F", "T"))
            and (source[0] < step or edge.object in flow.onward[edge.subject])
            and not any(start - passage.start in clause for clause in clauses[passage])
        ):
            sources[step][edge.object].add(source[0])
    needs = {step: set().union(*own.values()) for step, own in sources.items()}
    if any(edge.score is not None for edge in flow.graph.edges):
        _keep_latest(flow, sources, needs)
        _connect_ovens(texts, needs)
    return needs


def _keep_latest(
    flow: Flow, sources: Mapping[int, Mapping[int, set[int]]], needs: dict[int, set[int]]
) -> None:
    """A thing that a later step has taken up is needed as that step leaves it."""
    earlier: dict[int, set[int]] = defaultdict(set)
    for step, by_node in sources.items():
        check_deadline()
        kept = set()
        for node, own in by_node.items():
            rivals = needs[step] if flow.tags[node] == "T" else own
            kept |= {each for each in own if not any(each in earlier[other] for other in rivals)}
        needs[step] = kept
        earlier[step] = kept.union(*(earlier[each] for each in kept))


def _connect_ovens(texts: Mapping[int, str], needs: dict[int, set[int]]) -> None:
    """The first step that bakes needs the one that heats the oven."""
    heating = None
    for step, text in texts.items():
        heated = _HEATING.search(text)
        if heating is not None and _BAKING.search(text, 0, heated.start() if heated else len(text)):
            needs[step].add(heating)
            heating = None
        if heated and not _BAKING.search(text, heated.end()):
            heating = step


def scheduled(
    texts: Mapping[int, str], needs: Mapping[int, set[int]], lines: Mapping[int, list[int]]
) -> list[Step]:
    """Steps that need one another, as in a graph with a cycle, share a stage."""
    import networkx as nx

    order = nx.empty_graph(texts, nx.DiGraph)
    order.add_edges_from((before, step) for step, own in needs.items() for before in own)
    groups = nx.condensation(order)
    group_of = groups.graph["mapping"]
    times = {number: duration_of(text) or (None, None) for number, text in texts.items()}
    stages, starts, earlier = {}, {}, {}
    ends: dict[int, int] = {}
    for stage, generation in enumerate(nx.topological_generations(groups), 1):
        for group in generation:
            before = list(groups.predecessors(group))
            stages[group] = stage
            earlier[group] = 1 << group
            for each in before:
                earlier[group] |= earlier[each]
            ends[group] = max((ends[each] for each in before), default=0)
            for number in sorted(groups.nodes[group]["members"]):
                starts[number] = ends[group]
                ends[group] += times[number][0] or 0

    def apart(first: int, second: int) -> bool:
        return not (earlier[first] >> second | earlier[second] >> first) & 1

    def alongside(number: int) -> list[int]:
        check_deadline()
        return [other for other in texts if apart(group_of[number], group_of[other])]

    return [
        Step(
            number,
            text,
            sorted(needs[number]),
            stages[group_of[number]],
            alongside(number),
            lines.get(number, []),
            times[number][0],
            times[number][1],
            starts[number],
        )
        for number, text in texts.items()
    ]
