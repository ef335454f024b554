"""The forms in which users hand over a graph."""

from typing import Any

import msgspec

from scenebase.schema import Graph, ScenebaseError
from scenebase.schema.notation import parse_graph


def as_graph(value: Any) -> Graph:
    """A checked copy of a `Graph`, or the graph of a NetworkX graph or of FACTUAL's notation."""
    if isinstance(value, str):
        return parse_graph(value)
    if hasattr(value, "is_multigraph"):
        from scenebase.loaders.networkx import from_networkx

        value = from_networkx(value)
    if not isinstance(value, Graph):
        raise ScenebaseError(
            f"Expected a graph, not {type(value).__name__}. Give a scenebase.Graph, a NetworkX "
            "graph or a string such as '( man , ride , bike )'."
        )
    # Constructors check no types, and what is stored must be readable again.
    try:
        return msgspec.json.decode(msgspec.json.encode(value, enc_hook=_plain), type=Graph)
    except (msgspec.ValidationError, TypeError, UnicodeEncodeError) as error:
        raise ScenebaseError(f"The graph is not valid: {error}.") from error


def _plain(value: Any) -> Any:
    """Models' outputs are often NumPy or torch numbers."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{type(value).__name__} is not a JSON value")
    return value.tolist()
