"""Picture files: a corpus's photos, or a user's own with captions in sidecar text files."""

import re
from collections.abc import Iterator
from pathlib import Path

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format
from scenebase.loaders.keys import corpus_key, document_key
from scenebase.loaders.photos import measured, on_disk
from scenebase.schema import Document, Picture, Record, Text
from scenebase.schema.document import content_id

_ORIGIN = "sidecar files"
_DATASETS = {"vg": "visual-genome", "flickr": "flickr30k-entities", "coco": "coco", "vrd": "vrd"}
_COLLECTIONS = {
    "visual-genome": "vg",
    "gqa": "vg",
    "paragraphs": "vg",
    "vl-checklist": "vg",
    "flickr30k-entities": "flickr",
    "pp-flickr": "flickr",
    "multi30k": "flickr",
    "coco": "coco",
    "vrd": "vrd",
}


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Record]:
    # Where a table names its pictures, the others in their folder are not part of the collection.
    named_in = {file.root for file in files if file.path in context.used}
    corpora = {
        name: _COLLECTIONS[name]
        for name in (context.options.dataset, *context.report.files)
        if name in _COLLECTIONS
    }
    if context.options.dataset and not corpora:
        # The user has renamed the corpus, but its format still has the usual name.
        for name in filter(_COLLECTIONS.__contains__, context.files):
            corpora[context.options.dataset] = _COLLECTIONS[name]
    beside_image_data = {root: _beside_image_data(root) for root in {file.root for file in files}}
    sidecars_of = {
        file.path: _sidecars(file, context) for file in files if file.path not in context.used
    }
    captioned = {file.root for file in files if sidecars_of.get(file.path)}
    keys: set[str] = set()
    for file in files:
        if (sidecars := sidecars_of.get(file.path)) is None:
            continue
        with context.guard(file):
            key = None
            if file.root not in captioned:
                key = _key_in_corpus(file, corpora, beside_image_data[file.root])
            if key:
                collection = key.partition(":")[0]
                named = (name for name in corpora if corpora[name] == collection)
                dataset = context.dataset(next(named, _DATASETS[collection]), file)
                yield Document(
                    key, {dataset: context.options.split}, [Picture(path=on_disk(file, context))]
                )
            elif file.root in named_in and not sidecars:
                context.count("pictures that no record names, left out")
            else:
                yield _own_photo(file, sidecars, keys, context)


def _beside_image_data(root: Path) -> bool:
    return root.is_dir() and any(root.parent.glob("image_data.json*"))


def _key_in_corpus(file: InputFile, corpora: dict[str, str], visual_genome: bool) -> str | None:
    if key := corpus_key("/".join([*Path(file.folder).parts[-2:], file.name])):
        return key
    for collection in [*corpora.values(), *["vg"] * visual_genome]:
        if collection == "vrd" and re.fullmatch(r"\d+_[0-9a-f]+_\w", file.stem):
            return f"vrd:{file.stem}"
        if collection != "vrd" and re.fullmatch("[0-9]{1,18}", file.stem):
            return f"{collection}:{int(file.stem)}"
    return None


def sidecar_names(picture: InputFile) -> list[str]:
    stems = (picture.stem, picture.name)
    return [f"{stem}.{suffix}" for stem in stems for suffix in ("txt", "TXT", "caption")]


def _sidecars(file: InputFile, context: LoadContext) -> list[InputFile]:
    names = sidecar_names(file)
    if file.given:
        found = [context.companion(file, name) for name in names]
    else:
        found = [context.by_path.get(file.beside(name)) for name in names]
    return [sidecar for sidecar in found if sidecar]


def _own_photo(
    file: InputFile, sidecars: list[InputFile], keys: set[str], context: LoadContext
) -> Document:
    """Each line of a sidecar is a caption."""
    dataset = context.dataset(root_name(file.root.parent if file.given else file.root), file)
    key = document_key(dataset, file.relative[: -len(file.suffix)])
    if key in keys:
        key = document_key(dataset, file.relative)
    keys.add(key)
    captions = [line.strip() for sidecar in sidecars for line in sidecar.lines()]
    context.used.update(sidecar.path for sidecar in sidecars)
    context.report.origins.setdefault(dataset, set()).add(_ORIGIN)
    context.count("pictures without a caption", not any(captions))
    picture = measured(on_disk(file, context), context)
    texts = [
        Text(caption, content_id(caption), dataset, origin=_ORIGIN)
        for caption in dict.fromkeys(filter(None, captions))
    ]
    return Document(key, {dataset: context.options.split}, [picture] if picture else [], texts)


FORMAT = Format("pictures", read=_read)
