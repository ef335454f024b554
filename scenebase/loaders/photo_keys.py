"""Which document a picture file belongs to, whichever format speaks of it."""

import re
from pathlib import Path

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Part
from scenebase.loaders.keys import corpus_key, document_key
from scenebase.loaders.named_pictures import photo_id
from scenebase.loaders.photos import examined, locate
from scenebase.loaders.sidecars import text_sidecars
from scenebase.loaders.split_names import folder_split
from scenebase.schema import Document, Graph, Picture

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
_BOX_FORMATS = ("yolo", "pascal-voc", "labelme", "open-images")


class PhotoKeys:
    """Made once the formats that name their pictures have been read."""

    def __init__(self, context: LoadContext) -> None:
        self._context = context
        files = context.files.get("pictures", [])
        self._corpora = {
            name: _COLLECTIONS[name]
            for name in (context.options.dataset, *context.report.files)
            if name in _COLLECTIONS
        }
        if context.options.dataset and not self._corpora:
            # The user has renamed the corpus, but its format still has the usual name.
            for name in filter(_COLLECTIONS.__contains__, context.files):
                self._corpora[context.options.dataset] = _COLLECTIONS[name]
        self._homes = {collection: name for name, collection in reversed(self._corpora.items())}
        self._genome = set(filter(_beside_image_data, {file.root for file in files}))
        unnamed = [file for file in files if file.path not in context.named]
        self._captioned = {file.root for file in unnamed if text_sidecars(file, context)}
        self._boxed = {file.root for name in _BOX_FORMATS for file in context.files.get(name, ())}
        self.labelled: set[str] = set()
        """The paths of the pictures that a file of boxes has spoken of."""
        for dataset, key in filter(None, context.named.values()):
            if (collection := key.partition(":")[0]) in _DATASETS:
                self._homes.setdefault(collection, dataset)

    @classmethod
    def of(cls, context: LoadContext) -> "PhotoKeys":
        context.photo_keys = context.photo_keys or cls(context)
        return context.photo_keys

    def in_corpus(self, file: InputFile) -> str | None:
        """The key of a picture that its name, or the rest of the load, shows to be a corpus's."""
        if file.root in self._captioned:
            return None
        if key := corpus_key("/".join([*file.folder.split("/")[-2:], file.name])):
            return key
        for collection in [*self._corpora.values(), *["vg"] * (file.root in self._genome)]:
            if collection == "vrd" and re.fullmatch(r"\d+_[0-9a-f]+_\w", file.stem):
                return f"vrd:{file.stem}"
            if collection != "vrd" and re.fullmatch("[0-9]{1,18}", file.stem):
                return f"{collection}:{int(file.stem)}"
        return None

    def document(self, file: InputFile, named_by: InputFile | None = None) -> Document:
        """A picture's document, with only its key, dataset and split."""
        context, speaker = self._context, named_by or file
        if named := context.named.get(file.path):
            return Document(named[1], {context.dataset(named[0], speaker): None})
        key = self.in_corpus(file)
        if key and speaker.root not in self._boxed:
            collection = key.partition(":")[0]
            dataset = context.dataset(self._homes.get(collection, _DATASETS[collection]), speaker)
            return Document(key, {dataset: context.options.split})
        root = file.root if file.path in context.seen else speaker.root
        dataset = context.dataset(
            root_name(root.parent if file.given and root == file.root else root), speaker
        )
        identifier = photo_id(file, context)
        split = context.options.split or folder_split(file)
        return Document(key or document_key(dataset, identifier), {dataset: split})


def labelled_photo(
    picture_file: InputFile, labels: InputFile, context: LoadContext
) -> tuple[Part, Graph, Picture | None]:
    """The part that a file of boxes gives a picture, with its graph still empty."""
    document = PhotoKeys.of(context).document(picture_file, labels)
    PhotoKeys.of(context).labelled.add(picture_file.path)
    picture, _ = examined(picture_file, context)
    document.pictures = [picture] if picture else []
    # A folder may hold the same boxes in several formats, each rounded in its own way.
    first = next(name for name in ("coco", *_BOX_FORMATS, context.format) if name in context.files)
    graph = Graph(
        source=next(iter(document.datasets)), id=context.format * (first != context.format)
    )
    document.graphs = [graph]
    return Part(document, labels, by_picture=True), graph, picture


def _beside_image_data(root: Path) -> bool:
    return root.is_dir() and any(root.parent.glob("image_data.json*"))


def labelled_picture(
    name: str, stated: Picture, labels: InputFile, context: LoadContext
) -> tuple[Part, Graph]:
    """As `labelled_photo`, for a file that names its picture and can do without it.

    People rename pictures together with their files, so the file's own name is tried first.
    """
    name, split = name.strip(), folder_split(labels)
    found = context.finder.find(labels.stem, labels, split) or locate(name, labels, context, split)
    if found:
        return labelled_photo(found, labels, context)[:2]
    context.count("pictures not found")
    dataset = context.dataset(root_name(labels.root), labels)
    graph = Graph(source=dataset)
    key = document_key(dataset, labels.relative[: -len(labels.suffix) or None])
    document = Document(key, {dataset: context.options.split or split}, [stated], graphs=[graph])
    return Part(document, labels), graph
