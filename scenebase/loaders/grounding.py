"""A recipe's step photos, their boxes and the links from boxes to nodes, as JSON."""

from typing import Any, Literal, cast

from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.photos import picture_named
from scenebase.schema import Box, Document, Graph, LinkedBox, Picture
from scenebase.schema.graph import BoxState

_STATES: dict[str | None, BoxState] = {"Ac_ing": "doing", "Ac_ed": "done", "Ac_unc": "uncertain"}


class Entry(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A misspelt key is an error, so that nothing is dropped."""


class Photo(Entry):
    step: int
    path: str | None = None
    url: str | None = None
    width: int | None = None
    height: int | None = None


class StepBox(Entry):
    id: str | int
    step: int
    x: int | float
    y: int | float
    width: int | float
    height: int | float
    annotator: str | None = None


class Link(Entry):
    box: str | int
    node: str | int
    event: Literal["Ac_ing", "Ac_ed", "Ac_unc", "doing", "done", "uncertain"] | None = None


class Grounding(Entry, kw_only=True):
    photos: list[Photo] = []
    boxes: list[StepBox] = []
    links: list[Link] = []


def add_grounding(
    document: Document, grounding: Grounding, file: InputFile, context: LoadContext
) -> None:
    """Put the photos on a recipe, and the boxes on its one graph."""
    (graph,) = document.graphs
    for photo in grounding.photos:
        found = (photo.path and picture_named(photo.path, file, context)) or Picture()
        width, height = photo.width or found.width, photo.height or found.height
        document.pictures.append(
            Picture(str(photo.step), found.path, photo.url or found.url, width, height, photo.step)
        )
    boxes = {str(box.id): box for box in grounding.boxes}
    if len(boxes) < len(grounding.boxes):
        raise BadRecord("two boxes have one id")
    steps = {text.step for text in document.texts}
    if stray := [box for box in grounding.boxes if box.step not in steps]:
        raise BadRecord(f"box {stray[0].id!r} is on step {stray[0].step}, which the recipe lacks")
    nodes = {str(node.id): node for node in graph.nodes}
    for link in grounding.links:
        box, node = boxes.get(str(link.box)), nodes.get(str(link.node))
        if not box or not node:
            missing = f"node {link.node!r}" if box else f"box {link.box!r}"
            raise BadRecord(f"a link names {missing}, which the recipe lacks")
        state = _STATES.get(link.event) or cast(BoxState | None, link.event)
        node.boxes.append(LinkedBox(*_box_fields(box), state))
    linked = {str(link.box) for link in grounding.links}
    graph.boxes = [Box(*_box_fields(box)) for id, box in boxes.items() if id not in linked]


def _box_fields(box: StepBox) -> tuple[float, float, float, float, str, str, str | None]:
    return box.x, box.y, box.width, box.height, str(box.id), str(box.step), box.annotator


def grounding_of(document: Document, graph: Graph, node_ids: dict[int, str]) -> Grounding:
    events = {state: event for event, state in _STATES.items()}
    steps = {picture.id: picture.step or 0 for picture in document.pictures}
    boxes: dict[str, StepBox] = {}

    def listed(box: Box) -> str:
        id = box.id or f"box-{len(boxes) + 1}"
        step = int(box.picture) if box.picture.isdecimal() else steps.get(box.picture, 0)
        boxes.setdefault(id, StepBox(id, step, box.x, box.y, box.width, box.height, box.author))
        return id

    links = [
        Link(listed(box), id, cast(Any, events[box.state] if box.state else None))
        for position, id in sorted(node_ids.items())
        for box in graph.nodes[position].boxes
    ]
    for box in graph.boxes:
        listed(box)
    photos = [
        Photo(picture.step or 0, picture.path, picture.url, picture.width, picture.height)
        for picture in document.pictures
    ]
    return Grounding(photos=photos, boxes=list(boxes.values()), links=links)
