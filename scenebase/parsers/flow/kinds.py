"""The more general words by which a step may call a listed food: pasta, cheese, spices, dry."""

import re
from functools import lru_cache
from typing import NamedTuple

from scenebase.lexicon import wordnet
from scenebase.parsers.flow.matching import terms

_EDIBLE = {"food.n.01", "food.n.02", "plant_part.n.01", "herb.n.01", "fat.n.01"}
_VAGUE = frozenset(terms("food foodstuff product substance matter solid part plant ingredient"))
_SPICES = (
    "salt pepper paprika cumin cinnamon nutmeg allspice turmeric cardamom cayenne masala flakes "
    "seasoning spice peppercorns anise powder oregano sumac mace"
)
_HERBS = "basil parsley cilantro coriander mint dill thyme rosemary sage oregano chives tarragon"
# Kinds that cooks use and WordNet lacks, by the last word of a food.
_KITCHEN_KINDS = {
    "dry": f"{_SPICES} flour soda cocoa sugar starch cornstarch cornmeal meal oats yeast gum mix",
    "wet liquid": "egg yolk milk buttermilk cream yogurt oil butter water juice extract vanilla "
    "syrup honey molasses vinegar puree applesauce banana stock broth wine coffee",
    "spice seasoning": _SPICES,
    "herb": _HERBS,
    "pasta noodle": "spaghetti linguine penne rigatoni fusilli macaroni fettuccine tagliatelle "
    "orzo farfalle rotini ziti bucatini pappardelle orecchiette tortellini ramen udon soba",
    "cheese": "parmesan pecorino feta mozzarella cheddar gruyere ricotta provolone halloumi jack",
    "meat": "beef pork lamb chicken turkey veal steak mince sausage roast chuck brisket",
    "lettuce green": "romaine arugula rocket spinach kale iceberg",
    "broth stock": "broth stock bouillon",
}
_BY_FOOD: dict[str, list[str]] = {}
for _kinds, _foods in _KITCHEN_KINDS.items():
    for _food in terms(_foods):
        _BY_FOOD.setdefault(_food, []).extend(terms(_kinds))


class Meaning(NamedTuple):
    senses: tuple[str, ...]
    """WordNet's synsets of the food."""
    kinds: tuple[str, ...]
    """The terms of what it is a kind of, nearest first."""


@lru_cache(maxsize=1 << 13)
def meaning_of(food: str) -> Meaning:
    words = re.findall(r"[^\W\d_]+", food.lower())[-3:]
    senses: list[str] = []
    for name in (" ".join(words[-2:]), *reversed(words)):
        known = wordnet.synsets_of(name, "n")
        if not senses or name == words[0] and words[-1] in ("fillets", "fillet", "hearts"):
            senses += (each for each in known if _EDIBLE & {each, *wordnet.ancestors(each)})
    kinds = [kind for term in terms(food)[-1:] for kind in _BY_FOOD.get(term, ())]
    for sense in senses:
        for above in wordnet.ancestors(sense)[:4]:
            kinds += (t for lemma in wordnet.describe(above).lemmas[:2] for t in terms(lemma)[-1:])
    return Meaning(tuple(senses), tuple(k for k in dict.fromkeys(kinds) if k not in _VAGUE))
