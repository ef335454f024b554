"""DiscoSG's long captions with graphs. They have no ids, so each is known by its words."""

from collections.abc import Iterator

import msgspec

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part, each_file
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.spelling import spelled_graph
from scenebase.schema import Document, Text
from scenebase.schema.document import content_id


class _Pair(msgspec.Struct):
    caption: str
    scene_graph: str


def _recognise(head: Head) -> bool:
    return head.has("caption", "scene_graph") and not head.keys & {
        "id",
        "image_id",
        "image",
        "file_name",
    }


def _read(file: InputFile, context: LoadContext) -> Iterator[Part]:
    dataset, split = context.dataset("discosg", file), context.split(file)
    seen: dict[str, int] = {}
    for number, (place, raw) in enumerate(json_records(file), 1):
        with context.guard(file, place):
            pair = msgspec.json.decode(raw, type=_Pair)
            graph = spelled_graph(pair.scene_graph)
            text = Text(pair.caption, content_id(pair.caption), dataset, "paragraph", split=split)
            graph.source, graph.text, graph.split = dataset, text.ref, split
            seen[text.id] = seen.get(text.id, 0) + 1
            identifier = text.id if seen[text.id] == 1 else f"{text.id}-{seen[text.id]}"
            context.count("repeated captions, kept apart", seen[text.id] > 1)
            document = Document(
                f"discosg:{identifier}", {dataset: split}, [], [text], [graph], {"record": number}
            )
            yield Part(document, file, by_position=True)


FORMAT = Format("discosg", _recognise, each_file(_read))
