"""Sentence embeddings: all-MiniLM-L6-v2 on ONNX Runtime."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scenebase.support import hub
from scenebase.support.batching import batched
from scenebase.support.cache import cache_folder, cached_file
from scenebase.support.deadline import check_deadline
from scenebase.support.progress import progress
from scenebase.support.threads import thread_count

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MAX_TOKENS = 256
_TOKENS_PER_BATCH = 1024


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """A row of unit length for each text, whatever else is in the batch; reads 256 word pieces."""
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    if not texts:
        return vectors
    tokens = [encoding.ids for encoding in tokenizer().encode_batch_fast(list(texts))]
    with progress(label="Embedding", unit="texts", total=len(texts)) as bar:
        for rows in batches_of_equal_length(tokens):
            vectors[rows] = embed_tokens(np.array([tokens[row] for row in rows], np.int64))
            bar.update(len(rows))
    return vectors


def embed_tokens(ids: NDArray[np.int64]) -> NDArray[np.float32]:
    """Embed rows of word piece ids, which have no padding."""
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    return unit_rows(_session().run(None, inputs)[0].mean(axis=1))


def unit_rows(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Scale each vector to length one; a zero vector stays zero."""
    scaled: NDArray[np.float32] = vectors / (
        np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12
    )
    return scaled


@cache
def tokenizer() -> Any:
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(str(_model_file("tokenizer.json")))
    loaded.no_padding()
    loaded.enable_truncation(MAX_TOKENS)
    return loaded


def batches_of_equal_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Positions in `tokens`, grouped so that a batch needs no padding."""
    by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    for length, rows in groupby(by_length, key=lambda row: len(tokens[row])):
        for batch in batched(rows, max(1, _TOKENS_PER_BATCH // length)):
            check_deadline()
            yield batch


@cache
def _session() -> Any:
    from scenebase.support.runtime import inference_session

    return inference_session(_model_file("onnx/model.onnx"), thread_count())


def _model_file(name: str) -> Path:
    """A copy of our own, so that later runs neither import the hub's client nor ask it anything."""
    path = cache_folder() / "all-MiniLM-L6-v2" / Path(name).name
    remedy = f"put that file at {path}"
    return cached_file(path, lambda draft: shutil.copyfile(hub.fetch(MODEL, name, remedy), draft))
