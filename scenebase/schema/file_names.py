"""The words in the names of a photo's file and folders."""

import re
from pathlib import PurePath
from unicodedata import normalize

from scenebase.schema.document import Document

_SUFFIX = re.compile(r"\.(jpe?g|png|gif|webp|bmp|tiff?|hei[cf]|avif)$", re.IGNORECASE)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HASH = re.compile(
    r"\b(?=[a-f]*\d)[0-9a-f]{8,}\b|\b(?=(?:[a-z]*\d+[a-z]){3})[a-z\d]+", re.IGNORECASE
)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD_OR_YEAR = re.compile(r"[^\W\d_]+|(?<!\w)(?:19|20)\d\d(?!\w)")
_CAMERA_COUNTER = re.compile(r"\b(?:img|dsc[a-z]?|pict|dji|gopr|mg) ?\d{4}\b", re.IGNORECASE)
# What cameras, apps and corpora put in names, whatever the picture shows.
_BOILERPLATE = re.compile(
    "(img|image|photo|pic|picture)s?|pict|jpe?g|jpegimages|png|dsc[nf]?|dcim|pxl|dji|gopr|mvimg|mg"
    "|mp|wa|hdr|vg|coco|copy|untitled|edited|scaled|val|valid|validation|test|dev|data|dataset",
    re.IGNORECASE,
)
_SPLIT_FOLDER = re.compile(r"(^|/)train(\d{4})?(?=/)|_train\d{4}", re.IGNORECASE)


def name_words(document: Document) -> str:
    """`trips/golden-retriever_02.jpg` gives "trips golden retriever", and `IMG_0001.JPG` nothing.

    Only folders below the loaded one count, since those above it are the same for every photo.
    """
    paths = [picture.path for picture in document.pictures if picture.path]
    if document.kind != "image" or not paths:
        return ""
    name, stem = _SUFFIX.sub("", document.id.replace("%23", "#")), PurePath(paths[0]).stem
    # An id from a table is no file name, and a picture from an archive is stored under its hash.
    if not (name.endswith(stem) or _HASH.fullmatch(stem)):
        name = stem
    spaced = _SPLIT_FOLDER.sub(" ", normalize("NFC", name)).replace("_", " ")
    spaced = _CAMEL_CASE.sub(" ", _CAMERA_COUNTER.sub(" ", _HASH.sub(" ", _UUID.sub(" ", spaced))))
    words = [word for word in _WORD_OR_YEAR.findall(spaced) if not _BOILERPLATE.fullmatch(word)]
    return " ".join(words) if any(len(word) > 2 or not word.isascii() for word in words) else ""
