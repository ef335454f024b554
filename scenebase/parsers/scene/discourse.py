"""One graph from the facts of a text's windows, with a node for each chain of mentions."""

from collections import defaultdict
from copy import copy

import numpy as np

from scenebase.lexicon.sense_priors import singular
from scenebase.parsers.scene.coreference import Place, antecedent_scores
from scenebase.parsers.scene.decoding import Facts, Mention, Relation
from scenebase.parsers.scene.labels import STOP
from scenebase.parsers.scene.pronouns import can_refer
from scenebase.schema import Edge, Graph, Node
from scenebase.schema.wording import PRONOUNS, WRITTEN_TEXT, count_of, deny, word_set

_UNNAMED = {"he": "man", "him": "man", "she": "woman", "they": "people"}
_STAND_INS = word_set("one another other")
_VAGUE = _STAND_INS | word_set("object objects item thing something shape subject")
_COLOURS = word_set("black white red green blue yellow brown gray grey orange pink purple")
_SHARED_ATTRIBUTE = 20
_RESTATING = word_set(f"{STOP} , ; : ( or is are be as")
"""The words by which one noun can restate another."""


def build_graph(text: str, windows: list[Facts], as_written: bool) -> Graph:
    """Unless `as_written`, no node is named by a pronoun, and none is related to itself."""
    graph = Graph()
    positions: dict[Mention, int] = {}
    for chain in _chains(windows):
        names = _names(chain)
        if not as_written and not (names := _respelt(names, graph)):
            continue
        positions |= dict.fromkeys(chain, len(graph.nodes))
        graph.nodes.append(_node(text, names, chain))
    stated = set()
    for facts in windows:
        for relation in sorted(facts.relations, key=lambda each: each.target.last):
            if relation.subject not in positions or relation.target not in positions:
                continue
            edge = _edge(relation, positions[relation.subject], positions[relation.target])
            if (fact := (edge.subject, edge.label, edge.object)) in stated:
                continue
            stated.add(fact)
            if edge.subject == edge.object and not as_written:
                if relation.subject is not relation.target:
                    continue
                edge.object = len(graph.nodes)
                graph.nodes.append(_twin(graph.nodes[edge.subject]))
            graph.edges.append(edge)
    return graph


def _names(chain: list[Mention]) -> list[str]:
    """The first that says what the thing is, then the others that the text calls it by."""
    if len(chain) == 1:
        return [chain[0].name]
    nouns = dict.fromkeys(each.name for each in chain if each.name not in PRONOUNS)
    return sorted(nouns, key=_VAGUE.__contains__) or [chain[0].name]


def _respelt(names: list[str], before: Graph) -> list[str]:
    if names[0] in PRONOUNS:
        return [_UNNAMED[names[0]]] if names[0] in _UNNAMED else []
    return before.nodes[0].names[:1] if names[0] in _STAND_INS and before.nodes else names


def _chains(windows: list[Facts]) -> list[list[Mention]]:
    mentions = [mention for facts in windows for mention in facts.mentions]
    if len(mentions) < 2 or (len(windows) == 1 and _is_plain(windows[0])):
        return [[mention] for mention in mentions]
    vectors = [facts.vectors[[each.last for each in facts.mentions]] for facts in windows]
    _, scores = antecedent_scores(_places(windows), np.concatenate(vectors))
    partners = defaultdict(list)
    for relation in (relation for facts in windows for relation in facts.relations):
        partners[relation.subject].append(relation.target)
        partners[relation.target].append(relation.subject)
    chains: list[list[Mention]] = []
    chain_of: dict[Mention, int] = {}
    for number, odds in enumerate(np.exp(scores.clip(max=60)).tolist()):
        mention = mentions[number]
        # A chain is as likely as all its mentions together.
        totals: defaultdict[int, float] = defaultdict(float)
        for step, each in enumerate(odds[:number], 1):
            if each > 0.001:
                totals[chain_of[mentions[number - step]]] += each
        if not mention.name.endswith(("self", "selves")):
            for partner in partners[mention]:
                totals.pop(chain_of.get(partner, -1), None)
        for chain in totals if mention.attributes else ():
            totals[chain] *= _fit(chains[chain], mention)
        possible = [c for c in totals if totals[c] > 1 and _agree(chains[c][0], mention)]
        chain_of[mention] = max(possible, key=totals.__getitem__, default=len(chains))
        if not possible:
            chains.append([])
        chains[chain_of[mention]].append(mention)
    return chains


def _is_plain(facts: Facts) -> bool:
    """A single clause without pronouns or namesakes, as most captions are, has no chain."""
    heads = {mention.name.rpartition(" ")[2] for mention in facts.mentions}
    return (
        len(heads) == len(facts.mentions)
        and PRONOUNS.isdisjoint(heads)
        and _RESTATING.isdisjoint(facts.window.words)
    )


def _fit(chain: list[Mention], mention: Mention) -> float:
    """The network scores a pair by its two nouns, which say too little of "the red bus"."""
    leading = {
        each.name
        for each in mention.attributes
        if each.span and each.span.start < mention.span.start
    }
    known = {each.name for earlier in chain for each in earlier.attributes}
    if leading & known:
        return _SHARED_ATTRIBUTE if chain[0].name == mention.name else 1
    return 0 if leading & _COLOURS and known & _COLOURS else 1


def _agree(first: Mention, later: Mention) -> bool:
    if later.name in PRONOUNS:
        return can_refer(later.name, first.name)
    return (first.absent, first.written) == (later.absent, later.written)


def _places(windows: list[Facts]) -> list[Place]:
    places, sentence = [], 0
    for number, facts in enumerate(windows):
        words = facts.window.words
        places += [
            Place(
                " ".join(words[each.first : each.last + 1]),
                sentence + words[: each.last].count(STOP),
                number,
            )
            for each in facts.mentions
        ]
        sentence += words.count(STOP) + 1
    return places


def _node(text: str, names: list[str], chain: list[Mention]) -> Node:
    first = chain[0]
    node = Node(names, spans=[each.span for each in chain], negated=first.absent)
    node.score = round(max(each.score for each in chain), 3)
    if first.written:
        node.names = [" ".join(text[first.span.start : first.span.end].split())]
        node.tag = WRITTEN_TEXT
    known = set()
    for attribute in (attribute for mention in chain for attribute in mention.attributes):
        if attribute.name not in known:
            known.add(attribute.name)
            node.attributes.append(attribute)
            node.count = node.count or count_of(attribute.name)
    if len(node.attributes) > 1:
        node.attributes.sort(key=lambda each: each.span.start if each.span else 0)
    return node


def _edge(relation: Relation, subject: int, target: int) -> Edge:
    predicate = relation.predicate
    label = f"{predicate.verb} {predicate.particle}".strip()
    edge = Edge(subject, deny(label) if predicate.denied else label, target, spans=predicate.spans)
    edge.score = round(relation.score, 3)
    if predicate.verb:
        edge.extra["voice"] = "passive" if predicate.passive else "active"
    return edge


def _twin(node: Node) -> Node:
    """To FACTUAL, "two zebras next to each other" are a zebra and another zebra."""
    if node.count in (None, 2):
        node.names = ["person" if node.name == "people" else singular(node.name)]
        node.attributes = [each for each in node.attributes if not count_of(each.name)]
        node.count = None
    shared = [copy(attribute) for attribute in node.attributes]
    return Node(list(node.names), attributes=shared, spans=list(node.spans), score=node.score)
