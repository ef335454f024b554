"""Text to graphs, on ONNX Runtime."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path
from threading import RLock

from scenebase.parsers.base import Parser
from scenebase.schema import NotFound, ScenebaseError

_CLASSES = {
    "scene": ("scene.parser", "SceneParser"),
    "multiset": ("multiset", "MultisetParser"),
    "seq2graph": ("seq2graph", "Seq2GraphParser"),
    "attachment": ("attachment.parser", "AttachmentParser"),
    "flow": ("flow.parser", "FlowParser"),
    "grounding": ("grounding.parsers", "SymbolGrounder"),
    "linking": ("grounding.parsers", "BoxLinker"),
    "events": ("grounding.parsers", "EventReader"),
}
PARSERS = tuple(_CLASSES)
SHIPPED_MODELS = Path(__file__).parent / "models"

_loading = RLock()

__all__ = ["PARSERS", "SHIPPED_MODELS", "Parser", "check_name", "load_parser"]


def check_name(name: str) -> None:
    if name not in PARSERS:
        raise NotFound(f"There is no parser {name!r}. Choose from {', '.join(PARSERS)}.")


def load_parser(name: str = "scene", model: Path | str | None = None) -> Parser:
    """A parser with its shipped model, or with a folder that `train` wrote."""
    from scenebase.parsers.folder import ModelFolder

    check_name(name)
    if model is None and not (SHIPPED_MODELS / name).is_dir():
        raise NotFound(
            f"No {name} model ships with scenebase. Make one with `scenebase train --parser {name}`"
            " and name its folder with --model."
        )
    folder = ModelFolder(SHIPPED_MODELS / name if model is None else Path(model).resolve())
    if (owner := folder.parser()) != name:
        raise ScenebaseError(f"{folder.path} is a model for {owner}. Add --parser {owner}.")
    with _loading:
        return _load(name, folder.path, folder.weights.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _load(name: str, path: Path, written: int) -> Parser:
    """`written` is in the key so that a folder trained again is read again."""
    from scenebase.parsers.folder import ModelFolder

    module, class_name = _CLASSES[name]
    parser: Parser = getattr(import_module(f"{__name__}.{module}"), class_name)(ModelFolder(path))
    return parser
