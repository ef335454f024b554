"""The nouns that fix whether a person is "he" or "she"."""

from scenebase.schema.wording import word_set

MALE = word_set("man boy guy gentleman father dad son brother husband groom king grandfather")
FEMALE = word_set("woman girl lady mother mom daughter sister wife bride queen grandmother")

_EXCLUDED = dict.fromkeys(("he", "him", "his", "himself"), FEMALE) | dict.fromkeys(
    ("she", "her", "herself"), MALE
)


def can_refer(pronoun: str, name: str) -> bool:
    return name.rpartition(" ")[2] not in _EXCLUDED.get(pronoun, ())
