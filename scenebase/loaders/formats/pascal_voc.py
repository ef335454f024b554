"""Pascal VOC's XML, as LabelImg, CVAT and Roboflow write it too: a file for each picture."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import box_around
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.photo_keys import labelled_picture
from scenebase.loaders.xmltree import read_xml
from scenebase.schema import Edge, Graph, LinkedBox, Node, Picture

_OWN_TAGS = re.compile("<(folder|segmented|pose|truncated|difficult)[ />]")
_FLAGS = ("difficult", "truncated", "occluded")


def recognise(head: Head) -> bool:
    """Flickr30k Entities has the same layout, with chain ids for names and fewer tags."""
    if not head.text.startswith("<") or "<annotation" not in head.text:
        return False
    if "<object>" not in head.text:
        return "<size>" in head.text and bool(
            _OWN_TAGS.search(head.text) or not head.file.stem.isdecimal()
        )
    return bool(_OWN_TAGS.search(head.text)) or not head.starts_like(
        r"(?s).*<name>\s*\d+\s*</name>"
    )


def is_list(file: InputFile) -> bool:
    return "ImageSets" in Path(file.folder).parts[-2:]


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    splits: dict[str, dict[str, str]] = {}
    for file in files:
        with context.guard(file):
            root = read_xml(file)
            if file.folder not in splits:
                splits[file.folder] = _splits_for(file, context)
            size = root.find("size")
            width, height = (0, 0) if size is None else _numbers(size, "width", "height")
            stated = Picture(width=int(width) or None, height=int(height) or None)
            part, graph = labelled_picture(root.findtext("filename", ""), stated, file, context)
            for element in root.iterfind("object"):
                _add_object(element, graph)
            if split := context.options.split or splits[file.folder].get(file.stem):
                part.document.datasets[graph.source] = split
            yield part


def _splits_for(file: InputFile, context: LoadContext) -> dict[str, str]:
    splits: dict[str, str] = {}
    for split in ("train", "val", "test"):
        if listing := context.companion(file, f"../ImageSets/Main/{split}.txt"):
            splits |= {line.split()[0]: split for line in listing.lines() if line.strip()}
    return splits


def _add_object(element: Element, graph: Graph) -> None:
    whole = len(graph.nodes)
    for at, each in enumerate([element, *element.iterfind("part")]):
        if not (name := each.findtext("name", "").strip()):
            raise BadRecord(f"object {len(graph.nodes) + 1} has no name")
        node = Node([name])
        if (corners := each.find("bndbox")) is not None:
            node.boxes = [_box(corners)]
        node.extra = {flag: True for flag in _FLAGS if each.findtext(flag, "").strip() == "1"}
        if at:
            graph.edges.append(Edge(whole, "have", len(graph.nodes)))
        graph.nodes.append(node)


def _box(corners: Element) -> LinkedBox:
    """The files count pixels from 1, and include both corners."""
    left, top, right, bottom = _numbers(corners, "xmin", "ymin", "xmax", "ymax")
    return box_around([max(left - 1, 0), right], [max(top - 1, 0), bottom])


def _numbers(parent: Element, *tags: str) -> list[float]:
    try:
        numbers = [float(parent.findtext(tag, "")) for tag in tags]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise BadRecord(f"<{parent.tag}> needs numbers in {', '.join(tags)}")
    return numbers


FORMAT = Format("pascal-voc", recognise, _read)
