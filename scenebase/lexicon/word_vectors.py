"""Word vectors that ship with the package: a table look-up, so indexing needs no encoder.

A vector has two parts of equal length. The first `TOPIC` dimensions say what pictures the word
goes with, which puts "couch" near "bookshelf". The rest are MiniLM's reading of the word, which
puts "red" near "blue". Only words near in both can stand for each other. The length of the whole is
how much the word says of a picture.
"""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

Floats = NDArray[np.float32]
SHIPPED_FILE = Path(__file__).with_name("words.npz")
TOPIC = 256
DIMENSIONS = TOPIC + 128
UNKNOWN = "[UNK]"


def quantise(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Directions in a byte for each dimension, and the factors that give them unit length."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
    codes = np.rint(vectors * (127 / peaks)).astype(np.int8)
    return codes, 1 / np.maximum(np.linalg.norm(codes.astype(np.float32), axis=1), 1)


class WordVectors:
    def __init__(self, pieces: Sequence[str], codes: NDArray[np.int8], scales: Floats) -> None:
        """`pieces` are whole words, and `##` pieces that spell out the words not among them."""
        self.pieces, self.codes, self.scales = pieces, codes, scales
        ids = {piece: id for id, piece in enumerate(pieces)}
        self._speller = Tokenizer(WordPiece(ids, unk_token=UNKNOWN))
        self._speller.normalizer = BertNormalizer()
        self._speller.pre_tokenizer = BertPreTokenizer()
        self.signature = hashlib.sha256(scales.tobytes()).hexdigest()[:12]

    def of(self, words: Sequence[str]) -> Floats:
        """A word in another script, which no pieces spell, gets the zero vector."""
        vectors = np.empty((len(words), DIMENSIONS), np.float32)
        for row, word in enumerate(words):
            ids = [piece.id for piece in self._speller.model.tokenize(word)]
            vectors[row] = self.scales[ids] @ self.codes[ids] / max(len(ids), 1) ** 0.5
        return vectors

    def spell(self, texts: Sequence[str]) -> list[list[int]]:
        """The pieces of whole texts, as they are written."""
        encodings = self._speller.encode_batch_fast(list(texts))
        return [encoding.ids for encoding in encodings]

    def save(self, path: Path) -> None:
        pieces = np.frombuffer("\n".join(self.pieces).encode(), np.uint8)
        np.savez(path, pieces=pieces, codes=self.codes, scales=self.scales)

    @classmethod
    def from_floats(cls, pieces: Sequence[str], vectors: Floats) -> "WordVectors":
        codes, to_unit = quantise(vectors)
        return cls(pieces, codes, to_unit * np.linalg.norm(vectors, axis=1))

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        with np.load(path) as saved:
            pieces = saved["pieces"].tobytes().decode().split("\n")
            return cls(pieces, saved["codes"], saved["scales"])


@cache
def shipped_vectors() -> WordVectors:
    return WordVectors.load(SHIPPED_FILE)
