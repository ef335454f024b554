"""What the words of a food's mention have in common with each line of the ingredient list."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.flows.ingredients import Ingredient
from scenebase.parsers.flow.words import Entity, Words

LIST_FLAGS = 6

_TERM = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[a-z]+|[^\W\d_]+")
_FILLERS = frozenset({"and", "or", "of", "the", "a", "s", "for", "to", "in", "with", "your"})
_ENDING = re.compile(r"(?<=..)(?:(?<=[lao])ves|ies|ie|y|oes|(?<=[^s])e?s|e|f|i)$")
_SPELLINGS = {
    "yoghurt": "yogurt",
    "chile": "chili",
    "chiles": "chili",
    "veggies": "vegetable",
    "veg": "vegetable",
}
_DIVIDED = re.compile(r"divided|\bplus\b|\bextra\b(?!.virgin)|\bmore\b|to taste|\+", re.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def terms(phrase: str) -> tuple[str, ...]:
    """Its words, alike for singular and plural and without accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", phrase.lower()))
    words = (_SPELLINGS.get(word, word) for word in _TERM.findall(plain) if word not in _FILLERS)
    return tuple(_ENDING.sub("", word).replace("ll", "l") for word in words)


def is_divided(line: Ingredient) -> bool:
    return bool(_DIVIDED.search(line.text))


def phrase_of(words: Words, entity: Entity) -> str:
    return " ".join(words.words[entity.first : entity.last + 1])


def shared_terms(firsts: Sequence[Sequence[str]], seconds: Sequence[Sequence[str]]) -> NDArray[Any]:
    """For each pair, how many terms are in both."""
    holders: dict[str, list[int]] = {}
    for column, own in enumerate(seconds):
        for term in set(own):
            holders.setdefault(term, []).append(column)
    counts = np.zeros((len(firsts), len(seconds)), np.float32)
    for row, own in enumerate(firsts):
        for term in holders.keys() & own:
            counts[row, holders[term]] += 1
    return counts


class Overlap:
    """Arrays by mention and line."""

    def __init__(self, mentions: Sequence[str], lines: Sequence[Ingredient]) -> None:
        self.said = [terms(mention) for mention in mentions]
        self.foods = [terms(line.food) for line in lines]
        names = [terms(" ".join([line.food, *line.alternatives])) for line in lines]
        said_sizes = np.array([len(set(each)) or 1 for each in self.said])[:, None]
        food_sizes = np.array([len(set(each)) or 1 for each in self.foods])
        heads = [each[-1:] for each in self.said]
        self.of_mention = shared_terms(self.said, names) / said_sizes
        self.of_food = shared_terms(self.said, self.foods) / food_sizes
        self.in_line = shared_terms(self.said, [terms(line.text) for line in lines]) / said_sizes
        self.head_in_food = shared_terms(heads, names)
        self.same_head = shared_terms(heads, [each[-1:] for each in self.foods])
        self.score = self.of_mention + (self.of_food + self.same_head + self.in_line) / 2
        self.best = (self.score >= self.score.max(1, keepdims=True, initial=0)) & (self.score > 0.9)


def list_flags(words: Words, entities: Sequence[Entity]) -> NDArray[Any]:
    """For each entity, what the list says of whether it is fresh or an earlier result."""
    flags = np.zeros((len(entities), LIST_FLAGS), np.float32)
    flags[:, 0] = bool(words.listed)
    foods = [at for at, entity in enumerate(entities) if entity.tag == "F"]
    if foods and words.listed:
        overlap = Overlap([phrase_of(words, entities[at]) for at in foods], words.listed)
        best = overlap.best & (overlap.of_mention == 1)
        earlier = best.cumsum(0) - best
        flags[foods, 1:] = np.column_stack(
            [
                best.any(1),
                overlap.head_in_food.any(1),
                ~overlap.in_line.any(1),
                (best & (earlier < best.sum(1, keepdims=True))).any(1),
                (best & list(map(is_divided, words.listed))).any(1),
            ]
        )
    return flags
