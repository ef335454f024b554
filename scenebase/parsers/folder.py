"""A model folder: what `train` writes and `--model` names."""

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec
from tokenizers import Tokenizer

from scenebase.parsers.pieces import Pieces
from scenebase.schema import InputError, NotFound

Labels = TypeVar("Labels")

_REMEDY = "Give a folder that `scenebase train` wrote."


class _Owner(msgspec.Struct):
    parser: str


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.weights = path / "model.onnx"
        self.labels = path / "labels.json"
        self.tokenizer = path / "tokenizer.json"
        self.card = path / "README.md"
        # Serving needs neither of these.
        self.network = path / "network.safetensors"
        self.checkpoint = path / "checkpoint.safetensors"

    def parser(self) -> str:
        """The name of the parser that the model was trained for."""
        for file in (self.labels, self.weights):
            if not file.is_file():
                raise NotFound(f"{self.path} is not a model: it has no {file.name}. {_REMEDY}")
        return self.read_labels(_Owner).parser

    def read_labels(self, shape: type[Labels]) -> Labels:
        try:
            return msgspec.json.decode(self.labels.read_bytes(), type=shape)
        except msgspec.DecodeError as error:
            raise InputError(self.labels, None, str(error), _REMEDY) from error

    def pieces(self) -> Pieces:
        try:
            return Pieces(Tokenizer.from_file(str(self.tokenizer)))
        except Exception as error:  # The library raises a bare Exception.
            raise InputError(self.tokenizer, None, str(error), _REMEDY) from error

    def digest(self) -> str:
        digest = hashlib.sha256(self.labels.read_bytes())
        with self.weights.open("rb") as weights:
            return hashlib.file_digest(weights, lambda: digest).hexdigest()[:12]
