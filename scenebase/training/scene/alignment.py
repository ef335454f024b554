"""Turning a text and its graph, which has no spans, into labelled sentences."""

from collections import Counter, defaultdict
from itertools import islice, permutations

from scenebase.lexicon.wordnet import lemma, synsets_of
from scenebase.parsers.network import POINTED
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import ATTRIBUTE, OBJECT, PERSONAL_PRONOUNS, PRONOUNS, word_set
from scenebase.parsers.scene.sentences import Sentence
from scenebase.schema import Edge, Graph, normalise
from scenebase.training.examples import Example
from scenebase.training.scene.mentions import Mention, Paraphrases, Phrases

_NOT_VERBS = word_set("""
    up down near next side close off out over round back inside outside along like past parallel
    opposite beside top left right on in at by front
""")
_FAR = 30
_MAX_ORDERS = 120


def names_of(graph: Graph) -> set[str]:
    attributes = {normalise(each.name) for node in graph.nodes for each in node.attributes}
    return {node.name for node in graph.nodes if node.name} | attributes


def split_predicate(edge: Edge) -> tuple[str, str]:
    """The verb and the particle."""
    label = normalise(edge.label)
    first, _, rest = label.partition(" ")
    if "voice" in edge.extra or (first not in _NOT_VERBS and synsets_of(first, "v")):
        return first, rest
    return "", label


class Aligner:
    """Aligns one graph. `examples` has one entry for each sentence."""

    def __init__(self, sentences: list[Sentence], graph: Graph, paraphrases: Paraphrases) -> None:
        self.graph = graph
        self.phrases = Phrases(sentences)
        self.examples = [
            Example(sentence.words, {labels.SPAN: {}, labels.IMPLIED: {}}) for sentence in sentences
        ]
        self.spellings: Counter[tuple[str, str, str]] = Counter()
        """How often the words of a role were written as a name."""
        names = names_of(graph)
        self.found = {name: paraphrases.find(self.phrases, name, names) for name in names}
        self.mentions = [self._mentions_of(position) for position in range(len(graph.nodes))]
        self._share_out_namesakes()
        for position, node in enumerate(graph.nodes):
            for attribute in node.attributes:
                self._add_attribute(position, normalise(attribute.name))
        for edge in graph.edges:
            self._add_edge(edge)
        for node, mentions in zip(graph.nodes, self.mentions, strict=True):
            for mention in mentions:
                self._tag(mention, OBJECT, node.name)
        for example in self.examples:
            self._tag_pronouns(example)

    def _tag_pronouns(self, example: Example) -> None:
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
        if not node.name or node.negated:
            return []
        if found := self.found[node.name]:
            return self._outside_longer_names(found)
        # The hair of "a blonde woman" and the clothes of "a man in black" have only an attribute.
        if node.name in ("hair", "clothes") and node.attributes:
            return self.found[normalise(node.attributes[0].name)][:1]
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
            (self.found[normalise(attribute.name)], chosen[position])
            for position in group
            for attribute in self.graph.nodes[position].attributes
        ]
        return sum(
            min((_gap(*pair) for pair in _same_sentence(first, second)), default=_FAR)
            for first, second in ends
        )

    def _add_attribute(self, position: int, name: str) -> None:
        owners = self.mentions[position]
        if not self.found[name]:
            for owner in owners[:1]:
                self.examples[owner.sentence].tags[labels.IMPLIED][owner.last] = name
            return
        words = self._outside_longer_names(self.found[name])
        pairs = _same_sentence(words, owners) or _same_sentence(words, self._pronouns(position))
        pairs = [pair for pair in pairs if pair[0] != pair[1]] or pairs
        for rank, (word, owner) in enumerate(sorted(pairs, key=lambda pair: _gap(*pair))):
            linked = self.examples[owner.sentence].pairs
            if rank == 0 or 0 < owner.last - word.last <= 2:
                linked[owner.last, word.last] = {labels.LINK: ATTRIBUTE}
                self._tag(word, ATTRIBUTE, name)
                self._adopt(position, owner)
            else:
                linked.setdefault((owner.last, word.last), {})

    def _add_edge(self, edge: Edge) -> None:
        verb, particle = split_predicate(edge)
        subjects, objects = self.mentions[edge.subject], self.mentions[edge.object]
        pairs = _same_sentence(subjects, objects)
        pairs = [pair for pair in pairs if pair[0] != pair[1]] or pairs
        pairs += _same_sentence(self._pronouns(edge.subject), objects)
        pairs += _same_sentence(subjects, self._pronouns(edge.object))

        def cost(pair: tuple[Mention, Mention]) -> float:
            words = self.examples[pair[0].sentence].words
            borrowed = pair[0] not in subjects or pair[1] not in objects
            unsaid = verb != "have" and self._verb_position(verb, *pair) is None
            return _gap(*pair) + _FAR * borrowed + 8 * unsaid + 4 * (particle not in words)

        for rank, (subject, target) in enumerate(sorted(pairs, key=cost)):
            example, pair = self.examples[subject.sentence], (subject.last, target.last)
            if rank:
                example.pairs.setdefault(pair, {})
                continue
            label = {labels.LINK: labels.RELATION, labels.VERB: verb, labels.PARTICLE: particle}
            if "voice" in edge.extra:
                label[labels.VOICE] = edge.extra["voice"]
            if verb != "have" and (at := self._verb_position(verb, subject, target)) is not None:
                label[labels.VERB] = POINTED
                example.pointers[pair] = at
                self.spellings[labels.VERB, example.words[at], verb] += 1
            example.pairs[pair] = label
            self._adopt(edge.subject, subject)
            self._adopt(edge.object, target)

    def _verb_position(self, verb: str, subject: Mention, target: Mention) -> int | None:
        words = self.examples[subject.sentence].words
        places = [at for at, word in enumerate(words) if verb and _is_form_of(word, verb)]
        return min(
            places,
            key=lambda at: (
                at in subject.positions or at in target.positions,
                abs(target.last - at),
            ),
            default=None,
        )

    def _pronouns(self, position: int) -> list[Mention]:
        """Pronouns in a sentence that does not name a node, soon after one that does."""
        named = {mention.sentence for mention in self.mentions[position]}
        return [
            Mention(number, at)
            for number, example in enumerate(self.examples)
            if number not in named and named & {number - 1, number - 2}
            for at, word in enumerate(example.words)
            if word in PRONOUNS
        ]

    def _adopt(self, position: int, mention: Mention) -> None:
        if mention not in self.mentions[position]:
            self._tag(mention, OBJECT, self.graph.nodes[position].name)

    def _tag(self, mention: Mention, role: str, name: str) -> None:
        tags = self.examples[mention.sentence].tags[labels.SPAN]
        for at in mention.positions[:-1]:
            tags.setdefault(at, labels.INSIDE)
        if role == OBJECT or not tags.get(mention.last, "").startswith(OBJECT):
            tags[mention.last] = f"{role} {mention.width}"
        self.spellings[role, " ".join(self.phrases.words(mention)), name] += 1


def _is_form_of(word: str, verb: str) -> bool:
    if word == verb or lemma(word, "v") == verb:
        return True
    stems = (verb, verb.removesuffix("e"), verb + verb[-1])
    return any(word == stem + ending for stem in stems for ending in ("ing", "ed", "s"))


def _same_sentence(first: list[Mention], second: list[Mention]) -> list[tuple[Mention, Mention]]:
    return [(one, other) for one in first for other in second if one.sentence == other.sentence]


def _gap(first: Mention, second: Mention) -> float:
    """Words apart; English puts a subject before its object, and an attribute before its noun."""
    distance = second.last - first.last
    return distance if distance > 0 else 1.5 - distance
