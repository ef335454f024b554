"""Keys of documents."""

import re

from scenebase.loaders.context import BadRecord

COLLECTIONS = ("vg", "flickr", "coco", "vrd", "recipe")

_EXPONENT = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_PICTURE_HOMES = {
    "vg": re.compile(r"(?:vg_100k|visual.?genome).*[/\\](\d+)\.\w+$", re.IGNORECASE),
    "flickr": re.compile(r"flicke?r.?(?:30|8)k.*[/\\](\d+)(?:_\w+)?\.\w+$", re.IGNORECASE),
    # Private collections borrow the names of COCO's folders, but seldom its twelve digits.
    "coco": re.compile(
        r"(?:coco_[a-z]+\d{4}_|(?:train|val|test)2017[/\\](?=\d{12}\.))0*(\d+)\.\w+$", re.IGNORECASE
    ),
}
_NUMBERED_NAME = re.compile(r"(?:^|/)(?:COCO_[a-z]+\d{4}_)?0*(\d+)(?:_[0-9a-f]{4,10})?(?:\.jpg)?$")
_FLICKR_NAME = re.compile(r"(\d{6,11})_[0-9a-f]{10}\.jpg")


def document_key(collection: str, identifier: str) -> str:
    """An id that names a known collection is a key already."""
    if not identifier:
        raise BadRecord("the id is empty")
    if (found := _EXPONENT.fullmatch(identifier)) and (found[1] or collection in COLLECTIONS):
        raise rounded_id(identifier)
    prefix, _, rest = identifier.partition(":")
    key = (
        identifier
        if rest and prefix in (*COLLECTIONS, collection)
        else f"{collection}:{identifier}"
    )
    # In the keys of texts and graphs, "#" ends the document's key.
    return key.replace("#", "%23")


def has_exponent(identifier: str) -> bool:
    return _EXPONENT.fullmatch(identifier) is not None


def rounded_id(identifier: str) -> BadRecord:
    return BadRecord(
        f"the id {identifier} was rounded by a spreadsheet", "Format that column as text."
    )


def corpus_key(picture_path: str) -> str | None:
    """The key of a picture whose path shows which corpus it is from."""
    for collection, pattern in _PICTURE_HOMES.items():
        if found := pattern.search(picture_path):
            return f"{collection}:{found[1]}"
    return None


def flickr_key(name: str) -> str | None:
    """Flickr names a photo by its id and a secret, and Flickr30k by the id alone."""
    return f"flickr:{found[1]}" if (found := _FLICKR_NAME.fullmatch(name)) else None


def picture_number(name: str) -> str | None:
    """The corpus's id in the name of a Flickr or COCO photo, by which predictions often go."""
    found = _NUMBERED_NAME.search(name)
    return found[1] if found else None
