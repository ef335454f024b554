"""What a word most likely means in a picture, and what that is a kind of."""

from functools import lru_cache

from scenebase.lexicon import wordnet

_PHYSICAL = "physical_entity.n.01"
# WordNet's order of senses comes from prose; these words mean something else in photos.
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


@lru_cache(1 << 16)
def usual_sense(word: str) -> str | None:
    """The commonest noun sense that can be seen: "table" is furniture, and "tiger" an animal."""
    if word in _IN_PHOTOS:
        return _IN_PHOTOS[word]
    senses = wordnet.synsets_of(word, "n")
    uses = {pos: sum(wordnet.base_forms(word, pos).values()) for pos in "nav"} if senses else {}
    # "White" and "small" have noun senses too, but are seldom meant in them.
    if not senses or uses["a"] > 2 * uses["n"] + 2:
        return None
    visible = [sense for sense in senses[:3] if _PHYSICAL in wordnet.ancestors(sense)] or senses
    if "person.n.01" in wordnet.ancestors(visible[0]) and uses["n"] < 5:
        # In a recipe "fry" is no child.
        person = None if uses["v"] > uses["n"] else visible[0]
        return next((s for s in visible if "animal.n.01" in wordnet.ancestors(s)), person)
    return visible[0]


def meanings(word: str) -> tuple[str, ...]:
    """The synsets whose kinds a query word stands for."""
    sense = usual_sense(word)
    return (sense, *_ALSO.get(word, ())) if sense else ()


def lineage(word: str) -> tuple[str, ...]:
    """The word's usual sense, then everything that it is a kind of."""
    sense = usual_sense(word)
    return (sense, *wordnet.ancestors(sense)) if sense else ()
