"""Parsing without a store."""

from collections.abc import Sequence
from pathlib import Path
from typing import overload

from scenebase.schema import Graph


@overload
def parse(text: str, *, parser: str = ..., model: str | Path | None = ...) -> Graph: ...  # type: ignore[overload-overlap]
@overload
def parse(
    text: Sequence[str], *, parser: str = ..., model: str | Path | None = ...
) -> list[Graph]: ...
def parse(
    text: str | Sequence[str], *, parser: str = "scene", model: str | Path | None = None
) -> Graph | list[Graph]:
    """The graph of a text, or a graph for each of several texts."""
    from scenebase.parsers import load_parser

    loaded = load_parser(parser, Path(model) if model else None)
    return loaded.parse([text])[0] if isinstance(text, str) else loaded.parse(list(text))
