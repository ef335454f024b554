"""A WordNet synset for each name: the one that a corpus prefers, or else the first sense."""

from functools import lru_cache

from msgspec import Struct

from scenebase.lexicon.wordnet import base_forms, lemma, synsets_of
from scenebase.schema import Graph
from scenebase.schema.wording import PRONOUNS, WRITTEN_TEXT

_REMEMBERED = 1 << 16
# To WordNet, "he" is helium and "it" is information technology.
_OF_PRONOUNS = dict.fromkeys(("he", "him", "his"), "man.n.01") | dict.fromkeys(
    ("she", "her"), "woman.n.01"
)
_STAND_INS = ("one", "ones", "other", "others", "another", "some")


class SensePriors(Struct):
    """Only the choices that differ from the fallback are kept."""

    objects: dict[str, str] = {}
    attributes: dict[str, str] = {}
    predicates: dict[str, str] = {}
    cues: dict[str, dict[str, str]] = {}
    """For a noun, the other sense that it has near a word: "mouse" near "computer"."""


class Senses:
    def __init__(self, priors: SensePriors) -> None:
        self.priors = priors
        self.of_object = lru_cache(_REMEMBERED)(self.choose_for_object)
        self.of_attribute = lru_cache(_REMEMBERED)(self.choose_for_attribute)
        self.of_predicate = lru_cache(_REMEMBERED)(self.choose_for_predicate)

    def label(self, graph: Graph) -> None:
        """Fill in the synsets of a graph."""
        context: set[str] = set()
        for node in graph.nodes:
            name = node.name
            synset = None if node.tag == WRITTEN_TEXT else self.of_object(name)
            if cues := self.priors.cues.get(singular(name)):
                context = context or _words_of(graph)
                own = {attribute.name for attribute in node.attributes}
                cued = (cues[cue] for near in (own, context) for cue in cues if cue in near)
                synset = next(cued, synset)
            node.synsets = [synset] if synset else []
            for attribute in node.attributes:
                attribute.synset = self.of_attribute(attribute.name)
        for edge in graph.edges:
            synset = self.of_predicate(edge.label)
            edge.synsets = [synset] if synset else []

    def choose_for_object(self, name: str) -> str | None:
        if name in PRONOUNS or name in _STAND_INS:
            return _OF_PRONOUNS.get(name)
        return _by_longest_tail(name, self.priors.objects, "n")

    def choose_for_attribute(self, name: str) -> str | None:
        if name.startswith("not "):
            return None
        order = "vanr" if name.endswith("ing") else "anvr"
        return _by_longest_tail(name.removesuffix(" of"), self.priors.attributes, order)

    def choose_for_predicate(self, label: str) -> str | None:
        words = predicate_key(label).split()
        for length in range(len(words), 0, -1):
            if usual := self.priors.predicates.get(" ".join(words[:length])):
                return usual
        return next(
            (found[0] for pos in "vr" if words and (found := synsets_of(words[0], pos))), None
        )


def predicate_key(label: str) -> str:
    """ "is sitting on a" and "sit on" are one predicate."""
    words = [word for word in label.lower().split() if word not in ("a", "an", "the")]
    if len(words) > 1 and words[0] in ("is", "are"):
        del words[0]
    return " ".join([lemma(word, "v") for word in words[:1]] + words[1:])


def _words_of(graph: Graph) -> set[str]:
    return {singular(word) for node in graph.nodes for word in node.name.split()}


@lru_cache(_REMEMBERED)
def singular(name: str) -> str:
    """WordNet's endings alone would also make "ga" of "gas" and "bos" of "boss"."""
    forms = (form for form in base_forms(name, "n") if form != name and len(form) > 2)
    return name if name.endswith("ss") else next(forms, name)


def _by_longest_tail(name: str, priors: dict[str, str], parts_of_speech: str) -> str | None:
    """ "old tennis rackets" is tried whole, then as "tennis rackets", then as "rackets"."""
    words = name.split()[-4:]
    tails = [" ".join(words[start:]) for start in range(len(words))]
    for tail in [*tails, name.rpartition("-")[2]]:
        if usual := priors.get(tail) or priors.get(singular(tail)):
            return usual
        for pos in parts_of_speech:
            if found := synsets_of(lemma(tail, pos), pos):
                return found[0]
    return None
