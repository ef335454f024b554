"""What a recipe says not to do, or to leave out."""

from collections.abc import Sequence

from scenebase.parsers.flow.words import Entity, Words

_FORBIDDING = {("do", "not"), ("don", "t"), ("never",), ("no", "need"), ("without",)}
_EXCEPTING = {
    ("except",),
    ("excluding",),
    ("minus",),
    ("apart", "from"),
    ("everything", "but"),
    ("ingredients", "but"),
}
_AFTER_CLAUSE = {
    ";",
    ":",
    "(",
    ")",
    "-",
    "–",
    "—",
    "then",
    "until",
    "or",
    "but",
    "just",
    "so",
    "as",
}
_AFTER_LIST = {";", ")", "in", "into", "to", "then", "until", "on", "together"}


def negated(words: Words, entities: Sequence[Entity]) -> set[int]:
    """The action after "do not" with its foods, and the foods after "except"."""
    starting = {entity.first: at for at, entity in enumerate(entities)}
    found = set()
    previous, ends, actions_left = "", None, 0
    for place, word in enumerate(word.lower() for word in words.words):
        if word in ("'", "’"):
            continue
        last, previous = {(word,), (previous, word)}, word
        if last & _FORBIDDING:
            ends, actions_left = _AFTER_CLAUSE | {",", "and"}, 1
        elif last & _EXCEPTING:
            ends, actions_left = _AFTER_LIST, 0
        elif ends and (word in ends or words.sentences[place] != words.sentences[place - 1]):
            ends = None
        elif ends and place in starting:
            tag = entities[starting[place]].tag
            if tag == "Ac" and not actions_left and not word.endswith("ed"):
                ends = None
            elif tag in ("Ac", "F"):
                actions_left -= tag == "Ac" and actions_left
                found.add(starting[place])
    return found
