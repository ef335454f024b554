"""A recipe's steps as words and sentences, in windows that the encoder can read."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scenebase.flows.ingredients import Ingredient
from scenebase.flows.passages import Passage
from scenebase.parsers.pieces import Pieces
from scenebase.schema import Node, Span

WINDOW_PIECES = 256
_WITH_LIST = ["ingredients", ":"]
"""Opens each window of a recipe that has a list: such recipes are written in another style."""

# Japanese has no spaces, so each of its characters is a word and an entity may end anywhere.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"
_WORD = re.compile(rf"\d+(?:[.,]\d+)?|(?:[^\W\d_{_UNSPACED}][\u0300-\u036f]*)+|\S")
_FULL_STOPS = frozenset(".!?。．！？")
_ABBREVIATIONS = frozenset({"approx", "tsp", "tbsp", "oz", "lb", "lbs", "min", "mins", "e", "g"})


class Entity(NamedTuple):
    first: int
    last: int
    tag: str


@dataclass
class Words:
    """Lists with an item for each word, and the ingredient list that goes with the words."""

    words: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    passages: list[int] = field(default_factory=list)
    listed: list[Ingredient] = field(default_factory=list)

    def node(self, entity: Entity, passages: Sequence[Passage]) -> Node:
        passage = passages[self.passages[entity.first]]
        start, end = self.starts[entity.first], self.ends[entity.last]
        span = Span(passage.start + start, passage.start + end, passage.text)
        return Node([passage.content[start:end]], spans=[span], tag=entity.tag)

    def entity(self, passage: int, start: int, end: int, tag: str) -> Entity | None:
        """The words of a passage that these of its characters touch."""
        within = bisect_left(self.passages, passage), bisect_right(self.passages, passage)
        first = bisect_right(self.ends, start, *within)
        last = bisect_left(self.starts, end, *within) - 1
        return Entity(first, last, tag) if first <= last else None


def split_words(passages: Sequence[Passage]) -> Words:
    """A passage without a full stop gets one, which covers no character."""
    split, sentence = Words(), 0
    for number, passage in enumerate(passages):
        found = [(word[0], *word.span()) for word in _WORD.finditer(passage.content)]
        if found and found[-1][0] not in _FULL_STOPS:
            found.append((".", found[-1][2], found[-1][2]))
        for position, (word, start, end) in enumerate(found):
            split.words.append(word)
            split.starts.append(start)
            split.ends.append(end)
            split.sentences.append(sentence)
            split.passages.append(number)
            if word in _FULL_STOPS:
                before = found[position - 1][0].lower()
                after = found[position + 1][0] if position + 1 < len(found) else ""
                sentence += not (before in _ABBREVIATIONS and after.islower())
    return split


def windows(
    text: Words, pieces: Pieces, reads_lists: bool
) -> Iterator[tuple[list[int], list[int]]]:
    """Pieces and each word's first piece, in windows of like size that end with a sentence."""
    words, sentences = text.words, text.sentences
    opening = pieces.encode(_WITH_LIST if text.listed and reads_lists else [])[0]
    ids, firsts = pieces.encode(words)
    firsts.append(len(ids))
    start = 0
    while start < len(words):
        left = len(ids) - firsts[start]
        even = firsts[start] + left / math.ceil(left / WINDOW_PIECES)
        end = bisect_right(firsts, firsts[start] + WINDOW_PIECES) - 1
        if end < len(words):
            breaks = [at for at in range(start + 1, end + 1) if sentences[at] != sentences[at - 1]]
            end = min(breaks, key=lambda at: abs(firsts[at] - even), default=end)
        shift = firsts[start] - len(opening)
        yield opening + ids[firsts[start] : firsts[end]], [at - shift for at in firsts[start:end]]
        start = end
