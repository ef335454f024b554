"""A pretrained model, from the hub by name or from a folder, and its converted networks."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from scenebase.schema import ScenebaseError
from scenebase.support import hub
from scenebase.support.cache import cache_folder, cached_file
from scenebase.support.runtime import gpu_providers, inference_session

_CONVERTER = 1
"""Raise it whenever a change of code gives a different network."""
_WEIGHTS = "model.safetensors"


class PretrainedModel:
    """`kind` is the `model_type` in its config.json, and the module here that converts it.

    `remedy` tells a user who is offline how to name a folder. Once the cache has what is asked
    for, the hub is not needed again.
    """

    def __init__(self, name: str, kind: str, remedy: str = "") -> None:
        self.name, self._kind, self._remedy = name, kind, remedy
        self._folder = cache_folder() / "models" / f"{Path(name).name}-{self._version()}"
        try:
            self.config: dict[str, Any] = json.loads(self.file("config.json").read_bytes())
            found = self.config["model_type"]
        except (ValueError, KeyError, TypeError) as error:
            raise self._unusable("its config.json names no model_type") from error
        if found != kind:
            raise self._unusable(f"its type is {found}")

    def file(self, name: str) -> Path:
        """A copy of our own, so that later runs do not even import the hub's client."""
        if Path(self.name).is_dir():
            return hub.fetch(self.name, name)
        return self.kept(
            name, lambda path: shutil.copyfile(hub.fetch(self.name, name, self._remedy), path)
        )

    def tokenizer(self) -> Tokenizer:
        path = self.file("tokenizer.json")
        try:
            return Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises a bare Exception.
            raise self._unusable(f"its tokenizer.json cannot be read ({error})") from error

    def session(self, network: str, *, quantised: bool = True, threads: int = 1) -> Any:
        """A network, by the name of the function that writes it. A GPU runs it in floats."""
        levels = self._integer_levels() if quantised and not gpu_providers() else None
        name = f"{network}-{_CONVERTER}-{levels or 'float'}.onnx"
        path = self.kept(name, lambda path: path.write_bytes(self._converted(network, levels)))
        try:
            return inference_session(path, threads, gpu=True)
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise ScenebaseError(f"{path} cannot be run ({error}). Delete it.") from error

    def builder(self, levels: int | None) -> Any:
        from scenebase.pretrained.builder import NetworkBuilder

        return NetworkBuilder(hub.fetch(self.name, _WEIGHTS, self._remedy), self.config, levels)

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file in the cache that derives from this model."""
        return cached_file(self._folder / name, write)

    def _converted(self, network: str, levels: int | None) -> bytes:
        from safetensors import SafetensorError

        write = getattr(import_module(f"{__package__}.{self._kind}"), network)
        try:
            builder = self.builder(levels)
            print(f"Converting {self.name}: {network} (once).", file=sys.stderr)
            converted: bytes = write(builder)
        except (SafetensorError, KeyError, ValueError, TypeError) as error:
            raise self._unusable(f"its weights do not fit ({error})") from error
        return converted

    def _integer_levels(self) -> int:
        """The largest integer weight. Without VNNI, x86 adds pairs of products in 16 bits, and
        only 7-bit weights are safe from overflow."""
        probe = inference_session(self.kept("probe.onnx", lambda path: path.write_bytes(_probe())))
        (product,) = probe.run(None, {"x": np.full((4, 64), 255, np.uint8)})
        return 127 if (product == 64 * 255 * 127).all() else 63

    def _version(self) -> str:
        identity = hub.revision_of(self.name)
        if not identity or Path(self.name).is_dir():
            weights = hub.fetch(self.name, _WEIGHTS, self._remedy).resolve()
            described = ascii((weights, weights.stat().st_size, weights.stat().st_mtime_ns))
            identity = hashlib.sha256(described.encode()).hexdigest()
        return identity[:12]

    def _unusable(self, problem: str) -> ScenebaseError:
        return ScenebaseError(
            f"{self.name} cannot be used: {problem}. Name a model of type {self._kind}."
        )


def _probe() -> bytes:
    from scenebase.pretrained.builder import NetworkBuilder

    network = NetworkBuilder(None, {}, None)
    x = network.input("x", np.uint8, [4, 64])
    return network.finish(network.op("MatMulInteger", x, np.full((64, 16), 127, np.int8)))
