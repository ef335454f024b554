"""Which labels of edges say the same. Word vectors put "on" beside "under", and cannot tell."""

from collections.abc import Iterable

_NEAR = "near next beside besides by"
_ALIKE = [
    "on upon atop onto top",
    "under below beneath underneath",
    "above over",
    "in inside within into",
    "with have",
    "toward towards",
    "hold carry",
    _NEAR,
]
# What is asked for, and the labels that imply it.
_IMPLIED = {
    "in": "wear dress",
    "with have": "wear hold carry",
    "wear": "in with have dress",
    "on": "ride",
    "ride": "on",
    "near": "against front behind side at",
    "at": f"in on {_NEAR}",
}
_VAGUE = {"on in": "along through across down up at"}
_HINTED = {"on": "in", "in": "on", "hold carry": "with have"}
_CONVERSE = {
    "on of": "wear have with",
    "in inside": "contain have with",
    "under below beneath underneath": "above over on top",
    "behind": "front",
    "left": "right",
    _NEAR: _NEAR,
}
ANY_LABEL = "with"
"""A man who does anything to a dog is a man with a dog."""
VAGUELY = 0.55


def _table(*rules: tuple[Iterable[tuple[str, str]], float]) -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = {}
    for pairs, strength in rules:
        for asked, found in pairs:
            for word in asked.split():
                table.setdefault(word, {}).update(dict.fromkeys(found.split(), strength))
    return table


AGREEING = _table(
    (_HINTED.items(), 0.3),
    (_VAGUE.items(), VAGUELY),
    (_IMPLIED.items(), 0.7),
    (zip(_ALIKE, _ALIKE, strict=True), 0.8),
)
CONVERSES = _table((_CONVERSE.items(), 0.8), (zip(_CONVERSE.values(), _CONVERSE, strict=True), 0.8))
"""For a label, those that say the same with the roles swapped."""
