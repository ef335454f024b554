"""Vectors for the word pieces of sentences, from the lower layers of a multilingual BERT."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenebase.lexicon.embedding import batches_of_equal_length
from scenebase.pretrained.model import PretrainedModel
from scenebase.schema import ScenebaseError
from scenebase.support.threads import thread_count

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Array = NDArray[np.float32]


class Encoded(NamedTuple):
    vectors: Array
    """Of unit length, one for each word piece."""
    words: list[int]
    """The word that each piece belongs to."""


class Encoder:
    def __init__(self, name: str) -> None:
        try:
            model = PretrainedModel(name, "bert", "name a folder with --aligner")
            self._tokenizer = model.tokenizer()
            self._session = model.session("lower_layers", quantised=False, threads=thread_count())
        except ScenebaseError as error:
            raise ScenebaseError(f"The aligner cannot align words: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(model.config["max_position_embeddings"])

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Encoded]:
        """Words past the model's longest input get no pieces."""
        pieces = self._tokenizer.encode_batch(list(sentences), is_pretokenized=True)
        ids = [each.ids for each in pieces]
        found: dict[int, Encoded] = {}
        for batch in batches_of_equal_length(ids):
            inputs = {"ids": np.array([ids[row] for row in batch], np.int64)}
            for row, vectors in zip(batch, self._session.run(None, inputs)[0], strict=True):
                words = [word for word in pieces[row].word_ids if word is not None]
                found[row] = Encoded(vectors[1:-1], words)
        return [found[row] for row in range(len(ids))]
