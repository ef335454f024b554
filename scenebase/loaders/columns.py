"""Which column of a user's table holds the id, the image, the text and the graph."""

import ast
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from scenebase.loaders.context import BadRecord
from scenebase.loaders.photos import has_picture_suffix, is_url
from scenebase.loaders.rows import whole_id
from scenebase.schema import ScenebaseError
from scenebase.schema.document import column_name

Row = dict[str, Any]

ROLES = ("id", "image", "text", "graph", "objects", "split", "language")
REMEDY = "Say which holds what, as in --column text=NAME or --column image=NAME."
USUAL = {
    "id": ("id", "image_id"),
    "image": ("image", "image_path", "file_name", "filename"),
    "text": ("text", "caption"),
    "graph": ("graph", "scene_graph"),
}
# Other names stand in only where a table has no usual one. They are compared without punctuation.
_OTHER_IDS = re.compile("(image|img|photo|picture|question)id|uuid")
_OTHER_IMAGES = re.compile(
    "(photoimage|image|img|photo|picture)s?(file)?(name|path|url|link)?|sourcefile|jpg|png|webp"
)
_MAYBE_IMAGES = re.compile("(file)?(path|name)|file|ur[li]|link|src")
_OTHER_TEXTS = [
    re.compile(names)
    for names in (
        r"(captions?|texts?|sentences?|descriptions?)\d*",
        "(image|img|photo)(caption|description|text)|captionabstract|raw|txt|desc|captionstr"
        "|alt|alttext|(human|ai|long|short|detailed)(caption|description)",
        "prompts?|comments?|paragraph",
    )
]
_BOX_KEYS = {"bbox", "bboxes", "coordinates"}
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_LABELS = ("class", "label", "category", "class_name", "name")
_NOT_AVAILABLE = re.compile(r"NaN|nan|NaT|<NA>|#N/A|#(VALUE|REF|NUM|NULL|DIV/0)!|#NAME\?")
_NOTHING = frozenset({"NA", "N/A", "n/a", "None", "null", "NULL", "NAN", "\\N"})


def is_usual(columns: Iterable[str]) -> bool:
    """Whether two of the columns have usual names, which is enough to know a table by."""
    present = set(columns)
    return sum(not present.isdisjoint(names) for names in USUAL.values()) >= 2


def chosen_columns(given: Mapping[str, str | Sequence[str]]) -> dict[str, list[str]]:
    """The user's choice, checked, with headings spelt as columns are."""
    chosen = {
        role: list(map(column_name, [names] if isinstance(names, str) else names))
        for role, names in given.items()
    }
    for role, names in chosen.items():
        if role not in ROLES:
            raise ScenebaseError(
                f"A column cannot be the {role!r}. Choose from {', '.join(ROLES)}."
            )
        if len(names) != 1 and role != "text":
            raise ScenebaseError(f"One column is the {role}, not {len(names)}. Choose one.")
    return chosen


@dataclass(slots=True)
class Entry:
    """A row, by what its cells mean."""

    id: str | None
    """None where the table has no such column."""
    image: str | dict[str, Any]
    """A name, or a picture's `bytes` with any `path`."""
    texts: list[str]
    graph: str | None
    objects: Any
    split: str | None
    rest: Row
    cells: int


class Columns:
    def __init__(self, names: Sequence[str], chosen: Mapping[str, list[str]]) -> None:
        self.chosen = {role: own for role, own in chosen.items() if set(own) <= set(names)}
        taken = {name for own in self.chosen.values() for name in own}
        if "id" in self.chosen and "image" not in self.chosen:
            taken -= set(USUAL["image"])
        free = {name: re.sub(r"[\W_]", "", name) for name in names if name not in taken}

        def usual(role: str) -> list[str]:
            found = [name for name in USUAL.get(role, [role]) if name in free]
            return self.chosen.get(role) or found[:1]

        def like(pattern: re.Pattern[str]) -> list[str]:
            return [name for name, plain in free.items() if pattern.fullmatch(plain)]

        self.image = usual("image")
        self.id = usual("id") or ([] if self.image else like(_OTHER_IDS)[:1])
        self._sure_images = sorted(like(_OTHER_IMAGES), key=lambda name: "image" not in name)
        self.other_images = [] if self.image else self._sure_images + like(_MAYBE_IMAGES)
        self.texts = usual("text") or next(filter(None, map(like, _OTHER_TEXTS)), [])
        self.graph, self.objects = usual("graph"), usual("objects") or usual("annotations")
        self.split, self.language = usual("split"), usual("language")
        if self.id and self.id == self.image:
            self.id = []
        by_plain = {plain: name for name, plain in free.items()}
        label = [name for name in _LABELS if name in free][:1]
        corners = [by_plain[name] for name in _CORNERS if name in by_plain]
        self.box = label + corners if len(label + corners) == 5 else []

    def kinds(self) -> list[str]:
        """The kinds of thing that the columns hold. Two make a table, and one may."""
        held = {"ids": self.id, "images": self.image or self.other_images, "texts": self.texts}
        held |= {"graphs": self.graph, "boxes": self.box or self.objects}
        return [kind for kind, columns in held.items() if columns]

    def hangs_on_a_vague_name(self) -> bool:
        """Whether only a column like `name` or `path` could say what its rows are about."""
        return bool(self.other_images) and not (self.id or self._sure_images)

    def holds_something(self) -> bool:
        return bool(self.image or self._sure_images or self.texts or self.graph)

    def identifier(self, row: Row) -> str:
        cell = _cleaned(row[self.id[0]])
        if isinstance(cell, dict | list | bytes):
            raise BadRecord("the id is not a number or a string")
        return whole_id("" if cell is None else str(cell))

    def entry(self, row: Row) -> Entry:
        row = {name: _cleaned(cell) for name, cell in row.items()}
        cells = len(row)
        identifier = self.identifier(row) if self.id else None
        if self.id:
            del row[self.id[0]]
        graph = row.pop(self.graph[0], None) if self.graph else None
        split = _string(row.pop(self.split[0], None), "split") if self.split else ""
        if self.language:
            row["language"] = row.pop(self.language[0], None)
        return Entry(
            identifier,
            self._image(row),
            [text for name in self.texts for text in _texts(row.pop(name, None))],
            None if graph is None else _string(graph, "graph"),
            self._objects(row),
            split.lower() or None,
            row,
            cells,
        )

    def _image(self, row: Row) -> str | dict[str, Any]:
        for name in self.image or self.other_images:
            cell = row.get(name)
            if isinstance(cell, bytes):
                cell = {"bytes": cell}
            if isinstance(cell, dict) and cell.keys() & {"bytes", "path"}:
                del row[name]
                return cell if isinstance(cell.get("bytes"), bytes) else cell.get("path") or ""
            if self.image:
                return _string(row.pop(name, None), "image")
            if isinstance(cell, str) and self._names_picture(name, cell):
                # Beside an id, the column may be one that the user filters on.
                return cell if self.id else str(row.pop(name))
        return ""

    def _names_picture(self, column: str, cell: str) -> bool:
        if has_picture_suffix(cell.partition("?")[0] if is_url(cell) else cell):
            return True
        if column in self._sure_images:
            return is_url(cell) or not self.id
        return is_url(cell) and not self.id

    def _objects(self, row: Row) -> Any:
        if self.box:
            label, *corners = (row.pop(name, None) for name in self.box)
            row.pop("width", None), row.pop("height", None)
            return [{"label": label, "corners": corners}] if label not in (None, "") else []
        if self.objects:
            value = _literal(row.get(self.objects[0]))
            sample = value[0] if value and isinstance(value, list) else value
            if value == [] or (isinstance(sample, dict) and sample.keys() & _BOX_KEYS):
                del row[self.objects[0]]
                return value
        return None


def _cleaned(cell: Any) -> Any:
    if isinstance(cell, str):
        cell = cell.strip()
        return "" if len(cell) < 8 and _NOT_AVAILABLE.fullmatch(cell) else cell
    return None if isinstance(cell, float) and cell - cell != 0 else cell


def _string(cell: Any, role: str) -> str:
    if isinstance(cell, dict | list | bytes):
        raise BadRecord(
            f"the {role} is not a string",
            "Make it one; for several, write a row for each with the same id.",
        )
    return "" if cell is None or cell in _NOTHING else str(cell)


def _texts(cell: Any) -> list[str]:
    """A cell holds a text, or a list of texts or of records that have one."""
    if isinstance(cell, str) and not cell.startswith(("[", "{")):
        return [cell] if cell and cell not in _NOTHING else []
    cell = _literal(cell)
    texts = []
    for item in cell if isinstance(cell, list) else [cell]:
        if isinstance(item, dict):
            item = next((item[key] for key in ("raw", "text", "caption") if key in item), item)
        texts += item if isinstance(item, list) and isinstance(cell, dict) else [item]
    return [text for item in texts if (text := _string(_cleaned(item), "text"))]


def _literal(cell: Any) -> Any:
    """A list or dict, from the JSON or Python form in which CSV holds it."""
    if isinstance(cell, str) and re.match(r"""\[\]$|(\[\{?|\{)\s*["']""", cell):
        # NumPy prints its arrays without commas, and Python would join their strings.
        with_commas = re.sub(r"""(?<=['"])(\s+)(?=['"])""", r",\1", cell)
        for parse, text in ((json.loads, cell), (ast.literal_eval, with_commas)):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return json.loads(json.dumps(parse(text)))
    return cell
