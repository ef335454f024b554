"""English text as PP-Flickr cuts it: sentences of tokens, with compound prepositions as one."""

import re
from collections.abc import Iterable, Iterator, Sequence

MAX_WORDS = 100
"""A longer sentence is parsed in parts, each with its own root."""

_STOPS = frozenset(".!?…")
_CLOSERS = frozenset("\"”’')]")
_LETTER = r"[\w\u0300-\u036f]"
_WORD = (
    r"(?:mrs?|ms|dr|st|mt|vs|jr|[a-z](?:\.[a-z])+)\.(?=\s*\S)|\d+(?:[.:,]\d+)+"
    rf"|['’](?:s|re|ve|ll|d|m)\b|n['’]t\b|{_LETTER}+(?=n['’]t\b)|{_LETTER}+(?:-{_LETTER}+)*"
    r"|[.!?]+|[^\s\ud800-\udfff]"
)


class Splitter:
    def __init__(self, compounds: Iterable[str]) -> None:
        longest_first = sorted(compounds, key=len, reverse=True)
        patterns = ["[ \u00a0]+".join(map(re.escape, each.split())) for each in longest_first]
        compound = rf"(?:{'|'.join(patterns)})(?![\w-])|" if patterns else ""
        self._token = re.compile(compound + _WORD, re.IGNORECASE)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._token.finditer(text)]


def is_stop(word: str) -> bool:
    return _STOPS.issuperset(word)


def sentence_ends(words: Sequence[str], spans: Sequence[tuple[int, int]]) -> Iterator[int]:
    """A sentence ends with a stop, or with the quotation marks and brackets that touch one."""
    stopped = False
    for at, word in enumerate(words):
        if stopped and not (word in _CLOSERS and spans[at][0] == spans[at - 1][1]):
            stopped = False
            if not is_stop(word):
                yield at
        stopped = stopped or (word[0] in _STOPS and at > 0)
    yield len(words)


def parts(ends: Iterable[int]) -> Iterator[range]:
    start = 0
    for end in ends:
        yield from (range(at, min(at + MAX_WORDS, end)) for at in range(start, end, MAX_WORDS))
        start = end


def as_read(words: Sequence[str]) -> list[str]:
    """What the network reads of a sentence: no last stop, so that it cannot sway the parse."""
    return list(words[:-1] if len(words) > 1 and is_stop(words[-1]) else words)
