"""Entity spans on Multi30k's French captions: `train**17**e** [/EN#1/people un homme] ...`."""

import re
from collections.abc import Iterator

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.formats.multi30k import image_list
from scenebase.schema import Document, Graph, Record, Text
from scenebase.schema.labels import MENTIONS
from scenebase.schema.mentions import parse_mentions

_LINE = re.compile(r"(train|val|test)\*\*(\d{1,9})\*\*(?:e\*\*)?(.*)")


def _recognise(head: Head) -> bool:
    return head.starts_like(_LINE.pattern)


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset("flickr30k-french", file)
    images: dict[str, list[str]] = {}
    for number, line in enumerate(file.lines(), 1):
        found = _LINE.match(line.strip())
        if found and found[1] not in images:
            images[found[1]] = image_list(found[1], file, context)[1]
        with context.guard(file, f"line {number}"):
            if line.isspace():
                continue
            if not found or int(found[2]) >= len(images[found[1]]):
                raise BadRecord(
                    "the line does not begin with a split and a place in its image list"
                )
            content, nodes, unpaired = parse_mentions(found[3])
            context.count("brackets of mentions that do not pair up", unpaired)
            text = Text(content, "fr", dataset, language="fr")
            yield Document(
                f"flickr:{images[found[1]][int(found[2])]}",
                {dataset: context.options.split or found[1]},
                texts=[text],
                graphs=[Graph(nodes, source=dataset, text=text.ref, id=MENTIONS)],
            )


FORMAT = Format("flickr30k-french", _recognise, each_file(_read))
