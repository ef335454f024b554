"""A text as the scene network reads it: sentences of lower-case words that know their place.

Markdown is structure: a list item is a sentence, a heading opens the line below it as
"heading : line", and emphasis is dropped.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

from msgspec import Struct

from scenebase.parsers.scene.labels import QUOTE, STOP
from scenebase.schema import Span
from scenebase.schema.wording import word_set

MAX_WORDS = 64
"""A longer sentence is read in parts, cut at commas where it has any."""
WINDOW_WORDS = 76
"""Consecutive sentences are encoded together, up to this length."""

_LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
_JOINER = r"(?:-|['’](?!(?:s|t|re|m|ve|ll|d)\b))"
_QUOTED = r"""["“][^"“”\n]{1,120}["”]|(?<![^\s(*])['‘]\S(?:[^'‘’\n]|['’](?=\w)){0,80}['’](?!\w)"""
_WORD = (
    r"\bw/(?:o\b|(?!\w))|"
    rf"\d+(?:[.:,]\d+)+{_LETTER}*|(?<=\w)['’](?:s|re|m|ve|ll|d)\b|(?<=s)['’](?!\w)"
    rf"|{_LETTER}+?(?=n['’]t\b)|n['’]t\b|{_LETTER}+(?:{_JOINER}{_LETTER}+)*|[,;:()&/—–|%$]"
)
_ITEM = r"(?:[-*+•]|\d{1,2}[.)])[ \t]+"
_INLINE_ITEM = r"(?:(?<=[.:!?]\s)|(?<=[.:]\*\*\s))(?:[-•]|\d{1,2}\.)[ \t]+(?=(?-i:[*A-Z]))"
_WORDS = re.compile(_WORD, re.IGNORECASE)
_TOKEN = re.compile(
    rf"(?P<heading>^[ \t]*\#{{1,6}}[ \t]+(?:{_ITEM})?|^[ \t]*(?=\*\*[^*\n]{{1,60}}\*\*[ \t\r]*$))"
    rf"|(?P<item>^[ \t]*{_ITEM}|{_INLINE_ITEM})"
    rf"|(?P<quoted>{_QUOTED})|(?P<word>{_WORD}|(?<=\s)-(?=\s))|(?P<stop>[.!?。]+)|(?P<line>\n)",
    re.IGNORECASE | re.MULTILINE,
)
_NEW_SENTENCE = re.compile(r"\s+[A-Z]")
_LOWER_CASE = re.compile(r"[ \t]*[a-z]")
_BLANK_LINE = re.compile(r"[ \t\r]*\n")
_WRAPPED_FROM = 25
_SPELT = {"n't": "not", "w/": "with", "w/o": "without", "'": "'s", **dict.fromkeys("—–|-", ",")}
_PAUSES = frozenset(",;:")
_ABBREVIATIONS = word_set("mr mrs ms dr prof st mt vs jr ave approx")
_UNFINISHED = word_set("a an the of and or with in on at to , is are")


class Sentence(Struct, gc=False):
    words: list[str]
    starts: list[int]
    ends: list[int]

    def add(self, word: str, start: int, end: int) -> None:
        self.words.append(word)
        self.starts.append(start)
        self.ends.append(end)

    def span(self, first: int, last: int) -> Span:
        return Span(self.starts[first], self.ends[last])

    def phrase(self, first: int, last: int) -> str:
        """Some words, with a space wherever the text has anything between them."""
        phrase = self.words[first]
        for at in range(first + 1, last + 1):
            phrase += " " * (self.starts[at] > self.ends[at - 1]) + self.words[at]
        return phrase

    def part(self, start: int, end: int) -> "Sentence":
        return Sentence(self.words[start:end], self.starts[start:end], self.ends[start:end])


def split_words(label: str) -> list[str]:
    return _WORDS.findall(label.lower())


def split_sentences(text: str, correct: Callable[[str], str] = str) -> list[Sentence]:
    """`correct` mends spelling. It is spared names and quoted words."""
    sentences = [Sentence([], [], [])]
    in_heading, line_start = False, 0
    for match in _TOKEN.finditer(text):
        current, kind, (start, end) = sentences[-1], match.lastgroup, match.span()
        last = current.words[-1] if current.words else ""
        finished = False
        if kind == "word":
            word = _plain(match[0])
            if word not in _PAUSES or (last and last not in _PAUSES):
                named = bool(last) and match[0].istitle()
                current.add(word if named else correct(word), start, end)
        elif kind == "quoted":
            current.add(QUOTE, start, start + 1)
            for each in _WORDS.finditer(text[start + 1 : end - 1]):
                current.add(_plain(each[0]), start + 1 + each.start(), start + 1 + each.end())
            current.add(QUOTE, end - 1, end)
            finished = text[end - 2] in ".!?" and bool(_NEW_SENTENCE.match(text, end))
        elif kind == "stop":
            finished = not (match[0] == "." and _is_abbreviated(current, start))
        elif kind == "line":
            if in_heading and last and last != ":":
                current.add(":", start, start)
            elif last != ":":
                finished = not _is_wrapped(text, end, last, start - line_start)
            in_heading, line_start = False, end
        else:
            in_heading = kind == "heading"
            finished = in_heading or last != ":"
        if finished and current.words:
            sentences.append(Sentence([], [], []))
    return [part for sentence in sentences for part in _parts(sentence)]


def windows(sentences: list[Sentence]) -> Iterator[Sentence]:
    """Runs of sentences, joined by stops."""
    window = None
    for sentence in sentences:
        if window and len(window.words) + len(sentence.words) < WINDOW_WORDS:
            end = window.ends[-1]
            window = Sentence(
                [*window.words, STOP, *sentence.words],
                [*window.starts, end, *sentence.starts],
                [*window.ends, end, *sentence.ends],
            )
        else:
            if window:
                yield window
            window = sentence
    if window:
        yield window


def _plain(written: str) -> str:
    word = written.lower()
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("’", "'")
    return _SPELT.get(word, word)


def _is_wrapped(text: str, end: int, last: str, length: int) -> bool:
    """Whether a line break merely keeps a sentence within the margin."""
    if _BLANK_LINE.match(text, end):
        return False
    return last in _UNFINISHED or (length >= _WRAPPED_FROM and bool(_LOWER_CASE.match(text, end)))


def _is_abbreviated(sentence: Sentence, stop: int) -> bool:
    if not sentence.words or sentence.ends[-1] != stop:
        return False
    word = sentence.words[-1]
    return word in _ABBREVIATIONS or (len(word) == 1 and word.isalpha())


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    words = sentence.words
    length = len(words) - (bool(words) and words[-1] in _PAUSES)
    if 0 < length == len(words) <= MAX_WORDS:
        yield sentence
        return
    start = 0
    while start < length:
        end = min(start + MAX_WORDS, length)
        if end < length:
            late = range(end, start + MAX_WORDS // 2, -1)
            end = next((at for at in late if words[at] in (",", ";", "and")), end)
        yield sentence.part(start, end)
        start = end + (end < length and words[end] in _PAUSES)
