"""Sentence embeddings: all-MiniLM-L6-v2 on ONNX Runtime."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from scenebase.lexicon import cache_folder
from scenebase.schema import ScenebaseError
from scenebase.support.progress import progress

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
        for rows in _batches_of_equal_length(tokens):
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


def _batches_of_equal_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    for length, group in groupby(by_length, key=lambda row: len(tokens[row])):
        rows, size = list(group), _TOKENS_PER_BATCH // length
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


@cache
def _session() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", 0))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    model = str(_model_file("onnx/model.onnx"))
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _model_file(name: str) -> Path:
    """A copy of our own, so that later runs neither import the hub's client nor ask it anything."""
    path = cache_folder() / "all-MiniLM-L6-v2" / Path(name).name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.parent / "download.lock"):
            if not path.exists():
                shutil.copyfile(_download(name, path), draft := path.with_suffix(".part"))
                draft.replace(path)
    return path


def _download(name: str, target: Path) -> str:
    from huggingface_hub import hf_hub_download

    print(f"Fetching {name} of {MODEL} (once).", file=sys.stderr)
    try:
        return str(hf_hub_download(MODEL, name))
    except Exception as error:  # The client's errors come from several HTTP libraries.
        raise ScenebaseError(
            f"Could not fetch {name} of {MODEL} from the Hugging Face hub "
            f"({type(error).__name__}). Go online for the first use, or put that file at {target}."
        ) from error
