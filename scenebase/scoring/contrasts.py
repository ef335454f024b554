"""Labels that rule each other out, however alike WordNet or an embedding finds them."""

from functools import lru_cache

COLOUR, COUNT = "colour", "count"

# Under each aspect, words that share a cell agree, and those of different cells do not.
_ASPECTS = {
    COLOUR: "black|white cream ivory|gray silver|red maroon crimson|blue navy teal turquoise|green|"
    "yellow gold golden|orange|pink|purple violet|brown tan beige",
    "across": "left|right|center",
    "down": "top upper|bottom lower",
    "depth": "foreground|background",
    "size": "large big huge giant massive|small little tiny",
    "height": "tall long|short",
    "age": "young|old elderly",
    "openness": "open|closed shut",
    "fullness": "full|empty",
    "wetness": "wet|dry",
    "cleanness": "clean|dirty",
    "material": "wood wooden|metal metallic steel|plastic|stone|brick|leather",
    "posture": "stand|sit seated|lie lay",
    "sex": "man boy guy gentleman male|woman girl lady female",
}
_VALUES = {
    word: (aspect, value)
    for aspect, cells in _ASPECTS.items()
    for value, cell in enumerate(cells.split("|"))
    for word in cell.split()
}
ASPECTS = (*_ASPECTS, COUNT)


@lru_cache(1 << 16)
def contrast(label: str) -> tuple[str, int] | None:
    """The aspect that a label gives a value to, and that value: "dark blue" is a colour."""
    if label.isdecimal() and len(label) < 10:
        return COUNT, int(label)
    return _VALUES.get(label.rpartition(" ")[2])


def conflict(first: str, second: str) -> bool:
    ours, theirs = contrast(first), contrast(second)
    return ours is not None and theirs is not None and ours[0] == theirs[0] and ours != theirs
