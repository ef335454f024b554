"""Spelling out a relation: the text's own words, unless the convention is known to respell them."""

from collections.abc import Collection
from itertools import accumulate, pairwise

import numpy as np
from msgspec import Struct

from scenebase.parsers.network import Heads
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import COPIED, QUOTE, STOP, Spellings
from scenebase.parsers.scene.reading import Link
from scenebase.parsers.scene.sentences import Sentence
from scenebase.parsers.scene.spelling import verb_lemma
from scenebase.schema import Span
from scenebase.schema.wording import word_set

_ARTICLES = word_set("a an the")
_NEVER_COPIED = word_set(f"""
    is are was were be been being 's not no although though while whereas because but
    , ; : ( ) {STOP} {QUOTE}
""")
_LEAST = 0.005
"""For a label that stands in for a likelier one that the text does not support."""


class Predicate(Struct, gc=False):
    verb: str
    particle: str
    passive: bool
    denied: bool
    spans: list[Span]


class Predicates:
    def __init__(self, heads: Heads, spellings: Spellings) -> None:
        self._lemmas = spellings.verbs
        _, *further = heads.pairs
        bounds = pairwise(accumulate((len(heads.pairs[head]) for head in further), initial=0))
        self._parts = {head: slice(*part) for head, part in zip(further, bounds, strict=True)}
        self._labels = heads.pairs
        self._listed = spellings.listed

    def spell(self, window: Sentence, link: Link, taken: Collection[int]) -> Predicate | None:
        """`taken` are the words of the pair's two mentions."""
        verb_at, particle_end = link.pointers
        words, spans = window.words, []
        copies_verb = verb_at not in taken and words[verb_at] not in _NEVER_COPIED
        verb = self._choose(labels.VERB, link, words, copies_verb)
        if verb in COPIED:
            verb = self._lemmas.get(words[verb_at]) or verb_lemma(words[verb_at])
            spans.append(window.span(verb_at, verb_at))
            taken = {*taken, verb_at}
        run = self._longest_run(words, particle_end, taken)
        particle = ""
        if verb != "have":
            particle = self._choose(labels.PARTICLE, link, words, run, needed=not verb)
        if particle in COPIED:
            first = particle_end - COPIED.index(particle)
            first += first < particle_end and words[first] in _ARTICLES
            particle = " ".join(words[first : particle_end + 1])
            spans.append(window.span(first, particle_end))
        passive = bool(verb and link.predicate[self._parts[labels.VOICE]][1] > 0.5)
        denied = bool(link.predicate[self._parts[labels.POLARITY]][1] > 0.5)
        return Predicate(verb, particle, passive, denied, spans) if verb or particle else None

    def _choose(
        self, head: str, link: Link, words: list[str], copiable: int, needed: bool = False
    ) -> str:
        """The likeliest label that the text supports. At most `copiable` words may be copied."""
        scores, names = link.predicate[self._parts[head]], self._labels[head]
        if not (best := needed + int(scores[needed:].argmax())):
            return ""
        if names[best] in COPIED[:copiable]:
            return names[best]
        near = {words[at] for at in near_pair(words, link.first, link.second)}
        chosen, highest = "", 0 if needed else scores[0]
        for number in np.flatnonzero(scores > _LEAST).tolist():
            label, score = names[number], scores[number]
            if label not in COPIED[:copiable]:
                cues = self._listed[head].get(label)
                if cues is None or (cues and near.isdisjoint(cues)):
                    continue
            if score > highest:
                chosen, highest = label, score
        return chosen

    @staticmethod
    def _longest_run(words: list[str], last: int, taken: Collection[int]) -> int:
        length = 0
        while length < min(len(COPIED), last + 1):
            if last - length in taken or words[last - length] in _NEVER_COPIED:
                break
            length += 1
        return length


def near_pair(words: list[str], first: int, second: int) -> range:
    """Where the words that name a pair's relation may stand."""
    return range(max(0, min(first, second - 6)), min(len(words), max(first, second + 3)))
