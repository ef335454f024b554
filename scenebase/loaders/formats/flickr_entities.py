"""Flickr30k Entities: `Sentences/<image>.txt`, `Annotations/<image>.xml`, `UNRELATED_CAPTIONS`."""

from itertools import groupby
from operator import attrgetter
from xml.etree.ElementTree import Element

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part, Records
from scenebase.loaders.formats import pascal_voc
from scenebase.loaders.keys import document_key
from scenebase.loaders.xmltree import read_xml
from scenebase.schema import Box, Document, Graph, Lookup, Picture, Text
from scenebase.schema.labels import BOXES, MENTIONS
from scenebase.schema.mentions import join_entities, parse_mentions

DATASET = "flickr30k-entities"
_UNRELATED = r"# format: <imageID> <sentence number>"


def _recognise(head: Head) -> bool:
    if head.text.startswith("<"):
        return (
            "<annotation" in head.text
            and not pascal_voc.recognise(head)
            and ("<object>" in head.text or head.file.stem.isdecimal() or "<!ENTITY" in head.text)
        )
    return head.starts_like(_UNRELATED) or (
        "[/EN#" in head.text and head.file.suffix == ".txt" and not head.starts_like(r"\w+\*\*")
    )


def _read(files: list[InputFile], context: LoadContext) -> Records:
    for image, group in groupby(sorted(files, key=attrgetter("stem")), key=attrgetter("stem")):
        parts = []
        for file in group:
            with context.guard(file):
                dataset = context.dataset(DATASET, file)
                if image.upper() == "UNRELATED_CAPTIONS":
                    yield _unrelated(file, dataset, context)
                    continue
                part = Document(document_key("flickr", image), {dataset: context.split(file)})
                (_add_boxes if file.suffix == ".xml" else _add_captions)(
                    part, file, dataset, context
                )
                parts.append(Part(part, file))
        if parts:
            yield _joined(parts, context)


def _joined(parts: list[Part], context: LoadContext) -> Part:
    first, *others = parts
    whole = first.document
    for other in others:
        texts, graphs = other.document.texts, other.document.graphs
        whole.pictures += other.document.pictures
        whole.texts += texts
        whole.graphs += graphs
        whole.datasets |= other.document.datasets
        first.other_files |= {text.ref: other.file for text in texts}
        first.other_files |= {graph.ref: other.file for graph in graphs}
    join_entities(whole)
    _count_quirks(whole, context)
    return first


def _unrelated(file: InputFile, dataset: str, context: LoadContext) -> Lookup:
    entries: dict[str, list[str]] = {}
    for number, line in enumerate(file.lines(), 1):
        if (cells := line.split()) and not line.startswith("#"):
            if len(cells) != 2:
                raise BadRecord("the line is not an image id and a sentence number", line=number)
            entries.setdefault(f"flickr:{cells[0]}", []).append(cells[1])
            context.count("captions listed as unrelated to their image")
    return Lookup(dataset, "unrelated_captions", entries)


def _add_captions(document: Document, file: InputFile, dataset: str, context: LoadContext) -> None:
    lines = [(number, line) for number, line in enumerate(file.lines(), 1) if not line.isspace()]
    parsed = [(number, *parse_mentions(line)) for number, line in lines]
    for number, _, _, unpaired in parsed:
        if unpaired and number == lines[-1][0] and not lines[-1][1].endswith("\n"):
            raise BadRecord("the file ends inside a mention", "Download it again.", number)
        context.count("brackets of mentions that do not pair up", unpaired)
    for position, (_, content, nodes, _) in enumerate(parsed, 1):
        text = Text(content, str(position), dataset)
        document.texts.append(text)
        document.graphs.append(Graph(nodes, source=dataset, text=text.ref, id=MENTIONS))


def _add_boxes(document: Document, file: InputFile, dataset: str, context: LoadContext) -> None:
    root = read_xml(file)
    graph = Graph(source=dataset, id=BOXES)
    chains: dict[str, list[str]] = {}
    scenes = []
    for entity in root.iterfind("object"):
        names = [(name.text or "").strip() for name in entity.iterfind("name")]
        ids = []
        if (corners := entity.find("bndbox")) is not None:
            left, top, right, bottom = _numbers(corners, "xmin", "ymin", "xmax", "ymax")
            ids = [str(len(graph.boxes) + 1)]
            # The files count pixels from 1 and include both corners.
            graph.boxes.append(Box(left - 1, top - 1, right - left + 1, bottom - top + 1, ids[0]))
        elif (entity.findtext("scene") or "").strip() == "1":
            scenes += names
        for name in names:
            chains.setdefault(name, []).extend(ids)
    graph.extra = {"chains": chains, "scene_chains": scenes}
    if (size := root.find("size")) is not None:
        width, height = _numbers(size, "width", "height")
        document.pictures.append(Picture(width=width, height=height))
    document.graphs.append(graph)
    context.count("boxes read", len(graph.boxes))


def _numbers(parent: Element, *tags: str) -> list[int]:
    try:
        return [int(parent.findtext(tag, "")) for tag in tags]
    except ValueError as error:
        raise BadRecord(f"<{parent.tag}> needs whole numbers in {', '.join(tags)}") from error


def _count_quirks(document: Document, context: LoadContext) -> None:
    mentions = [node for graph in document.graphs for node in graph.nodes]
    context.count("mentions that are not visual", sum(node.chain is None for node in mentions))
    for graph in document.graphs:
        if graph.id == BOXES and document.texts:
            unused = graph.extra["chains"].keys() - {node.chain for node in mentions}
            context.count("chains that no caption mentions", len(unused - {"0"}))
            context.count("images without a box", not graph.boxes)


FORMAT = Format("flickr30k-entities", _recognise, _read)
