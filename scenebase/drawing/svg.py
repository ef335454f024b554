"""SVG elements as strings.

Looks are presentation attributes, never styles, so a drawing is the same in a file, in a notebook
and under the web app's content security policy.
"""

import re
import unicodedata
from html import escape

INK, MUTED, LINE, PAPER = "#1d2430", "#5b6574", "#97a1b0", "#ffffff"
ACCENT, MISSED, INVENTED = "#2457c5", "#b3261e", "#8a5a00"
FONT_SIZE = 13

_FONTS = "Inter, 'Helvetica Neue', Arial, sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WIDTHS = {
    **dict.fromkeys("ijl.,:;'|!I ", 0.28),
    **dict.fromkeys("frt()-/", 0.39),
    **dict.fromkeys("mwMW@%…", 0.9),
}


def escaped(text: object) -> str:
    return escape(_NOT_XML.sub("\ufffd", str(text)))


def tag(name: str, *children: str, **attributes: object) -> str:
    """Children are markup. `class_` is written `class`, and `data_node` is `data-node`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escaped(_rounded(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def label(text: str, x: float, y: float, **attributes: object) -> str:
    """Text centred on `x`, with its baseline at `y`."""
    return tag("text", escaped(text), x=x, y=y, **attributes)


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """An estimate, since the reader's font is not known."""
    return size * sum(_WIDTHS.get(letter) or _width(letter) for letter in text)


def document(width: float, height: float, description: str, *children: str) -> str:
    width, height = round(width), round(height)
    return tag(
        "svg",
        tag("rect", class_="paper", width=width, height=height, fill=PAPER),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="group",
        aria_label=description,
        font_family=_FONTS,
        font_size=FONT_SIZE,
        text_anchor="middle",
        fill=INK,
    )


def _width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    return 0.7 if letter.isupper() else 0.59


def _rounded(value: object) -> object:
    return round(value, 1) if isinstance(value, float) else value
