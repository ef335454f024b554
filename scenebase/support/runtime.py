"""ONNX Runtime, started with its telemetry off. Import it from here only."""

import os
from pathlib import Path
from typing import Any

# Importing it writes a device id and queues an event, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as onnxruntime

onnxruntime.disable_telemetry_events()  # Windows builds ignore the variable.

_CPU = "CPUExecutionProvider"
_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")


def gpu_providers() -> list[str]:
    """Those of the installed build, such as `onnxruntime-gpu`'s."""
    return [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]


def inference_session(model: Path | bytes, threads: int = 1, *, gpu: bool = False) -> Any:
    """With `gpu`, on a GPU if there is one. `threads` share the work of each call."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, [*(gpu_providers() if gpu else ()), _CPU])
