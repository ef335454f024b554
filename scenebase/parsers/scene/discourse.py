"""One graph from the facts of a text's windows, with a node for each chain of mentions."""

from bisect import bisect_right
from collections import defaultdict
from copy import copy
from itertools import pairwise, product

import numpy as np

from scenebase.lexicon.sense_priors import singular
from scenebase.lexicon.senses import lineage
from scenebase.parsers.scene.coreference import Place, antecedent_scores
from scenebase.parsers.scene.decoding import Facts, Mention, Relation
from scenebase.parsers.scene.labels import STOP
from scenebase.parsers.scene.pronouns import can_refer
from scenebase.schema import Edge, Graph, Node
from scenebase.schema.wording import PRONOUNS, WRITTEN_TEXT, count_of, deny, word_set
from scenebase.support.deadline import check_deadline

_UNNAMED = {"he": "man", "him": "man", "she": "woman", "they": "people"}
_PLURAL = word_set("they them their both")
_STAND_INS = word_set("one another other")
_VAGUE = _STAND_INS | word_set("object objects item thing something shape subject")
_COLOURS = word_set("black white red green blue yellow brown gray grey orange pink purple")
_SHARED_ATTRIBUTE = 20
_NEAR = 1
"""Mentions at most this many sentences apart are near."""
_RESTATING = word_set(f"{STOP} , ; : ( or is are be as")
"""The words by which one noun can restate another."""


def build_graph(text: str, windows: list[Facts], as_written: bool) -> Graph:
    """Unless `as_written`, no node is named by a pronoun, and none is related to itself."""
    graph = Graph()
    positions: defaultdict[Mention, list[int]] = defaultdict(list)
    for chain in _chains(windows):
        names = _names(chain)
        if names[0] in _PLURAL and (group := _last_couple(windows, chain[0])):
            members = [position for each in group for position in positions[each]]
            positions |= dict.fromkeys(chain, members)
            for position in members:
                _add_mentions(graph.nodes[position], chain)
        elif as_written or (names := _respelt(names, graph)):
            positions |= dict.fromkeys(chain, [len(graph.nodes)])
            graph.nodes.append(_node(text, names, chain))
    stated = set()
    for facts in windows:
        for relation in sorted(facts.relations, key=lambda each: each.target.last):
            for subject, target in product(positions[relation.subject], positions[relation.target]):
                edge = _edge(relation, subject, target)
                if (subject, edge.label, target) in stated:
                    continue
                stated.add((subject, edge.label, target))
                if subject == target and len(positions[relation.subject]) > 1:
                    continue
                if subject == target and not as_written:
                    if relation.subject is not relation.target:
                        continue
                    edge.object = len(graph.nodes)
                    graph.nodes.append(_twin(graph.nodes[subject]))
                graph.edges.append(edge)
    return graph


def _last_couple(windows: list[Facts], pronoun: Mention) -> tuple[Mention, ...]:
    """The subjects "a man and a woman" for a "they" that no single mention explains."""
    at = bisect_right(windows, pronoun.span.start, key=lambda each: each.window.starts[0])
    for facts in reversed(windows[max(0, at - 2) : at]):
        subjects = {relation.subject for relation in facts.relations}
        for first, second in reversed(list(pairwise(facts.mentions))):
            joined = facts.window.words[first.last + 1 : first.last + 2] == ["and"]
            if joined and second.span.end < pronoun.span.start and {first, second} <= subjects:
                return first, second
    return ()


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
    places = _places(windows)
    _, scores = antecedent_scores(places, np.concatenate(vectors))
    partners = defaultdict(list)
    for relation in (relation for facts in windows for relation in facts.relations):
        partners[relation.subject].append(relation.target)
        partners[relation.target].append(relation.subject)
    chains: list[list[Mention]] = []
    chain_of: dict[Mention, int] = {}
    for number, odds in enumerate(np.exp(scores.clip(max=60)).tolist()):
        check_deadline()
        mention = mentions[number]
        # A chain is as likely as all its mentions together.
        totals: defaultdict[int, float] = defaultdict(float)
        for step, each in enumerate(odds[:number], 1):
            if each > 0.001 and _may_rename(places[number - step], places[number]):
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


def _may_rename(earlier: Place, later: Place) -> bool:
    """A wrong chain loses an object, so far apart, two nouns must be akin by WordNet too."""
    if later.sentence - earlier.sentence <= _NEAR and earlier.window == later.window:
        return True
    first, second = (singular(each.name.rpartition(" ")[2]) for each in (earlier, later))
    if first == second or {first, second} & (PRONOUNS | _VAGUE):
        return True
    kinds = lineage(first), lineage(second)
    return all(kinds) and (kinds[0][0] in kinds[1] or kinds[1][0] in kinds[0])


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
    node = Node(names, score=round(max(each.score for each in chain), 3), negated=first.absent)
    if first.written:
        node.names = [" ".join(text[first.span.start : first.span.end].split())]
        node.tag = WRITTEN_TEXT
    _add_mentions(node, chain)
    return node


def _add_mentions(node: Node, mentions: list[Mention]) -> None:
    node.spans += [each.span for each in mentions]
    known = {each.name for each in node.attributes}
    for attribute in (attribute for mention in mentions for attribute in mention.attributes):
        if attribute.name not in known:
            known.add(attribute.name)
            node.attributes.append(copy(attribute))
            node.count = node.count or count_of(attribute.name)
    if len(node.attributes) > 1:
        node.attributes.sort(key=lambda each: each.span.start if each.span else 0)


def _edge(relation: Relation, subject: int, target: int) -> Edge:
    predicate = relation.predicate
    label = f"{predicate.verb} {predicate.particle}".strip()
    edge = Edge(subject, deny(label) if predicate.denied else label, target)
    edge.spans, edge.score = list(predicate.spans), round(relation.score, 3)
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
