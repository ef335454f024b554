"""Lists each word's synonyms and neighbours, so that a search need not look for them."""

from collections.abc import Mapping

import numpy as np

from scenebase.lexicon import senses, wordnet
from scenebase.lexicon.embedding import unit_rows
from scenebase.lexicon.word_vectors import WordVectors
from scenebase.retrieval.index.analyzer import FUNCTION_WORDS, term
from scenebase.retrieval.index.related import RelatedWords
from scenebase.support.batching import batched

_NEIGHBOURS = 12
_LEAST_USES = 8
_SENSES = 3
_SPORT = "sport.n.01"
# Cosines. WordNet also has "dog" for a sausage and "cat" for a man, which the vectors rule out.
_UNRELATED, _SYNONYMOUS = 0.3, 0.5
_SYNONYM, _NEAREST = 0.8, 0.45


def related_words(vectors: WordVectors, uses: Mapping[str, int]) -> RelatedWords:
    """Neighbours are among the words that descriptions often use; synonyms may be any word."""
    words = [piece for piece in vectors.pieces if _is_term(piece)]
    directions = dict(zip(words, unit_rows(vectors.of(words)), strict=True))
    common = [word for word in words if uses.get(word, 0) >= _LEAST_USES]
    theirs, table = np.stack([directions[word] for word in common]), {}
    for some in batched(words, 1000):
        cosines = np.stack([directions[word] for word in some]) @ theirs.T
        count = min(_NEIGHBOURS + 1, len(common))
        for word, own, nearest in zip(
            some, cosines, np.argpartition(-cosines, count - 1), strict=True
        ):
            table[word] = {
                common[at]: min(0.1 + float(own[at]) - _UNRELATED, _NEAREST)
                for at in nearest[:count]
                if own[at] > _UNRELATED
            }
            for other in sorted(filter(directions.__contains__, _synonyms(word))):
                if directions[word] @ directions[other] >= _SYNONYMOUS:
                    table[word][other] = _SYNONYM
            table[word].pop(word, None)
    for word in common:
        for broader in filter(directions.__contains__, _broader_actions(word) - {word}):
            if directions[word] @ directions[broader] >= _UNRELATED / 3:
                table[broader].setdefault(word, _NEAREST)
    return RelatedWords.of(table)


def _broader_actions(word: str) -> set[str]:
    """To ski is a sport. Hyponyms of nouns are looked up when searching, and these are not."""
    if not wordnet.synsets_of(word, "v"):
        return set()
    forms = (f"{stem}ing" for stem in (word, word.removesuffix("e"), word + word[-1]))
    ids = [id for form in forms for id in wordnet.synsets_of(form, "n")[:2]]
    above = {
        id for each in ids if _SPORT in wordnet.ancestors(each) for id in wordnet.ancestors(each)
    }
    above -= set(wordnet.ancestors(_SPORT))
    return {term(name) for id in above for name in wordnet.describe(id).lemmas if " " not in name}


def _is_term(piece: str) -> bool:
    return (
        piece.isalpha() and len(piece) > 1 and piece not in FUNCTION_WORDS and term(piece) == piece
    )


def _synonyms(word: str) -> set[str]:
    ids = {id for pos in "nva" for id in wordnet.synsets_of(word, pos)[:_SENSES]}
    ids.update(senses.meanings(word))
    return {term(name) for id in ids for name in wordnet.describe(id).lemmas if " " not in name}
