"""Which of an index's labels pass each test of a pattern."""

import numpy as np

from scenebase.lexicon import wordnet
from scenebase.retrieval.index.analyzer import label_terms
from scenebase.retrieval.index.arrays import Array, Flags
from scenebase.retrieval.index.vocabulary import (
    DENIED,
    HEAD,
    MODIFIER,
    PLACE,
    THING,
    Vocabulary,
)
from scenebase.retrieval.patterns.syntax import Choice, Test
from scenebase.support.lazy import cached_property


class Labels:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._passing: dict[tuple[Test, ...], Flags] = {}

    def passing(self, *tests: Test) -> Flags:
        if tests not in self._passing:
            self._passing[tests] = passing = np.ones(len(self.vocabulary.label_words), bool)
            for test in filter(None, tests):
                passing &= np.any([self._chosen(choice) for choice in test], axis=0)
        return self._passing[tests]

    def stating(self, *tests: Test) -> Flags:
        """For edges and attributes: a denial such as "not on" passes only where it is named."""
        named = any(choice.name and not choice.synsets for test in tests for choice in test)
        return self.passing(*tests) if named else self.passing(*tests) & self._affirming

    @cached_property
    def by_name_alone(self) -> Flags:
        """Marks the labels of things without a synset, which have their name's usual sense."""
        marked: Flags = self.vocabulary.label_flags & THING > 0
        marked[self.vocabulary.label_synsets[:, 0]] = False
        return marked

    @cached_property
    def _affirming(self) -> Flags:
        affirming: Flags = self.vocabulary.label_flags & DENIED == 0
        return affirming

    def _chosen(self, choice: Choice) -> Flags:
        vocabulary = self.vocabulary
        words, chosen = vocabulary.label_words, np.zeros(len(vocabulary.label_words), bool)
        synsets = set(choice.synsets)
        if choice.below:
            synsets.update(*map(wordnet.descendants, choice.synsets))
        meant = vocabulary.synsets.known(synsets)
        chosen[_having(vocabulary.label_synsets, meant)] = True
        chosen[_having(vocabulary.label_names, vocabulary.names.known([choice.name or ""]))] = True
        if choice.tag:
            chosen |= vocabulary.label_tags == vocabulary.names.get(choice.tag, -1)
        if choice.loose and choice.name:
            head, modifier, _, place, _ = label_terms(choice.name)
            same = words[:, HEAD] == (vocabulary.number(head) or -1)
            for column, word in ((MODIFIER, modifier), (PLACE, place)):
                same &= words[:, column] == (word and (vocabulary.number(word) or -1) or 0)
            chosen |= same
        if choice.loose and synsets:
            usual = np.flatnonzero(np.isin(vocabulary.word_senses, meant))
            kinds = vocabulary.kinds_of(choice.synsets) if choice.below else usual
            chosen |= self.by_name_alone & np.isin(words[:, HEAD], np.append(kinds, usual))
        return chosen


def _having(pairs: Array, numbers: list[int]) -> Array:
    labels: Array = pairs[np.isin(pairs[:, 1], numbers), 0] if numbers else pairs[:0, 0]
    return labels
