"""Finding where a graph's names stand in its text."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz

from scenebase.parsers.scene.sentences import Sentence, split_words
from scenebase.schema.wording import PERSONAL_PRONOUNS, word_set

_LONGEST_NAME = 4
_SIMILAR = 78
_FUNCTION_WORDS = word_set("""
    , a an the is are of on in and with to at 's by has have this that for there
""")


class Mention(NamedTuple):
    sentence: int
    last: int
    width: int = 1

    @property
    def positions(self) -> range:
        return range(self.last - self.width + 1, self.last + 1)


def squash(words: Iterable[str]) -> str:
    return "".join(words).replace("-", "")


class Phrases:
    """Every short run of words of a text, whatever its spaces and hyphens."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.sentences = sentences
        self.runs: dict[str, list[Mention]] = {}
        for number, sentence in enumerate(sentences):
            for last in range(len(sentence.words)):
                for width in range(1, min(_LONGEST_NAME, last + 1) + 1):
                    run = squash(sentence.words[last - width + 1 : last + 1])
                    self.runs.setdefault(run, []).append(Mention(number, last, width))

    def words(self, mention: Mention) -> list[str]:
        return self.sentences[mention.sentence].words[mention.positions.start : mention.last + 1]

    def exact(self, name: str) -> list[Mention]:
        return self.runs.get(squash(split_words(name)), [])

    def similar(self, name: str) -> list[Mention]:
        """The same name in another number, form or spelling."""
        wanted = squash(split_words(name))
        near = [
            (score, run)
            for run, mentions in self.runs.items()
            if run[:1] == wanted[:1]
            and (score := fuzz.ratio(run, wanted)) >= _SIMILAR
            and _FUNCTION_WORDS.isdisjoint(self.words(mentions[0]))
        ]
        return self.runs[max(near)[1]] if near else []


class Paraphrases:
    """Which words stand for a name that a text lacks ("two" for "2"), learnt by counting."""

    def __init__(self) -> None:
        self.spare: Counter[str] = Counter()
        self.together: Counter[tuple[str, str]] = Counter()

    def observe(self, phrases: Phrases, names: set[str]) -> None:
        spare = self._spare_words(phrases, names)
        self.spare.update(spare)
        missing = [name for name in names if not phrases.exact(name)]
        self.together.update((name, word) for name in missing for word in spare)

    def find(self, phrases: Phrases, name: str, names: set[str]) -> list[Mention]:
        if found := phrases.exact(name):
            return found
        ranked = [
            (count / (self.spare[word] + 3), word)
            for word in self._spare_words(phrases, names)
            if (count := self.together[name, word]) >= 3
        ]
        strength, word = max(ranked, default=(0, ""))
        if strength < 0.4 and (found := phrases.similar(name)):
            return found
        head = name.rpartition(" ")[2]
        if strength < (0.04 if word in PERSONAL_PRONOUNS else 0.2):
            return [] if head in names else phrases.exact(head)
        return phrases.exact(word)

    @staticmethod
    def _spare_words(phrases: Phrases, names: set[str]) -> set[str]:
        used = {
            word for name in names for found in phrases.exact(name) for word in phrases.words(found)
        }
        words = {word for sentence in phrases.sentences for word in sentence.words}
        return words - used - _FUNCTION_WORDS
