"""A text as the scene network reads it: sentences of lower-case words that know their place."""

import re
import unicodedata
from collections.abc import Callable

from msgspec import Struct

from scenebase.parsers.scene.labels import word_set

MAX_WORDS = 60
"""A longer sentence is read in parts, cut at commas where it has any."""

_LETTER = r"[\w\u0300-\u036f]"
_TOKEN = re.compile(
    rf"\d+(?:[.:,]\d+)+|['’]s\b|{_LETTER}+(?=n['’]t\b)|n['’]t\b|{_LETTER}+(?:-{_LETTER}+)*"
    r"|[.!?。]+|\n\s*\n|[,;:()&/—–]",
    re.IGNORECASE,
)
_FULL_STOPS = frozenset(".!?。\n")
_PAUSES = frozenset(",;:()—–")
_ABBREVIATIONS = word_set("mr mrs ms dr st mt vs jr ave approx")
_NEGATORS = word_set("no not n't never without neither nor cannot")
_NOTICES = word_set("sign signs zone symbol notice")
_NOT_NEGATING = word_set("only just one doubt less matter")


class Sentence(Struct, gc=False):
    words: list[str]
    starts: list[int]
    ends: list[int]
    negators: dict[int, str]
    """The negating word that stood before a position. The network reads the sentence without it,
    since corpora leave out what is denied, and would teach it to do so too."""


def split_words(label: str) -> list[str]:
    return _TOKEN.findall(label.lower())


def split_sentences(text: str, correct: Callable[[str], str] = str) -> list[Sentence]:
    sentences: list[Sentence] = []
    current = Sentence([], [], [], {})
    for match in _TOKEN.finditer(text):
        word = match[0].lower()
        if word[0] in _FULL_STOPS:
            if current.words and not (word == "." and _is_abbreviated(current, match.start())):
                sentences += _finish(current)
                current = Sentence([], [], [], {})
            continue
        if word in _PAUSES:
            if not current.words or current.words[-1] == ",":
                continue
            word = ","
        elif not word.isascii():
            word = unicodedata.normalize("NFC", word).replace("’", "'")
        current.words.append(correct(word))
        current.starts.append(match.start())
        current.ends.append(match.end())
    return sentences + _finish(current)


def _is_abbreviated(sentence: Sentence, stop: int) -> bool:
    word = sentence.words[-1]
    if sentence.ends[-1] != stop:
        return False
    return word in _ABBREVIATIONS or (len(word) == 1 and word.isalpha())


def _finish(sentence: Sentence) -> list[Sentence]:
    words = sentence.words
    length = len(words) - (words[-1:] == [","])
    if 0 < length == len(words) <= MAX_WORDS and _NEGATORS.isdisjoint(words):
        return [sentence]
    parts, start = [], 0
    while start < length:
        end = min(start + MAX_WORDS, length)
        if end < length:
            late = range(end, start + MAX_WORDS // 2, -1)
            end = next((at for at in late if words[at] in (",", "and")), end)
        parts.append(_affirm(sentence, start, end))
        start = end
    return [part for part in parts if part.words]


def _affirm(sentence: Sentence, start: int, end: int) -> Sentence:
    part = Sentence([], [], [], {})
    for at in range(start, end):
        word, following = sentence.words[at], sentence.words[at + 1 : at + 5]
        if word in _NEGATORS and _negates(word, following):
            if word == "without":
                part.negators[len(part.words) + 1] = "no"
                word = "with"
            elif word == "nor":
                part.negators[len(part.words) + 1] = "no"
                word = "and"
            else:
                part.negators[len(part.words)] = "no" if word in ("no", "neither") else "not"
                continue
        part.words.append(word)
        part.starts.append(sentence.starts[at])
        part.ends.append(sentence.ends[at])
    return part


def _negates(word: str, following: list[str]) -> bool:
    """Not so in "a no parking sign", "a do not enter sign" or "not only"."""
    if not following or following[0] in _NOT_NEGATING:
        return False
    quoted = following[0].endswith(("ing", "enter", "entry", "turn", "walk", "left", "right"))
    return not (word in ("no", "not") and quoted and not _NOTICES.isdisjoint(following[1:3]))
