"""The words and labels that an index has met, by number."""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from typing import Any, TypeVar

import numpy as np

from scenebase.lexicon import senses
from scenebase.lexicon.negation import is_plural
from scenebase.lexicon.word_vectors import DIMENSIONS, WordVectors, quantise
from scenebase.retrieval.index.analyzer import LINKING_WORDS, NUMERALS, headword, label_terms, terms
from scenebase.retrieval.index.array_files import packed, unpacked_strings
from scenebase.retrieval.index.arrays import Array, Flags, Floats, appended
from scenebase.schema import normalise
from scenebase.schema.graph import is_denial
from scenebase.schema.wording import WRITTEN_TEXT
from scenebase.support.lazy import cached_property

Item = TypeVar("Item", bound=Hashable)

# The columns of `Vocabulary.label_words`. ALIAS is the head of another name, or of a synset.
HEAD, MODIFIER, ALIAS, VERB, PLACE = range(5)
MORE_WORDS = 4
# The bits of `Vocabulary.label_flags`.
PLURAL, THING, DENIED = 1, 2, 4
# Every vocabulary starts with no word, the linking words and the numerals.
FIRST_CONTENT_WORD = 1 + len(LINKING_WORDS)
_FIRST_WORDS = ["", *sorted(LINKING_WORDS), *NUMERALS]
_NOT_THINGS = ("Ac", "Ac2", "Af", "At", "Sf", "St", "D", "Q", WRITTEN_TEXT)
"""Tags of a flow graph's actions, states and measures, and of written text."""

# A label is one string: its names, its synsets and its tag, as the source wrote them.
ITEMS, FIELDS = "\x1f", "\x1e"


def label_parts(label: str) -> tuple[list[str], list[str], str]:
    *_, names, synsets, tag = "", "", *label.rsplit(FIELDS, 2)
    return names.split(ITEMS) if names else [], synsets.split(ITEMS) if synsets else [], tag


class Numbering(dict[Item, int]):
    """Numbers items from 0 as they are met: `numbering[item]`, and back `numbering.listed[n]`."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.listed = list(items)
        # Items that were swept away are blank, and the first blank keeps its number.
        super().__init__(zip(self.listed[::-1], range(len(self.listed))[::-1], strict=True))

    def __missing__(self, item: Item) -> int:
        self.listed.append(item)
        number = self[item] = len(self.listed) - 1
        return number

    def add(self, items: Iterable[Item]) -> list[int]:
        return list(map(self.__getitem__, items))

    def known(self, items: Iterable[Item]) -> list[int]:
        """The numbers of those items that have one."""
        return [self[item] for item in items if item in self]


class _Strings:
    """Each is unpacked on first use: a search needs only the words."""

    NAMES = ("words", "labels", "names", "synsets")

    def __init__(self, saved: dict[str, Array]) -> None:
        self.saved = saved
        self.unpacked: dict[str, Numbering[str]] = {}

    def __getitem__(self, name: str) -> Numbering[str]:
        if name not in self.unpacked:
            self.unpacked.setdefault(name, Numbering(unpacked_strings(self.saved[name])))
        return self.unpacked[name]

    def arrays(self) -> dict[str, Array]:
        return self.saved | {name: packed(each.listed) for name, each in [*self.unpacked.items()]}


class Vocabulary:
    """Only grows, and its versions share their memory. A writer numbers new words and labels,
    and `completed` gives the version that has their arrays."""

    codes: Array
    to_unit: Floats
    weights: Floats
    word_senses: Array
    """The synset that each word usually means, or 0."""
    word_kinds: Array
    """Pairs of a word and a synset that it is, or is a kind of."""
    label_words: Array
    label_more_words: Array
    label_flags: Array
    label_tags: Array
    first_names: Array
    label_names: Array
    """Pairs of a label and each of its names."""
    label_synsets: Array
    _EMPTY: dict[str, tuple[Any, tuple[int, ...]]] = {
        "codes": (np.int8, (DIMENSIONS,)),
        "to_unit": (np.float32, ()),
        "weights": (np.float32, ()),
        "word_senses": (np.int32, ()),
        "word_kinds": (np.int32, (2,)),
        "label_words": (np.int32, (PLACE + 1,)),
        "label_more_words": (np.int32, (MORE_WORDS,)),
        "label_flags": (np.uint8, ()),
        "label_tags": (np.int32, ()),
        "first_names": (np.int32, ()),
        "label_names": (np.int32, (2,)),
        "label_synsets": (np.int32, (2,)),
    }

    def __init__(self, arrays: dict[str, Array]) -> None:
        vars(self).update({name: arrays[name] for name in self._EMPTY})
        self._strings = _Strings({name: arrays[name] for name in _Strings.NAMES})
        self.looked_up: dict[Any, Any] = {}
        """For ranking to keep what it knows of a word until new words come."""

    @classmethod
    def empty(cls, vectors: WordVectors) -> "Vocabulary":
        arrays = {name: np.empty((0, *shape), kind) for name, (kind, shape) in cls._EMPTY.items()}
        arrays |= {name: packed([""]) for name in _Strings.NAMES}
        return cls(arrays | {"words": packed(_FIRST_WORDS)}).completed(vectors)

    @cached_property
    def words(self) -> Numbering[str]:
        return self._strings["words"]

    @property
    def labels(self) -> Numbering[str]:
        return self._strings["labels"]

    @property
    def names(self) -> Numbering[str]:
        """Names and tags, normalised."""
        return self._strings["names"]

    @property
    def synsets(self) -> Numbering[str]:
        return self._strings["synsets"]

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in self._EMPTY} | self._strings.arrays()

    def number(self, word: str) -> int:
        """0 for a word that this version does not have."""
        number = self.words.get(word, 0)
        return number if number < len(self.codes) else 0

    def directions(self, words: Array) -> Floats:
        found: Floats = self.codes.take(words, axis=0).astype(np.float32)
        found *= self.to_unit.take(words)[:, None]
        return found

    def kinds_of(self, synsets: Iterable[str]) -> Array:
        """The words whose usual sense is one of these synsets, or lies below one."""
        words, above = self.word_kinds.T
        found = [words[above == number] for number in self.synsets.known(synsets)]
        return np.unique(np.concatenate([words[:0], *found]))

    def by_name(self, by_label: Array) -> Array:
        """Counts of labels as counts of names. A label counts under each of its names."""
        labels, names = self.label_names.T
        return np.bincount(names, by_label[labels], 1).astype(np.int64)

    def completed(self, vectors: WordVectors) -> "Vocabulary":
        twin = copy(self)
        twin._complete_labels()
        twin._complete_words(vectors)
        return twin

    def keeping(self, words: Flags, labels: Flags) -> "Vocabulary":
        """With everything blanked that these words and labels do not use. Numbers stay."""
        words = words.copy()
        words[: len(_FIRST_WORDS)] = True
        words[self.label_words[labels]] = words[self.label_more_words[labels]] = True
        arrays = {}
        for name, (_, shape) in self._EMPTY.items():
            array = getattr(self, name)
            kept = labels if name.startswith(("label", "first")) else words
            blanked = shape != (2,)
            arrays[name] = (array.T * kept).T if blanked else array[kept[array[:, 0]]]
        used = {
            "words": [np.flatnonzero(words)],
            "labels": [np.flatnonzero(labels)],
            "names": [arrays["label_names"][:, 1], arrays["label_tags"]],
            "synsets": [arrays["label_synsets"][:, 1], arrays["word_kinds"][:, 1]],
        }
        for name, lists in used.items():
            numbers = set(np.concatenate(lists).tolist())
            listed = enumerate(self._strings[name].listed)
            arrays[name] = packed([item if at in numbers else "" for at, item in listed])
        return Vocabulary(arrays)

    def _extend(self, **added: Sequence[Any] | Array) -> None:
        for name, more in added.items():
            array = getattr(self, name)
            setattr(self, name, appended(array, np.asarray(more, array.dtype)))

    def _complete_labels(self) -> None:
        first, words, names = len(self.label_words), self.words, self.names
        parts, more, flags, tags, firsts, named, meant = [], [], [], [], [], [], []
        for number, label in enumerate(self.labels.listed[first:], first):
            spellings, synsets, tag = label_parts(label)
            name = spellings[0] if spellings else ""
            head, modifier, verb, place, others = label_terms(name)
            alias = _alias({head, modifier, *others}, spellings[1:], synsets)
            parts.append([words[word] for word in (head, modifier, alias, verb, place)])
            rest = dict.fromkeys([*others, *terms(" ".join(spellings[1:]))])
            rest_numbers = [words[word] for word in rest if word not in (head, modifier)]
            more.append((rest_numbers + [0] * MORE_WORDS)[:MORE_WORDS])
            flags.append(
                PLURAL * is_plural(name)
                | THING * (tag not in _NOT_THINGS)
                | DENIED * is_denial(name)
            )
            spelled = list(dict.fromkeys([names[normalise(each)] for each in spellings]))
            tags.append(names[normalise(tag)])
            firsts.append(spelled[0] if spelled else 0)
            named += [(number, each) for each in spelled if each]
            meant += [(number, self.synsets[synset]) for synset in dict.fromkeys(synsets)]
        self._extend(label_words=parts, label_more_words=more, label_flags=flags, label_tags=tags)
        self._extend(first_names=firsts, label_names=named, label_synsets=meant)

    def _complete_words(self, vectors: WordVectors) -> None:
        first = len(self.codes)
        if not (new_words := self.words.listed[first:]):
            return
        found = vectors.of(new_words)
        codes, to_unit = quantise(found)
        new_words = list(map(headword, new_words))
        lineages = [self.synsets.add(senses.lineage(word)) for word in new_words]
        usual = (
            lineage and senses.usual_sense(w)
            for w, lineage in zip(new_words, lineages, strict=True)
        )
        self._extend(
            codes=codes,
            to_unit=to_unit,
            weights=np.linalg.norm(found, axis=1),
            word_senses=[self.synsets[sense or ""] for sense in usual],
            word_kinds=[(at, id) for at, ids in enumerate(lineages, first) for id in ids],
        )
        self.looked_up = {}


def _alias(own: set[str], other_names: list[str], synsets: list[str]) -> str:
    spellings = [*other_names, *(synset.rsplit(".", 2)[0] for synset in synsets)]
    heads = (words[-1] for words in map(terms, spellings) if words)
    return next((head for head in heads if head not in own), "")
