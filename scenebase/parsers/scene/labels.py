"""How a scene graph is written as labels on words and on ordered pairs of words.

An object or attribute is tagged on its last word, with its length. A pair of such words is
labelled as an attribute or a relation; a predicate is a verb followed by a particle ("sit" and
"on top of"), and either may be empty.
"""

from msgspec import Struct, field

from scenebase.lexicon.sense_priors import SensePriors
from scenebase.parsers.network import Heads

MAX_WIDTH = 4

SPAN, IMPLIED = "span", "implied"
LINK, VERB, PARTICLE, VOICE = "link", "verb", "particle", "voice"

OBJECT, ATTRIBUTE, RELATION, INSIDE = "object", "attribute", "relation", "inside"

WIDTHS = range(1, MAX_WIDTH + 1)
SPAN_TAGS = ["", INSIDE, *(f"{role} {width}" for role in (OBJECT, ATTRIBUTE) for width in WIDTHS)]
LINKS = ["", ATTRIBUTE, RELATION]
VOICES = ["active", "passive"]

PRONOUNS = {
    **dict.fromkeys(("he", "him", "his"), "he"),
    **dict.fromkeys(("she", "her"), "she"),
    **dict.fromkeys(("it", "its"), "it"),
    **dict.fromkeys(("they", "them", "their"), "they"),
}
PERSONAL_PRONOUNS = PRONOUNS.keys() - {"his", "its", "their"}


class Vocabulary(Struct):
    """What the training data taught about single words."""

    common: list[str]
    """Correctly spelt words, by falling use."""
    objects: dict[str, str]
    """Words that the graphs write otherwise, as "guy" for "person"."""
    attributes: dict[str, str]
    verbs: dict[str, str]
    """Lemmas, where the graphs' choice is not WordNet's."""


class SceneLabels(Struct):
    heads: Heads
    vocabulary: Vocabulary
    priors: SensePriors = field(name="habits")
    parser: str = "scene"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
