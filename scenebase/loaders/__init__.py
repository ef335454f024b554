"""Readers and writers of files. Nothing here knows a store."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scenebase.loaders.options import LoadReport, ReadOptions

if TYPE_CHECKING:
    from scenebase.loaders.reading import read, read_parts
    from scenebase.loaders.registry import FORMATS
    from scenebase.loaders.writing import write

__all__ = ["FORMATS", "LoadReport", "ReadOptions", "read", "read_parts", "write"]

_HOMES = {"FORMATS": "registry", "read": "reading", "read_parts": "reading", "write": "writing"}


def __getattr__(name: str) -> Any:
    """The formats are imported on first use, which spares commands that only need the notation."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
