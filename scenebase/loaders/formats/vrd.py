"""Visual Relationship Detection: annotations, with `objects.json` and `predicates.json`."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import label_at
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.jsonstream import json_members, json_whole, whole_number_decoder
from scenebase.loaders.keys import document_key
from scenebase.schema import Document, Edge, Graph, InputError, LinkedBox, Node, Record

LABEL_LISTS = ("objects.json", "predicates.json")


class _Object(Struct, gc=False, frozen=True):
    category: int
    bbox: tuple[int, int, int, int]


class _Relationship(Struct, gc=False):
    predicate: int
    subject: _Object
    object: _Object


_decode = whole_number_decoder(list[_Relationship])


def _recognise(head: Head) -> bool:
    if head.opening == '["':
        return head.file.name in LABEL_LISTS
    return head.opening == '{"' and head.has("predicate", "subject", "category", "bbox")


def label_lists(file: InputFile, context: LoadContext) -> list[list[str]] | None:
    """The names of objects and of predicates, from beside a file or elsewhere in the load."""
    lists = []
    for name in LABEL_LISTS:
        given = (each for each in context.files.get("vrd", ()) if each.name == name)
        if not (found := context.companion(file, name) or next(given, None)):
            return None
        try:
            lists.append(msgspec.json.decode(json_whole(found), type=list[str]))
        except ValueError as error:
            problem = f"it is not a list of names: {error}"
            raise InputError(found, None, problem, "Download it again.") from error
    return lists


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    if file.name in LABEL_LISTS:
        if (
            all(each.name in LABEL_LISTS for each in context.files["vrd"])
            and file.path not in context.used
        ):
            raise BadRecord("it only names labels", "Load it with the annotations that use them.")
        return
    if not (labels := label_lists(file, context)):
        raise BadRecord("its labels are numbers", f"Put {' and '.join(LABEL_LISTS)} beside it.")
    categories, predicates = labels
    dataset, split = context.dataset("vrd", file), context.split(file)
    for place, name, raw in json_members(file):
        with context.guard(file, place):
            # Objects have no ids, so one category in one box is one object.
            positions: dict[_Object, int] = {}
            edges = [
                Edge(
                    positions.setdefault(each.subject, len(positions)),
                    label_at(predicates, each.predicate),
                    positions.setdefault(each.object, len(positions)),
                )
                for each in _decode(raw)
            ]
            graph = Graph([_node(each, categories) for each in positions], edges, source=dataset)
            context.count("graphs without objects", not edges)
            key = document_key("vrd", PurePosixPath(name).stem)
            yield Document(key, {dataset: split}, graphs=[graph], fields={"file_name": name})


def _node(each: _Object, categories: list[str]) -> Node:
    top, bottom, left, right = each.bbox
    box = LinkedBox(left, top, right - left, bottom - top)
    return Node([label_at(categories, each.category)], boxes=[box])


FORMAT = Format("vrd", _recognise, each_file(_read))
