"""How a scene graph is written as labels on words and on ordered pairs of words.

An object or attribute is tagged on its last word, with its length. A pair of such words is
labelled as an attribute or a relation. A predicate is a verb followed by a particle ("sit" and
"on top of"), and either may be empty. Both are copied from the text, through a pointer, unless
the convention spells them otherwise; only then do they come from a list.
"""

from msgspec import Struct, field

from scenebase.lexicon.sense_priors import SensePriors
from scenebase.parsers.network import Heads

CONVENTIONS = ("descriptions", "factual", "discosg")
"""What a corpus writes down, and how it spells it. The first is the default."""

MAX_WIDTH = 6
STOP, QUOTE = ".", '"'

SPAN, IMPLIED, STATUS = "span", "implied", "status"
LINK, VERB, PARTICLE, VOICE, POLARITY = "link", "verb", "particle", "voice", "polarity"
POINTERS = (VERB, PARTICLE)
CHAIN = "chain"
"""Not a head: in a training example, the thing that each mention refers to."""

OBJECT, ATTRIBUTE, RELATION, INSIDE = "object", "attribute", "relation", "inside"
DENIED, WRITTEN = "denied", "written"

WIDTHS = range(1, MAX_WIDTH + 1)
SPAN_TAGS = ["", INSIDE, *(f"{role} {width}" for role in (OBJECT, ATTRIBUTE) for width in WIDTHS)]
STATUSES = ["", DENIED, WRITTEN]
"""An object with the status `DENIED` is one that the text says is absent."""
LINKS = ["", ATTRIBUTE, RELATION]
VOICES = ["active", "passive"]
POLARITIES = ["", DENIED]
COPIED = ["*1", "*2", "*3", "*4"]
"""So many words of the text, up to the one that is pointed at."""


class Spellings(Struct):
    """The words that one convention's graphs write otherwise than its texts."""

    objects: dict[str, str] = {}
    """As "guy" for "person"."""
    attributes: dict[str, str] = {}
    verbs: dict[str, str] = {}
    """Lemmas, where the graphs' choice is not WordNet's."""
    listed: dict[str, dict[str, list[str]]] = {}
    """By head, the listed verbs and particles that this convention uses, each with the words of
    which a sentence must have one for it to be chosen. One that is often implied needs none."""


class SceneLabels(Struct):
    heads: Heads
    conventions: dict[str, Spellings]
    """Those that the model has learnt, in the order of `CONVENTIONS`."""
    common: list[str]
    """Correctly spelt words, by falling use."""
    priors: SensePriors = field(name="habits")
    english: bool = True
    """Whether it learnt from English texts, and so reads no others."""
    parser: str = "scene"
