"""Visual Genome's maps from names to synsets, its definitions and its lists of aliases."""

from collections.abc import Iterator
from typing import Any

import msgspec

from scenebase.loaders.context import LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.formats.visual_genome import DATASET
from scenebase.loaders.jsonstream import json_whole
from scenebase.schema import Lookup, Record

_NAME_TO_SYNSET = r'\{\s*"(\\.|[^"\\])*"\s*:\s*"[^"]+\.[nvasr]\.\d\d"'


class _Definition(msgspec.Struct):
    synset_name: str
    synset_definition: str


def _recognise(head: Head) -> bool:
    return (
        head.starts_like(_NAME_TO_SYNSET)
        or head.has("synset_name", "synset_definition")
        or head.file.name.endswith("_alias.txt")
    )


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    opening = Head(file).opening
    entries: dict[str, Any]
    if opening.startswith("["):
        definitions = msgspec.json.decode(json_whole(file), type=list[_Definition])
        name = "synset_definitions"
        entries = {each.synset_name: each.synset_definition for each in definitions}
    elif opening:
        entries = msgspec.json.decode(json_whole(file), type=dict[str, str])
        name = f"{_named_kind(file) or _likely_kind(entries)}_synsets"
    else:
        name, entries = f"{_named_kind(file) or 'object'}_aliases", _aliases(file)
    context.count(f"{name.replace('_', ' ')} read", len(entries))
    yield Lookup(context.dataset(DATASET, file), name, entries)


def _named_kind(file: InputFile) -> str | None:
    kinds = ("object", "attribute", "relationship")
    return next((kind for kind in kinds if kind in file.name.lower()), None)


def _likely_kind(synsets: dict[str, str]) -> str:
    parts_of_speech = [synset[-4:-3] for synset in synsets.values()]
    if parts_of_speech.count("n") > 0.9 * len(synsets):
        return "object"
    return "relationship" if parts_of_speech.count("v") > 0.6 * len(synsets) else "attribute"


def _aliases(file: InputFile) -> dict[str, list[str]]:
    """The first name of each line, with the others. Groups overlap, so they are not joined up."""
    aliases: dict[str, list[str]] = {}
    for line in file.lines():
        if names := [name.strip() for name in line.split(",") if name.strip()]:
            aliases.setdefault(names[0], []).extend(names[1:])
    return aliases


FORMAT = Format("visual-genome-synsets", _recognise, each_file(_read))
