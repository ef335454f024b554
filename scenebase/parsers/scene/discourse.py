"""One graph from the facts of several sentences: deciding which mentions are the same thing."""

from collections import deque

from scenebase.lexicon.sense_priors import Senses
from scenebase.lexicon.wordnet import ancestors
from scenebase.parsers.scene.agreement import pronouns_for
from scenebase.parsers.scene.decoding import Facts, Mention, Relation
from scenebase.parsers.scene.labels import PRONOUNS, word_set
from scenebase.parsers.scene.negation import deny
from scenebase.parsers.scene.picture_talk import drop_picture_talk
from scenebase.schema import Edge, Graph, Node, Span

_PRONOUN_REACH = 4
"""Sentences."""
_NAMESAKES = 8
"""Only so many of the latest nodes of one name can be mentioned again."""
_UNNAMED = {"he": "man", "him": "man", "she": "woman", "they": "people"}
_INDEFINITE = word_set("a an another additional different more")
_CONTRASTING = word_set("other second third fourth")
_DEFINITE = word_set("the this that these those")
_POSSESSIVE = word_set("his her its their 's")
_DETERMINERS = _INDEFINITE | _DEFINITE | _POSSESSIVE
_PHRASE_BREAKS = word_set("of in on at with to by is are has have from near under")
_STAND_INS = word_set("one another other")
_OWNING = frozenset(("have", "wear"))
_COLOURS = word_set("""
    black white red green blue yellow brown gray grey orange pink purple silver gold tan
""")


class Discourse:
    def __init__(self, senses: Senses) -> None:
        self.graph = Graph()
        self._senses = senses
        self._by_head: dict[str, list[int]] = {}
        self._owners: dict[int, int] = {}
        self._edges: set[tuple[int, str, int]] = set()
        self._pictures: set[str] = set()
        self._salient: deque[list[list[int]]] = deque(maxlen=_PRONOUN_REACH)
        """For the latest sentences, newest first: their subjects' nodes, then their others'."""

    def add(self, facts: Facts) -> None:
        if facts.sentence.negators:
            deny(facts)
        drop_picture_talk(facts, self._pictures)
        nodes: dict[Mention, list[int]] = {}
        targets = {relation.target for relation in facts.relations}
        self._salient.appendleft([[], []])
        for mention in facts.mentions:
            nodes[mention] = self._resolve(facts, mention, nodes)
            for position in nodes[mention]:
                self._describe(position, facts, mention)
            self._salient[0][mention in targets] += nodes[mention]
        for relation in sorted(facts.relations, key=lambda each: each.target.last):
            for subject in nodes[relation.subject]:
                for target in nodes[relation.target]:
                    self._connect(facts, relation, subject, target)

    def _resolve(
        self, facts: Facts, mention: Mention, nodes: dict[Mention, list[int]]
    ) -> list[int]:
        name = mention.name
        if name in PRONOUNS:
            if found := self._antecedents(PRONOUNS[name], _partners(facts, mention, nodes)):
                return found
            return [self._create(_UNNAMED[name], mention)] if name in _UNNAMED else []
        if name in _STAND_INS:
            latest = [node for sentence in self._salient for group in sentence for node in group]
            return [self._create(self.graph.nodes[latest[0]].name, mention)] if latest else []
        if not (mention.twin or mention.negated) and (
            len(self._salient) > 1 or name.rpartition(" ")[2] in self._by_head
        ):
            earlier = self._earlier_node(facts, mention, nodes)
            if earlier is not None:
                return [earlier]
        return [self._create(name, mention)]

    def _antecedents(self, pronoun: str, partners: set[int]) -> list[int]:
        for rank in (0, 1):
            for sentence in self._salient:
                for number, group in enumerate(sentence):
                    free = [at for at in dict.fromkeys(group) if at not in partners]
                    for at in free:
                        if self._pronouns_of(at).get(pronoun) == rank:
                            return [at]
                    if pronoun == "they" and number == 0 and len(free) > 1:
                        return free[:_NAMESAKES]
        return []

    def _pronouns_of(self, position: int) -> dict[str, int]:
        node = self.graph.nodes[position]
        if node.negated:
            return {}
        if node.count and node.count > 1:
            return {"they": 0}
        return pronouns_for(node.names[0], self._senses.of_object(node.names[0]))

    def _earlier_node(
        self, facts: Facts, mention: Mention, nodes: dict[Mention, list[int]]
    ) -> int | None:
        lead = _lead(facts, mention)
        if not _INDEFINITE.isdisjoint(lead):
            return None
        definite = not _DEFINITE.isdisjoint(lead)
        partners = _partners(facts, mention, nodes)
        owner = _owner(facts, mention, nodes)
        colours = _COLOURS.intersection(lead)
        candidates = [
            at
            for at in self._named(mention.name, definite)
            if at not in partners
            and (owner is None or self._owners.get(at, owner) == owner)
            and not self._clashes(at, colours)
        ]
        if not _CONTRASTING.isdisjoint(lead):
            needed = 3 if "third" in lead else 4 if "fourth" in lead else 2
            return candidates[needed - 1] if definite and len(candidates) >= needed else None
        if "first" in lead:
            return candidates[0] if candidates else None

        def fit(at: int) -> tuple[int, int]:
            return sum(each.name in lead for each in self.graph.nodes[at].attributes), at

        return max(candidates, key=fit, default=None)

    def _named(self, name: str, definite: bool) -> list[int]:
        """Nodes of this name; "the racket" may be a tennis racket, and "the dog" a puppy."""
        nodes = self.graph.nodes
        same_head = self._by_head.get(name.rpartition(" ")[2], [])[-_NAMESAKES:]
        exact = [at for at in same_head if nodes[at].names[0] == name]
        if exact or not definite:
            return exact
        if longer := [at for at in same_head if nodes[at].names[0].endswith(f" {name}")]:
            return longer
        if len(self._salient) < 2 or not (kind := self._senses.of_object(name)):
            return []
        number = pronouns_for(name, kind).get("they") == 0
        return [
            at
            for at in self._salient[1][0]
            if (synset := self._senses.of_object(nodes[at].names[0]))
            and (synset == kind or kind in ancestors(synset))
            and (self._pronouns_of(at).get("they") == 0) == number
            and not nodes[at].negated
        ]

    def _clashes(self, position: int, colours: frozenset[str]) -> bool:
        known = _COLOURS.intersection(each.name for each in self.graph.nodes[position].attributes)
        return bool(colours and known) and known.isdisjoint(colours)

    def _create(self, name: str, mention: Mention) -> int:
        position = len(self.graph.nodes)
        self.graph.nodes.append(Node([name], negated=mention.negated))
        if not mention.negated:
            self._by_head.setdefault(name.rpartition(" ")[2], []).append(position)
        return position

    def _describe(self, position: int, facts: Facts, mention: Mention) -> None:
        node, sentence = self.graph.nodes[position], facts.sentence
        node.spans.append(Span(sentence.starts[mention.first], sentence.ends[mention.last]))
        node.score = max(node.score or 0, round(mention.score, 3))
        for attribute in mention.attributes:
            if all(known.name != attribute.name for known in node.attributes):
                node.attributes.append(attribute)
                if attribute.name.isdecimal() and len(attribute.name) < 10:
                    node.count = int(attribute.name)

    def _connect(self, facts: Facts, relation: Relation, subject: int, target: int) -> None:
        label = f"{'not ' * relation.denied}{relation.verb} {relation.particle}"
        label = " ".join(label.split())
        if subject == target or (subject, label, target) in self._edges:
            return
        self._edges.add((subject, label, target))
        edge = Edge(subject, label, target, score=round(relation.score, 3))
        if relation.verb:
            edge.extra["voice"] = "passive" if relation.passive else "active"
        if (at := relation.verb_at) is not None:
            edge.spans.append(Span(facts.sentence.starts[at], facts.sentence.ends[at]))
        if label in _OWNING:
            self._owners.setdefault(target, subject)
        self.graph.edges.append(edge)


def _lead(facts: Facts, mention: Mention) -> list[str]:
    """The words of a noun phrase that stand before its name, as far back as the determiner."""
    words = facts.sentence.words
    floor = max((each.last for each in facts.mentions if each.last < mention.first), default=-1)
    lead: list[str] = []
    for at in range(mention.first - 1, max(floor, mention.first - 7), -1):
        if words[at] in _PHRASE_BREAKS:
            break
        lead.append(words[at])
        if words[at] in _DETERMINERS:
            break
    return lead


def _partners(facts: Facts, mention: Mention, nodes: dict[Mention, list[int]]) -> set[int]:
    """The nodes that a mention is related to, and so cannot be."""
    return {
        position
        for relation in facts.relations
        if mention is relation.subject or mention is relation.target
        for end in (relation.subject, relation.target)
        for position in nodes.get(end, ())
    }


def _owner(facts: Facts, mention: Mention, nodes: dict[Mention, list[int]]) -> int | None:
    for relation in facts.relations:
        if relation.target is mention and relation.verb in _OWNING and nodes.get(relation.subject):
            return nodes[relation.subject][0]
    return None
