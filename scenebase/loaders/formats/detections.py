"""Detector output as plain JSON Lines: an image's objects and ranked relations on each line."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import Corners, box_between, detected, picture_key
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.keys import document_key
from scenebase.loaders.photos import picture_named
from scenebase.schema import Attribute, Edge, Node, Record


class _Object(Struct, gc=False, forbid_unknown_fields=True):
    label: str
    box: Corners | None = None
    score: float | None = None
    attributes: list[str] = []


class _Relation(Struct, gc=False, forbid_unknown_fields=True):
    subject: int
    predicate: str
    object: int
    score: float | None = None


class _Image(Struct, gc=False, forbid_unknown_fields=True):
    objects: list[_Object]
    relations: list[_Relation] = []
    id: str | int | None = None
    image: str | None = None


_decode = msgspec.json.Decoder(_Image, strict=False).decode


def _recognise(head: Head) -> bool:
    return head.has("objects", "label") and not head.keys & {
        "names",
        "database",
        "bbox",
        "file_name",
    }


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset(root_name(file.root), file)
    seen: set[str] = set()
    for place, raw in json_records(file):
        with context.guard(file, place):
            image = _decode(raw)
            if image.id is None:
                key = picture_key(image.image or "", dataset)
            else:
                key = document_key(dataset, str(image.id))
            if key in seen:
                raise BadRecord("an earlier line has this id", "Give each image one line.")
            seen.add(key)
            nodes = [
                Node(
                    [each.label],
                    boxes=[box_between(each.box)] if each.box else [],
                    attributes=list(map(Attribute, each.attributes)),
                    score=each.score,
                )
                for each in image.objects
            ]
            edges = [
                Edge(each.subject, each.predicate, each.object, score=each.score)
                for each in image.relations
            ]
            document = detected(key, nodes, edges, dataset, context.options.threshold, context)
            if image.image and (picture := picture_named(image.image, file, context)):
                document.pictures.append(picture)
            yield document


FORMAT = Format("detections", _recognise, each_file(_read))
