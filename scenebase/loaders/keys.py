"""Keys of documents."""

import re

from scenebase.loaders.context import BadRecord

COLLECTIONS = ("vg", "flickr", "coco", "vrd", "recipe")

_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_PICTURE_HOMES = {
    "vg": re.compile(r"(?:vg_100k|visual.?genome).*[/\\](\d+)\.\w+$", re.IGNORECASE),
    "flickr": re.compile(r"flicke?r.?(?:30|8)k.*[/\\](\d+)(?:_\w+)?\.\w+$", re.IGNORECASE),
    "coco": re.compile(r"(?:coco_[a-z]+\d{4}_|(?:train|val|test)2017[/\\])0*(\d+)\.\w+$", re.I),
}


def document_key(collection: str, identifier: str) -> str:
    """An id that names a known collection is a key already."""
    if not identifier:
        raise BadRecord("the id is empty")
    if _ROUNDED.fullmatch(identifier):
        raise BadRecord(
            f"the id {identifier} was rounded by a spreadsheet", "Format that column as text."
        )
    prefix, _, rest = identifier.partition(":")
    key = (
        identifier
        if rest and prefix in (*COLLECTIONS, collection)
        else f"{collection}:{identifier}"
    )
    # In the keys of texts and graphs, "#" ends the document's key.
    return key.replace("#", "%23")


def corpus_key(picture_path: str) -> str | None:
    """The key of a picture whose path shows which corpus it is from."""
    for collection, pattern in _PICTURE_HOMES.items():
        if found := pattern.search(picture_path):
            return f"{collection}:{found[1]}"
    return None
