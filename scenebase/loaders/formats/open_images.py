"""Open Images' CSV files: boxes, relationships, labels of whole images, and class names.

Each kind of file gives one part of an image's graph, and the parts meet by label and box.
"""

import csv
import math
from collections.abc import Iterator
from functools import partial

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.detected import box_around
from scenebase.loaders.files import InputFile
from scenebase.loaders.format import Format, Head, Part
from scenebase.loaders.photo_keys import labelled_photo
from scenebase.loaders.rows import find_header, table_rows
from scenebase.schema import Attribute, Edge, Graph, InputError, Node, Picture

Row = dict[str, str]

_CLASS_ROW = r'(?i)("?LabelName"?,"?DisplayName"?\s+)?"?/[mg]/\w+"?,'
_CLASS_FILES = (
    "class-descriptions-boxable.csv",
    "oidv7-class-descriptions-boxable.csv",
    "oidv6-class-descriptions.csv",
    "oidv7-class-descriptions.csv",
    "oidv6-attributes-description.csv",
    "../metadata/classes.csv",
    "../metadata/attributes.csv",
)
_SIDES = ("xmin", "xmax", "ymin", "ymax")
_FLAGS = {"isgroupof": "crowd", "isoccluded": "occluded", "istruncated": "truncated"}


def _fits(columns: list[str]) -> bool:
    names = {column.replace("_", "") for column in columns}
    return "imageid" in names and not {"labelname", "labelname1"}.isdisjoint(names)


def _recognise(head: Head) -> bool:
    return head.starts_like(_CLASS_ROW) or find_header(head.lines, _fits) is not None


def _read(files: list[InputFile], context: LoadContext) -> Iterator[Part]:
    listings = [file for file in files if Head(file).starts_like(_CLASS_ROW)]
    tables = [file for file in files if file not in listings]
    if not tables and listings[0].given:
        raise InputError(listings[0], None, "it only names labels", "Load it with the boxes.")
    for file in tables:
        with context.guard(file):
            nearby = filter(None, map(partial(context.companion, file), _CLASS_FILES))
            yield from _read_table(file, _names([*listings, *nearby]), context)


def _names(listings: list[InputFile]) -> dict[str, str]:
    rows = (row for file in listings for row in csv.reader(file.lines()))
    return {row[0].strip(): row[1].strip() for row in rows if len(row) > 1}


def _read_table(file: InputFile, names: dict[str, str], context: LoadContext) -> Iterator[Part]:
    """The files list every image, and people fetch few. Rows of the others cost one look-up."""
    split = context.split(file)
    parts: dict[str, tuple[Part, Graph, Picture | None] | None] = {}
    for place, row in table_rows(file, _fits, "ImageID and LabelName"):
        with context.guard(file, place):
            if isinstance(row, InputError):
                raise row
            if "imageid" not in row:
                row = {column.replace("_", ""): cell for column, cell in row.items()}
            if (image := row.get("imageid", "").strip()) not in parts:
                found = context.finder.find(image, file)
                parts[image] = labelled_photo(found, file, context) if found else None
            if (labelled := parts[image]) and (picture := labelled[2]):
                _add_row(row, labelled[1], picture, names)
    present = [each[0] for each in parts.values() if each and each[2]]
    if parts and not present and not context.files.get("pictures"):
        problem = "its boxes are fractions of pictures, and none of its pictures was found"
        raise BadRecord(problem, "Load it together with the folder of pictures.")
    context.count("labelled images without a picture, left out", len(parts) - len(present))
    for part in present:
        part.document.datasets = {
            name: own or split for name, own in part.document.datasets.items()
        }
        yield part


def _add_row(row: Row, graph: Graph, picture: Picture, names: dict[str, str]) -> None:
    if "labelname1" in row:
        graph.parts = ["relationships"]
        subject = _place(_node(row, "1", picture, names), graph)
        if (label := _cell(row, "relationshiplabel")) == "is":
            graph.nodes[subject].attributes.append(Attribute(_name(row, "2", names).lower()))
        else:
            target = _place(_node(row, "2", picture, names), graph)
            graph.edges.append(Edge(subject, label.replace("_", " "), target))
    elif "xmin" in row:
        graph.parts = ["objects"]
        node = _node(row, "", picture, names)
        node.extra = {flag: True for column, flag in _FLAGS.items() if row.get(column) == "1"}
        graph.nodes.append(node)
    else:
        # A label of the whole image would count its boxed objects twice in their graph.
        graph.id = "machine-labels" if row.get("source") == "machine" else "labels"
        (confidence,) = _numbers(row, "confidence")
        score = confidence if 0 < confidence < 1 else None
        graph.nodes.append(Node([_name(row, "", names)], score=score, negated=not confidence))


def _node(row: Row, end: str, picture: Picture, names: dict[str, str]) -> Node:
    sides = _numbers(row, *(side + end for side in _SIDES))
    box = box_around(
        [x * (picture.width or 0) for x in sides[:2]],
        [y * (picture.height or 0) for y in sides[2:]],
    )
    # The files round one box to different numbers of digits.
    identifier = " ".join([_cell(row, f"labelname{end}"), *(f"{side:.4f}" for side in sides)])
    return Node([_name(row, end, names)], identifier, boxes=[box])


def _place(node: Node, graph: Graph) -> int:
    ids = [each.id for each in graph.nodes]
    if node.id in ids:
        return ids.index(node.id)
    graph.nodes.append(node)
    return len(ids)


def _name(row: Row, end: str, names: dict[str, str]) -> str:
    label = _cell(row, f"labelname{end}")
    if label.startswith("/") and label not in names:
        raise BadRecord(
            f"nothing names the label {label}",
            "Put Open Images' descriptions of classes and attributes beside it.",
        )
    return names.get(label, label)


def _cell(row: Row, column: str) -> str:
    if not (cell := row.get(column, "").strip()):
        raise BadRecord(f"the row has no {column}")
    return cell


def _numbers(row: Row, *columns: str) -> list[float]:
    try:
        numbers = [float(_cell(row, column).replace(",", ".")) for column in columns]
    except ValueError:
        numbers = [math.nan]
    if not all(-0.5 <= number <= 1.5 for number in numbers):
        raise BadRecord(f"{', '.join(columns)} must be fractions from 0 to 1")
    return numbers


FORMAT = Format("open-images", _recognise, _read)
