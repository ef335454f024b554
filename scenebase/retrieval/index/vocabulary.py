"""The words and labels that an index has met, by number."""

from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from scenebase.lexicon import senses
from scenebase.lexicon.word_vectors import DIMENSIONS, WordVectors, quantise
from scenebase.retrieval.index.analyzer import EMPTY_WORDS, FUNCTION_WORDS, terms
from scenebase.retrieval.index.arrays import Array, Floats, appended
from scenebase.schema import normalise

Item = TypeVar("Item", bound=Hashable)
Label = tuple[tuple[str, ...], tuple[str, ...], str | None]
"""The names, synsets and tag of a node, attribute or edge, as the source wrote them."""
NO_WORD = 0
HEAD, MODIFIER, ALIAS = range(3)


class Numbering(Generic[Item]):
    """Numbers items from 0 as they are met: `numbering[item]`, and back `numbering.items[n]`."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items = list(items)

    @cached_property
    def numbers(self) -> dict[Item, int]:
        return dict(zip(self.items, range(len(self.items)), strict=True))

    def __getitem__(self, item: Item) -> int:
        number = self.numbers.get(item)
        if number is None:
            number = self.numbers[item] = len(self.items)
            self.items.append(item)
        return number

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def known(self, items: Iterable[Item]) -> list[int]:
        """The numbers of those items that have one."""
        return [self.numbers[item] for item in items if item in self.numbers]

    def copy(self) -> "Numbering[Item]":
        twin: Numbering[Item] = Numbering()
        twin.items, twin.numbers = self.items.copy(), self.numbers.copy()
        return twin

    def packed(self) -> bytes:
        return msgspec.msgpack.encode(self.items)


class PackedNumbering(Numbering[Item]):
    """Unpacks on first use: a search needs only the words, and the labels take most of a second."""

    def __init__(self, packed: bytes, item: Any) -> None:
        self._packed, self._item = packed, item

    @cached_property
    def items(self) -> list[Item]:  # type: ignore[override]
        return msgspec.msgpack.decode(self._packed, type=list[self._item])  # type: ignore[name-defined]


def label_terms(label: Label) -> tuple[str, str, str]:
    """The head, the word before it, and another name: "racket", "tennis" and "racquet"."""
    names, synsets, _ = label
    spelled = [found for name in names if (found := terms(name, EMPTY_WORDS))]
    if not spelled:
        return "", "", ""
    *before, head = spelled[0]
    # In "sitting on top of" the verb says more than "top" does.
    modifier = (before[0] if head in FUNCTION_WORDS else before[-1]) if before else ""
    others = [*spelled[1:], *(terms(synset.rsplit(".", 2)[0]) for synset in synsets)]
    alias = next((words[-1] for words in others if words and words[-1] not in spelled[0]), "")
    return head, modifier, alias


class Vocabulary:
    """Only grows. Number new words and labels, then call `complete` to fill in their arrays."""

    NUMBERINGS = {"words": str, "labels": Label, "names": str, "synsets": str}
    ARRAYS = (
        *("codes", "to_unit", "weights", "kind_word", "kind_synset"),
        *("label_words", "first_names", "label_names", "label_synsets"),
    )

    def __init__(self) -> None:
        self.words = Numbering([""])
        self.labels: Numbering[Label] = Numbering()
        self.names = Numbering([""])
        """Normalised names, and tags after a `#`."""
        self.synsets: Numbering[str] = Numbering()
        self.codes: Array = np.empty((0, DIMENSIONS), np.int8)
        self.to_unit: Floats = np.empty(0, np.float32)
        self.weights: Floats = np.empty(0, np.float32)
        # Word `kind_word[i]` is, or is a kind of, synset `kind_synset[i]`.
        self.kind_word: Array = np.empty(0, np.int32)
        self.kind_synset: Array = np.empty(0, np.int32)
        self.label_words: Array = np.empty((0, 3), np.int32)
        self.first_names: Array = np.empty(0, np.int32)
        # Pairs of a label and each of its names, and of a label and each of its synsets.
        self.label_names: Array = np.empty((0, 2), np.int32)
        self.label_synsets: Array = np.empty((0, 2), np.int32)

    def copy(self) -> "Vocabulary":
        twin = copy(self)
        vars(twin).update({name: getattr(self, name).copy() for name in self.NUMBERINGS})
        return twin

    def complete(self, vectors: WordVectors) -> None:
        self._complete_labels()
        self._complete_words(vectors)

    def _complete_labels(self) -> None:
        first = len(self.label_words)
        words, firsts, named, meant = [], [], [], []
        for number, label in enumerate(self.labels.items[first:], first):
            names, synsets, tag = label
            spelled = [self.names[normalise(name)] for name in names]
            words.append([self.words[word] for word in label_terms(label)])
            firsts.append(spelled[0] if spelled else 0)
            spelled += [self.names[f"#{normalise(tag)}"]] if tag else []
            named += [(number, name) for name in spelled]
            meant += [(number, self.synsets[synset]) for synset in dict.fromkeys(synsets)]
        self.label_words = appended(self.label_words, np.array(words, np.int32))
        self.first_names = appended(self.first_names, np.array(firsts, np.int32))
        self.label_names = appended(self.label_names, np.array(named, np.int32))
        self.label_synsets = appended(self.label_synsets, np.array(meant, np.int32))

    def _complete_words(self, vectors: WordVectors) -> None:
        first = len(self.codes)
        new_words = self.words.items[first:]
        found = vectors.of(new_words)
        codes, to_unit = quantise(found)
        self.codes, self.to_unit = appended(self.codes, codes), appended(self.to_unit, to_unit)
        self.weights = appended(self.weights, np.linalg.norm(found, axis=1))
        kinds = [
            (number, self.synsets[synset])
            for number, word in enumerate(new_words, first)
            for synset in senses.lineage(word)
        ]
        words, synsets = np.array(kinds, np.int32).reshape(-1, 2).T
        self.kind_word = appended(self.kind_word, words)
        self.kind_synset = appended(self.kind_synset, synsets)

    def directions(self, words: Array) -> Floats:
        found: Floats = self.codes[words].astype(np.float32)
        found *= self.to_unit[words][..., None]
        return found

    def kinds_of(self, synsets: Iterable[str]) -> Array:
        """The words whose usual sense is one of these synsets, or lies below one."""
        numbers = self.synsets.known(synsets)
        found = [self.kind_word[self.kind_synset == number] for number in numbers]
        return np.concatenate([self.kind_word[:0], *found])
