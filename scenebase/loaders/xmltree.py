"""Small XML files, read without expanding entities."""

from xml.etree.ElementTree import Element, ParseError, fromstring

from defusedxml import DefusedXmlException, ElementTree

from scenebase.loaders.context import BadRecord
from scenebase.loaders.files import InputFile

_MAX_XML = 16 << 20


def read_xml(file: InputFile) -> Element:
    with file.open() as stream:
        content = stream.read(_MAX_XML)
    if len(content) == _MAX_XML:
        raise BadRecord(f"it is larger than {_MAX_XML >> 20} MB, far beyond one image's records")
    return parse_xml(content.decode("utf-8-sig"))


def parse_xml(text: str) -> Element:
    text = text.lstrip()
    try:
        # Entities can only be declared after "<!", and the careful parser is five times slower.
        root: Element = (
            ElementTree.fromstring(text) if "<!" in text or "\0" in text else fromstring(text)
        )
    except DefusedXmlException as error:
        raise BadRecord(
            "it declares XML entities, which are not expanded", "Remove them."
        ) from error
    except ParseError as error:
        raise BadRecord(f"the XML is malformed or cut short: {error}") from error
    return root
