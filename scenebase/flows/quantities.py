"""Numbers and units as recipes write them."""

import re
import unicodedata

from scenebase.schema.wording import NUMBERS

_WORDS: dict[str, float] = {word: number for word, number in NUMBERS.items() if word.isalpha()}
_WORDS |= {"half": 0.5, "dozen": 12}
_FRACTION = r"(?:[¼-¾⅐-⅞]|\d{1,2} ?[/⁄] ?\d{1,2}(?!\d))"
_PART = re.compile(r"(\d+) ?[/⁄] ?(\d+)|[¼-¾⅐-⅞]|\d*[.,]?\d+|[a-z]+")

NUMBER = (
    rf"(?:(?:\d{{1,3}}(?:[ -]| and | & )|\d(?=[¼-¾⅐-⅞]))?{_FRACTION}|\d{{0,6}}[.,]?\d{{1,6}}"
    rf"|\b(?:{'|'.join(_WORDS)})\b(?: and a half| dozen)?)"
)
RANGE = rf"(?P<least>{NUMBER})(?:(?: ?[-–—~〜] ?|-? to | or )(?P<most>{NUMBER}))?"

_UNITS = {
    "teaspoon": "tsp ts teasp",
    "tablespoon": "tbsp tbs tbl tblsp tb",
    "cup": "c",
    "fluid ounce": "floz",
    "ounce": "oz",
    "pound": "lb",
    "gram": "g gr gm gramme",
    "kilogram": "kg kilo",
    "milligram": "mg",
    "millilitre": "ml milliliter cc",
    "centilitre": "cl",
    "decilitre": "dl",
    "litre": "l liter ltr",
    "pint": "pt",
    "quart": "qt",
    "gallon": "gal",
    "inch": "",
    "centimetre": "cm centimeter",
    "package": "pkg pack packet pkt",
    "piece": "pc",
}
_COUNTED = (
    "bag ball bar batch block bottle box bulb bunch can carton clove container cube dash dollop "
    "drizzle drop ear envelope glass handful head jar knob loaf part pinch portion pouch rasher "
    "recipe rib sachet scoop serving sheet shot slice splash sprig sprinkle squeeze stalk stick "
    "strip tin tub tube"
)
_UNIT_NAMES = {
    form + plural: name
    for name, short in (_UNITS | dict.fromkeys(_COUNTED.split(), "")).items()
    for form in (name.replace(" ", ""), *short.split())
    for plural in ("", "s", "es")
    if len(form) > 2 or plural != "es"
} | {"t": "teaspoon", "loaves": "loaf"}

_SIZES = (
    {"teaspoon": 1, "tablespoon": 3, "fluid ounce": 6, "cup": 48, "pint": 96, "quart": 192},
    {"ounce": 1, "pound": 16},
    {"gram": 1, "kilogram": 1000},
    {"millilitre": 1, "litre": 1000},
)

UNIT = rf"(?:fl(?:uid|\.)? ?(?:oz|ounces?)|{'|'.join(_UNIT_NAMES)})(?![\w'’])\.?"


def value_of(number: str) -> float:
    """Of words that match `NUMBER`, such as "1 1/2", "2¼", "0,5" or "half dozen"."""
    total = 0.0
    for part in _PART.finditer(number.lower()):
        if part[1]:
            total += int(part[1]) / (int(part[2]) or 1)
        elif part[0] == "dozen":
            total = (total or 1) * 12
        elif part[0].isalpha():
            total += _WORDS.get(part[0], 0)
        elif len(part[0]) == 1:
            total += unicodedata.numeric(part[0])
        else:
            total += float(re.sub(r"^([1-9]\d*),(?=\d{3}$)", r"\1", part[0]).replace(",", "."))
    return round(total, 3)


def converted(amount: float, unit: str, into: str) -> float:
    """0 unless both units belong to one system of measures."""
    return next((amount * s[unit] / s[into] for s in _SIZES if unit in s and into in s), 0)


def unit_name(unit: str) -> str:
    """The full singular name of words that match `UNIT`."""
    letters = re.sub(r"[. ]", "", unit)
    return "tablespoon" if letters == "T" else _UNIT_NAMES.get(letters.lower(), "fluid ounce")
