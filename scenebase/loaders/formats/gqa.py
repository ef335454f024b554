"""GQA's scene graphs, which describe Visual Genome's images."""

from collections.abc import Iterator

from msgspec import Struct

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.jsonstream import json_members, whole_number_decoder
from scenebase.loaders.keys import document_key
from scenebase.schema import Attribute, Document, Edge, Graph, LinkedBox, Node, Picture, Record


class _Relation(Struct, gc=False):
    name: str
    object: str


class _Object(Struct, gc=False):
    name: str
    x: int | float
    y: int | float
    w: int | float
    h: int | float
    attributes: list[str] = []
    relations: list[_Relation] = []


class _Scene(Struct, gc=False):
    objects: dict[str, _Object]
    width: int | None = None
    height: int | None = None
    location: str | None = None
    weather: str | None = None


_decode = whole_number_decoder(_Scene)


def _recognise(head: Head) -> bool:
    return (
        head.starts_like(r'\{\s*"\w+"\s*:\s*\{\s*"(width|height|objects|location|weather)"\s*:')
        and head.has("objects", "width")
        and not head.has("image_id")
    )


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset, split = context.dataset("gqa", file), context.split(file)
    for place, image_id, raw in json_members(file):
        with context.guard(file, place):
            scene = _decode(raw)
            fields = {"location": scene.location, "weather": scene.weather}
            yield Document(
                document_key("vg", image_id),
                {dataset: split},
                [Picture(width=scene.width, height=scene.height)],
                graphs=[_graph(scene, dataset, context)],
                fields={name: value for name, value in fields.items() if value},
            )


def _graph(scene: _Scene, dataset: str, context: LoadContext) -> Graph:
    nodes = [
        Node(
            [each.name],
            id,
            [],
            [LinkedBox(each.x, each.y, each.w, each.h)],
            list(map(Attribute, each.attributes)),
        )
        for id, each in scene.objects.items()
    ]
    positions = {id: position for position, id in enumerate(scene.objects)}
    edges = [
        Edge(subject, relation.name, positions.setdefault(relation.object, len(positions)))
        for subject, each in enumerate(scene.objects.values())
        for relation in each.relations
    ]
    dangling = [Node(id=id) for id in list(positions)[len(nodes) :]]
    context.count("dangling endpoints, kept as nameless nodes", len(dangling))
    context.count("graphs without objects", not nodes)
    return Graph(nodes + dangling, edges, source=dataset)


FORMAT = Format("gqa", _recognise, each_file(_read))
