"""`python -m scenebase.training.vision DATA` writes the shipped vision models again."""

import json
from pathlib import Path

import click
import msgspec
import numpy as np

from scenebase.pretrained.detr import RANGES_FILE
from scenebase.support.pictures import open_picture
from scenebase.training.vision import data as corpora
from scenebase.training.vision.heads import Examples, fit_heads
from scenebase.training.vision.places import fit_places
from scenebase.training.vision.ranges import measure_ranges
from scenebase.training.vision.relations import fit_relations, vrd_graphs
from scenebase.vision.heads import HEADS_FILE
from scenebase.vision.photo import Models
from scenebase.vision.phrases import PLACES_FILE
from scenebase.vision.relations import RELATIONS_FILE

_CALIBRATION_PHOTOS = 12


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    coco = corpora.coco(data, "train2017")
    files = sorted(photo.file for photo in coco)[:_CALIBRATION_PHOTOS]
    RANGES_FILE.write_text(json.dumps(measure_ranges(map(open_picture, files))))
    np.savez_compressed(
        RELATIONS_FILE, allow_pickle=False, **fit_relations(vrd_graphs(data, "train"))
    )

    documents, with_photo = list(corpora.entities(data)), corpora.flickr_files(data)
    held_out = {*with_photo, *(data / "attachment/flickr30k-entities/val.txt").read_text().split()}
    places = fit_places(each for each in documents if each.id not in held_out)
    PLACES_FILE.write_bytes(msgspec.json.encode(places))

    photos = [*coco, *corpora.visual_genome(data), *corpora.flickr(data, documents)]
    examples = Examples(Models()).gathered([photo for photo in photos if photo.fit])
    HEADS_FILE.write_bytes(msgspec.json.encode(fit_heads(examples)))


if __name__ == "__main__":
    main()
