"""Multi30k: `<split>.<language>` has a caption on each line, and a list says of which image."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.schema import Document, Record, Text, text_ref

_NAME = re.compile(r"((?:train|val|test)\w*)(\..+)?\.(en|de|fr|cs)", re.IGNORECASE)


def _recognise(head: Head) -> bool:
    """Plain sentences could be anything, so here the name decides."""
    return _NAME.fullmatch(head.file.name) is not None


def image_list(part: str, file: InputFile, context: LoadContext) -> tuple[InputFile, list[str]]:
    """The file that lists the images of a part such as "val", and their ids."""
    places = [
        Path(folder, f"{part}.txt") for folder in ("../image_splits", "../../image_splits", ".")
    ]
    nearby = (context.companion(file, str(place)) for place in places)
    given = (each for each in context.files.get("split-list", ()) if each.stem.startswith(part))
    for found in chain(filter(None, nearby), given):
        names = [line.strip() for line in found.lines() if not line.isspace()]
        if names and ".jpg" in names[0]:
            return found, [name.partition(".jpg")[0] for name in names]
    raise BadRecord(
        "nothing says which images these captions describe",
        f"Load Multi30k's image_splits/{part}.txt with it.",
    )


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    if not (name := _NAME.fullmatch(file.name)):
        raise BadRecord("the name gives no split and language", "Name it like train.de.")
    listing, images = image_list(name[1], file, context)
    captions = [line.removesuffix("\n") for line in file.lines()]
    while len(captions) > len(images) and not captions[-1].strip():
        captions.pop()
    if len(captions) != len(images):
        raise BadRecord(
            f"it has {len(captions)} lines, but {listing} lists {len(images)} images",
            "Download both again.",
            line=min(len(captions), len(images)) + 1,
        )
    dataset, split = context.dataset("multi30k", file), context.split(file)
    variant, language = name[2] or "", name[3].lower()
    original = None if language == "en" else text_ref(dataset, f"en{variant}")
    for image, caption in zip(images, captions, strict=True):
        context.count("captions without a word", not any(map(str.isalnum, caption)))
        text = Text(caption, language + variant, dataset, language=language, original=original)
        yield Document(f"flickr:{image}", {dataset: split}, texts=[text])


FORMAT = Format("multi30k", _recognise, each_file(_read))
