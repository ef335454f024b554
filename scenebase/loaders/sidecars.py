"""The files beside a photo that describe it: text, XMP, and JSON as Google Takeout writes it."""

import datetime
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

import msgspec

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Head
from scenebase.loaders.jsonstream import json_whole
from scenebase.loaders.metadata import Metadata, described, xmp_metadata
from scenebase.loaders.xmltree import read_xml

_TAKEOUT_STEM = 46
"""Takeout cuts a sidecar's name to this length, ahead of any `(1)` and `.json`."""
_MARKDOWN = re.compile(r"^#{1,6} |\*\*\w|:\s*\n\s*([-*•]|\d+[.)]) ", re.MULTILINE)
_SENTENCES = re.compile(r"[a-z][.!?] +[A-Z]")
_CLOSED = re.compile(r"""[.!?。]["')”]?$""")
_OPEN_ENDED = re.compile(
    r"([,;:-]|\b(a|an|the|and|or|of|to|at|by|with|from|its|his|their|is|are|that|while))$"
)
_OPENER = re.compile(r"(an?|the|there|this|one|two|three|some|several)\b")
_NARROWEST_WRAP = 30


def text_names(picture: InputFile) -> list[str]:
    return _names(picture, "txt", "TXT", "caption")


def text_sidecars(picture: InputFile, context: LoadContext) -> list[InputFile]:
    return _found(picture, text_names(picture), context)


def captions_in(sidecar: InputFile) -> list[str]:
    """Each line is a caption, unless the lines are plainly parts of one text."""
    content = "".join(sidecar.lines()).strip()
    if "\n" not in content:
        return [content] if content else []
    if _MARKDOWN.search(content):
        return [content]
    blocks = [
        [line.strip() for line in block.split("\n")] for block in re.split(r"\n\s*\n", content)
    ]
    if _is_wrapped(blocks):
        blocks = [[" ".join(lines)] for lines in blocks]
    if all(len(lines) == 1 for lines in blocks) and _SENTENCES.search(content):
        return ["\n\n".join(line for (line,) in blocks)]
    return [line for lines in blocks for line in lines]


def _is_wrapped(blocks: list[list[str]]) -> bool:
    """Whether lines break inside sentences, and where the next word would not have fitted."""
    breaks = [pair for lines in blocks for pair in pairwise(lines)]
    width = max(len(line) for lines in blocks for line in lines)
    inside = [(a, b) for a, b in breaks if not _CLOSED.search(a) and not b[0].isupper()]
    if any(_OPEN_ENDED.search(line) for line, _ in inside):
        return True
    full = sum(len(a) + 1 + len(b.split()[0]) > 0.9 * width for a, b in breaks)
    prose = blocks[0][0][0].isupper() and _CLOSED.search(blocks[-1][-1])
    unopened = [b for _, b in inside if not _OPENER.match(b)]
    if prose and unopened:
        return full >= len(breaks) / 2
    runs_on = bool(inside) if prose else len(unopened) >= 2 and width >= 2 * _NARROWEST_WRAP
    return runs_on and full == len(breaks) and width >= _NARROWEST_WRAP


def with_sidecars(embedded: Metadata, picture: InputFile, context: LoadContext) -> Metadata:
    """A photo's metadata. Sidecars hold later edits, so they are believed first."""
    found = Metadata()
    if not context.names_beside(picture):
        return embedded
    for sidecar in _found(picture, _names(picture, "xmp", "XMP"), context):
        context.used.add(sidecar.path)
        with context.guard(sidecar):
            found |= xmp_metadata(read_xml(sidecar))
    for sidecar in _found(
        picture, [*_names(picture, "json", "JSON"), *_takeout_names(picture)], context
    ):
        if Head(sidecar).opening == '{"':
            with context.guard(sidecar):
                said = _json_metadata(msgspec.json.decode(json_whole(sidecar)), embedded)
                if said != Metadata():
                    context.used.add(sidecar.path)
                found |= said
    return found | embedded


def _names(picture: InputFile, *suffixes: str) -> list[str]:
    return [f"{stem}.{suffix}" for stem in (picture.stem, picture.name) for suffix in suffixes]


def _takeout_names(picture: InputFile) -> list[str]:
    """`a(1).jpg` has `a.jpg(1).json`, and `a-edited.jpg` shares the sidecar of `a.jpg`."""
    stem, suffix = picture.stem.removesuffix("-edited"), picture.name[len(picture.stem) :]
    copy = re.fullmatch(r"(.*)(\(\d+\))", stem)
    return [
        f"{(name + suffix + tail)[:length]}{number}.json"
        for length in (None, _TAKEOUT_STEM)
        for name, number in [(stem, ""), *([copy.groups()] if copy else [])]
        for tail in ("", ".supplemental-metadata")
    ]


def _found(picture: InputFile, names: list[str], context: LoadContext) -> list[InputFile]:
    """Those of these files beside a picture that no format has claimed."""
    present = filter(context.names_beside(picture).__contains__, dict.fromkeys(names))
    found = (
        context.companion(picture, name)
        if picture.given
        else context.unclaimed[picture.folder, name]
        for name in present
    )
    return [sidecar for sidecar in found if sidecar]


def _json_metadata(record: dict[str, Any], embedded: Metadata) -> Metadata:
    def text(holder: object, name: str) -> str:
        value = holder.get(name) if isinstance(holder, dict) else None
        return value if isinstance(value, str) else ""

    place, people = record.get("geoData"), record.get("people")
    place = place if isinstance(place, dict) else {}
    return described(
        *(text(record, name) for name in ("description", "caption", "text", "prompt", "alt")),
        title=text(record, "title"),
        date=_taken(record.get("photoTakenTime"), embedded.values.get("date")),
        people=[text(each, "name") for each in people] if isinstance(people, list) else None,
        # Takeout writes 0 for an unknown place.
        latitude=place.get("latitude") or None,
        longitude=place.get("longitude") or None,
    )


def _taken(time: Any, local: str | None) -> str | None:
    """Takeout's time is UTC, so the photo's own local time stays unless someone corrected it."""
    with suppress(TypeError, KeyError, ValueError, OverflowError):
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=int(time["timestamp"]))
        if not local or abs(moment - datetime.datetime.fromisoformat(local)).days:
            return moment.isoformat()
    return None
