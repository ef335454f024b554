"""The figure of the `factualscenegraph` package, as its `Evaluator` gives it.

Its rules: labels are compared as written; equal tuples match first; then, in alphabetical order,
each other tuple takes the first free one that shares a synset with it in every position.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from scenebase.lexicon.wordnet import irregular_bases, listed_senses
from scenebase.loaders.spelling import as_written
from scenebase.schema import Graph
from scenebase.scoring.profile import Fact, Match, Overlap, Scorable, check_comparisons
from scenebase.scoring.tuples import Exact, Tuples, written_tuples

# WordNet's changes of ending for nouns, verbs and adjectives, tried in turn on any word.
_NOUN_ENDINGS = "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y"
_OTHER_ENDINGS = "es>e es> ed>e ed> ing>e ing> er> est> er>e est>e"
_ENDINGS = [rule.split(">") for rule in f"{_NOUN_ENDINGS} {_OTHER_ENDINGS}".split()]
_has_marks = re.compile(r", ?p?v:|[a-z]:\d+ ?[,)]").search


class Factual(Exact):
    rules = {"norm": "none", "wordnet": "3.0", "merge": "no"}

    def match(self, predicted: Scorable, gold: Sequence[Scorable]) -> Match:
        if isinstance(predicted, Graph):
            # A parser's graph has no spelling of its own, so it takes the gold's form.
            written = [graph if isinstance(graph, str) else as_written(graph) for graph in gold]
            return super().match(as_written(predicted, any(map(_has_marks, written))), written)
        return super().match(predicted, gold)

    def tuples(self, graph: Scorable) -> Tuples:
        return written_tuples(graph if isinstance(graph, str) else as_written(graph))

    def overlap(self, predicted: set[Fact], gold: set[Fact]) -> Overlap:
        right = predicted & gold
        if len(right) in (len(predicted), len(gold)):
            return Overlap(predicted, gold, right, right)
        check_comparisons(len(predicted) * len(gold))
        found = right.copy()
        free = [(_senses(other[0]), _senses(other[-1]), other) for other in gold - right]
        options = []
        for fact in predicted - right:
            first, last = _senses(fact[0]), _senses(fact[-1])
            for their_first, their_last, other in free:
                if last.isdisjoint(their_last) or first.isdisjoint(their_first):
                    continue
                if len(fact) < 3 or not _senses(fact[1]).isdisjoint(_senses(other[1])):
                    options.append((" ".join(fact), " ".join(other), fact, other))
        for _, _, fact, other in sorted(options):
            if fact not in right and other not in found:
                right.add(fact)
                found.add(other)
        return Overlap(predicted, gold, right, found)


@lru_cache(maxsize=1 << 16)
def _senses(label: str) -> frozenset[str]:
    """The synsets of a label and of its stem, in any part of speech."""
    word = label.lower().replace(" ", "_")
    stems = irregular_bases(word) or next(
        ([stem] for stem in _stems(word) if listed_senses(stem)), []
    )
    return frozenset(sense for form in (word, *stems) for sense in listed_senses(form))


def _stems(word: str) -> list[str]:
    if word.endswith("ful"):
        return [word.removesuffix("ful")]
    if word.endswith("ss") or len(word) < 3:
        return []
    return [
        word.removesuffix(ending) + plain for ending, plain in _ENDINGS if word.endswith(ending)
    ]
