"""Which words are prepositions, and what each could attach to."""

from collections.abc import Sequence
from itertools import groupby, islice, takewhile

from scenebase.parsers.attachment.words import MAX_WORDS

PREPOSITION_TAGS = ("IN", "TO")
OBJECT = "PMOD"
KINDS = ("noun", "verb", "other")
TYPES = ("people", "bodyparts", "animals", "clothing", "instruments", "vehicles", "scene", "other")
_CLAUSES = ("SUB", "IM")
_KINDS = {"NN": "noun", "VB": "verb"}


def kind_of(tag: str | None) -> str:
    """noun, verb or other, for a Penn Treebank tag."""
    return _KINDS.get((tag or "")[:2], "other")


def prepositions(
    tags: Sequence[str], labels: Sequence[str], heads: Sequence[int]
) -> dict[int, int | None]:
    """Each preposition with its object. The same tags mark "while" and the "to" of a verb."""
    objects = {head: word for word, head in enumerate(heads) if labels[word] == OBJECT}
    clauses = {head for word, head in enumerate(heads) if labels[word] in _CLAUSES}
    return {
        word: objects.get(word)
        for word, tag in enumerate(tags)
        if tag in PREPOSITION_TAGS and (word in objects or word not in clauses)
    }


def is_ambiguous(preposition: int, tags: Sequence[str | None]) -> bool:
    """Two nouns, or a verb and a noun, stand before it in its sentence. A compound is one noun."""
    before = takewhile(lambda tag: tag != ".", map(tags.__getitem__, reversed(range(preposition))))
    kinds = [
        kind for kind, _ in groupby(map(kind_of, islice(before, MAX_WORDS))) if kind != "other"
    ]
    return "noun" in kinds and len(kinds) > 1


def projective_governors(
    preposition: int, tags: Sequence[str], labels: Sequence[str], heads: Sequence[int]
) -> list[int]:
    """Nouns and verbs to its left, nearest first, that it can join without crossing an arc.

    Earlier prepositions are just as open to doubt, so each is taken to attach as low as it can.
    """
    found, word, below = [], preposition - 1, preposition
    while word >= 0:
        is_auxiliary = labels[below] == "VC" and heads[below] == word
        if kind_of(tags[word]) != "other" and not is_auxiliary:
            found.append(word)
        below = word
        if (
            tags[word] in PREPOSITION_TAGS
            or labels[word] == "P"
            or word < heads[word] <= preposition
        ):
            word -= 1
        elif heads[word] < word:
            word = heads[word]
        else:
            break
    return found


def nearest_governor(preposition: int, tags: Sequence[str | None]) -> int | None:
    """The baseline: the last noun or verb before it."""
    before = range(preposition - 1, -1, -1)
    return next((word for word in before if kind_of(tags[word]) != "other"), None)
