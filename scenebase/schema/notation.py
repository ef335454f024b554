"""FACTUAL's notation for a graph: `( stove , is , white ) , ( stove , in , kitchen )`."""

import re
from collections import Counter

from scenebase.schema import Attribute, Edge, Graph, Node, ScenebaseError, normalise

_FACT = re.compile(r"\(([^()]*)\)")
_SECOND_OF_A_NAME = re.compile(r"(.*[^\d\s]):\d+")
_RESERVED = str.maketrans("(),", "   ")
_EXAMPLE = "Write facts like ( man , ride , bike ) , ( bike , is , red ) , ( sky )."


class NotationError(ScenebaseError):
    """A string is not a graph in FACTUAL's notation."""


def parse_facts(notation: str) -> list[list[str]]:
    """The facts as written, each of one, two or three parts."""
    pieces = _FACT.split(notation)
    if stray := "".join(pieces[::2]).replace(",", "").strip():
        raise NotationError(f"{stray[:40]!r} stands outside any fact. {_EXAMPLE}")
    facts = [[part.strip() for part in fact.split(",")] for fact in pieces[1::2]]
    for fact in facts:
        if len(fact) > 3 or "" in fact:
            raise NotationError(f"( {' , '.join(fact)[:80]} ) is not a fact. {_EXAMPLE}")
    return facts


def parse_graph(notation: str) -> Graph:
    """Read either form: `bus:1` is a second bus, and `v:` or `pv:` gives a verb's voice."""
    graph = Graph()
    positions: dict[str, int] = {}

    def position(mention: str) -> int:
        identity = normalise(mention)
        if identity not in positions:
            positions[identity] = len(graph.nodes)
            second = _SECOND_OF_A_NAME.fullmatch(mention)
            graph.nodes.append(Node([second[1]], mention) if second else Node([mention]))
        return positions[identity]

    for head, *rest in parse_facts(notation):
        subject = position(head)
        if len(rest) == 2 and rest[0].lower() != "is":
            edge = Edge(subject, rest[0], position(rest[1]))
            if edge.label.startswith(("v:", "pv:")):
                voice, edge.label = edge.label.split(":", 1)
                edge.extra["voice"] = "active" if voice == "v" else "passive"
            graph.edges.append(edge)
        elif rest:
            node = graph.nodes[subject]
            node.attributes.append(Attribute(rest[-1]))
            if rest[-1].isdecimal() and len(rest[-1]) < 10:
                node.count = int(rest[-1])
    return graph


def format_graph(graph: Graph, *, identifiers: bool = False) -> str:
    """Write a graph; `identifiers` picks the form with `bus:1`, `v:` and `pv:`.

    The notation cannot say negated or unnamed nodes, so their facts are left out.
    """
    mentions = _mentions(graph, identifiers)
    facts = [
        (mention, "is", attribute.name)
        for position, mention in mentions.items()
        for attribute in graph.nodes[position].attributes
        if _clean(attribute.name)
    ]
    said = {position for position in mentions if graph.nodes[position].attributes}
    for edge in graph.edges:
        if edge.subject in mentions and edge.object in mentions and _clean(edge.label):
            voice = edge.extra.get("voice") if identifiers else None
            prefix = {"active": "v:", "passive": "pv:"}.get(str(voice), "")
            facts.append((mentions[edge.subject], prefix + edge.label, mentions[edge.object]))
            said.update((edge.subject, edge.object))
    alone = [(mention,) for position, mention in mentions.items() if position not in said]
    return " , ".join(f"( {' , '.join(map(_clean, fact))} )" for fact in [*facts, *alone])


def _clean(label: str) -> str:
    return " ".join(label.translate(_RESERVED).split())


def _mentions(graph: Graph, identifiers: bool) -> dict[int, str]:
    names = {
        position: _clean(node.names[0])
        for position, node in enumerate(graph.nodes)
        if node.names and not node.negated and _clean(node.names[0])
    }
    if not identifiers:
        return names
    # Identifiers that the source gave are kept, and the other nodes are numbered around them.
    given = {
        position: identifier
        for position, name in names.items()
        if isinstance(identifier := graph.nodes[position].id, str)
        and identifier.startswith(f"{name}:")
    }
    taken = {normalise(identifier) for identifier in given.values()}
    numbers: Counter[str] = Counter()
    for position, name in names.items():
        mention = name
        while position not in given and normalise(mention) in taken:
            numbers[name] += 1
            mention = f"{name}:{numbers[name]}"
        taken.add(normalise(mention))
        names[position] = given.get(position, mention)
    return names
