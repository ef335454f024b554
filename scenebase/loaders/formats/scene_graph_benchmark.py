"""Scene-Graph-Benchmark's `custom_prediction.json` with its `custom_data_info.json`."""

from collections.abc import Iterator
from heapq import nlargest
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import Corners, box_between, detected, label_at, picture_key
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head
from scenebase.loaders.jsonstream import json_members, json_records, json_whole
from scenebase.loaders.photos import is_there, picture_named
from scenebase.loaders.ranking import MOST_TRIPLETS, Ranking, attach_ranking
from scenebase.schema import Edge, InputError, Node, Picture, Record

DEFAULT_THRESHOLD = 0.1
INFO = "custom_data_info.json"
_SHORT_SIDE, _LONG_SIDE = 600, 1000


class Info(Struct):
    ind_to_classes: list[str]
    ind_to_predicates: list[str]
    idx_to_files: list[str] = []


class _Prediction(Struct, gc=False):
    bbox: list[Corners]
    bbox_labels: list[int]
    bbox_scores: list[float]
    rel_pairs: list[tuple[int, int]]
    rel_labels: list[int]
    rel_scores: list[float]
    rel_all_scores: list[msgspec.Raw] = []


class _Size(Struct, gc=False):
    image_id: int | str | None = None
    id: int | None = None
    width: int | None = None
    height: int | None = None


_decode = msgspec.json.Decoder(_Prediction, strict=False).decode
_decode_scores = msgspec.json.Decoder(list[float], strict=False).decode


def _is_info(head: Head) -> bool:
    return bool(head.keys & {"idx_to_files", "ind_to_classes"})


def _recognise(head: Head) -> bool:
    return _is_info(head) or head.starts_like(r'\{\s*"\d+"\s*:\s*\{\s*"(bbox|rel_)\w*"')


def read_info(file: InputFile) -> Info:
    try:
        return msgspec.json.decode(json_whole(file), type=Info)
    except ValueError as error:
        raise InputError(file, None, str(error), "Run the detector again.") from error


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Record]:
    infos = [file for file in files if _is_info(Head(file))]
    predictions = [file for file in files if file not in infos]
    if not predictions:
        with context.guard(infos[0]):
            if found := context.companion(infos[0], "custom_prediction.json"):
                predictions = [found]
            elif infos[0].path not in context.used:
                raise BadRecord("it holds no predictions", "Load custom_prediction.json with it.")
    for file in predictions:
        with context.guard(file):
            if not (
                info := context.companion(file, INFO) or (infos[0] if len(infos) == 1 else None)
            ):
                raise BadRecord("its images and labels are numbers", f"Put {INFO} beside it.")
            yield from _read_predictions(file, read_info(info), context)


def _read_predictions(file: InputFile, info: Info, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset(root_name(file.root), file)
    threshold = (
        DEFAULT_THRESHOLD if context.options.threshold is None else context.options.threshold
    )
    pictures = _Pictures(file, context)
    for place, index, raw in json_members(file):
        with context.guard(file, place):
            if not index.isdecimal() or len(index) > 9 or int(index) >= len(info.idx_to_files):
                raise BadRecord(f"{INFO} lists no such image", "Use the two files of one run.")
            path = info.idx_to_files[int(index)]
            key = picture_key(path, dataset)
            picture = pictures.find(path, key.partition(":")[2])
            prediction = _decode(raw)
            nodes, edges = _graph(prediction, info, picture)
            document = detected(key, nodes, edges, dataset, threshold, context)
            attach_ranking(document.graphs[0], _ranking(prediction, nodes, edges, info))
            document.pictures.append(picture)
            yield document


def _graph(prediction: _Prediction, info: Info, picture: Picture) -> tuple[list[Node], list[Edge]]:
    objects = (prediction.bbox, prediction.bbox_labels, prediction.bbox_scores)
    relations = (prediction.rel_pairs, prediction.rel_labels, prediction.rel_scores)
    if len({len(each) for each in objects}) > 1 or len({len(each) for each in relations}) > 1:
        raise BadRecord("its lists of boxes or pairs, labels and scores differ in length")
    across, down = _scales(picture.width or 1, picture.height or 1)
    nodes = [
        Node(
            [label_at(info.ind_to_classes, label)],
            boxes=[box_between((x1 * across, y1 * down, x2 * across, y2 * down))],
            score=score,
        )
        for (x1, y1, x2, y2), label, score in zip(*objects, strict=True)
    ]
    edges = [
        Edge(subject, label_at(info.ind_to_predicates, label), target, score=score)
        for (subject, target), label, score in zip(*relations, strict=True)
    ]
    return nodes, edges


def _ranking(prediction: _Prediction, nodes: list[Node], edges: list[Edge], info: Info) -> Ranking:
    """By the product of a triplet's three scores, as the benchmark itself ranks them."""
    every_score, of_box = prediction.rel_all_scores, prediction.bbox_scores
    if len(every_score) not in (0, len(edges)):
        raise BadRecord("its lists of pairs and of rel_all_scores differ in length")
    of_pair = [of_box[subject] * of_box[target] for subject, target in prediction.rel_pairs]
    best = nlargest(
        MOST_TRIPLETS, range(len(edges)), key=lambda at: of_pair[at] * prediction.rel_scores[at]
    )
    constrained = [(edges[at].subject, edges[at].label, edges[at].object) for at in best]
    # No predicate of another pair can outrank the best predicates of these. 0 is the background.
    scored = [
        (of_pair[at] * score, edges[at], predicate)
        for at in (best if every_score else ())
        for predicate, score in enumerate(_decode_scores(every_score[at])[1:], 1)
    ]
    unconstrained = [
        (edge.subject, label_at(info.ind_to_predicates, predicate), edge.object)
        for _, edge, predicate in nlargest(MOST_TRIPLETS, scored, key=lambda each: each[0])
    ]
    objects = [(n.names[0], b.x, b.y, b.width, b.height) for n in nodes for b in n.boxes]
    return Ranking(objects, constrained, unconstrained or constrained)


def _scales(width: int, height: int) -> tuple[float, float]:
    """From the resized image that the detector saw back to the original, across and down."""
    short, long = sorted((width, height))
    new_short = max(1, min(_SHORT_SIDE, round(_LONG_SIDE * short / long)))
    new_long = int(new_short * long / short)
    if width < height:
        return width / new_short, height / new_long
    return width / new_long, height / new_short


class _Pictures:
    """Neither file has an image's size, so it comes from the store, image data or the picture."""

    def __init__(self, file: InputFile, context: LoadContext) -> None:
        self.file = file
        self.context = context
        self.by_name = {each.name: each.path for each in context.files.get("pictures", ())}
        self.sizes: dict[str, tuple[int, int]] = {}
        given = [
            each for each in context.files.get("visual-genome", ()) if "image_data" in each.name
        ]
        for image_data in set(filter(None, [*given, context.companion(file, "image_data.json")])):
            for _, raw in json_records(image_data):
                size = msgspec.json.decode(raw, type=_Size)
                if size.width and size.height:
                    self.sizes[str(size.image_id or size.id)] = size.width, size.height

    def find(self, path: str, image_id: str) -> Picture:
        stored = self.context.options.picture_size
        if size := (stored and stored(image_id)) or self.sizes.get(image_id):
            return Picture(width=size[0], height=size[1])
        name = PurePosixPath(path.replace("\\", "/")).name
        for candidate in (self.by_name.get(name), path, name):
            if candidate and is_there(candidate, self.file, self.context):
                picture = picture_named(candidate, self.file, self.context)
                if picture and picture.width:
                    return picture
        raise BadRecord(
            f"the size of {name} is unknown, so its boxes cannot be scaled back",
            "Load the pictures or their image_data.json into the dataset first, or with this file.",
        )


FORMAT = Format("scene-graph-benchmark", _recognise, _read)
