"""What a photo says of itself, in EXIF, IPTC and XMP."""

import datetime
import re
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast
from xml.etree.ElementTree import Element

from scenebase.loaders.context import BadRecord
from scenebase.loaders.xmltree import parse_xml

if TYPE_CHECKING:
    from PIL.Image import Image

_LOCATION = ("latitude", "longitude", "city", "country")
_DAMAGE = (BadRecord, OSError, ValueError, SyntaxError, TypeError, LookupError, struct.error)
# What cameras and programs write where a caption belongs.
_BOILERPLATE = re.compile(
    r"(\w+ )*digital (still )?(camera|image)|sony dsc|samsung( \w+)?|default|untitled|screenshot"
    r"|(created|made|processed|edited|optimi[sz]ed|shot) (with|by|using) .{1,40}|creator: .*"
    r"|(exif_jpeg|oplus|dcim[/\\]|lead technologies|sa[mn]yo ).*|(user )?comments?|picasa|camera"
    r"|[a-z]{0,5}[-_ ]?\d[-\d_]*|\S+\.(jpe?g|png|heic|tiff?|dng)|binary comment|[\W_]*|[a-z]{1,3}"
    r"|.*\w+ ?[:=] ?[-\d.]+ ?[;,] ?\w+ ?[:=].*|[{<].*",
    re.IGNORECASE | re.DOTALL,
)
_MOMENT = re.compile(r"(\d{4})[-:]?(\d\d)[-:]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?")
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


@dataclass
class Metadata:
    caption: str | None = None
    values: dict[str, Any] = field(default_factory=dict)

    def __or__(self, other: "Metadata") -> "Metadata":
        """What this says and, where it is silent, what `other` says."""
        return Metadata(self.caption or other.caption, other.values | self.values)

    def fields(self, location: bool = False) -> dict[str, Any]:
        """The photo's date, camera, title and keywords; where it was taken only on request."""
        return {
            name: value for name, value in self.values.items() if location or name not in _LOCATION
        }


def described(*captions: str, title: str = "", **values: Any) -> Metadata:
    """Metadata without what is empty or was written by no person. The first real caption counts."""
    caption = next(filter(_is_written, (each.strip() for each in captions)), None)
    values["title"] = title if _is_written(title) else None
    return Metadata(caption, {name: v for name, v in values.items() if v not in (None, "", [])})


def embedded_metadata(image: "Image") -> Metadata:
    """XMP is believed first, then IPTC, then EXIF. A damaged block says nothing."""
    found = Metadata()
    for read in (_xmp, _iptc, _exif, _png_text):
        with suppress(*_DAMAGE, ArithmeticError):
            found |= read(image)
    return found


def xmp_metadata(root: Element) -> Metadata:
    values: dict[str, list[str]] = {}
    # A property is an attribute or a child of a description. Deeper ones belong to something else,
    # such as the name of a tagged face.
    for description in (each for rdf in root.iter(f"{_RDF}RDF") for each in rdf):
        for name, value in description.attrib.items():
            values[name.rpartition("}")[2]] = [value.strip()]
        for child in description:
            items = child.findall(f"*/{_RDF}li") or [child]
            items.sort(key=lambda item: item.get(_LANGUAGE, "x-default") != "x-default")
            values[child.tag.rpartition("}")[2]] = [(item.text or "").strip() for item in items]

    def first(*names: str) -> str:
        return next((values[name][0] for name in names if values.get(name, [""])[0]), "")

    return described(
        *map(first, ("description", "AltTextAccessibility", "ImageDescription", "Headline")),
        title=first("title"),
        keywords=list(filter(None, values.get("subject", ()))),
        date=iso_date(first("DateTimeOriginal", "DateCreated", "CreateDate")),
        camera=_camera(first("Make"), first("Model")),
        latitude=_xmp_degrees(first("GPSLatitude")),
        longitude=_xmp_degrees(first("GPSLongitude")),
        city=first("City"),
        country=first("Country"),
    )


def iso_date(written: str) -> str | None:
    """The local time as it was written, in ISO 8601."""
    if found := _MOMENT.match(written):
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
        with suppress(ValueError):
            moment = datetime.datetime(year, month, day, hour, minute, second)
            return (moment if found[4] else moment.date()).isoformat()
    return None


def _is_written(text: str) -> bool:
    return not _BOILERPLATE.fullmatch(text[:200]) or text.lower() in ("cat", "dog", "car", "bus")


def _xmp(image: "Image") -> Metadata:
    packet = _text(image.info.get("xmp"))
    return xmp_metadata(parse_xml(packet.lstrip("\ufeff"))) if packet else Metadata()


def _iptc(image: "Image") -> Metadata:
    from PIL.IptcImagePlugin import getiptcinfo

    if not (records := getiptcinfo(cast(Any, image))):
        return Metadata()

    def every(number: int) -> list[str]:
        given = records.get((2, number)) or []
        return list(map(_text, given if isinstance(given, list) else [given]))

    def first(number: int) -> str:
        return next(iter(every(number)), "")

    return described(
        first(120),
        first(105),
        title=first(5),
        keywords=every(25),
        date=iso_date(f"{first(55)} {first(60)}"),
        city=first(90),
        country=first(101),
    )


def _exif(image: "Image") -> Metadata:
    from PIL.ExifTags import GPS, IFD, Base

    # Asking a PNG for its EXIF would decode the pixels, if it has none ahead of them.
    if "exif" not in image.info and image.format != "TIFF":
        return Metadata()
    main = image.getexif()
    photo, place = main.get_ifd(IFD.Exif), main.get_ifd(IFD.GPSInfo)

    def windows(tag: int) -> str:
        return bytes(main.get(tag) or b"").decode("utf-16-le", "replace").strip("\0 ")

    dates = photo.get(Base.DateTimeOriginal), main.get(Base.DateTimeOriginal), main.get(306)
    return described(
        _text(main.get(Base.ImageDescription)),
        windows(Base.XPComment),
        windows(Base.XPSubject),
        _prompt(_user_comment(photo.get(Base.UserComment), main.endian)),
        title=windows(Base.XPTitle),
        keywords=[word.strip() for word in windows(Base.XPKeywords).split(";") if word.strip()],
        date=next(filter(None, (iso_date(_text(each)) for each in dates)), None),
        camera=_camera(_text(main.get(Base.Make)), _text(main.get(Base.Model))),
        latitude=_degrees(place.get(GPS.GPSLatitude), place.get(GPS.GPSLatitudeRef)),
        longitude=_degrees(place.get(GPS.GPSLongitude), place.get(GPS.GPSLongitudeRef)),
    )


def _png_text(image: "Image") -> Metadata:
    if image.format != "PNG":
        return Metadata()
    description, parameters, title = (
        _text(image.info.get(name)) for name in ("Description", "parameters", "Title")
    )
    return described(description, _prompt(parameters), title=title)


def _prompt(parameters: str) -> str:
    """Stable Diffusion's web interfaces write the prompt, and below it their settings."""
    return re.split(r"(?:^|\n)(?:Negative prompt|Steps): ", parameters)[0]


def _user_comment(value: object, endian: str | None) -> str:
    """Its first eight bytes name its encoding."""
    if not isinstance(value, bytes):
        return _text(value)
    if value.startswith(b"UNICODE"):
        big = value[8:9] == b"\0" or (value[9:10] != b"\0" and endian == ">")
        return value[8:].decode("utf-16-be" if big else "utf-16-le", "replace").strip("\0 ")
    return _text(value[8:]) if value.startswith(b"ASCII") else ""


def _text(value: object) -> str:
    """These blocks declare no encoding. Pillow takes Latin-1, and most programs write UTF-8."""
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    if not isinstance(text, str):
        return ""
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text.partition("\0")[0].strip()


def _camera(make: str, model: str) -> str:
    """ "NIKON CORPORATION" and "NIKON D750" are one "NIKON D750"."""
    brand = make.partition(" ")[0]
    return model if model.lower().startswith(brand.lower()) else f"{brand} {model}".strip()


def _degrees(parts: Any, direction: object) -> float | None:
    if not isinstance(parts, tuple | list):
        return None
    degrees = sum(float(part) / 60**place for place, part in enumerate(parts))
    return round(-degrees if direction in ("S", "W") else degrees, 6) if degrees <= 180 else None


def _xmp_degrees(written: str) -> float | None:
    found = re.fullmatch(r"(\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?){0,2})([NSEW])", written)
    return _degrees(found[1].split(","), found[2]) if found else None
