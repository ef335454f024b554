"""New examples from old ones, for what the corpora seldom show: rare words and denials."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from scenebase.lexicon import wordnet
from scenebase.lexicon.sense_priors import singular
from scenebase.lexicon.senses import lineage
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.labels import ATTRIBUTE, COPIED, DENIED, OBJECT
from scenebase.schema.wording import NUMBERS, PRONOUNS, word_set
from scenebase.training.scene.passages import Labelled, Passage
from scenebase.training.scene.referring import Referrer

_SWAPPED_TEXTS = 0.3
_SWAPPED_WORDS = 0.35
_DENIED_SENTENCES = 0.08
_JOINED_TEXTS = 0.15
_CONTINUED_TEXTS = 0.35

_KINDS = ("person.n.01", "animal.n.01", "clothing.n.01", "food.n.01", "food.n.02", "plant.n.02")
_ANY_ARTIFACT = "instrumentality.n.03"
_GENDERED = word_set("he him his she her")
_COPULAS = word_set("is are was were")
_KEPT_VERBS = re.compile("wear|read|cover|surround|show|appear|seem|look|make|made|dress|feature")
_GRADABLE = word_set("""
    big small tall short old young long wide narrow dark light bright heavy thin thick fat large
    high low deep fast slow clean dirty round flat soft rough smooth shiny fluffy pale tiny steep
    sharp dull warm cold wet dry new plump slim broad neat messy rusty loud calm sleek fancy
""")


class Augmenter:
    """Labels copy the text's words, so a word can be swapped and its labels kept."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._sentences = [
            each
            for each in passages
            if len(each.parts) == 1
            and not each.convention
            and not (each.parts[0].soft or _has_pronouns(each))
        ]
        self._referrer = Referrer(passages)
        nouns = sorted(
            {
                singular(part.words[at])
                for passage in passages
                for part in passage.parts
                for at in _single_objects(part)
            }
        )
        self._seen = {
            kind: [noun for noun in nouns if _kind(noun) == kind]
            for kind in (*_KINDS, _ANY_ARTIFACT)
        }

    def vary(self, passage: Passage, rng: random.Random) -> Passage:
        """Only the default convention has denials, and names that are always the text's own."""
        if any(part.soft for part in passage.parts):
            return passage
        parts = passage.parts
        if rng.random() < _SWAPPED_TEXTS / (3 if passage.convention else 1):
            swaps = _other_words(parts, rng)
            if not passage.convention:
                swaps |= self._other_nouns(passage, rng)
            parts = [replace(p, words=[swaps.get(w, w) for w in p.words]) for p in parts]
        if not passage.convention:
            parts = [_denied(p, rng) if rng.random() < _DENIED_SENTENCES else p for p in parts]
            if len(parts) == 1 and self._sentences and rng.random() < _JOINED_TEXTS:
                parts = self._in_company(parts[0], rng)
            elif len(parts) == 1 and rng.random() < _CONTINUED_TEXTS:
                parts = self._referrer.continued(parts[0], rng)
        return Passage(parts, passage.convention)

    def _in_company(self, sentence: Labelled, rng: random.Random) -> list[Labelled]:
        """Among other sentences, so that what short texts teach also holds in long ones."""
        parts = [sentence]
        for number, other in enumerate(rng.choices(self._sentences, k=rng.randint(1, 3))):
            added = other.parts[0]
            chains = added.tags[labels.CHAIN]
            if not any(added.words[at] in part.words for at in chains for part in parts):
                own = {at: f"{chain}/{number}" for at, chain in chains.items()}
                place = rng.randint(0 if PRONOUNS.isdisjoint(sentence.words) else 1, len(parts))
                parts.insert(place, replace(added, tags=added.tags | {labels.CHAIN: own}))
        return parts

    def _other_nouns(self, passage: Passage, rng: random.Random) -> dict[str, str]:
        gendered = any(not _GENDERED.isdisjoint(part.words) for part in passage.parts)
        swaps = {}
        for word in (part.words[at] for part in passage.parts for at in _single_objects(part)):
            kind = _kind(singular(word))
            if kind and rng.random() < _SWAPPED_WORDS and not (gendered and kind == _KINDS[0]):
                other = rng.choice(rng.choice([self._seen[kind], _nouns(kind)]) or [word])
                swaps[word] = other if singular(word) == word else _inflect(other, "s")
        return swaps


def _has_pronouns(passage: Passage) -> bool:
    return any(not PRONOUNS.isdisjoint(part.words) for part in passage.parts)


def _single_objects(part: Labelled) -> Iterable[int]:
    return (
        at
        for at, tag in part.tags[labels.SPAN].items()
        if tag == f"{OBJECT} 1" and part.words[at].isalpha() and part.words[at] not in PRONOUNS
    )


def _other_words(parts: list[Labelled], rng: random.Random) -> dict[str, str]:
    """For verbs that follow their subjects, for comparatives, and for numbers."""
    swaps = {}
    for part in parts:
        for (first, second), pointers in part.pointers.items():
            at = pointers.get(labels.VERB, -1)
            if first < at < second and not _KEPT_VERBS.match(word := part.words[at]):
                ending = next((each for each in ("ing", "ed", "s") if word.endswith(each)), "")
                regular = ending or wordnet.lemma(word, "v") == word
                if regular and rng.random() < 2 * _SWAPPED_WORDS:
                    swaps[word] = _inflect(rng.choice(_verbs()), ending)
        for at, word in enumerate(part.words):
            if word.endswith("er") and part.words[at + 1 : at + 2] == ["than"] and word != "other":
                swaps[word] = _inflect(rng.choice(sorted(_GRADABLE)), "er")
            elif NUMBERS.get(word, 0) > 2 and part.role(at) == ATTRIBUTE:
                swaps[word] = rng.choice([str(rng.randint(3, 99)), rng.choice(list(NUMBERS)[2:19])])
    return swaps


def _inflect(word: str, ending: str) -> str:
    if not ending:
        return word
    if re.search("[^aeiou]y$", word) and ending != "ing":
        return word[:-1] + ("ies" if ending == "s" else f"i{ending}")
    if ending == "s":
        return word + ("es" if re.search("(s|x|z|ch|sh)$", word) else "s")
    doubled = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word)
    return (word + word[-1] if doubled else word.removesuffix("e")) + ending


@cache
def _kind(noun: str) -> str | None:
    above = lineage(noun)
    return next((kind for kind in (*_KINDS, _ANY_ARTIFACT) if kind in above), None)


@cache
def _nouns(kind: str) -> list[str]:
    return _plain_words(wordnet.describe(each).lemmas[0] for each in wordnet.descendants(kind))


@cache
def _verbs() -> list[str]:
    return _plain_words(each.lemmas[0] for each in wordnet.all_synsets() if each.pos == "v")


def _plain_words(lemmas: Iterable[str]) -> list[str]:
    plain = re.compile("[a-z]{3,11}")
    return sorted({each for each in lemmas if plain.fullmatch(each) and each != "have"})


def _denied(sentence: Labelled, rng: random.Random) -> Labelled:
    """The sentence with one of its facts denied, if that leaves the others as they are."""
    if sentence.tags[labels.STATUS]:
        return sentence
    words = sentence.words
    facts = [(pair, label) for pair, label in sentence.pairs.items() if label]
    for (first, second), label in rng.sample(facts, len(facts)):
        start = sentence.start(second)
        others = [pair for pair, its in facts if second in pair and its[labels.LINK] != ATTRIBUTE]
        ends_clause = words[second + 1 : second + 2] in ([], ["while"], [";"])
        if not (first < start and ends_clause):
            continue
        copy = sentence.spliced(0, 0, [])
        if label[labels.LINK] == ATTRIBUTE:
            if words[start - 1] in _COPULAS:
                copy.tags[labels.STATUS][second] = DENIED
                return copy.spliced(start, start, ["not"])
        elif len(others) == 1 and (changed := _deny_relation(copy, first, second, rng)):
            return changed
    return sentence


def _deny_relation(
    sentence: Labelled, first: int, second: int, rng: random.Random
) -> Labelled | None:
    """There is no hat in "not wearing a hat", but there is a sofa in "not on the sofa"."""
    words, label = sentence.words, dict(sentence.pairs[first, second])
    sentence.pairs[first, second] = label
    at = sentence.start(second)
    while at and sentence.role(at - 1) in (ATTRIBUTE, labels.INSIDE):
        at -= 1
    phrase = at
    at -= words[at - 1] in ("a", "an", "the", "some")
    indefinite = words[at] != "the"
    pointers = sentence.pointers.get((first, second), {})
    if indefinite and words[at - 1] in ("with", "has", "have") and labels.VERB not in pointers:
        sentence.tags[labels.STATUS][second] = DENIED
        if words[at - 1] == "with" and rng.random() < 0.6:
            label[labels.PARTICLE] = "with" if label[labels.PARTICLE] else ""
            return sentence.spliced(at - 1, at, ["without"])
        return sentence.spliced(at, phrase, ["no"])
    if not pointers or max(pointers.values()) != at - 1:
        return None
    particle = label[labels.PARTICLE]
    opening = pointers.get(
        labels.VERB, at - 1 - COPIED.index(particle) if particle in COPIED else 0
    )
    if opening <= first or not (words[opening - 1] in _COPULAS or words[opening].endswith("ing")):
        return None
    if indefinite and not particle:
        sentence.tags[labels.STATUS][second] = DENIED
    else:
        label[labels.POLARITY] = DENIED
    return sentence.spliced(opening, opening, ["not"])
