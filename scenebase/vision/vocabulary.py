"""What a look at a photo can name, and which of it a word of a query or a caption stands for."""

from functools import lru_cache
from typing import NamedTuple

from scenebase.lexicon import coco, wordnet
from scenebase.lexicon.senses import lineage

DETECTED = coco.CLASSES
"""Only these get a box, so only these can be counted or found absent."""

THINGS = coco.synset_table(
    """
    beach sea lake river waterfall swimming_pool water=body_of_water.n.01 snow=snow.n.02 ice
    sand grass field forest=forest.n.02 tree flower garden park=park.n.02 mountain rock desert
    cave sky sunset=sunset.n.02 night rain mud street road sidewalk bridge building house
    church=church.n.02 castle=castle.n.02 tower city market=marketplace.n.02 shop restaurant
    kitchen bathroom bedroom living_room office classroom library stadium tennis_court
    playground=playground.n.02 stage=stage.n.03 airport railway_station harbor=seaport.n.01 farm
    zoo=menagerie.n.02 fence stairs window fountain statue graffiti=graffito.n.01 tent
    fire=fire.n.03 fireworks=firework.n.01 crowd wedding parade concert guitar piano drum violin
    microphone camera balloon flag swing=swing.n.02 slide=slide.n.04 trampoline
    stroller=baby_buggy.n.01 wheelchair tractor helicopter rocket kayak helmet=helmet.n.02 hat
    sunglasses christmas_tree=christmas_tree.n.05 candle lamp painting map
    document=document.n.02 fish deer monkey lion tiger=tiger.n.02 rabbit squirrel pig=hog.n.03
    goat camel snake turtle=turtle.n.02 butterfly coffee beer salad soup bread pasta rice
    egg=egg.n.02 meat cheese tomato potato onion strawberry ice_cream pan astronaut baby
    """
)
"""Places and things that the embedding names, without a box."""

PEOPLE = coco.synset_table("man woman child")
GARMENTS = coco.synset_table("shirt jacket dress swimsuit")
"""What a person's torso is found to wear."""
COLOURS = {
    entry.partition(".")[0]: entry
    for entry in (
        *("black.a.01", "white.a.01", "red.s.01", "orange.s.01", "yellow.s.01", "green.s.01"),
        *("blue.s.01", "purple.s.01", "pink.s.01", "brown.s.01", "grey.s.01"),
    )
}
POSES = {
    "standing": "stand.v.01",
    "sitting": "sit.v.01",
    "lying": "lie.v.02",
    "walking": "walk.v.01",
    "running": "run.v.01",
    "jumping": "jump.v.01",
    "swimming": "swim.v.01",
}
POSING = frozenset({"person", "dog", "cat", "horse", "sheep", "cow", "bear", "zebra", "giraffe"})

_SHADES = {
    "grey": ("gray", "silver"),
    "brown": ("tan", "beige", "khaki", "golden"),
    "red": ("maroon", "burgundy", "crimson"),
    "blue": ("navy", "turquoise", "teal"),
    "purple": ("violet", "lavender"),
    "white": ("cream",),
    "yellow": ("gold",),
}
_COLOUR_OF = {name: name for name in COLOURS}
_COLOUR_OF |= {shade: colour for colour, shades in _SHADES.items() for shade in shades}

_PEOPLE_BY_WORD = {
    "man": ("man", "guy", "gentleman", "male", "father", "dad", "groom"),
    "woman": ("woman", "lady", "female", "mother", "mom", "bride"),
    "child": ("child", "kid", "boy", "girl", "toddler", "baby", "infant", "youngster"),
}
_KIND_OF_PERSON = {word: kind for kind, words in _PEOPLE_BY_WORD.items() for word in words}
_NARROWER = frozenset({"groom", "bride", "boy", "girl", "toddler", "baby", "infant"})
_ANIMALS = ("bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe")
# Everyday words for the classes, which WordNet does not tie to them.
_OTHER_WORDS = {
    "people": ("person",),
    "human": ("person",),
    "someone": ("person",),
    "anyone": ("person",),
    "animal": _ANIMALS,
    "pet": ("cat", "dog"),
    "cattle": ("cow",),
    "vehicle": ("bicycle", "car", "motorcycle", "bus", "truck"),
    "bike": ("bicycle", "motorcycle"),
    "motorbike": ("motorcycle",),
    "plane": ("airplane",),
    "aircraft": ("airplane",),
    "hydrant": ("fire hydrant",),
    "bag": ("backpack", "handbag", "suitcase"),
    "purse": ("handbag",),
    "luggage": ("suitcase",),
    "ski": ("skis",),
    "ball": ("sports ball",),
    "bat": ("baseball bat",),
    "racket": ("tennis racket",),
    "racquet": ("tennis racket",),
    "mug": ("cup",),
    "fruit": ("banana", "apple", "orange"),
    "hotdog": ("hot dog",),
    "plant": ("potted plant",),
    "table": ("dining table",),
    "furniture": ("chair", "couch", "bed", "dining table"),
    "television": ("tv",),
    "computer": ("laptop",),
    "phone": ("cell phone",),
    "smartphone": ("cell phone",),
    "fridge": ("refrigerator",),
    "hair dryer": ("hair drier",),
}
_KINDS = {"kitten": "cat", "lamb": "sheep", "calf": "cow", "bull": "cow", "foal": "horse"}
_KINDS |= {"van": "truck", "scooter": "motorcycle", "ship": "boat", "desk": "dining table"}
_KINDS |= {"monitor": "tv", "football": "sports ball", "cub": "bear"}
_CLASS_OF_SYNSET = {synset: name for name, synset in DETECTED.items()}
_ON_THE_TORSO = frozenset(
    {"shirt.n.01", "coat.n.01", "dress.n.01", "sweater.n.01", "swimsuit.n.01", "vest.n.01"}
)
_TORSO_WORDS = frozenset({"top", "hoodie", "tshirt", "uniform", "outfit", "tee", "jersey"})


class Concept(NamedTuple):
    """The classes whose boxes a name can stand for."""

    classes: tuple[str, ...] = ()
    exact: bool = True
    """False for a "poodle": every poodle is found as a dog, but not every dog is one."""
    person: str | None = None
    """man, woman or child"""


@lru_cache(1 << 14)
def concept_of(name: str) -> Concept:
    """By the longest ending of the name that is known, so that a "hot dog" is no dog."""
    words = name.lower().replace("-", " ").split()
    for ending in (" ".join(words[-2:]), *words[-1:]):
        whole = ending == " ".join(words)
        for word in (ending, *singulars(ending)):
            if classes := (word,) if word in DETECTED else _OTHER_WORDS.get(word):
                return Concept(classes, whole)
            if kind := _KIND_OF_PERSON.get(word):
                return Concept(("person",), whole and word not in _NARROWER, kind)
            if word in _KINDS:
                return Concept((_KINDS[word],), exact=False)
        for word in singulars(ending):
            senses = lineage(word)
            for sense in filter(_CLASS_OF_SYNSET.__contains__, senses):
                return Concept((_CLASS_OF_SYNSET[sense],), whole and sense == senses[0])
            if word in _TORSO_WORDS or not _ON_THE_TORSO.isdisjoint(senses):
                return Concept(tuple(GARMENTS), exact=False)
    return Concept()


def singulars(name: str) -> list[str]:
    """The name's dictionary forms, its singular first: "men" and "glasses" are nouns themselves."""
    *first, last = name.split() or [""]
    forms = sorted(wordnet.base_forms(last, "n"), key=lambda form: (form == last, form)) or [last]
    return [" ".join([*first, form]) for form in forms]


def colours_in(words: str) -> list[str]:
    """The basic colours that the words name."""
    found = map(_COLOUR_OF.get, words.lower().replace("-", " ").split())
    return list(dict.fromkeys(filter(None, found)))
