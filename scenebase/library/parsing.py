"""Parsing without a store."""

from collections.abc import Sequence
from pathlib import Path
from typing import overload

from scenebase.schema import Graph


@overload
def parse(  # type: ignore[overload-overlap]
    text: str, *, parser: str = ..., model: str | Path | None = ..., conventions: str | None = ...
) -> Graph: ...
@overload
def parse(
    text: Sequence[str],
    *,
    parser: str = ...,
    model: str | Path | None = ...,
    conventions: str | None = ...,
) -> list[Graph]: ...
def parse(
    text: str | Sequence[str],
    *,
    parser: str = "scene",
    model: str | Path | None = None,
    conventions: str | None = None,
) -> Graph | list[Graph]:
    """The graph of a text, or a graph for each of several texts.

    `conventions="factual"` or `"discosg"` writes scene graphs as that corpus does.
    One text that is not English is refused. In a list, it gets an empty graph whose
    `extra["unread"]` says why.
    """
    from scenebase.parsers import load_parser

    loaded = load_parser(parser, model or None, conventions)
    return loaded.parse_one(text) if isinstance(text, str) else loaded.parse(list(text))
