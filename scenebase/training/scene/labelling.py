"""Writing a graph's facts onto the words of its text, once it is known where they stand."""

from bisect import bisect_left, bisect_right
from collections import Counter

from scenebase.lexicon.wordnet import lemma, synsets_of
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import ATTRIBUTE, COPIED, OBJECT
from scenebase.parsers.scene.sentences import Sentence, split_words
from scenebase.schema import Attribute, Edge, Graph, Span, normalise
from scenebase.schema.wording import POSSESSIVES, WRITTEN_TEXT, affirm, word_set
from scenebase.training.scene.mentions import Mention
from scenebase.training.scene.passages import Labelled

_NOT_VERBS = word_set("""
    up down near next side close off out over round back inside outside along like past parallel
    opposite beside top left right on in at by front
""")
_FAR = 30


class Labeller:
    """`examples` has one entry for each sentence."""

    def __init__(self, sentences: list[Sentence], graph: Graph) -> None:
        self.graph = graph
        self.examples = [Labelled(sentence.words) for sentence in sentences]
        self.spellings: Counter[tuple[str, str, str]] = Counter()
        """How often the words of a role were written as a name."""

    def tag_object(self, position: int, mention: Mention) -> None:
        node, tags = self.graph.nodes[position], self.examples[mention.sentence].tags
        self._tag(mention, OBJECT, node.name)
        tags[labels.CHAIN].setdefault(mention.last, str(position))
        if node.negated or node.tag == WRITTEN_TEXT:
            tags[labels.STATUS][mention.last] = labels.DENIED if node.negated else labels.WRITTEN

    def link_attribute(self, name: str, word: Mention, owner: Mention) -> None:
        example = self.examples[owner.sentence]
        name, denied = affirm(name)
        example.pairs[owner.last, word.last] = {labels.LINK: ATTRIBUTE}
        self._tag(word, ATTRIBUTE, name)
        if denied:
            example.tags[labels.STATUS][word.last] = labels.DENIED

    def link_relation(self, edge: Edge, subject: Mention, target: Mention) -> None:
        example, pair = self.examples[subject.sentence], (subject.last, target.last)
        verb, particle = self.split_predicate(edge, example.words)
        label = {labels.LINK: labels.RELATION, labels.VERB: verb, labels.PARTICLE: particle}
        label[labels.POLARITY] = labels.DENIED if affirm(edge.label)[1] else ""
        if "voice" in edge.extra:
            label[labels.VOICE] = edge.extra["voice"]
        pointers = {}
        if verb != "have" and (at := self.verb_position(verb, subject, target)) is not None:
            label[labels.VERB], pointers[labels.VERB] = COPIED[0], at
            self.spellings[labels.VERB, example.words[at], verb] += 1
        wanted = split_words(particle)
        if (at := _run_position(wanted, example.words, target)) is not None:
            label[labels.PARTICLE], pointers[labels.PARTICLE] = COPIED[len(wanted) - 1], at
        example.pairs[pair], example.pointers[pair] = label, pointers

    def split_predicate(self, edge: Edge, words: list[str]) -> tuple[str, str]:
        """The verb and the particle. "Full of" has no verb, though WordNet can full cloth."""
        label = affirm(normalise(edge.label))[0]
        first, _, rest = label.partition(" ")
        if "voice" in edge.extra:
            return first, rest
        unmarked = any("voice" in each.extra for each in self.graph.edges) or (
            first in words and not synsets_of(first, "v")[1:]
        )
        if first in _NOT_VERBS or unmarked or rest == "than" or not synsets_of(first, "v"):
            return "", label
        return first, rest

    def verb_position(self, verb: str, subject: Mention, target: Mention) -> int | None:
        words = self.examples[subject.sentence].words
        places = [at for at, word in enumerate(words) if verb and _is_form_of(word, verb)]
        return min(
            places,
            key=lambda at: (
                at in subject.positions or at in target.positions,
                abs(target.last - at) + 3 * (at > max(subject.last, target.last)),
            ),
            default=None,
        )

    def _tag(self, mention: Mention, role: str, name: str) -> None:
        example = self.examples[mention.sentence]
        tags = example.tags[labels.SPAN]
        for at in mention.positions[:-1]:
            tags.setdefault(at, labels.INSIDE)
        if role == OBJECT or example.role(mention.last) != OBJECT:
            tags[mention.last] = f"{role} {mention.width}"
        words = example.words[mention.positions.start : mention.last + 1]
        self.spellings[role, " ".join(words), name] += 1


def has_spans(graph: Graph) -> bool:
    """Whether every node says where it stands in the graph's own text."""
    return all(
        node.spans and all(span.text in (None, graph.text) for span in node.spans)
        for node in graph.nodes
    )


class SpanLabeller(Labeller):
    """For a graph whose nodes have spans. They are believed, and nothing is searched for but the
    words of predicates, and of attributes that have no span."""

    def __init__(self, sentences: list[Sentence], graph: Graph) -> None:
        super().__init__(sentences, graph)
        self._sentences = sentences
        self._starts = [sentence.starts[0] for sentence in sentences]
        self._mentions = [[self._at(span) for span in node.spans] for node in graph.nodes]
        for position in range(len(graph.nodes)):
            for mention in self._of(position):
                self.tag_object(position, mention)
        for position, node in enumerate(graph.nodes):
            for attribute in node.attributes:
                self._add_attribute(position, attribute)
        for edge in graph.edges:
            self._add_edge(edge)
        related = {end for edge in graph.edges for end in (edge.subject, edge.object)}
        for position, node in enumerate(graph.nodes):
            if node.negated and position not in related:
                self._leave_open(position)

    def _of(self, position: int) -> list[Mention]:
        return [mention for mention in self._mentions[position] if mention]

    def _at(self, span: Span) -> Mention | None:
        number = bisect_left(self._starts, span.end) - 1
        if number < 0:
            return None
        sentence = self._sentences[number]
        last = bisect_left(sentence.starts, span.end) - 1
        width = last + 1 - bisect_right(sentence.ends, span.start)
        return Mention(number, last, min(width, labels.MAX_WIDTH)) if width > 0 else None

    def _add_attribute(self, position: int, attribute: Attribute) -> None:
        name = normalise(attribute.name)
        if attribute.span:
            found = list(filter(None, [self._at(attribute.span)]))
        else:
            wanted = split_words(affirm(name)[0])
            found = [
                Mention(owner.sentence, at, len(wanted))
                for owner in self._of(position)
                for at in [_run_position(wanted, self.examples[owner.sentence].words, owner)]
                if at is not None
            ]

        def cost(pair: tuple[Mention, Mention]) -> float:
            return gap(*pair) + _FAR * self._is_possessive(pair[1])

        if pairs := same_sentence(found, self._of(position)):
            self.link_attribute(name, *min(pairs, key=cost))

    def _add_edge(self, edge: Edge) -> None:
        subjects, targets = self._of(edge.subject), self._of(edge.object)
        pairs = same_sentence(subjects, targets)
        match edge.extra.get("mentions"):
            case [int(first), int(second)]:
                given = self._mentions[edge.subject][first:], self._mentions[edge.object][second:]
                pairs = [
                    pair for pair in pairs if ([pair[0]], [pair[1]]) == (given[0][:1], given[1][:1])
                ] or pairs

        def cost(pair: tuple[Mention, Mention]) -> float:
            return gap(*pair) + _FAR * (self._is_possessive(pair[0]) and edge.label != "have")

        if pairs:
            self.link_relation(edge, *min(pairs, key=cost))

    def _is_possessive(self, mention: Mention) -> bool:
        return self.examples[mention.sentence].words[mention.last] in POSSESSIVES

    def _leave_open(self, position: int) -> None:
        """Some corpora give an absent thing no relation. The parser keeps who lacks it."""
        for mention in self._of(position):
            example = self.examples[mention.sentence]
            for other in example.tags[labels.CHAIN]:
                if other != mention.last:
                    example.pairs.setdefault((other, mention.last), {})
                    example.pairs.setdefault((mention.last, other), {})


def same_sentence(first: list[Mention], second: list[Mention]) -> list[tuple[Mention, Mention]]:
    return [(one, other) for one in first for other in second if one.sentence == other.sentence]


def gap(first: Mention, second: Mention) -> float:
    """Words apart; English puts a subject before its object, and an attribute before its noun."""
    distance = second.last - first.last
    return distance if distance > 0 else 1.5 - distance


def _run_position(wanted: list[str], words: list[str], near: Mention) -> int | None:
    """Where some words end, by preference just before a mention."""
    if not 0 < len(wanted) <= len(COPIED):
        return None
    ends = [
        end - 1
        for end in range(len(wanted), len(words) + 1)
        if words[end - len(wanted) : end] == wanted and end - 1 not in near.positions
    ]
    return min(ends, key=lambda at: abs(near.last - at) + 12 * (at > near.last), default=None)


def _is_form_of(word: str, verb: str) -> bool:
    if word == verb or lemma(word, "v") == verb:
        return True
    stems = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    return any(word == stem + ending for stem in stems for ending in ("ing", "ed", "s", "es"))
