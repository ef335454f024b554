"""An ONNX model, run on several batches at once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from scenebase.schema import InputError
from scenebase.support.affinity import on_another_core
from scenebase.support.deadline import check_deadline
from scenebase.support.runtime import inference_session
from scenebase.support.threads import thread_count, threaded_map


class Session:
    """The models are small, so a core for each batch beats sharing a batch between cores."""

    def __init__(self, path: Path) -> None:
        try:
            self._session = inference_session(path)
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise InputError(
                path, None, "is not a whole ONNX model", "Copy or train the model again."
            ) from error

    def run(self, inputs: dict[str, Any]) -> list[Any]:
        check_deadline()
        with on_another_core():
            outputs: list[Any] = self._session.run(None, inputs)
        return outputs

    def map(self, batches: Sequence[dict[str, Any]]) -> Iterator[list[Any]]:
        return threaded_map(self.run, batches, min(thread_count(), len(batches)))
