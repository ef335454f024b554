"""Images that evaluation uses, which no self-training or ranking training may see."""

import gzip
from pathlib import Path

import msgspec

from scenebase import loaders
from scenebase.schema import Document


def excluded_documents(data: Path) -> set[str]:
    """Keys of Flickr8k, Flickr30k val, PP-Flickr valid and VL-CheckList, in the corpus folder."""
    flickr = (data / "attachment/flickr30k-entities/val.txt").read_text().split()
    splits = (data / "attachment/pp-flickr/pp-flickr_split.json").read_bytes()
    flickr += msgspec.json.decode(splits)["valid"]
    rated = msgspec.json.decode(gzip.decompress((data / "factual/flickr8k.json.gz").read_bytes()))
    flickr += [name.partition("_")[0] for name in rated]
    checklist = loaders.read([data / "visual-genome/vl-checklist"])
    keys = {record.key for record in checklist if isinstance(record, Document)}
    return keys | {f"flickr:{image}" for image in flickr}
