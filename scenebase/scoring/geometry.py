"""What boxes alone say of a stated place. None means that they cannot tell.

People say "left of" of things that overlap, so centres are compared, not edges.
"""

from scenebase.schema import Box
from scenebase.scoring.meaning import ABOVE, LEFT_OF, NEXT_TO

Size = tuple[float, float]
"""A picture's width and height."""

_CONTACT_VERBS = frozenset({"hold", "wear", "ride", "carry", "touch", "hug", "cover"})
_CONTACT_PLACES = frozenset({"on", "in"})


def in_frame(place: str, box: Box, size: Size) -> bool | None:
    across, down = (middle / side for middle, side in zip(_centre(box), size, strict=True))
    return {
        "left": across < 0.5,
        "right": across > 0.5,
        "top": down < 0.5,
        "bottom": down > 0.5,
        "center": 0.25 < across < 0.75,
    }.get(place)


def relation_holds(label: str, first: Box, second: Box) -> bool | None:
    if first.picture != second.picture:
        return None
    (x, y), (other_x, other_y) = _centre(first), _centre(second)
    if label == LEFT_OF:
        return x < other_x
    if label == ABOVE:
        return y < other_y
    gap = max(
        abs(x - other_x) - (first.width + second.width) / 2,
        abs(y - other_y) - (first.height + second.height) / 2,
    )
    sides = first.width, first.height, second.width, second.height
    if label == NEXT_TO:
        return gap < max(sides)
    words = label.split()
    needs_contact = words[0] in _CONTACT_VERBS or words[-1] in _CONTACT_PLACES
    return False if needs_contact and gap > min(sides) / 4 else None


def _centre(box: Box) -> tuple[float, float]:
    return box.x + box.width / 2, box.y + box.height / 2
