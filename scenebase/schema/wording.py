"""How scene graphs word counts, denials and written text, whoever made them."""

from scenebase.schema.graph import is_denial

WRITTEN_TEXT = "text"
"""The `Node.tag` of words that are written in the picture. Such a node is not an object."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


POSSESSIVES = word_set("his its their my our your whose")
PERSONAL_PRONOUNS = word_set("he him she her it they them")
PRONOUNS = (
    POSSESSIVES
    | PERSONAL_PRONOUNS
    | word_set("himself herself itself themselves this that these those both each i me we us you")
)

_DENIAL = "not "
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: number for number, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)} | {
    f"{ten}{joint}{unit}".strip(joint): 10 * tens + units
    for tens, ten in enumerate(_TENS.split(), 2)
    for units, unit in enumerate(["", *_UNITS.split()])
    for joint in " -"
}
_AMOUNTS = {"pair of": 2, "dozen": 12, "half a dozen": 6, "two dozen": 24, "hundred": 100}


def deny(label: str) -> str:
    """The attribute or predicate that says the opposite: "not calm", "not on"."""
    return _DENIAL + label


def affirm(label: str) -> tuple[str, bool]:
    """A label without its denial, and whether it had one."""
    return (label[len(_DENIAL) :], True) if is_denial(label) else (label, False)


def in_digits(attribute: str) -> str:
    return str(NUMBERS.get(attribute, attribute))


def count_of(attribute: str) -> int | None:
    """How many things an attribute says that there are."""
    if attribute.isdecimal() and len(attribute) < 10:
        return int(attribute)
    return _AMOUNTS.get(attribute)
