"""sgbench's predictions, and the ground truth in OpenPSG's layout that names their labels."""

from collections import deque
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import Corners, box_between, detected, label_at
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.formats.scene_graph_benchmark import INFO, read_info
from scenebase.loaders.formats.vrd import label_lists
from scenebase.loaders.jsonstream import json_stream
from scenebase.loaders.keys import document_key
from scenebase.schema import Edge, InputError, Lookup, Node, Picture, Record

Triplet = tuple[int, int, int]
Labels = list[list[str]]
"""The names of objects, then those of predicates."""

_LABEL_KEYS = ("thing_classes", "stuff_classes", "predicate_classes")


class _Instance(Struct, gc=False):
    bbox: Corners
    category: int | None = None
    category_id: int | None = None


class _Prediction(Struct, gc=False):
    id: str | int
    triplets: list[Triplet]
    bboxes: list[Corners] = []
    categories: list[int] = []
    annotation: list[_Instance] = []
    """Where the released package has boxes and categories."""
    ng_triplets: list[Triplet] | None = None


class _Truth(Struct, gc=False):
    image_id: str | int
    annotations: list[_Instance]
    relations: list[Triplet]
    width: int | None = None
    height: int | None = None


def _recognise(head: Head) -> bool:
    return head.has("images", "id") and bool(head.keys & {"triplets", "bboxes", "annotation"})


def _recognise_gold(head: Head) -> bool:
    return head.opening == '{"' and (
        bool(head.keys & {*_LABEL_KEYS, "test_image_ids"})
        or head.has("data", "relations", "category_id")
    )


def _elements(file: InputFile, wanted: str) -> Iterator[tuple[str, bytes]]:
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            if key == wanted:
                yield from ((stream.place, raw) for raw in stream.elements("image"))
            elif stream.value() != b"1" and key == "version" and wanted == "images":
                raise BadRecord("only version 1 of this format is known", "Write that version.")


def _lists(file: InputFile) -> dict[str, list[str]]:
    """The small lists of a ground truth, which may stand after all of its images."""
    lists: dict[str, list[str]] = {}
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            if stream.peek() != b"[":
                stream.value()
            elif key in (*_LABEL_KEYS, "test_image_ids"):
                try:
                    lists[key] = list(map(str, msgspec.json.decode(stream.value())))
                except ValueError as error:
                    raise InputError(file, stream.place, str(error), "Correct it.") from error
            else:
                deque(stream.elements(), maxlen=0)
    return lists


def _labels_in(lists: dict[str, list[str]]) -> Labels:
    things, stuff, predicates = (lists.get(key, []) for key in _LABEL_KEYS)
    return [things + stuff, predicates]


def _find_labels(file: InputFile, context: LoadContext) -> Labels:
    if gold := context.files.get(GOLD.name):
        return _labels_in(_lists(gold[0]))
    if context.options.labels:
        return [context.options.labels["objects"], context.options.labels["predicates"]]
    if info := context.companion(file, INFO):
        names = read_info(info)
        return [names.ind_to_classes, names.ind_to_predicates]
    if lists := label_lists(file, context):
        return lists
    raise BadRecord(
        "its labels are numbers, and nothing names them",
        "Load the ground truth with it, or put objects.json and predicates.json beside it.",
    )


def _graph(
    instances: list[_Instance], triplets: list[Triplet], labels: Labels
) -> tuple[list[Node], list[Edge]]:
    nodes = []
    for each in instances:
        if (category := each.category_id if each.category is None else each.category) is None:
            raise BadRecord("a box has no category")
        nodes.append(Node([label_at(labels[0], category)], boxes=[box_between(each.bbox)]))
    edges = [
        Edge(subject, label_at(labels[1], label), target) for subject, target, label in triplets
    ]
    return nodes, edges


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    labels = _find_labels(file, context)
    dataset = context.dataset(root_name(file.root), file)
    for place, raw in _elements(file, "images"):
        with context.guard(file, place):
            image = msgspec.json.decode(raw, type=_Prediction, strict=False)
            if len(image.bboxes) != len(image.categories):
                raise BadRecord("bboxes and categories differ in length")
            instances = image.annotation or list(map(_Instance, image.bboxes, image.categories))
            nodes, edges = _graph(instances, image.triplets, labels)
            context.count("ng_triplets, left out", len(image.ng_triplets or ()))
            yield detected(
                document_key(dataset, str(image.id)), nodes, edges, dataset, None, context
            )


def _read_gold(file: InputFile, context: LoadContext) -> Iterator[Record]:
    if FORMAT.name in context.files and context.options.dataset:
        # Under one name, the truth would be mixed into the predictions.
        context.count("ground truth files, used only for the names of labels")
        return
    lists = _lists(file)
    labels, tested = _labels_in(lists), set(lists.get("test_image_ids", ()))
    dataset = context.dataset("openpsg", file)
    yield Lookup(dataset, "labels", {"objects": labels[0], "predicates": labels[1]})
    for place, raw in _elements(file, "data"):
        with context.guard(file, place):
            image = msgspec.json.decode(raw, type=_Truth)
            nodes, edges = _graph(image.annotations, image.relations, labels)
            key = document_key(dataset, str(image.image_id))
            document = detected(key, nodes, edges, dataset, None, context)
            split = "test" if str(image.image_id) in tested else "train"
            document.datasets[dataset] = context.options.split or split
            document.pictures.append(Picture(width=image.width, height=image.height))
            yield document


FORMAT = Format("sgbench", _recognise, each_file(_read))
GOLD = Format("openpsg", _recognise_gold, each_file(_read_gold))
