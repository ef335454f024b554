"""LabelMe's JSON: a file for each picture. A shape is stored as the box around it."""

import math
from collections.abc import Iterator

import msgspec

from scenebase.loaders.context import LoadContext
from scenebase.loaders.detected import box_around
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part, each_file
from scenebase.loaders.jsonstream import json_whole
from scenebase.loaders.photo_keys import labelled_picture
from scenebase.schema import Attribute, Node, Picture


class _Shape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    flags: dict[str, bool] | None = None


class _Labels(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str = ""
    image_width: int | None = None
    image_height: int | None = None


def _recognise(head: Head) -> bool:
    return head.has("shapes", "imagePath") or head.has("shapes", "points", "shape_type")


def _read(file: InputFile, context: LoadContext) -> Iterator[Part]:
    labels = msgspec.json.decode(json_whole(file), type=_Labels)
    stated = Picture(width=labels.image_width, height=labels.image_height)
    part, graph = labelled_picture(labels.image_path, stated, file, context)
    graph.nodes = list(map(_node, labels.shapes))
    yield part


def _node(shape: _Shape) -> Node:
    points = shape.points
    if shape.shape_type == "circle" and len(points) == 2:
        (x, y), radius = points[0], math.dist(*points)
        points = [(x - radius, y - radius), (x + radius, y + radius)]
    return Node(
        [shape.label],
        boxes=[box_around([x for x, _ in points], [y for _, y in points])] if points else [],
        attributes=[Attribute(name) for name, holds in (shape.flags or {}).items() if holds],
    )


FORMAT = Format("labelme", _recognise, each_file(_read))
