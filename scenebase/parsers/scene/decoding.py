"""From the network's reading of one sentence to the things that it mentions and their facts."""

from copy import copy

from msgspec import Struct

from scenebase.lexicon.sense_priors import singular
from scenebase.lexicon.wordnet import lemma
from scenebase.parsers.network import POINTED, Link, Reading
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import MAX_WIDTH, SceneLabels
from scenebase.parsers.scene.sentences import Sentence, split_words
from scenebase.schema import Attribute, Span

# The least chances, chosen on the dev sets.
SPAN = 0.25
LINK = 0.5
RESCUE = 0.2
"""For the best link of a word that was tagged but is in no fact yet."""
ALONE = 0.95
"""For an object that is in no fact."""

_NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        split_words(
            "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
            "sixteen seventeen eighteen nineteen twenty"
        ),
        start=2,
    )
}

_FIRST_OBJECT = labels.SPAN_TAGS.index(f"{labels.OBJECT} 1")
_FIRST_ATTRIBUTE = labels.SPAN_TAGS.index(f"{labels.ATTRIBUTE} 1")


class Mention(Struct, gc=False, eq=False):
    """Words `first` to `last` of a sentence, which name an object."""

    name: str
    first: int
    last: int
    score: float
    attributes: list[Attribute] = []
    negated: bool = False
    twin: bool = False
    """The other one of "two zebras next to each other", which has the same words."""


class Relation(Struct, gc=False, eq=False):
    subject: Mention
    target: Mention
    verb: str
    particle: str
    score: float
    verb_at: int | None
    passive: bool
    denied: bool = False


class Facts(Struct, gc=False):
    sentence: Sentence
    mentions: list[Mention]
    relations: list[Relation]


class Decoder:
    def __init__(self, model: SceneLabels) -> None:
        self._vocabulary = model.vocabulary
        self._implied = model.heads.tags[labels.IMPLIED]
        self._verbs = model.heads.pairs[labels.VERB]
        self._particles = model.heads.pairs[labels.PARTICLE]

    def decode(self, sentence: Sentence, reading: Reading) -> Facts:
        objects, qualities = self._spans(sentence, reading)
        facts = Facts(sentence, list(objects.values()), [])
        links = [
            link
            for link in reading.links
            if link.first in objects and (link.second in objects or link.second in qualities)
        ]
        related: list[Link] = []
        linked: set[int] = set()
        pairs: set[tuple[int, int]] = set()
        for link in sorted(links, key=lambda link: link.chances[0]):
            first, second, (unlinked, as_attribute, as_relation), _, _ = link
            needed = LINK if first in linked and second in linked else RESCUE
            if 1 - unlinked < needed or ((second, first) in pairs and unlinked > 0.3):
                continue
            owner = objects[first]
            if second in qualities or (first == second and as_attribute > as_relation):
                if as_attribute < (LINK if second in linked or first == second else RESCUE):
                    continue
                start = qualities.get(second, second)
                owner.attributes.append(self._attribute(sentence, start, second, as_attribute))
            elif as_relation >= (LINK if first == second else needed):
                related.append(link)
            else:
                continue
            linked.update((first, second))
            pairs.add((first, second))
        for mention in objects.values():
            self._add_count(sentence, mention, linked)
        for link in related:
            self._relate(facts, link, objects[link.first], objects[link.second])
        if len(objects) > 1:
            facts.mentions = [
                each
                for each in facts.mentions
                if each.last in linked or (each.score >= ALONE and each.name not in labels.PRONOUNS)
            ] or facts.mentions
        return facts

    def _spans(
        self, sentence: Sentence, reading: Reading
    ) -> tuple[dict[int, Mention], dict[int, int]]:
        """Objects by their last word, and the first word of each attribute by its last."""
        spans, implied = reading.tags
        objects, qualities = [], {}
        last = len(spans) - 1
        while last >= 0:
            chances = spans[last]
            width = 1
            if 1 - chances[0] >= SPAN:
                as_object = sum(chances[_FIRST_OBJECT:_FIRST_ATTRIBUTE])
                is_object = as_object >= sum(chances[_FIRST_ATTRIBUTE:])
                width = _width(spans, last, _FIRST_OBJECT if is_object else _FIRST_ATTRIBUTE)
                first = last - width + 1
                if is_object:
                    words = " ".join(sentence.words[first : last + 1])
                    name = self._vocabulary.objects.get(words, words)
                    mention = Mention(name, first, last, as_object)
                    if implied[last][0] < 0.5:
                        best = max(implied[last][1:])
                        quality = self._implied[implied[last].index(best, 1)]
                        mention.attributes.append(Attribute(quality, score=round(best, 3)))
                    objects.append(mention)
                else:
                    qualities[last] = first
            last -= width
        return {mention.last: mention for mention in reversed(objects)}, qualities

    def _attribute(self, sentence: Sentence, first: int, last: int, score: float) -> Attribute:
        words = " ".join(sentence.words[first : last + 1])
        name = _NUMBERS.get(words) or self._vocabulary.attributes.get(words, words)
        span = Span(sentence.starts[first], sentence.ends[last])
        return Attribute(name, None, span, round(score, 3))

    def _add_count(self, sentence: Sentence, mention: Mention, linked: set[int]) -> None:
        """Large numbers are too rare in training for the network to link them surely."""
        at = mention.first - 1
        unlinked_number = at >= 0 and sentence.words[at] in _NUMBERS and at not in linked
        if unlinked_number and singular(mention.name) != mention.name:
            mention.attributes.append(self._attribute(sentence, at, at, mention.score))

    def _relate(self, facts: Facts, link: Link, subject: Mention, target: Mention) -> None:
        verb_number, particle_number, passive = link.labels
        verb, particle = self._verbs[verb_number], self._particles[particle_number]
        verb_at = None
        if verb == POINTED:
            verb_at = link.pointer
            word = facts.sentence.words[verb_at]
            verb = self._vocabulary.verbs.get(word) or lemma(word, "v")
            particle = self._as_written(facts, verb_at, target, particle)
        elif not verb and not particle:
            verb = "have"
        if verb == "have":
            particle = ""
        elif particle and target.name in labels.PRONOUNS:
            particle = self._before_pronoun(facts, target) or particle
        if subject is target:
            target = _twin(subject)
            facts.mentions.append(target)
        facts.relations.append(
            Relation(subject, target, verb, particle, link.chances[2], verb_at, bool(passive))
        )

    def _as_written(self, facts: Facts, verb_at: int, target: Mention, particle: str) -> str:
        """Where the object comes straight after the verb, the words between settle the particle."""
        between = facts.sentence.words[verb_at + 1 : target.first]
        between = [word for word in between if word not in ("a", "an", "the")]
        if target.first <= verb_at or len(between) > 1:
            return particle
        if not between:
            return ""
        return between[0] if not particle and between[0] in self._particles else particle

    def _before_pronoun(self, facts: Facts, pronoun: Mention) -> str | None:
        """Training has few long particles before a pronoun, as in "in front of her"."""
        words = facts.sentence.words[: pronoun.first]
        written = (" ".join(words[-length:]) for length in (3, 2))
        return next((each for each in written if " " in each and each in self._particles), None)


def _twin(mention: Mention) -> Mention:
    """ "two zebras next to each other" are a zebra and another zebra."""
    counts = [each for each in mention.attributes if each.name.isdecimal()]
    if [count.name for count in counts] in ([], ["2"]):
        mention.name = "person" if mention.name == "people" else singular(mention.name)
        mention.attributes = [each for each in mention.attributes if each not in counts]
    shared = [copy(attribute) for attribute in mention.attributes]
    return Mention(mention.name, mention.first, mention.last, mention.score, shared, twin=True)


def _width(spans: list[list[float]], last: int, role: int) -> int:
    """The likeliest length, by the last word's tag and by whether the others lie inside."""
    chances = spans[last]
    if chances[role] > 0.9:
        return 1
    best, best_score, odds = 1, chances[role], 1.0
    for width in range(2, min(MAX_WIDTH, last + 1) + 1):
        inside = spans[last - width + 1][1]
        odds *= (inside + 0.01) / (1.01 - inside)
        if (score := chances[role + width - 1] * odds) > best_score:
            best, best_score = width, score
    return best
