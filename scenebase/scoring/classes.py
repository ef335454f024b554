"""The classes of things that a gold lists in full, and which of them a word counts as."""

from collections.abc import Iterable, Mapping
from functools import cache

from scenebase.lexicon import coco, wordnet
from scenebase.lexicon.senses import lineage, meanings
from scenebase.scoring.meaning import singular

# The CHAIR metric draws some classes wider than WordNet does, and WordNet lacks some words.
_COCO_KINDS = {
    "boat": "vessel.n.02",
    "cow": "bovine.n.01",
    "sheep": "goat.n.01",
    "cell phone": "telephone.n.01",
    "potted plant": "houseplant.n.01",
}
_COCO_WORDS = """
person: human, skateboarder, snowboarder, surfer, biker, batter, catcher, pitcher, male, female
person: groom, coworker, driver, hunter, walker
bicycle: bike, unicycle, tricycle
car: van, minivan, suv, taxi, cab
motorcycle: motorbike, motor bike, scooter, moped
airplane: plane, aircraft, aeroplane, jet, airliner
bus: trolley
train: locomotive, caboose, train car
truck: pickup, firetruck, lorry
boat: vessel, trawler, schooner
traffic light: traffic signal, stop light, stoplight, street light, streetlight
fire hydrant: hydrant
bird: duck, peacock, goose, turkey, hen, rooster
cat: kitten, kitty, feline
dog: pup, puppy, labrador, pitbull, pit bull, husky, chihuahua, canine
horse: pony, foal, colt
sheep: lamb, ram
cow: calf, buffalo, bison
bear: panda
handbag: purse, wallet, briefcase
tie: necktie, bowtie
suitcase: luggage
sports ball: ball, soccer ball
surfboard: longboard, wakeboard
tennis racket: racket, racquet
bowl: container
sandwich: burger, hamburger, cheeseburger, sub
hot dog: hotdog
donut: doughnut, bagel
cake: cupcake, cheesecake, pancake
chair: seat, stool, armchair
couch: sofa, recliner, futon, loveseat, settee
potted plant: pottedplant, house plant
dining table: table, desk, diningtable
toilet: urinal, lavatory, toilet seat, toilet bowl
tv: television, television set, monitor, tvmonitor, tv screen, television screen
laptop: computer, notebook, macbook
remote: remote control
cell phone: phone, cellphone, smartphone, iphone
microwave: microwave oven
oven: stove, stovetop, stove top
refrigerator: fridge, freezer
teddy bear: teddy, stuffed bear
hair drier: hair dryer, hairdryer
"""
# WordNet files these under a class that they are not of.
_NOT_COCO = (
    "street sign, chicken, pot, figure, model, runner, stroller, holder, subject, prey, crumb, "
    "poster"
)
_LIVING = frozenset({"person.n.01", "animal.n.01"})
_MADE = frozenset({"artifact.n.01", "foodstuff.n.02"})
_COMMON_USES = 10
_PORTIONS = frozenset({"slice", "piece", "half", "floret", "wedge", "cub", "stick"})


class Classes:
    """`words` gives a class for some words. Others go by WordNet, under the synsets of `kinds`."""

    def __init__(self, words: Mapping[str, str], kinds: Mapping[str, str]) -> None:
        self.words = {singular(word): name for word, name in words.items()}
        self._kinds = kinds
        self._known: dict[str, str] = {}

    def of(self, name: str) -> str:
        """The class of a singular name, or the empty string."""
        if name not in self._known:
            self._known[name] = self._find(name.replace("-", " ").split())
        return self._known[name]

    def _find(self, words: list[str]) -> str:
        """By the longest known ending: a "hot dog" is no dog, and a "bus stop" no bus."""
        endings = [" ".join(words[at:]) for at in range(max(len(words) - 3, 0), len(words))]
        for ending in endings:
            if ending in self.words:
                return self.words[ending]
        if len(words) > 1 and words[-1] in _PORTIONS:
            return self.of(singular(" ".join(words[:-1])))
        word = next(filter(lineage, endings), "")
        senses = () if _is_rather_a_thing(word) else lineage(word)
        return next((self._kinds[sense] for sense in senses if sense in self._kinds), "")


def _is_rather_a_thing(word: str) -> bool:
    """WordNet also has a person for "printer" and "crumb", and a horse for "poster"."""
    if _LIVING.isdisjoint(lineage(word)):
        return False
    kinds = [set(wordnet.ancestors(sense)) for sense in wordnet.synsets_of(word, "n")]
    if all(map(_MADE.isdisjoint, kinds)):
        return False
    common = sum(wordnet.base_forms(word, "n").values()) >= _COMMON_USES
    return _LIVING.isdisjoint(kinds[0]) or ("person.n.01" in kinds[0] and not common)


@cache
def coco_classes() -> Classes:
    lines = (line.split(": ") for line in _COCO_WORDS.strip().splitlines())
    words = {word: name for name, listed in lines for word in listed.split(", ")}
    words |= dict.fromkeys(_NOT_COCO.split(", "), "") | {name: name for name in coco.CLASSES}
    kinds = {synset: name for name, synset in (*coco.CLASSES.items(), *_COCO_KINDS.items())}
    del kinds[coco.CLASSES["stop sign"]]
    return Classes(words, kinds)


def named_classes(names: Iterable[str]) -> Classes:
    """Each class takes its synonyms and kinds from WordNet, and any words of its COCO namesake."""
    by_coco = coco_classes()
    own = {singular(name): name for name in sorted(names)}
    namesakes = {by_coco.of(word): name for word, name in own.items()}
    namesakes = {common: name for common, name in namesakes.items() if _names(name, common)}
    words = {word: namesakes[name] for word, name in by_coco.words.items() if name in namesakes}
    kinds = {sense: name for word, name in own.items() for sense in meanings(word)}
    return Classes(words | own, kinds)


def listed_classes(words: Mapping[str, str]) -> Classes:
    """A user's list. If it gives synonyms, only its own words count."""
    if all(word == name for word, name in words.items()):
        return named_classes(words)
    return Classes(words, {})


def _names(name: str, coco_class: str) -> bool:
    """Whether the name means the whole class, as "sofa" does for couch and "poodle" does not."""
    joined = (name.replace(" ", ""), coco_class.replace(" ", ""))
    return bool(coco_class) and (
        joined[1] in joined[0] or coco.CLASSES[coco_class] in meanings(name)
    )
