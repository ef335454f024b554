"""COCO's captions and objects, and other collections in that layout."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, Part, Records
from scenebase.loaders.formats.visual_genome import PARAGRAPHS, paragraph_text
from scenebase.loaders.jsonstream import json_stream, whole_number_decoder
from scenebase.loaders.keys import corpus_key, document_key
from scenebase.loaders.named_pictures import PictureIds
from scenebase.loaders.photos import absent_picture, examined, locate, on_disk
from scenebase.loaders.split_names import own_split
from scenebase.schema import Attribute, Document, Graph, LinkedBox, Node, Picture, Text
from scenebase.schema.document import content_id

Id = int | str

# These files describe the images of `instances_*.json` again, in other terms.
_VARIANT = re.compile(r"(person_keypoints|panoptic|stuff)_")


class _Image(Struct, gc=False):
    id: Id
    file_name: str = ""
    url: str | None = None
    coco_url: str | None = None
    width: int | None = None
    height: int | None = None


class _Object(Struct, gc=False):
    id: Id | None = None
    category_id: Id | None = None
    bbox: list[int | float] | None = None
    iscrowd: bool | None = None
    score: float | None = None
    attributes: object = None


class _Annotation(_Object, gc=False, kw_only=True):
    image_id: Id
    caption: str | None = None
    segments_info: list[_Object] | None = None


class _Category(Struct, gc=False):
    id: Id
    name: str


_DECODERS: dict[str, Callable[[bytes], Any]] = {
    key: whole_number_decoder(kind, strict=False)
    for key, kind in {"images": _Image, "annotations": _Annotation, "categories": _Category}.items()
}


@dataclass
class _Contents:
    images: dict[str, _Image] = field(default_factory=dict)
    annotations: dict[str, list[_Annotation]] = field(default_factory=lambda: defaultdict(list))
    names: dict[str, str] = field(default_factory=dict)


def _recognise(head: Head) -> bool:
    return head.opening == '{"' and (
        head.has("images", "file_name")
        or head.has("images", "coco_url")
        or head.has("annotations", "image_id", "caption")
        or head.has("annotations", "image_id", "category_id")
        or head.has("categories", "supercategory")
    )


def _read(files: list[InputFile], context: LoadContext) -> Records:
    homes: dict[InputFile, str | None] = {}
    for file in files:
        with context.guard(file):
            homes[file] = _corpus_of(_first_image(file), file, context)
    ids = PictureIds(files)
    # Each file numbers its images for itself, so two files' numbers may clash.
    private = [file for file, home in homes.items() if not home]
    for file in private if len(private) > 1 else ():
        with context.guard(file):
            dataset = context.dataset(root_name(file.root), file)
            for image in _images(file):
                ids.add(dataset, str(image.id), _path_of(image, file, context))
    of_coco = {file.folder for file, home in homes.items() if home == "coco"}
    for file, home in homes.items():
        with context.guard(file):
            first = _first_image(file)
            numbered = first and PurePosixPath(first.file_name).stem == str(first.id)
            home = home or ("coco" if numbered and file.folder in of_coco else None)
            yield from _read_file(file, home, ids, context)


def _images(file: InputFile) -> Iterator[_Image]:
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            for raw in stream.elements() if stream.peek() == b"[" else [stream.value()]:
                if key == "images":
                    try:
                        yield _DECODERS[key](raw)
                    except msgspec.DecodeError:
                        continue  # Reading the file in earnest reports it.


def _first_image(file: InputFile) -> _Image | None:
    return next(_images(file), None)


def _corpus_of(image: _Image | None, file: InputFile, context: LoadContext) -> str | None:
    """The collection that the file's ids belong to, or None if they are its own."""
    if not image or not (image.file_name or image.coco_url or image.url):
        return "coco"
    address = f"{image.coco_url or image.url}"
    if key := corpus_key(address) or corpus_key(image.file_name):
        return key.partition(":")[0] if key.partition(":")[2] == str(image.id) else None
    official = PurePosixPath(image.file_name).name == f"{image.id:0>12}.jpg"
    return (
        "coco" if official or re.search(r"//(\w+\.)?(mscoco|cocodataset)\.org", address) else None
    )


def _path_of(image: _Image, file: InputFile, context: LoadContext) -> str:
    found = locate(image.file_name, file, context, own_split(file))
    return found.path if found else file.beside(image.file_name)


def _read_file(file: InputFile, home: str | None, ids: PictureIds, context: LoadContext) -> Records:
    variant = found[1] if (found := _VARIANT.match(file.name)) else ""
    if variant and file.beside(file.name.replace(variant, "instances", 1)) in context.by_path:
        context.count("files that describe the same images as instances_*.json, left out")
        return
    contents = _contents(file, context)
    before = context.options.loaded_before.get("coco", ())
    in_coco = home or str(Path(file.root).resolve()) in before
    default = PARAGRAPHS if home == "vg" else "coco" if in_coco else root_name(file.root)
    dataset = context.dataset(default, file)
    split = context.split(file) if home else context.options.split or own_split(file)
    strays = contents.annotations.keys() - contents.images.keys()
    context.count("annotated images without an image record", len(strays))
    everything = [each for listed in contents.annotations.values() for each in listed]
    has_objects = any(each.caption is None for each in everything)
    for image_id in contents.images | contents.annotations:
        with context.guard(file, f"image {image_id}"):
            image = contents.images.get(image_id) or _Image(image_id)
            document = Document("", {dataset: split})
            if home:
                document.key = document_key(home, image_id)
                part = Part(document, file)
                _add_corpus_picture(document, image, file, context)
            else:
                own = ids.of(image_id, _path_of(image, file, context), file)
                document.key = document_key(dataset, own if image.file_name else image_id)
                part = Part(document, file, by_picture=ids.clash)
                part.former_keys = document_key(dataset, image_id), f"coco:{image_id}"
                _add_own_picture(document, image, file, context)
            annotations = contents.annotations.get(image_id, [])
            document.texts = list(_captions(annotations, dataset, home))
            if has_objects:
                nodes = list(_objects(annotations, contents.names))
                document.graphs = [Graph(nodes, source=dataset, id=variant)]
            yield part


def _add_corpus_picture(
    document: Document, image: _Image, file: InputFile, context: LoadContext
) -> None:
    picture = Picture(url=image.coco_url or image.url, width=image.width, height=image.height)
    names = (PurePosixPath(image.file_name).name, f"{image.id:0>12}.jpg")
    if found := next(filter(None, (context.finder.find(name, file) for name in names)), None):
        picture.path = on_disk(found, context)
        context.named[found.path] = next(iter(document.datasets)), document.key
    document.pictures = [picture] if picture != Picture() else []


def _add_own_picture(
    document: Document, image: _Image, file: InputFile, context: LoadContext
) -> None:
    picture = None
    if found := locate(image.file_name, file, context, own_split(file)):
        context.named[found.path] = next(iter(document.datasets)), document.key
        picture, _ = examined(found, context)
    elif image.file_name:
        picture = absent_picture(image.file_name, file, context)
    picture = picture or Picture()
    picture.url = picture.url or image.coco_url or image.url or None
    if image.width and image.height:
        picture.width, picture.height = image.width, image.height
    document.pictures = [picture] if picture != Picture() else []


def _captions(annotations: list[_Annotation], dataset: str, home: str | None) -> Iterator[Text]:
    for each in annotations:
        if each.caption is None:
            continue
        if home == "vg":
            yield paragraph_text(each.caption, dataset)
        else:
            identifier = content_id(each.caption) if each.id is None else str(each.id)
            yield Text(each.caption, identifier, dataset)


def _objects(annotations: list[_Annotation], names: dict[str, str]) -> Iterator[Node]:
    for annotation in annotations:
        for each in annotation.segments_info or [annotation] * (annotation.segments_info is None):
            if each.category_id is not None:
                yield _node(each, names)
            elif annotation.caption is None:
                raise BadRecord("an annotation has neither a caption nor a category_id")


def _node(each: _Object, names: dict[str, str]) -> Node:
    if (name := names.get(str(each.category_id))) is None:
        raise BadRecord(f"the category {each.category_id} is not among the {len(names)} categories")
    if each.bbox and len(each.bbox) != 4:
        raise BadRecord(f"the box {each.bbox[:8]} is not x, y, width, height")
    node = Node([name], each.id, score=each.score)
    if each.bbox:
        x, y, width, height = each.bbox
        node.boxes = [LinkedBox(x, y, width, height)]
    if each.iscrowd:
        node.extra["crowd"] = True
    if isinstance(each.attributes, dict):
        # CVAT writes a ticked box as true, and a choice as its value.
        said = (key if value is True else value for key, value in each.attributes.items())
        node.attributes = [Attribute(word) for word in said if word and isinstance(word, str)]
    return node


def _contents(file: InputFile, context: LoadContext) -> _Contents:
    """Annotations come in no order, so they are gathered by image first."""
    contents = _Contents()
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            if key not in _DECODERS:
                stream.value()
                continue
            for raw in stream.elements("category" if key == "categories" else key[:-1]):
                with context.guard(file, stream.place):
                    match _DECODERS[key](raw):
                        case _Annotation() as annotation:
                            contents.annotations[str(annotation.image_id)].append(annotation)
                        case _Category() as category:
                            contents.names[str(category.id)] = category.name
                        case image:
                            earlier = contents.images.setdefault(str(image.id), image)
                            if earlier.file_name != image.file_name:
                                problem = f"{earlier.file_name!r} has the id {image.id} too"
                                raise BadRecord(problem, "Give each image an id of its own.")
    return contents


FORMAT = Format("coco", _recognise, _read)
CAPTIONS = Format("coco-captions", read=_read)
