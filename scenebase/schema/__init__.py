"""The one model that every other layer exchanges."""

from scenebase.schema.document import Document, Picture
from scenebase.schema.errors import Conflict, InputError, NotFound, NotReady, ScenebaseError
from scenebase.schema.graph import (
    Attribute,
    Box,
    Edge,
    Graph,
    LinkedBox,
    Node,
    Span,
    Text,
    normalise,
    text_ref,
)
from scenebase.schema.source import Lookup, Record, Source

__all__ = [
    "Attribute",
    "Box",
    "Conflict",
    "Document",
    "Edge",
    "Graph",
    "InputError",
    "LinkedBox",
    "Lookup",
    "Node",
    "NotFound",
    "NotReady",
    "Picture",
    "Record",
    "ScenebaseError",
    "Source",
    "Span",
    "Text",
    "normalise",
    "text_ref",
]
