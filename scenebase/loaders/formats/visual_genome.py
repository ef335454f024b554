"""Visual Genome's records of images, in the layouts of v1.0, v1.2, v1.4 and Hugging Face.

Every layout is a list with a record for each image, and they differ in which keys a record has.
So one reader takes them all, and each key that is present gives one part of the document.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby, zip_longest
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.jsonstream import json_records, whole_number_decoder
from scenebase.loaders.output import check_one_author, claim, documents_in, output
from scenebase.schema import (
    Attribute,
    Box,
    Document,
    Edge,
    Graph,
    LinkedBox,
    Node,
    Picture,
    Record,
    ScenebaseError,
    Span,
    Text,
)
from scenebase.schema.document import content_id
from scenebase.schema.merging import join_parts
from scenebase.support.batching import batched

DATASET = "visual-genome"
PARAGRAPHS = "paragraphs"
_OPEN_AT_ONCE = 16
# Hugging Face has the printed form of a Python list in place of a relationship's synsets.
_SYNSET = re.compile(r"['\"](\S+?\.[nvasr]\.\d+)['\"]")


class _Object(Struct, gc=False):
    object_id: int | str | None = None
    x: int | float | None = None
    y: int | float = 0
    w: int | float = 0
    h: int | float = 0
    names: list[str] | None = None
    synsets: list[str] | None = None
    attributes: list[str] | None = None
    name: str | None = None
    merged_object_ids: list[int] | None = None
    id: int | None = None
    object_names: list[str] | None = None


class _Relationship(Struct, gc=False):
    predicate: str
    relationship_id: int | str | None = None
    synsets: list[str] | str | None = None
    subject_id: int | str | None = None
    object_id: int | str | None = None
    subject: _Object | None = None
    object: _Object | None = None
    id: int | None = None


class _Entity(Struct, gc=False):
    entity_name: str
    synset_name: str
    entity_idx_start: int
    entity_idx_end: int


class _Region(Struct, gc=False):
    phrase: str
    region_id: int | str | None = None
    x: int | float | None = None
    y: int | float = 0
    width: int | float = 0
    height: int | float = 0
    objects: list[_Object] | None = None
    relationships: list[_Relationship] | None = None
    synsets: list[_Entity] | None = None
    id: int | None = None


class _NestedObjects(Struct, gc=False):
    objects: list[_Object]


class _NestedRegions(Struct, gc=False):
    regions: list[_Region]


class _ImageData(Struct, gc=False):
    url: str | None = None
    image_url: str | None = None
    width: int | None = None
    height: int | None = None
    coco_id: int | None = None
    flickr_id: int | None = None


class _Image(_ImageData, gc=False):
    image_id: int | str | None = None
    id: int | None = None
    image: _ImageData | str | None = None
    objects: list[_Object] | _NestedObjects | None = None
    attributes: list[_Object] | None = None
    relationships: list[_Relationship] | None = None
    regions: list[_Region] | _NestedRegions | None = None
    paragraph: str | None = None


_decode = whole_number_decoder(_Image)


def _recognise(head: Head) -> bool:
    if head.keys & {"object_id", "relationship_id"} or head.has("region_id", "phrase"):
        return True
    if head.keys & {"text", "graph", "caption", "scene_graph", "bbox"}:
        return False
    lists = head.keys & {"objects", "attributes", "relationships", "regions"}
    details = head.keys & {"image_id", "names", "object_names", "predicate", "phrase"}
    return (
        bool(lists and details)
        or head.has("image_id", "paragraph")
        or head.has("url", "width", "height", "coco_id")
        or head.has("url", "width", "height", "image_id")
    )


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    """The official files list images in one order, so reading them in step brings each image's
    parts together."""
    # Of two versions of a file the later counts, and only v1.4 has merged objects.
    newest = {file: Head(file).has("merged_object_ids") for file in files}
    files = sorted(files, key=lambda file: (newest[file], file.path))
    for some in batched(files, _OPEN_AT_ONCE):
        for step in zip_longest(*(_read_file(file, context) for file in some)):
            parts = [Part(each, file) for each, file in zip(step, some, strict=True) if each]
            parts.sort(key=attrgetter("document.key"))
            for _, same in groupby(parts, key=attrgetter("document.key")):
                yield from _with_graphs_joined(list(same), newest, context)


def _with_graphs_joined(
    parts: list[Part], newest: dict[InputFile, bool], context: LoadContext
) -> list[Part]:
    """Two unrelated files that give the same part of a graph are left for the store to compare."""
    graphs = [(graph, part.file) for part in parts for graph in part.document.graphs if graph.parts]
    if len(graphs) < 2:
        return parts
    givers: dict[tuple[str, ...], InputFile] = {}
    for graph, file in graphs:
        earlier = givers.get(name := (graph.ref, *graph.parts), file)
        if earlier.name != file.name and newest[earlier] == newest[file]:
            return parts
        givers[name] = file
    context.count("records replaced by another version of their file", len(graphs) - len(givers))
    for part in parts:
        part.document.graphs = [graph for graph in part.document.graphs if not graph.parts]
    for ref in sorted({ref for ref, _ in givers}):
        files = {name: file for (own, name), file in givers.items() if own == ref}
        first = next(part for part in parts if part.file in files.values())
        first.document.graphs.append(join_parts([g for g, _ in graphs if g.ref == ref]))
        first.other_files |= files
    return parts


def _read_file(file: InputFile, context: LoadContext) -> Iterator[Document]:
    reader = _Reader(file, context)
    # While ids run 1, 2, 3 and on, a closing record that lost its id can only be the next image.
    run: int | None = 0
    pending: tuple[str, _Image] | None = None
    with context.guard(file):
        for number, (place, raw) in enumerate(json_records(file)):
            if pending:
                with context.guard(file, pending[0]):
                    raise BadRecord("the record has no image_id")
                pending = run = None
            with context.guard(file, place):
                image = _decode(raw)
                if number == 0:
                    for key in msgspec.json.decode(raw).keys() - _Image.__struct_fields__:
                        context.count(f"files with the field {key!r}, which is not read")
                image_id = image.id if image.image_id is None else image.image_id
                if image_id is None:
                    pending = place, image
                    continue
                run = run + 1 if run is not None and image_id == run + 1 else None
                yield reader.document(image_id, image)
        if pending:
            with context.guard(file, pending[0]):
                if run is None or run < 10:
                    raise BadRecord("the record has no image_id")
                context.count(f"last records without an image id, taken for image {run + 1}")
                yield reader.document(run + 1, pending[1])


class _Reader:
    def __init__(self, file: InputFile, context: LoadContext) -> None:
        self.file = file
        self.context = context
        self.split = context.options.split
        self.version = ""

    def document(self, image_id: int | str, image: _Image) -> Document:
        if isinstance(image_id, str) and not re.fullmatch("[^#]+", image_id):
            raise BadRecord(f"{image_id!r} is not an image id")
        objects, regions = image.objects, image.regions
        objects = objects.objects if isinstance(objects, _NestedObjects) else objects
        regions = regions.regions if isinstance(regions, _NestedRegions) else regions
        lists = (objects, image.attributes, image.relationships, regions)
        only_paragraph = image.paragraph is not None and not any(lists)
        dataset = self.context.dataset(PARAGRAPHS if only_paragraph else DATASET, self.file)
        document = Document(f"vg:{image_id}", {dataset: self.split})
        self._add_image_data(
            document, image.image if isinstance(image.image, _ImageData) else image
        )
        for name, graph in self._parts(objects, image.attributes, image.relationships):
            graph.source, graph.parts = dataset, [name]
            if name in ("scene_graphs", "attributes"):
                counts = [len(node.attributes) for node in graph.nodes if node.names]
                self.context.count("attributes read", sum(counts))
                self.context.count("objects without attributes", counts.count(0))
            document.graphs.append(graph)
        if regions:
            self._add_regions(document, regions, dataset)
        if image.paragraph is not None:
            document.texts.append(paragraph_text(image.paragraph, dataset))
        return document

    def _add_image_data(self, document: Document, data: _ImageData) -> None:
        if (url := data.url or data.image_url) or data.width:
            document.pictures.append(Picture(url=url, width=data.width, height=data.height))
        if data.coco_id is not None:
            document.fields["coco_id"] = data.coco_id
        if data.flickr_id is not None:
            document.fields["flickr_id"] = data.flickr_id

    def _parts(
        self,
        objects: list[_Object] | None,
        attributes: list[_Object] | None,
        relationships: list[_Relationship] | None,
    ) -> Iterator[tuple[str, Graph]]:
        embedded = bool(relationships and relationships[0].subject)
        if objects is not None and relationships is not None and not embedded and not attributes:
            yield "scene_graphs", self._graph(objects, relationships)
            return
        if objects is not None:
            yield "objects", self._graph(objects, [])
        if attributes is not None:
            yield "attributes", self._graph(attributes, [])
        if relationships is not None:
            yield "relationships", self._graph([], relationships)

    def _graph(self, objects: list[_Object], relationships: list[_Relationship]) -> Graph:
        nodes = _nodes(objects)
        self.context.count("objects without a synset", sum([not node.synsets for node in nodes]))
        graph = Graph(nodes)
        if relationships:
            self._add_edges(graph, relationships)
        # v1.0 numbers its objects differently, so its graph must not merge with a later one's.
        if any(items and items[0].id is not None for items in (objects, relationships)):
            self.version = "v1.0"
        graph.id = self.version
        return graph

    def _add_edges(self, graph: Graph, relationships: list[_Relationship]) -> None:
        nodes, edges = graph.nodes, graph.edges
        position = {nodes[at].id: at for at in range(len(nodes) - 1, -1, -1)}
        position.pop(None, None)
        without_synset = 0
        for each in relationships:
            subject = position.get(each.subject_id)
            if subject is None:
                subject = self._endpoint(each.subject_id, each.subject, nodes, position)
            target = position.get(each.object_id)
            if target is None:
                target = self._endpoint(each.object_id, each.object, nodes, position)
            synsets = each.synsets
            if isinstance(synsets, str):
                synsets = _SYNSET.findall(synsets)
            if not synsets:
                synsets = []
                without_synset += 1
            identifier = each.id if each.relationship_id is None else each.relationship_id
            edges.append(Edge(subject, each.predicate, target, identifier, synsets))
        self.context.count("relationships without a synset", without_synset)

    def _endpoint(
        self,
        identifier: int | str | None,
        embedded: _Object | None,
        nodes: list[Node],
        position: dict[int | str | None, int],
    ) -> int:
        if embedded:
            (node,) = _nodes([embedded])
        elif identifier is None:
            raise BadRecord("a relationship lacks its subject or object")
        else:
            node = Node(id=identifier)
            self.context.count("dangling endpoints, kept as nameless nodes")
        at = len(nodes) if node.id is None else position.setdefault(node.id, len(nodes))
        if at == len(nodes):
            nodes.append(node)
        elif node != (known := nodes[at]):
            known.names += [name for name in node.names if name not in known.names]
            known.synsets += [name for name in node.synsets if name not in known.synsets]
            known.boxes += [box for box in node.boxes if box not in known.boxes]
        return at

    def _add_regions(self, document: Document, regions: list[_Region], dataset: str) -> None:
        taken: set[str] = set()
        for number, region in enumerate(regions, 1):
            given = region.id if region.region_id is None else region.region_id
            identifier = f"region-{number}" if given is None else str(given)
            if identifier in taken:
                identifier += f"-{number}"
                self.context.count("repeated region ids, kept apart")
            taken.add(identifier)
            text = Text(region.phrase, identifier, dataset, "phrase")
            if region.x is not None:
                text.box = Box(region.x, region.y, region.width, region.height)
            document.texts.append(text)
            if region.synsets:
                text.extra["synsets"] = msgspec.to_builtins(region.synsets)
            if region.objects or region.relationships:
                graph = self._graph(region.objects or [], region.relationships or [])
                graph.source, graph.text = dataset, text.ref
                _point_at_words(graph, region.synsets or [], region.phrase)
                document.graphs.append(graph)
            elif region.objects is not None:
                self.context.count("regions without objects")


def _nodes(objects: list[_Object]) -> list[Node]:
    nodes = []
    for each in objects:
        node = Node(
            each.names or each.object_names or ([] if each.name is None else [each.name]),
            each.id if each.object_id is None else each.object_id,
            each.synsets or [],
            [] if each.x is None else [LinkedBox(each.x, each.y, each.w, each.h)],
            list(map(Attribute, each.attributes)) if each.attributes else [],
        )
        if each.merged_object_ids:
            node.extra["merged_object_ids"] = each.merged_object_ids
        nodes.append(node)
    return nodes


def _point_at_words(graph: Graph, entities: list[_Entity], phrase: str) -> None:
    for node in graph.nodes:
        node.spans = [
            Span(entity.entity_idx_start, entity.entity_idx_end)
            for entity in entities
            if entity.entity_name.lower() == node.name
            and 0 <= entity.entity_idx_start < entity.entity_idx_end <= len(phrase)
        ][:1]


def paragraph_text(content: str, dataset: str) -> Text:
    """Its id comes from its words, since layouts number paragraphs differently or not at all."""
    return Text(content, content_id(content.strip()), dataset, "paragraph")


def _write(records: Iterable[Record], target: Path) -> None:
    """One file whose records hold everything, or a folder with the official files."""
    single = ".json" in target.suffixes or (target.exists() and not target.is_dir())
    taken: set[str] = set()
    with ExitStack() as stack:
        files: dict[Path, IO[str]] = {}
        for document in documents_in(records):
            parts = _official_records(document)
            if parts:
                claim(taken, document.id, document)
            if single and parts:
                parts = {"": {key: part[key] for part in parts.values() for key in part}}
            for name, part in parts.items():
                path = target / name
                separator = ",\n" if path in files else "["
                if path not in files:
                    files[path] = stack.enter_context(output(path))
                files[path].write(separator + msgspec.json.encode(part).decode())
        if not files:
            raise ScenebaseError("The selection has no image to write. Choose another dataset.")
        for file in files.values():
            file.write("]\n")


def _official_records(document: Document) -> dict[str, dict[str, Any]]:
    check_one_author(document, "scene")
    image_id = _number(document.id)
    scenes: dict[str | None, Graph] = {}
    taken: set[str] = set()
    for graph in document.graphs:
        if graph.kind == "scene":
            claim(taken, graph.text or "", document)
            scenes[graph.text] = graph
    records: dict[str, dict[str, Any]] = {}
    if None in scenes:
        records["scene_graphs.json"] = {"image_id": image_id, **_graph_record(scenes[None])}
    picture = document.pictures[0] if document.pictures else Picture()
    if picture.url or picture.width:
        records["image_data.json"] = {
            "image_id": image_id,
            "url": picture.url,
            "width": picture.width,
            "height": picture.height,
            "coco_id": document.fields.get("coco_id"),
            "flickr_id": document.fields.get("flickr_id"),
        }
    paragraph = next(
        (text for text in document.texts if text.kind == "paragraph" and text.ref not in scenes),
        None,
    )
    if paragraph:
        records["paragraphs_v1.json"] = {
            "image_id": image_id,
            "url": picture.url,
            "paragraph": paragraph.content,
        }
    if regions := [
        _region_record(text, scenes.get(text.ref), image_id)
        for text in document.texts
        if text is not paragraph
    ]:
        records["region_graphs.json"] = {"image_id": image_id, "regions": regions}
    return records


def _number(identifier: str) -> int | str:
    return int(identifier) if re.fullmatch("0|[1-9][0-9]{0,17}", identifier) else identifier


def _region_record(text: Text, graph: Graph | None, image_id: int | str) -> dict[str, Any]:
    record = {"region_id": _number(text.id), "image_id": image_id, "phrase": text.content}
    if box := text.box:
        record |= {"x": box.x, "y": box.y, "width": box.width, "height": box.height}  # type: ignore
    return record | {"synsets": text.extra.get("synsets", [])} | _graph_record(graph or Graph())


def _graph_record(graph: Graph) -> dict[str, Any]:
    ids: list[Any] = [node.id for node in graph.nodes]
    first = {identifier: at for at, identifier in reversed(list(enumerate(ids)))}
    ends = {end for edge in graph.edges for end in (edge.subject, edge.object)}
    if None in first or any(first[ids[end]] != end for end in ends):
        ids = list(range(1, len(ids) + 1))
    objects = [
        _object_record(node, ids[at])
        for at, node in enumerate(graph.nodes)
        if not node.negated and (at not in ends or node != Node(id=node.id))
    ]
    relationships = [
        {
            "relationship_id": number if edge.id is None else edge.id,
            "predicate": edge.label,
            "synsets": edge.synsets,
            "subject_id": ids[edge.subject],
            "object_id": ids[edge.object],
        }
        for number, edge in enumerate(graph.edges, 1)
        if not (graph.nodes[edge.subject].negated or graph.nodes[edge.object].negated)
    ]
    return {"objects": objects, "relationships": relationships}


def _object_record(node: Node, identifier: int | str) -> dict[str, Any]:
    record: dict[str, Any] = {"object_id": identifier, "names": node.names, "synsets": node.synsets}
    for box in node.boxes[:1]:
        record |= {"x": box.x, "y": box.y, "w": box.width, "h": box.height}
    if node.attributes:
        record["attributes"] = [attribute.name for attribute in node.attributes]
    if "merged_object_ids" in node.extra:
        record["merged_object_ids"] = node.extra["merged_object_ids"]
    return record


FORMAT = Format("visual-genome", _recognise, _read, _write)
