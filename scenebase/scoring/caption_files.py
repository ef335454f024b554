"""Captions to score and their references, in the shapes that evaluation scripts write.

JSON is read here: an object by id, rows such as LLaVA's answers or SPICE's input, or a plain list.
Any other file is left to the loaders.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from scenebase.loaders.files import InputFile, find_files
from scenebase.loaders.format import Head
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.keys import picture_number
from scenebase.loaders.photos import has_picture_suffix
from scenebase.loaders.rows import whole_id
from scenebase.schema import InputError
from scenebase.schema.document import column_name

# In each list an earlier key is preferred. A `question_id` may be only a counter.
_IDS = (
    *("image_id", "imgid", "img_id", "cocoid", "id", "image", "file_name", "filename"),
    *("image_path", "question_id"),
)
_CANDIDATES = (
    *("test", "candidate", "prediction", "pred", "hypothesis", "generated_caption"),
    *("generated_text", "caption", "text", "response", "output", "answer", "description"),
)
_REFERENCES = ("refs", "references", "reference", "gts", "gt_captions", "ground_truth", "captions")
_OF_OTHER_FORMATS = {
    *("annotations", "images", "graph", "scene_graph", "objects", "nodes", "regions", "paragraph"),
    *("predicate", "relationships", "attributes", "bbox"),
}
_PLACE = re.compile(r"^(?:([^:/]{2,}):)?(?:(?:.*/)?([^/]+)/)?")
_REMEDY = 'Write {"id": "a caption"}, or rows such as {"image_id": 42, "caption": "a caption"}.'


class Entry(NamedTuple):
    id: str | None
    """None if it has only its place in the file."""
    texts: list[str]


def json_captions(path: str | Path, *, references: bool) -> list[Entry] | None:
    """None if the file is of another kind. Where rows hold both sides, `references` picks one."""
    if not Path(path).is_file():
        return None
    with opened_file(path) as file:
        head = Head(file)
        if not head.opening or not _OF_OTHER_FORMATS.isdisjoint(head.keys):
            return None
        names = (*_REFERENCES, *_CANDIDATES) if references else (*_CANDIDATES, "captions")
        records = list(_records(file))
        return [_entry(file, place, id, value, names) for place, id, value in records]


def has_references(path: str | Path) -> bool:
    """Whether one file holds both sides, as SPICE's input does."""
    with opened_file(path) as file:
        keys = set(map(column_name, Head(file).keys))
    return not (keys.isdisjoint(_REFERENCES) or keys.isdisjoint(_CANDIDATES))


def gold_ids(ids: Iterable[str], gold: Collection[str]) -> dict[str, str]:
    """The gold's spelling of each id: `42` may be `coco:42`, or a file name that ends in 42."""
    unknown = [id for id in ids if id not in gold]
    plain = {id: _plain_id(id) for id in gold} if unknown else {}
    uses = Counter(plain.values())
    by_plain = {short: id for id, short in plain.items() if uses[short] == 1}
    found = ((id, by_plain.get(_plain_id(id))) for id in unknown)
    return {id: other for id, other in found if other and not _lie_apart(id, other)}


@contextmanager
def opened_file(path: str | Path) -> Iterator[InputFile]:
    with ExitStack() as cleanup:
        file = next(find_files(Path(path), cleanup), None)
        if not isinstance(file, InputFile):
            raise file or InputError(path, None, "it holds no file", "Check the path.")
        yield file


def _records(file: InputFile) -> Iterator[tuple[str, str | None, Any]]:
    """The place, any key, and the value of each row, or of each member of an object by id."""
    keyed = Head(file).opening.startswith("{")
    for place, raw in json_records(file):
        try:
            value = msgspec.json.decode(raw)
        except (ValueError, RecursionError) as error:
            raise InputError(file, place, str(error), _REMEDY) from error
        if isinstance(value, dict):
            value = value.get("imgToEval", value)  # As pycocoevalcap's results are saved.
        if keyed and isinstance(value, dict) and not _is_row(value):
            yield from ((f"key {id[:80]!r}", id, each) for id, each in value.items())
        else:
            yield place, None, value


def _is_row(value: dict[str, Any]) -> bool:
    return not {*map(column_name, value)}.isdisjoint((*_IDS, *_CANDIDATES, *_REFERENCES))


def _entry(file: InputFile, place: str, id: str | None, value: Any, names: Iterable[str]) -> Entry:
    if id is None and isinstance(value, dict):
        row = {column_name(key): cell for key, cell in value.items()}
        id = next((str(row[key]) for key in _IDS if key in row and row[key] is not None), None)
    texts = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict):
            row = {column_name(key): cell for key, cell in each.items()}
            if not (name := next(filter(row.__contains__, names), None)):
                problem = f"it has no caption, only {', '.join(list(row)[:12]) or 'braces'}"
                raise InputError(file, place, problem, _REMEDY)
            each = row[name]
        texts += each if isinstance(each, list) else [] if each is None else [each]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(file, place, "a caption is not a string", _REMEDY)
    return Entry(id and whole_id(id), texts)


def _plain_id(id: str) -> str:
    name = re.split(r"[/\\:]", id)[-1]
    stem = picture_number(name) or (Path(name).stem if has_picture_suffix(name) else name)
    return stem.lstrip("0") if stem.isdecimal() else stem


def _lie_apart(first: str, second: str) -> bool:
    """Whether they name different collections or folders, as `train/0.jpg` and `test/0.jpg` do."""
    found = (_PLACE.search(id.replace("\\", "/")) for id in (first, second))
    places = zip(*(each.groups() for each in found if each), strict=True)
    return any(ours and theirs and ours != theirs for ours, theirs in places)
