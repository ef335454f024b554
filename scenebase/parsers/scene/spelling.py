"""Repair of typing slips, before the network reads a word."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from scenebase.lexicon.wordnet import synsets_of

_SHORTEST = 4
_TWO_SLIPS_FROM = 9
_LONGEST = 30


def speller(common: Sequence[str], in_vocabulary: Callable[[str], bool]) -> Callable[[str], str]:
    """A function that turns a non-word into the nearest of `common`, which is by falling use."""
    known = frozenset(common)

    @lru_cache(maxsize=1 << 16)
    def correct(word: str) -> str:
        if word in known or not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
            return word
        if not word.isascii() or in_vocabulary(word) or synsets_of(word):
            return word
        slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
        nearest = process.extractOne(word, common, scorer=OSA.distance, score_cutoff=slips)
        return nearest[0] if nearest else word

    return correct
