"""The boxes in a table's row: Hugging Face's `objects`, or a label and four corners."""

import math
from typing import Any

from scenebase.loaders.context import BadRecord
from scenebase.loaders.detected import box_around
from scenebase.schema import Node, Picture

_LABELS = (
    "category_name name names label labels category categories class classes category_id".split()  # noqa: SIM905
)


def nodes_of(objects: Any, picture: Picture | None) -> list[Node]:
    """`objects` is a list of records, or a record of lists. A `bbox` is x, y, width, height."""
    if isinstance(objects, dict):
        lists = {key: value for key, value in objects.items() if isinstance(value, list)}
        count = len(lists.get("bbox", lists.get("bboxes", ())))
        if uneven := [key for key in _LABELS if len(lists.get(key, range(count))) != count]:
            raise BadRecord(f"there are {count} boxes and {len(lists[uneven[0]])} {uneven[0]}")
        even = {key: value for key, value in lists.items() if len(value) == count}
        objects = [{key: value[at] for key, value in even.items()} for at in range(count)]
    return [_node(each, picture or Picture()) for each in objects]


def _node(record: Any, picture: Picture) -> Node:
    labels = [record[key] for key in _LABELS if key in record] if isinstance(record, dict) else []
    label = next((each for each in labels if isinstance(each, str)), next(iter(labels), None))
    if not isinstance(label, str | int):
        raise BadRecord("an object has no label", "Give each a category or label.")
    sides = record.get("corners") or record.get("bbox") or record.get("bboxes")
    try:
        if not sides:
            # Create ML gives the middle of the box.
            x, y, across, down = map(record["coordinates"].get, ("x", "y", "width", "height"))
            sides = x - across / 2, y - down / 2, across, down
        x, y, right, bottom = numbers = [float(side) for side in sides]
    except (TypeError, ValueError, KeyError, AttributeError):
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise BadRecord(f"the box {str(sides)[:60]} is not four numbers")
    if "corners" not in record:
        right, bottom = x + right, y + bottom
    elif max(numbers) <= 1 and picture.width and picture.height:
        x, right = x * picture.width, right * picture.width
        y, bottom = y * picture.height, bottom * picture.height
    name = label if isinstance(label, str) and not label.isdecimal() else f"class {label}"
    node = Node([name], boxes=[box_around([x, right], [y, bottom])])
    if isinstance(score := record.get("score"), int | float):
        node.score = score
    if record.get("iscrowd"):
        node.extra["crowd"] = True
    return node
