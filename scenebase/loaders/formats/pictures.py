"""Picture files: a corpus's photos, or a user's own with their metadata and sidecars."""

import re
from collections.abc import Iterator

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Part
from scenebase.loaders.photo_keys import PhotoKeys
from scenebase.loaders.photos import examined, on_disk
from scenebase.loaders.sidecars import captions_in, text_sidecars, with_sidecars
from scenebase.schema import Document, Picture, Text
from scenebase.schema.document import content_id

ORIGIN = "sidecar files"
_MASKS = re.compile(r"[/\\](Segmentation(Class|Object)\w*|(panoptic|stuff)_[a-z]+\d{4}\w*)$")


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    keys = PhotoKeys.of(context)
    named = {key for _, key in filter(None, context.named.values())}
    for file in files:
        if file.path in context.named:
            continue
        with context.guard(file):
            sidecars = text_sidecars(file, context)
            if not file.given and _MASKS.search(file.folder):
                context.count("segmentation masks, left out")
            elif (key := keys.in_corpus(file)) in named:
                context.count("further copies of a corpus's pictures, left out")
            elif key:
                document = keys.document(file)
                document.pictures = [Picture(path=on_disk(file, context))]
                yield Part(document, file)
            elif file.root in context.listed and not sidecars and file.path not in keys.labelled:
                context.count("pictures that no record names, left out")
            else:
                document = _own_photo(keys.document(file), file, sidecars, context)
                yield Part(document, file, by_picture=True, default_fields=list(document.fields))


def _own_photo(
    document: Document, file: InputFile, sidecars: list[InputFile], context: LoadContext
) -> Document:
    (dataset,) = document.datasets
    labelled = file.path in PhotoKeys.of(context).labelled
    picture, embedded = examined(file, context)
    metadata = with_sidecars(embedded, file, context)
    captions = [caption for sidecar in sidecars for caption in captions_in(sidecar)]
    if own := metadata.caption or (None if captions else metadata.values.get("title")):
        captions.append(own)
    context.used.update(sidecar.path for sidecar in sidecars)
    context.report.origins.setdefault(dataset, set()).add(ORIGIN)
    context.count("pictures without a caption", not captions and not labelled)
    document.pictures = [picture] if picture else []
    document.fields = metadata.fields(context.options.location)
    document.texts = [
        Text(caption, content_id(caption), dataset, origin=ORIGIN)
        for caption in dict.fromkeys(captions)
    ]
    return document


FORMAT = Format("pictures", read=_read)
