"""Text to graphs, on ONNX Runtime."""

from functools import lru_cache
from pathlib import Path
from threading import RLock

from scenebase.parsers.base import Parser
from scenebase.parsers.registry import SPECS, resolve, spec_of
from scenebase.schema import NotFound, ScenebaseError

PARSERS = tuple(SPECS)
SHIPPED_MODELS = Path(__file__).parent / "models"

_loading = RLock()

__all__ = ["PARSERS", "SHIPPED_MODELS", "Parser", "load_parser", "spec_of"]


def load_parser(
    name: str = "scene", model: Path | str | None = None, conventions: str | None = None
) -> Parser:
    """A parser with its shipped model, or with a folder that `train` wrote.

    `conventions` names the corpus whose way of writing graphs the scene parser follows.
    """
    with _loading:
        parser = _find(name, None if model is None else Path(model).resolve())
        return parser.following(conventions) if conventions else parser


def _find(name: str, model: Path | None) -> Parser:
    from scenebase.parsers.folder import ModelFolder

    spec = spec_of(name)
    if spec.pretrained and not (model and spec.parser):
        return _load_pretrained(name, model)
    if model is None and not spec.shipped:
        raise NotFound(
            f"No {name} model ships with scenebase. Make one with `scenebase train --parser {name}`"
            " and name its folder with --model."
        )
    folder = ModelFolder(model or SHIPPED_MODELS / name)
    if (owner := folder.parser()) != name:
        raise ScenebaseError(f"{folder.path} is a model for {owner}. Add --parser {owner}.")
    return _load(name, folder.path, folder.weights.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _load(name: str, path: Path, written: int) -> Parser:
    """`written` is in the key so that a folder trained again is read again."""
    from scenebase.parsers.folder import ModelFolder

    parser: Parser = resolve(SPECS[name].parser)(ModelFolder(path))
    return parser


@lru_cache(maxsize=2)
def _load_pretrained(name: str, model: Path | None) -> Parser:
    parser: Parser = resolve(SPECS[name].pretrained)(model)
    return parser
