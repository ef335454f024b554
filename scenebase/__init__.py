"""A graph store for scene graphs and flow graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Each name is imported on first use, so that the command line starts at once.
_HOMES = {
    "library.api": ["Library", "open"],
    "library.attachments.api": ["attach"],
    "library.parsing": ["parse"],
    "library.scoring.api": ["check_caption", "score", "score_captions"],
    "library.scoring.spice": ["Spice"],
    "loaders.networkx": ["from_networkx", "to_networkx"],
    "schema.notation": ["format_graph", "parse_graph"],
    "loaders.tensors": ["Vocabulary", "to_arrays", "to_tensors"],
    "schema.fields": ["Range"],
    "schema": [
        *("Attribute", "Box", "Document", "Edge", "Graph", "LinkedBox", "Node", "Picture"),
        *("Span", "Text", "Conflict", "InputError", "NotFound", "ScenebaseError"),
    ],
}
__all__ = [name for names in _HOMES.values() for name in names]

if TYPE_CHECKING:
    from scenebase.library.api import Library as Library
    from scenebase.library.api import open as open
    from scenebase.library.attachments.api import attach as attach
    from scenebase.library.parsing import parse as parse
    from scenebase.library.scoring.api import check_caption as check_caption
    from scenebase.library.scoring.api import score as score
    from scenebase.library.scoring.api import score_captions as score_captions
    from scenebase.library.scoring.spice import Spice as Spice
    from scenebase.loaders.networkx import from_networkx as from_networkx
    from scenebase.loaders.networkx import to_networkx as to_networkx
    from scenebase.loaders.tensors import Vocabulary as Vocabulary
    from scenebase.loaders.tensors import to_arrays as to_arrays
    from scenebase.loaders.tensors import to_tensors as to_tensors
    from scenebase.schema import *  # noqa: F403
    from scenebase.schema.fields import Range as Range
    from scenebase.schema.notation import format_graph as format_graph
    from scenebase.schema.notation import parse_graph as parse_graph


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"scenebase.{home}"), name)
    raise AttributeError(f"module 'scenebase' has no attribute {name!r}")
