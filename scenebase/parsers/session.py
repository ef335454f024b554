"""An ONNX model, run on several batches at once."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import onnxruntime

from scenebase.schema import InputError

_MAX_THREADS = 8


def thread_count() -> int:
    """The cores that this process may use, or `OMP_NUM_THREADS`."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(asked))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)


class Session:
    """The models are small, so a core for each batch beats sharing a batch between cores."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise InputError(
                path, None, "is not a whole ONNX model", "Copy or train the model again."
            ) from error

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        outputs: list[Any] = self._session.run(None, inputs)
        return outputs

    def map(self, batches: Sequence[dict[str, Any]]) -> Iterator[list[Any]]:
        threads = min(thread_count(), len(batches))
        if threads < 2:
            yield from map(self.run, batches)
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield from pool.map(self.run, batches)
