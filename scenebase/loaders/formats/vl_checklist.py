"""VL-CheckList. Its true phrases become texts; the false ones were generated and are not kept."""

import re
from collections.abc import Iterator

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.jsonstream import json_records
from scenebase.schema import Document, Text
from scenebase.schema.document import content_id


class _Phrases(msgspec.Struct, gc=False, rename="upper"):
    pos: list[str]
    neg: list[str] = []


_decode = msgspec.json.Decoder(tuple[str, _Phrases]).decode
_IMAGE_ID = re.compile(r"(\d+)\.\w+$")


def _recognise(head: Head) -> bool:
    return head.opening == "[[" and head.has("POS")


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    """The files repeat one another, so each image's distinct phrases are gathered first."""
    images: dict[str, dict[str, InputFile]] = {}
    true = false = 0
    for file in files:
        dataset = context.dataset("vl-checklist", file)
        with context.guard(file):
            for place, raw in json_records(file):
                with context.guard(file, place):
                    path, phrases = _decode(raw)
                    if not (image := _IMAGE_ID.search(path)):
                        raise BadRecord(f"{path[:80]!r} is not a Visual Genome picture")
                    distinct = images.setdefault(image[1], {})
                    distinct |= {phrase: distinct.get(phrase, file) for phrase in phrases.pos}
                    true += len(phrases.pos)
                    false += len(phrases.neg)
    context.count("repeated texts, kept once", true - sum(map(len, images.values())))
    context.count("false phrases, left out", false)
    for image_id, distinct in images.items():
        texts = [Text(phrase, content_id(phrase), dataset, "phrase") for phrase in distinct]
        sources = {text.ref: distinct[text.content] for text in texts}
        document = Document(f"vg:{image_id}", {dataset: context.options.split}, texts=texts)
        yield Part(document, next(iter(sources.values()), files[0]), other_files=sources)


FORMAT = Format("vl-checklist", _recognise, _read)
