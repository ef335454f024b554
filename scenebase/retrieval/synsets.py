"""Finds synsets by a word or a description.

FAISS holds a bag of word vectors for the lemmas and gloss of every synset, which takes seconds to
make; MiniLM, which would take minutes over them all, reads only the nearest few.
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import faiss
import numpy as np
from filelock import FileLock

from scenebase.lexicon import wordnet
from scenebase.lexicon.embedding import embed, unit_rows
from scenebase.lexicon.senses import usual_sense
from scenebase.lexicon.word_vectors import DIMENSIONS, TOPIC, shipped_vectors
from scenebase.retrieval.index.analyzer import FUNCTION_WORDS
from scenebase.retrieval.index.array_files import load_arrays, save_arrays
from scenebase.retrieval.index.arrays import Array, Flags, Floats, starts_of
from scenebase.support.cache import cache_folder

MOST_FOUND = 1000
_READ_CLOSELY = 60
_BROADER = 0.9
_FORMAT = 1
_TOPIC_SHARE = 0.7


def passage(synset: wordnet.Synset) -> str:
    return f"{', '.join(synset.lemmas)}: {synset.gloss}"


class SynsetIndex:
    def __init__(self, ids: list[str], weights: Floats, nearest: Any) -> None:
        self.ids, self.weights, self._nearest = ids, weights, nearest
        self._parts = np.array([id.rsplit(".", 2)[1].replace("s", "a") for id in ids])

    def allowed(self, pos: str | None, among: Collection[str] | None) -> Flags:
        allowed: Flags = self._parts == pos if pos else np.ones(len(self.ids), bool)
        if among is not None:
            allowed &= np.fromiter(map(among.__contains__, self.ids), bool, len(self.ids))
        return allowed

    def nearest(self, text: str, count: int, allowed: Flags) -> list[tuple[str, float]]:
        bitmap = np.packbits(allowed, bitorder="little")
        only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bitmap))
        vector = bag_vectors(shipped_vectors().spell([text]), self.weights)
        if not vector.any():
            return []
        scores, rows = self._nearest.search(vector, count, params=only)
        # FAISS pads a short result with -1.
        found = zip(rows[0].tolist(), scores[0].tolist(), strict=True)
        return [(self.ids[row], score) for row, score in found if row >= 0]


def find_synsets(
    text: str, pos: str | None = None, among: Collection[str] | None = None
) -> list[tuple[str, float]]:
    """Ids with scores: the senses of the word itself, at 1, and then the nearest in meaning."""
    index, named = synset_index(), wordnet.find(text.strip())
    senses = [named.id] if named else wordnet.synsets_of(text, pos)
    senses.sort(key=lambda id: id != usual_sense(text.strip().lower()))
    found = {id: 1.0 for id in senses if among is None or id in among}
    if among is not None and senses:
        # A collection that never says "puppy" may well say "dog".
        found |= {id: _BROADER for id in wordnet.ancestors(senses[0])[:2] if id in among}
    text = passage(named) if named else text
    near = index.nearest(text, MOST_FOUND, index.allowed(pos, among))
    near = [(id, score) for id, score in near if id not in found]
    asked = embed([text])[0]
    read = {id: 0.7 * float(_reading(id) @ asked) + 0.2 * bag for id, bag in near[:_READ_CLOSELY]}
    found |= dict(sorted(read.items(), key=lambda pair: -pair[1]))
    lowest = min(found.values(), default=0)
    found |= {id: min(lowest, 0.2 * bag) for id, bag in near[_READ_CLOSELY:]}
    return [(id, round(score, 4)) for id, score in found.items()][:MOST_FOUND]


@lru_cache(10_000)
def _reading(id: str) -> Floats:
    vector: Floats = embed([passage(wordnet.describe(id))])[0]
    return vector


def bag_vectors(texts: Sequence[Sequence[int]], weights: Floats) -> Floats:
    """The weighted sum of each text's word pieces, at unit length."""
    from scipy.sparse import csr_array

    pieces = np.array([piece for text in texts for piece in text], np.intp)
    used, columns = np.unique(pieces, return_inverse=True)
    directions = unit_rows(shipped_vectors().codes[used].astype(np.float32))
    directions[:, :TOPIC] *= _TOPIC_SHARE
    starts = starts_of(np.array([len(text) for text in texts]))
    bags = csr_array((weights[pieces], columns, starts), (len(texts), len(used)))
    return unit_rows(bags @ directions)


@cache
def synset_index() -> SynsetIndex:
    path, origin = cache_folder() / "synsets.arrays", f"{_FORMAT} {shipped_vectors().signature}"
    with FileLock(path.with_suffix(".lock")):
        if not (saved := load_arrays(path, origin, list[str])):
            saved = _build()
            save_arrays(path, origin, *saved)
    ids, arrays = saved
    return SynsetIndex(ids, arrays["weights"], faiss.deserialize_index(arrays["nearest"]))


def _build() -> tuple[list[str], dict[str, Array]]:
    vectors, synsets = shipped_vectors(), list(wordnet.all_synsets())
    spelled = vectors.spell([passage(synset) for synset in synsets])
    counts = np.bincount(
        [piece for text in spelled for piece in text], minlength=len(vectors.pieces)
    )
    weights = np.log(len(synsets) / (counts + 20)).clip(0).astype(np.float32)
    weights[[piece in FUNCTION_WORDS for piece in vectors.pieces]] = 0.3
    nearest = faiss.IndexScalarQuantizer(
        DIMENSIONS, faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT
    )
    nearest.train(bag_vectors(spelled[::5], weights))
    for start in range(0, len(spelled), 20_000):
        nearest.add(bag_vectors(spelled[start : start + 20_000], weights))
    arrays = {"weights": weights, "nearest": faiss.serialize_index(nearest)}
    return [synset.id for synset in synsets], arrays
