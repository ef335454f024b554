"""Labelled photos from the corpus folder, split by image into those to fit on and to report on."""

import gzip
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenebase import loaders
from scenebase.schema import Box, Document
from scenebase.schema.labels import MENTIONS
from scenebase.support.cache import cache_folder, cached_file
from scenebase.support.pictures import open_picture
from scenebase.vision.detector import Queries
from scenebase.vision.geometry import Floats, fractions
from scenebase.vision.photo import LONGEST_SIDE, Models, Photo
from scenebase.vision.phrases import Phrase, phrase_of


class Label(NamedTuple):
    phrase: Phrase
    boxes: Floats
    caption: int = 0
    """For a mention, the number of its caption."""


@dataclass
class LabelledPhoto:
    file: Path
    fit: bool
    labels: list[Label] = field(default_factory=list)
    captions: list[str] = field(default_factory=list)

    def read(self, models: Models) -> Photo:
        """The models' outputs are kept in the cache, so that fitting again is quick."""
        image = open_picture(self.file, LONGEST_SIDE)

        def write(path: Path) -> None:
            _, patches, queries = models.read(image)
            with path.open("wb") as file:
                np.savez(file, patches.astype(np.float16), *queries)

        digest = hashlib.sha256(self.file.read_bytes()).hexdigest()[:24]
        with np.load(cached_file(cache_folder() / "labelled-photos" / digest, write)) as arrays:
            patches, *queries = (array.astype(np.float32) for array in arrays.values())
        return Photo(image, patches, Queries(*queries))


def entities(data: Path) -> Iterator[Document]:
    """Flickr30k Entities' train and val images."""
    records = loaders.read([data / "attachment/flickr30k-entities"])
    return (record for record in records if isinstance(record, Document) and record.texts)


def mentions(document: Document) -> list[Label]:
    size = document.pictures[0].width or 1, document.pictures[0].height or 1
    graphs = [graph for graph in document.graphs if graph.id == MENTIONS]
    return [
        Label(phrase_of(node.name), fractions(node.boxes, *size), number)
        for number, graph in enumerate(graphs)
        for node in graph.nodes
        if node.chain
    ]


def flickr_files(data: Path) -> dict[str, Path]:
    files = sorted((data / "photos/flickr/Images").glob("*.jpg"))
    return {file.name.partition("_")[0]: file for file in files}


def flickr(data: Path, documents: Iterable[Document]) -> list[LabelledPhoto]:
    """The Flickr photos with Entities' mentions. Those with an even id are fitted on."""
    files = flickr_files(data)
    photos = [
        LabelledPhoto(files[d.id], int(d.id) % 2 == 0, mentions(d), [t.content for t in d.texts])
        for d in documents
        if d.id in files
    ]
    return sorted(photos, key=lambda photo: photo.file)


def visual_genome(data: Path) -> list[LabelledPhoto]:
    """Those that are also in COCO are fitted on, since the detector may have seen them."""
    folder = data / "visual-genome/visualsense"
    images = {
        each["image_id"]: each for each in json.loads((folder / "image_data.json").read_bytes())
    }
    photos = []
    for graph in json.loads(gzip.decompress((folder / "scene_graphs.json.gz").read_bytes())):
        image = images[graph["image_id"]]
        photo = LabelledPhoto(folder / f"images/{graph['image_id']}.jpg", bool(image["coco_id"]))
        for each in graph["objects"]:
            name, box = each["names"][0].lower(), Box(*(each[side] for side in "xywh"))
            phrase = Phrase(name, " ".join([*each.get("attributes", ()), name]).lower())
            photo.labels.append(Label(phrase, fractions([box], image["width"], image["height"])))
        photos.append(photo)
    return photos


def coco(data: Path, split: str) -> list[LabelledPhoto]:
    """`split` is train2017, on which the detector was trained, or val2017."""
    folder = data / "photos/coco"
    instances, captions = (
        json.loads(gzip.decompress((folder / f"annotations/{kind}_{split}.json.gz").read_bytes()))
        for kind in ("instances", "captions")
    )
    names = {category["id"]: category["name"] for category in instances["categories"]}
    images = {image["id"]: image for image in instances["images"]}
    labels, texts = defaultdict(list), defaultdict(list)
    for each in instances["annotations"]:
        image, name = images[each["image_id"]], names[each["category_id"]]
        box = fractions([Box(*each["bbox"])], image["width"], image["height"])
        labels[image["id"]].append(Label(Phrase(name, name), box))
    for each in captions["annotations"]:
        texts[each["image_id"]].append(each["caption"].strip())
    return [
        LabelledPhoto(folder / split / image["file_name"], "train" in split, labels[id], texts[id])
        for id, image in images.items()
    ]
