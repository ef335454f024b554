"""Examples of coreference, made by letting one sentence go on about a thing of another."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from scenebase.lexicon import wordnet
from scenebase.lexicon.sense_priors import singular
from scenebase.lexicon.senses import lineage
from scenebase.parsers.scene import labels
from scenebase.parsers.scene.pronouns import FEMALE, MALE
from scenebase.schema.wording import PRONOUNS, word_set
from scenebase.training.scene.passages import Labelled, Passage

_FINITE = word_set("is are has have appears seems wears holds sits stands")
_PRONOUNS = {"man": "he", "woman": "she", "animal": "it", "thing": "it"}
_BROAD = word_set("animal dog bird horse fish insect vehicle car boat building tool child")
_SHORT = 16


class Referrer:
    """ "A man greets a woman" and "the girl holds a kite" give "... She holds a kite"."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._clauses: defaultdict[str, list[Labelled]] = defaultdict(list)
        """By the kind of their subject, which is their second word."""
        for part in (part for each in passages if not each.convention for part in each.parts):
            words = part.words
            opens = 3 < len(words) <= _SHORT and words[0] in ("a", "the") and words[2] in _FINITE
            if opens and 1 in part.tags[labels.CHAIN] and PRONOUNS.isdisjoint(words):
                self._clauses[_broadly(_kind(words[1]))].append(part)

    def continued(self, sentence: Labelled, rng: random.Random) -> list[Labelled]:
        """The sentence, and one more about a thing that no other of it could be taken for."""
        chains = sentence.tags[labels.CHAIN]
        kinds = {at: _kind(sentence.words[at]) for at in chains}
        single = [at for at, kind in kinds.items() if kind and [*kinds.values()].count(kind) == 1]
        if not single or sentence.tags[labels.STATUS] or not PRONOUNS.isdisjoint(sentence.words):
            return [sentence]
        at = rng.choice(single)
        # Beside a noun of no known kind, only "he" and "she" are sure to be unambiguous.
        if "" in kinds.values() and _broadly(kinds[at]) != "person":
            return [sentence]
        if not (clauses := self._clauses[_broadly(kinds[at])]):
            return [sentence]
        clause = rng.choice(clauses)
        if any(clause.words[each] in sentence.words for each in clause.tags[labels.CHAIN]):
            return [sentence]
        opening = self._opening(sentence.words[at], kinds[at], set(kinds.values()), rng)
        clause = clause.spliced(0, 1, opening[:-1])
        subject = len(opening) - 1
        clause.words[subject] = opening[-1]
        own = {place: f"{chain}/" for place, chain in clause.tags[labels.CHAIN].items()}
        clause.tags[labels.CHAIN] = own | ({} if opening[0] == "another" else {subject: chains[at]})
        return [sentence, clause]

    def _opening(self, noun: str, kind: str, present: set[str], rng: random.Random) -> list[str]:
        choice = rng.random()
        if kind.endswith("s"):
            return ["they"] if choice < 0.7 else ["the", noun]
        if choice < 0.6 and kind in _PRONOUNS and not (kind != "thing" and "person" in present):
            return [_PRONOUNS[kind]]
        if kind == "person" and present.isdisjoint(("man", "woman")) and choice < 0.6:
            return [rng.choice(("he", "she"))]
        above = [wordnet.describe(each).lemmas[0] for each in lineage(noun)]
        if (broader := sorted(_BROAD.intersection(above) - {noun})) and choice < 0.9:
            return ["the", rng.choice(broader)]
        return [rng.choice(("the", "another")), noun]


@cache
def _kind(noun: str) -> str:
    """With an "s" for a plural, and empty for what is no creature or artifact."""
    if noun in MALE or noun in FEMALE:
        return "man" if noun in MALE else "woman"
    above = lineage(singular(noun))
    kinds = {"person.n.01": "person", "animal.n.01": "animal", "artifact.n.01": "thing"}
    kind = next((name for synset, name in kinds.items() if synset in above), "")
    return f"{kind}s" if kind and (singular(noun) != noun or noun == "people") else kind


def _broadly(kind: str) -> str:
    return "person" if kind in ("man", "woman") else kind
