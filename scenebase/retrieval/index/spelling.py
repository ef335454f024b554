"""Words that no dictionary has: a slip to be mended, or a word of the user's own to be kept."""

from collections.abc import Callable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from scenebase.lexicon import wordnet
from scenebase.retrieval.index.analyzer import FUNCTION_WORDS, placed_terms, term
from scenebase.retrieval.index.collection import Collection
from scenebase.retrieval.index.related import shipped_related
from scenebase.schema import Graph, Span

_SHORTEST = 4
_TWO_SLIPS_FROM = 7
_MOST_MENDED = 8


def mend_spellings(text: str, collection: Collection) -> tuple[str, dict[str, str]]:
    """The text with each unknown word replaced by the collection's nearest, and those changes."""
    changes: dict[str, str] = {}
    unknown = [each for each in placed_terms(text) if _is_unknown(each[0], collection)]
    for word, start, end in reversed(unknown[:_MOST_MENDED]):
        if mended := _nearest(word, collection):
            changes[text[start:end]] = mended
            text = text[:start] + mended + text[end:]
    return text, changes


def restore_spellings(graph: Graph, text: str, keep: Callable[[str], bool] = bool) -> Graph:
    """The parser takes "crema" for a slip of "cream". Give it back the words to `keep`."""

    def written(name: str, span: Span | None) -> str | None:
        words = text[span.start : span.end].lower() if span else name
        if words == name or OSA.distance(words, name.lower()) > 2:
            return None
        own = [word for word in words.split() if word not in name.lower().split()]
        kept = any(keep(term(word)) and not wordnet.synsets_of(word) for word in own)
        return words if kept and FUNCTION_WORDS.isdisjoint(own) else None

    for node in graph.nodes:
        if node.names and node.spans and (name := written(node.names[0], node.spans[0])):
            node.names = [name, *node.names]
        for attribute in node.attributes:
            attribute.name = written(attribute.name, attribute.span) or attribute.name
    return graph


def _is_unknown(word: str, collection: Collection) -> bool:
    return (
        len(word) >= _SHORTEST
        and word.isalpha()
        and word.isascii()
        and word not in FUNCTION_WORDS
        and not collection.has_word(word)
        and word not in shipped_related()
        and not wordnet.synsets_of(word)
    )


def _nearest(word: str, collection: Collection) -> str | None:
    frequencies = collection.frequencies
    known = collection.index.vocabulary.words.listed[: len(frequencies)]
    for stem in dict.fromkeys((word, word.removesuffix("s"))):
        slips = 1 + (len(stem) >= _TWO_SLIPS_FROM)
        found = process.extract(stem, known, scorer=OSA.distance, score_cutoff=slips, limit=None)
        near = [
            (distance, -frequencies[at], other)
            for other, distance, at in found
            if frequencies[at] and other.isalpha() and (distance < 2 or other[0] == word[0])
        ]
        if near:
            return min(near)[2] + word[len(stem) :]
    return None
