"""Repair of typing slips before the network reads a word, and the lemmas of verbs.

Only a dropped, doubled or transposed letter counts as a slip. A word that differs from a known one
in any other way ("yeets" and "meets") may well be meant, and stays.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase

from scenebase.lexicon.wordnet import base_forms, lemma, synsets_of

_SHORTEST = 4
_LONGEST = 30
_SHORT_SYLLABLE = re.compile("[^aeiou]*[aeiou][^aeiouwxy]")
_ENDINGS = [
    (re.compile(pattern), stem)
    for pattern, stem in (
        (r"(.{2,})(?:ies|ied)", r"\1y"),
        (r"(.+(?:ss|x|zz|ch|sh))es", r"\1"),
        (r"(.{2,}[^su])s", r"\1"),
        (r"(.+([bdgmnprt]))\2(?:ing|ed)", r"\1"),
        (r"([^aeiou]+[aeiou][^aeiouwxy]|.+(?:[^aeioulr]l|iz|[^aeiou]at|[cv]))(?:ing|ed)", r"\1e"),
        (r"(.{3,})(?:ing|ed)", r"\1"),
    )
]


def speller(common: Sequence[str], in_vocabulary: Callable[[str], bool]) -> Callable[[str], str]:
    """A function that mends a non-word into one of `common`, which is by falling use."""
    ranks = {word: rank for rank, word in enumerate(common)}

    @lru_cache(maxsize=1 << 16)
    def correct(word: str) -> str:
        if word in ranks or not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
            return word
        if not word.isascii() or in_vocabulary(word):
            return word
        meant = min(filter(ranks.__contains__, _mended(word)), key=ranks.__getitem__, default=word)
        return word if meant == word or synsets_of(word) else meant

    return correct


def _mended(word: str) -> Iterator[str]:
    """The first letter is seldom wrong, and a word cut short may be a word of its own."""
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        yield from (head + letter + tail for letter in ascii_lowercase)
        yield head + tail[1:2] + tail[0] + tail[2:]
        if head[-1] == tail[0]:
            yield head + tail[1:]


@lru_cache(maxsize=1 << 16)
def verb_lemma(word: str) -> str:
    """By WordNet, or by the usual endings for a verb that it lacks."""
    if not (forms := base_forms(word, "v")):
        matches = (found.expand(stem) for each, stem in _ENDINGS if (found := each.fullmatch(word)))
        return next(matches, word)
    best = lemma(word, "v")
    # "Plan" would have doubled its last letter, so "planing" is of "plane".
    undoubled = word in (f"{best}ing", f"{best}ed") and _SHORT_SYLLABLE.fullmatch(best)
    return f"{best}e" if undoubled and f"{best}e" in forms else best
