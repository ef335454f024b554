"""The default sense of a word, and what the word is a kind of in a picture."""

from functools import cache, lru_cache
from pathlib import Path

import msgspec

from scenebase.lexicon import wordnet
from scenebase.lexicon.sense_priors import SensePriors, Senses

VISUAL_GENOME_PRIORS = Path(__file__).with_name("sense_priors.json")

_PHYSICAL = "physical_entity.n.01"
# Visual Genome makes a tiger a fierce person, and lettuce money.
_CORRECTED = {
    "canal": "canal.n.03",
    "crane": "crane.n.04",
    "donkey": "domestic_ass.n.01",
    "doughnut": "doughnut.n.02",
    "fry": "french_fries.n.01",
    "lettuce": "lettuce.n.03",
    "platter": "platter.n.01",
    "shrimp": "shrimp.n.03",
    "tiger": "tiger.n.02",
}
# The default senses of these words are not kinds of what a photo of them shows.
_IN_PHOTOS = {
    "bat": "bat.n.05",
    "batter": "batter.n.01",
    "bike": "bicycle.n.01",
    "cake": "cake.n.03",
    "glass": "glass.n.02",
    "hotdog": "frank.n.02",
    "kite": "kite.n.03",
    "monitor": "monitor.n.04",
    "people": "person.n.01",
    "plant": "plant.n.02",
    "plate": "plate.n.04",
    "racket": "racket.n.04",
    "sign": "signboard.n.01",
    "tv": "television_receiver.n.01",
    "van": "van.n.05",
}
_ALSO = {
    "drink": ("beverage.n.01",),
    "food": ("food.n.02",),
    "fruit": ("edible_fruit.n.01",),
    "instrument": ("musical_instrument.n.01",),
}


@cache
def default_senses() -> Senses:
    """What parsed graphs carry, and so what `synsets` offers first: Visual Genome's choices."""
    priors = msgspec.json.decode(VISUAL_GENOME_PRIORS.read_bytes(), type=SensePriors)
    priors.objects |= _CORRECTED
    return Senses(priors)


def usual_sense(word: str) -> str | None:
    """The default sense of a noun."""
    return default_senses().of_object(word)


@lru_cache(1 << 16)
def _visible_sense(word: str) -> str | None:
    """The sense whose hypernyms hold in a photo: the default, unless that cannot be seen."""
    if word in _IN_PHOTOS:
        return _IN_PHOTOS[word]
    senses = wordnet.synsets_of(word, "n")
    uses = {pos: sum(wordnet.base_forms(word, pos).values()) for pos in "nav"} if senses else {}
    # "White" and "small" have noun senses too, but are seldom meant in them.
    if not senses or uses["a"] > 2 * uses["n"] + 2:
        return None
    likely = [usual_sense(word) or senses[0], *senses[:3]]
    visible = [sense for sense in likely if _PHYSICAL in wordnet.ancestors(sense)] or likely
    if "person.n.01" in wordnet.ancestors(visible[0]) and uses["n"] < 5:
        # In a recipe "fry" is no child.
        person = None if uses["v"] > uses["n"] else visible[0]
        return next((s for s in visible if "animal.n.01" in wordnet.ancestors(s)), person)
    return visible[0]


def meanings(word: str) -> tuple[str, ...]:
    """The synsets whose kinds a query word stands for."""
    sense = _visible_sense(word)
    return (sense, *_ALSO.get(word, ())) if sense else ()


def lineage(word: str) -> tuple[str, ...]:
    """The word's senses in a picture and by default, then everything that it is a kind of."""
    if not (sense := _visible_sense(word)):
        return ()
    return tuple(dict.fromkeys((sense, usual_sense(word) or sense, *wordnet.ancestors(sense))))
