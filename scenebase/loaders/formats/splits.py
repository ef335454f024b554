"""Lists of the images or recipes in a split. They label documents and make none."""

from collections.abc import Iterator

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.formats import pascal_voc
from scenebase.loaders.jsonstream import json_whole
from scenebase.loaders.rows import find_header, table_rows
from scenebase.schema import InputError, Lookup, Record

_NUMBERS = r"\[\s*\d+\s*[,\]]"
_NAMED_LISTS = r'\{\s*"(train|valid|val|dev|test)"\s*:\s*\[\s*"?\d+"?\s*[,\]]'
_IMAGE_LINES = r"(\d+(\.jpg)?[ \t]*(\n+|$)){2}"


def _lists_recipes(columns: list[str]) -> bool:
    return {"recipe", "split"} <= set(columns) and not {"id", "text"} & set(columns)


def _recognise(head: Head) -> bool:
    return not pascal_voc.is_list(head.file) and (
        head.starts_like(f"{_NUMBERS}|{_NAMED_LISTS}")
        or (head.file.suffix == ".txt" and head.starts_like(_IMAGE_LINES))
        or (head.file.suffix == ".tsv" and find_header(head.lines, _lists_recipes) is not None)
    )


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    head = Head(file)
    if head.starts_like(_NAMED_LISTS):
        lists = msgspec.json.decode(json_whole(file), type=dict[str, list[str | int]])
        dataset = "pp-flickr"
        entries = {f"flickr:{image}": split for split in lists for image in lists[split]}
    elif head.opening:
        images = msgspec.json.decode(json_whole(file), type=list[int])
        dataset = "paragraphs"
        entries = dict.fromkeys((f"vg:{image}" for image in images), _split_of(file, context))
    elif head.starts_like(r"\d"):
        names = [line.strip() for line in file.lines() if not line.isspace()]
        dataset = "multi30k" if names[0].endswith(".jpg") else "flickr30k-entities"
        keys = (f"flickr:{name.removesuffix('.jpg')}" for name in names)
        entries = dict.fromkeys(keys, _split_of(file, context))
    else:
        dataset, entries = "flow-graphs", dict(_recipes(file, context))
    context.count("split labels read", len(entries))
    yield Lookup(context.dataset(dataset, file), "splits", entries)


def _split_of(file: InputFile, context: LoadContext) -> str:
    if split := context.split(file):
        return split
    raise BadRecord(
        "the name of this list of ids does not say which split it is",
        "Put train, val or test in the name, or pass --split.",
    )


def _recipes(file: InputFile, context: LoadContext) -> Iterator[tuple[str, str]]:
    for _, row in table_rows(file, _lists_recipes, "recipe and split"):
        if isinstance(row, InputError):
            context.fail(row)
        elif row.get("split"):
            yield f"recipe:{row.get('recipe', '').rpartition('/')[2]}", row["split"].strip()


FORMAT = Format("split-list", _recognise, each_file(_read))
