"""COCO's captions, and the Stanford paragraphs in that layout."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.formats.visual_genome import PARAGRAPHS, paragraph_text
from scenebase.loaders.jsonstream import json_stream
from scenebase.loaders.keys import corpus_key, document_key
from scenebase.schema import Document, Picture, Record, Text
from scenebase.schema.document import content_id


class _Image(Struct, gc=False):
    id: int | str
    file_name: str = ""
    url: str | None = None
    coco_url: str | None = None
    width: int | None = None
    height: int | None = None


class _Caption(Struct, gc=False):
    image_id: int | str
    caption: str
    id: int | str | None = None


def _recognise(head: Head) -> bool:
    return head.has("images", "file_name") or head.has("annotations", "image_id", "caption")


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    images, captions = _lists(file, context)
    first = next(iter(images.values()), _Image(""))
    home = corpus_key(f"{first.url}") or corpus_key(first.file_name) or "coco:"
    collection = home.partition(":")[0]
    dataset = context.dataset(PARAGRAPHS if collection == "vg" else "coco", file)
    split = context.split(file)
    context.count("captioned images without an image record", len(captions.keys() - images.keys()))
    for image_id in images | captions:
        document = Document(document_key(collection, image_id), {dataset: split})
        if (image := images.get(image_id)) and (image.coco_url or image.url or image.width):
            url = image.coco_url or image.url
            document.pictures.append(Picture(url=url, width=image.width, height=image.height))
        document.texts = [
            paragraph_text(each.caption, dataset)
            if collection == "vg"
            else Text(
                each.caption, content_id(each.caption) if each.id is None else str(each.id), dataset
            )
            for each in captions.get(image_id, ())
        ]
        yield document


def _lists(
    file: InputFile, context: LoadContext
) -> tuple[dict[str, _Image], dict[str, list[_Caption]]]:
    """Captions come in no order, so they are gathered by image first."""
    images: dict[str, _Image] = {}
    captions: dict[str, list[_Caption]] = {}
    decode_image = msgspec.json.Decoder(_Image).decode
    decode_caption = msgspec.json.Decoder(_Caption).decode
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            if key not in ("images", "annotations"):
                stream.value()
                continue
            for raw in stream.elements(key.removesuffix("s")):
                with context.guard(file, stream.place):
                    if key == "images":
                        image = decode_image(raw)
                        images[str(image.id)] = image
                    elif b'"caption"' not in raw and b'"category_id"' in raw:
                        raise BadRecord("this is an object, not a caption", "Load captions_*.json.")
                    else:
                        caption = decode_caption(raw)
                        captions.setdefault(str(caption.image_id), []).append(caption)
    return images, captions


FORMAT = Format("coco-captions", _recognise, each_file(_read))
