"""How one node or one link looks. A mark shows in a sign and a dash as well as in a colour."""

from scenebase.drawing.diagram import Mark, Shape
from scenebase.drawing.svg import (
    ACCENT,
    INVENTED,
    LINE,
    MISSED,
    MUTED,
    PAPER,
    escaped,
    label,
    tag,
    text_width,
)
from scenebase.schema.labels import FLOW_TAGS

Point = tuple[float, float]

SMALL, LINE_HEIGHT = 11.5, 14
_LONGEST_LABEL, _MOST_LINES = 26, 4
_SIGNS = {"": "", "missed": "− ", "invented": "+ "}
_DASHES = {"missed": "5 3", "invented": "1.5 2.5"}
_COLOURS = {"missed": MISSED, "invented": INVENTED}
_FILLS = {"missed": PAPER, "invented": "#fdf5e4"}
_TINTS = {
    "thing": ("#eef3fd", "#9db4e6"),
    "food": ("#eaf6ec", "#8cc39a"),
    "tool": ("#fdf3e3", "#dcb874"),
    "action": ("#dfe9fc", ACCENT),
    "detail": ("#f5f6f8", "#c3c9d3"),
}
_ROLES = {"F": "food", "T": "tool", "Ac": "action", "Ac2": "action", "Af": "action", "At": "action"}


def lines(labels: dict[str, Mark]) -> list[tuple[str, Mark]]:
    """Labels as they are written, one under the other."""
    written = [(_SIGNS[mark] + _short(text), mark) for text, mark in labels.items()]
    if len(written) > _MOST_LINES:
        written[_MOST_LINES - 1 :] = [(f"and {len(written) - _MOST_LINES + 1} more", "")]
    return written


def lines_size(labels: dict[str, Mark]) -> Point:
    written = lines(labels)
    width = max((text_width(text, SMALL) for text, _ in written), default=0)
    return width, LINE_HEIGHT * len(written)


def node_size(shape: Shape) -> Point:
    width, height = lines_size(shape.notes)
    return max(text_width(_name(shape)) + _tag_width(shape), width, 12) + 20, 26 + height


def node(shape: Shape, centre: Point) -> str:
    (x, y), (width, height) = centre, node_size(shape)
    role = _ROLES.get(shape.tag or "", "detail") if shape.tag in FLOW_TAGS else "thing"
    role = "detail" if shape.negated else role
    fill, stroke = _TINTS[role]
    top, beside = y - height / 2, _tag_width(shape)
    outline = tag(
        "rect",
        x=x - width / 2,
        y=top,
        width=width,
        height=height,
        rx=13 if role == "action" else 5,
        fill=_FILLS.get(shape.mark, fill),
        stroke=_COLOURS.get(shape.mark, stroke),
        stroke_dasharray=_DASHES.get(shape.mark),
    )
    parts = [outline, label(_name(shape), x - beside / 2, top + 17.5, font_weight=500)]
    if shape.tag:
        at = x + text_width(_name(shape)) / 2 + 2
        parts.append(
            label(_short(shape.tag), at, top + 17.5, class_="tag", font_size=9.5, fill=MUTED)
        )
    about = [shape.name, FLOW_TAGS.get(shape.tag or "", shape.tag), *shape.notes, shape.mark]
    return tag(
        "g",
        tag("title", escaped(", ".join(filter(None, about)))),
        *parts,
        *_written(shape.notes, x, top + 32),
        class_=f"node {role} {shape.mark}".strip(),
        data_node=shape.node,
    )


def link(path: str, tip: str, labels: dict[str, Mark], at: Point, ends: list[Shape]) -> str:
    """`path` and `tip` are SVG path data; the labels are centred on `at`."""
    mark = next(iter(labels.values()))
    colour = _COLOURS.get(mark, LINE)
    return tag(
        "g",
        tag("title", escaped(f"{ends[0].name} → {', '.join(labels)} → {ends[1].name} {mark}")),
        tag("path", d=path, fill="none", stroke=colour, stroke_dasharray=_DASHES.get(mark)),
        tag("path", class_="tip", d=tip, fill=colour),
        *_written(labels, at[0], at[1] - lines_size(labels)[1] / 2 + 10.5),
        class_=f"edge {mark}".strip(),
        data_subject=ends[0].node,
        data_object=ends[1].node,
    )


def _written(labels: dict[str, Mark], x: float, baseline: float) -> list[str]:
    return [
        label(
            text,
            x,
            baseline + LINE_HEIGHT * row,
            class_=f"note {mark}".strip(),
            font_size=SMALL,
            fill=_COLOURS.get(mark, MUTED),
        )
        for row, (text, mark) in enumerate(lines(labels))
    ]


def _name(shape: Shape) -> str:
    return _SIGNS[shape.mark] + ("no " if shape.negated else "") + _short(shape.name)


def _tag_width(shape: Shape) -> float:
    return text_width(_short(shape.tag), 9.5) + 5 if shape.tag else 0


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
