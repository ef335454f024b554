"""Which pronouns can stand for a noun."""

from functools import lru_cache

from scenebase.lexicon.sense_priors import singular
from scenebase.lexicon.wordnet import ancestors
from scenebase.parsers.scene.labels import word_set

_MALE = word_set("""
    man boy guy gentleman father dad son brother husband groom king male grandfather
""")
_FEMALE = word_set("""
    woman girl lady mother mom daughter sister wife bride queen female grandmother waitress
    actress
""")
_PLURAL = word_set("people cattle police couple family crowd team group herd flock")
_EITHER_NUMBER = word_set("sheep fish deer")


@lru_cache(1 << 16)
def pronouns_for(name: str, synset: str | None) -> dict[str, int]:
    """Each possible pronoun, with 0 for a usual choice and 1 for a last resort."""
    head = name.rpartition(" ")[2]
    if head in _PLURAL or singular(head) != head:
        return {"they": 0}
    above = (synset, *ancestors(synset)) if synset else ()
    if head in _FEMALE or head.endswith(("woman", "girl")):
        return {"she": 0}
    if head in _MALE or ("person.n.01" in above and head.endswith(("man", "boy"))):
        return {"he": 0}
    if "person.n.01" in above:
        return {"he": 0, "she": 0, "they": 1} | ({"it": 1} if head == "baby" else {})
    if "animal.n.01" in above:
        return {"it": 0, "he": 1, "she": 1} | ({"they": 0} if head in _EITHER_NUMBER else {})
    return {"it": 0}
