"""The figure of the `factualscenegraph` package, as its `Evaluator` gives it.

Its rules: labels are compared as written; equal tuples match first; then, in alphabetical order,
each other tuple takes the first free one that shares a synset with it in every position.
"""

from functools import lru_cache

from scenebase.lexicon.wordnet import irregular_bases, listed_senses
from scenebase.loaders.notation import format_graph
from scenebase.schema import Graph
from scenebase.scoring.profile import Fact, Overlap, Scorable
from scenebase.scoring.tuples import Exact, Tuples, written_tuples

# WordNet's changes of ending for nouns, verbs and adjectives, tried in turn on any word.
_NOUN_ENDINGS = "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y"
_OTHER_ENDINGS = "es>e es> ed>e ed> ing>e ing> er> est> er>e est>e"
_ENDINGS = [rule.split(">") for rule in f"{_NOUN_ENDINGS} {_OTHER_ENDINGS}".split()]


class Factual(Exact):
    rules = {"norm": "none", "wordnet": "3.0", "merge": "no"}

    def tuples(self, graph: Scorable) -> Tuples:
        if isinstance(graph, Graph):
            graph = format_graph(graph, identifiers=_written_with_marks(graph))
        return written_tuples(graph)

    def overlap(self, predicted: set[Fact], gold: set[Fact]) -> Overlap:
        right = predicted & gold
        if len(right) in (len(predicted), len(gold)):
            return Overlap(predicted, gold, right, right)
        found = right.copy()
        free = [(fact, list(map(_senses, fact))) for fact in sorted(gold - right, key=" ".join)]
        for fact in sorted(predicted - right, key=" ".join):
            senses = list(map(_senses, fact))
            apart = senses[0].isdisjoint
            for position, (other, theirs) in enumerate(free):
                if not apart(theirs[0]) and not any(map(frozenset.isdisjoint, senses, theirs)):
                    right.add(fact)
                    found.add(other)
                    del free[position]
                    break
        return Overlap(predicted, gold, right, found)


def _written_with_marks(graph: Graph) -> bool:
    """Whether it was read from notation with `bus:1` or `v:`. A parser's nodes have spans."""
    return not any(node.spans for node in graph.nodes) and (
        any("voice" in edge.extra for edge in graph.edges)
        or any(node.names and str(node.id).startswith(f"{node.names[0]}:") for node in graph.nodes)
    )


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
