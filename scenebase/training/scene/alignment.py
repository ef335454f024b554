"""Turning a text and its graph, which has no spans, into labelled sentences."""

from collections import defaultdict
from itertools import islice, permutations

from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import OBJECT
from scenebase.parsers.scene.sentences import Sentence
from scenebase.schema import Edge, Graph, normalise
from scenebase.schema.wording import PERSONAL_PRONOUNS, POSSESSIVES, affirm
from scenebase.training.scene.labelling import Labeller, gap, same_sentence
from scenebase.training.scene.mentions import Mention, Paraphrases, Phrases
from scenebase.training.scene.passages import Labelled

_FAR = 30
_MAX_ORDERS = 120


def names_of(graph: Graph) -> set[str]:
    attributes = {_affirmed(each.name) for node in graph.nodes for each in node.attributes}
    return {node.name for node in graph.nodes if node.name} | attributes


def _affirmed(attribute: str) -> str:
    return affirm(normalise(attribute))[0]


class Aligner(Labeller):
    """Finds where each name of one graph stands."""

    def __init__(self, sentences: list[Sentence], graph: Graph, paraphrases: Paraphrases) -> None:
        super().__init__(sentences, graph)
        self.phrases = Phrases(sentences)
        names = names_of(graph)
        self.found = {name: paraphrases.find(self.phrases, name, names) for name in names}
        self.mentions = [self._mentions_of(position) for position in range(len(graph.nodes))]
        self._share_out_namesakes()
        for position, node in enumerate(graph.nodes):
            for attribute in node.attributes:
                self._add_attribute(position, normalise(attribute.name))
        for edge in graph.edges:
            self._add_edge(edge)
        for position, mentions in enumerate(self.mentions):
            for mention in mentions:
                self.tag_object(position, mention)
        for example in self.examples:
            self._tag_pronouns(example)

    def _tag_pronouns(self, example: Labelled) -> None:
        """A pronoun is always an object, and its links say whether it matters. In a paragraph, one
        that no fact was aligned with may well have facts, so its pairs teach nothing."""
        tags = example.tags[labels.SPAN]
        for at, word in enumerate(example.words):
            if word in PERSONAL_PRONOUNS and at not in tags:
                tags[at] = f"{OBJECT} 1"
                for other in range(len(example.words)) if len(self.examples) > 1 else ():
                    example.pairs.setdefault((at, other), {})
                    example.pairs.setdefault((other, at), {})

    def _mentions_of(self, position: int) -> list[Mention]:
        node = self.graph.nodes[position]
        if not node.name:
            return []
        if found := self.found[node.name]:
            return self._outside_longer_names(found)
        # The hair of "a blonde woman" and the clothes of "a man in black" have only an attribute.
        if node.name in ("hair", "clothes") and node.attributes:
            return self.found[_affirmed(node.attributes[0].name)][:1]
        return []

    def _outside_longer_names(self, found: list[Mention]) -> list[Mention]:
        if len(found) == 1:
            return found
        covered = {
            (other.sentence, at)
            for mentions in self.found.values()
            for other in mentions
            if other.width > found[0].width
            for at in other.positions
        }
        return [each for each in found if (each.sentence, each.last) not in covered] or found

    def _share_out_namesakes(self) -> None:
        """Give each of several nodes of one name the mention that lies nearest to its facts."""
        groups = defaultdict(list)
        for position, node in enumerate(self.graph.nodes):
            if self.mentions[position]:
                groups[node.name].append(position)
        for group in groups.values():
            mentions = self.mentions[group[0]]
            if 1 < len(group) <= len(mentions):
                orders = islice(permutations(mentions, len(group)), _MAX_ORDERS)
                best = min(orders, key=lambda order: self._cost(group, order))
                for position, mention in zip(group, best, strict=True):
                    self.mentions[position] = [mention]

    def _cost(self, group: list[int], order: tuple[Mention, ...]) -> float:
        chosen = dict(enumerate(self.mentions)) | {
            position: [mention] for position, mention in zip(group, order, strict=True)
        }
        ends = [(chosen[edge.subject], chosen[edge.object]) for edge in self.graph.edges] + [
            (self.found[_affirmed(attribute.name)], chosen[position])
            for position in group
            for attribute in self.graph.nodes[position].attributes
        ]
        return sum(
            min((gap(*pair) for pair in same_sentence(first, second)), default=_FAR)
            for first, second in ends
        )

    def _add_attribute(self, position: int, name: str) -> None:
        owners = self.mentions[position]
        if not (found := self.found[_affirmed(name)]):
            for owner in owners[:1]:
                self.examples[owner.sentence].tags[labels.IMPLIED][owner.last] = name
            return
        words = self._outside_longer_names(found)
        pairs = same_sentence(words, owners) or same_sentence(words, self._pronouns(position))
        pairs = [pair for pair in pairs if pair[0] != pair[1]] or pairs
        for rank, (word, owner) in enumerate(sorted(pairs, key=lambda pair: gap(*pair))):
            linked = self.examples[owner.sentence].pairs
            if rank == 0 or 0 < owner.last - word.last <= 2:
                self.link_attribute(name, word, owner)
                self._adopt(position, owner)
            else:
                linked.setdefault((owner.last, word.last), {})

    def _add_edge(self, edge: Edge) -> None:
        subjects, objects = self.mentions[edge.subject], self.mentions[edge.object]
        pairs = same_sentence(subjects, objects)
        pairs = [pair for pair in pairs if pair[0] != pair[1]] or pairs
        pairs += same_sentence(self._pronouns(edge.subject), objects)
        pairs += same_sentence(subjects, self._pronouns(edge.object))

        def cost(pair: tuple[Mention, Mention]) -> float:
            words = self.examples[pair[0].sentence].words
            verb, particle = self.split_predicate(edge, words)
            borrowed = pair[0] not in subjects or pair[1] not in objects
            unsaid = verb != "have" and self.verb_position(verb, *pair) is None
            return gap(*pair) + _FAR * borrowed + 8 * unsaid + 4 * (particle not in words)

        for rank, (subject, target) in enumerate(sorted(pairs, key=cost)):
            example, pair = self.examples[subject.sentence], (subject.last, target.last)
            if rank:
                example.pairs.setdefault(pair, {})
                continue
            self.link_relation(edge, subject, target)
            self._adopt(edge.subject, subject)
            self._adopt(edge.object, target)

    def _pronouns(self, position: int) -> list[Mention]:
        """Pronouns in a sentence that does not name a node, soon after one that does."""
        named = {mention.sentence for mention in self.mentions[position]}
        return [
            Mention(number, at)
            for number, example in enumerate(self.examples)
            if number not in named and named & {number - 1, number - 2}
            for at, word in enumerate(example.words)
            if word in PERSONAL_PRONOUNS or word in POSSESSIVES
        ]

    def _adopt(self, position: int, mention: Mention) -> None:
        if mention not in self.mentions[position]:
            self.tag_object(position, mention)
