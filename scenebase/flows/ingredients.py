"""A line of a recipe's ingredient list, read into its parts."""

import re
from functools import lru_cache

from msgspec import Struct

from scenebase.flows.quantities import NUMBER, RANGE, UNIT, converted, unit_name, value_of

_LONGEST = 400
"""Characters of a line that are read."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_SIZE = (
    r"(?:(?:very|extra|x)[- ])?(?:small|medium|large|big|jumbo|heap(?:ed|ing)|level|rounded|scant|"
    r"generous|good|thumb|(?:firmly |lightly |loosely |tightly )?packed|thin|thick|med|lg)"
    r"(?:[- ]sized?)?(?![\w'])(?!-(?!small|medium|large|to))\.?"
)
_PREPARED = (
    r"(?:(?:very|\w+ly|well|fresh|pre|thin|fine)[- ]){0,2}(?:chopped|diced|minced|sliced|grated|"
    r"shredded|melted|softened|beaten|crushed|cubed|peeled|mashed|sifted|crumbled|toasted|cooked|"
    r"drained|rinsed|halved|quartered|trimmed|pitted|(?:de)?seeded|cored|deveined|thawed|chilled|"
    r"juiced|zested|squeezed|cracked|torn|cut|julienned|whisked|washed|soaked|separated|warmed|"
    r"cooled|shaved|scrubbed|pressed|smashed|pounded|boiled|removed|broken|(?<=ly )ground|"
    r"(?<=fresh )ground|(?:at )?room temp(?:erature)?)\b"
)
_MEASURE = rf"{NUMBER}(?: ?[-–] ?{NUMBER}| to {NUMBER})?[ -]*{UNIT}"
_AMOUNT = _pattern(
    rf"(?:(?:about|approx\w*\.?|around|up to|at least|roughly|an?|{_SIZE}) +|~ ?)*"
    rf"(?:{RANGE}(?![\d%])(?P<dozen> dozen)?(?: ?\+ ?(?P<added>{NUMBER}))?"
    r"(?: an?\b| of an?\b)?|(?P<vague>few|couple|some|little(?! gem)|plenty|bit)\b)?"
    rf"(?: *[x×](?=[ \d]))?(?:[ -]+{_MEASURE}(?:/{_MEASURE})?(?= +(?:{UNIT}|\w)))?"
    rf"(?:[ -]*{_SIZE}(?: to| or)?)*(?:[ -]*(?<![a-z])(?P<unit>{UNIT}))?"
    rf"(?: *(?:\+|plus|and) *(?P<more>{NUMBER}) *(?P<more_unit>{UNIT}))?"
    rf"(?: *(?:[/|,-]|or)? *{_MEASURE})*"
    rf"(?: +(?:cans?|tins?|jars?|packages?|bags?|box|pieces?|knob|block|bottle)\b)?"
    rf"(?: +each\b[,:]?)?(?: +of\b)?"
)
_LATE_AMOUNT = _pattern(rf"(?:[:,–-] *| ){RANGE} ?(?P<unit>{UNIT})? *(?=$|[,;])")
_LABEL = _pattern(r"(?:for|to|optional|garnish|topping)[^:\d]{0,30}: *|optional\b[ ,-]*")
_PART_OF = _pattern(r"((?:\w+ ){0,2}(?:juice|zest)(?: (?:and|&) \w+)?) (?:of|from) +")
_LEADING = _pattern(
    rf"[\W_]*(?:(?P<prepared>{_PREPARED})|{_SIZE}|(?:and|or|of|to|an?|the|your favou?rite)\b(?!-))"
)
_ONLY_DESCRIBES = _pattern(
    r"(?:\W|and|\w+less|bone.in|skin.on|fresh|ripe|raw|whole|cold|warm|firm|dried|frozen|lean|"
    r"unsalted|organic|plain|sweet|soft|fine|unsweetened|uncooked|natural|creamy)*"
)
_END = _pattern(
    r"[,;:*]| [-–—+] |\.(?= |$)(?<!\bst\.)| (?:or )?(?:for|to|as|plus|such as|like|from|in|with|if|"
    rf"optional|divided|packed|approx|about|of (?:your )?choice|see|per|more|I|e\.g)\b(?!-)"
    rf"|(?<!\bor) (?={_MEASURE})|(?<!\bor) {_PREPARED}"
    r"(?= *(?:$|[,;.*]|(?:and|or|in|into|to|for|\w+ly|fine|thin|small)\b))"
)
_OR = _pattern(r" +(?:and/)?or +|(?<=[a-z]{3}) ?/ ?(?=[a-z]{3})")
_INSTEAD = _pattern(
    r"(?:(?:^|[(,;]) *or(?: use| sub\w*)?|\b(?:can (?:also )?)?sub(?:stitute)?(?: with)?:?) +"
    r"(?!more|less|to |as |about|so\b|a |any|other|your|\d)([^(),;]+)"
)
_COUNTED_AFTER = _pattern(r" (cloves?|stalks?|ribs(?<=celery ribs)|sprigs?)$")
_OPTIONAL = _pattern(r"\boptional|\bif (?:desired|you (?:like|wish|want|have)|using|liked)")
_PREPARATION = _pattern(rf"(?<![\w-])(?:\w+ (?=removed))?{_PREPARED}[^(),;*]*")
_NOT_PREPARATION = _pattern(r"\s+(?:plus|for|to taste|optional|divided|if|about|see|-)(?!\w).*")
_SHARED_HEAD = _pattern(r"stock|broth|oil|vinegar|flour|juice|zest|wine|tortillas?|mince|extract")
_MODIFIER = _pattern(
    r"red|white|green|yellow|brown|black|light|dark|fresh|frozen|dried|canned|plain|sweet|hot|"
    r"kosher|sea|whole|regular|\w+-\w+|\w+ed"
)


class Ingredient(Struct, frozen=True):
    text: str
    food: str
    """Empty for a heading, such as "For the sauce:"."""
    amount: float | None = None
    """The lower end, if it is a range."""
    most: float | None = None
    """The upper end of a range."""
    unit: str | None = None
    preparation: str | None = None
    alternatives: tuple[str, ...] = ()
    optional: bool = False
    span: tuple[int, int] = (0, 0)
    """The characters of `text` that name the food."""


@lru_cache(maxsize=1 << 12)
def read_ingredient(text: str) -> Ingredient:
    """Any text is read; what is not understood stays in `food`."""
    line = re.sub(r"\s", " ", text[:_LONGEST]).rstrip()
    if not re.search(r"[^\W\d_]", line) or (line.endswith(":") and not re.search(r"\d", line)):
        return Ingredient(text, "")
    bare = _without_asides(line)
    found = _read(text, line, bare)
    if bare != line and _ONLY_DESCRIBES.fullmatch(found.food):
        # As in "4 boneless (skinless chicken breasts, sliced)".
        found = _read(text, line, re.sub(r"[()\[\]]", " ", line))
    return found if found.food else Ingredient(text, line.strip(), span=(0, len(line)))


def _read(text: str, line: str, bare: str) -> Ingredient:
    """`bare` is `line` with some characters blanked out, so that their places agree."""
    start = len(bare) - len(bare.lstrip(" -*•·▢–・"))
    prepared = []
    if label := _LABEL.match(bare, start):
        start = label.end()
    if part := _PART_OF.match(bare, start):
        prepared.append(part[1])
        start = part.end()
    measure = _AMOUNT.match(bare, start)
    assert measure, "every part of the pattern is optional"
    unit, limit = measure["unit"], len(bare)
    if unit and not re.match(r"[ :.-]*\w|, *(?:each|of)\b", bare[measure.end() :]):
        start, unit = measure.start("unit"), None  # "4 cloves" are the food itself.
    elif measure["least"] or measure["vague"] or unit:
        start = measure.end()
    elif late := _LATE_AMOUNT.search(bare, start):
        measure, unit, limit = late, late["unit"], late.start()
    while (leading := _LEADING.match(bare, start, limit)) and bare[leading.end() : limit].strip():
        prepared += filter(None, [leading["prepared"]])
        start = leading.end()
    start += len(bare[start:]) - len(bare[start:].lstrip(" ,.:-–/"))
    ends = (end.start() for end in _END.finditer(bare, start, limit))
    end = next((at for at in ends if not _ONLY_DESCRIBES.fullmatch(bare, start, at)), limit)
    end = start + len(bare[start:end].rstrip(" ,.*"))
    if not unit and measure["least"] and (counted := _COUNTED_AFTER.search(bare, start, end)):
        unit, end = counted[1], counted.start()

    food, *alternatives = _choices(bare[start:end])
    if (choice := _OR.search(bare, start, end)) and bare[start : choice.start()].strip() == food:
        span = start, start + len(food)
    else:
        span = start, end
    instead = [each for other in _INSTEAD.findall(line[end:]) for each in _choices(other)]
    rest = _INSTEAD.sub("", line[end:])
    prepared += [_NOT_PREPARATION.sub("", each).strip(" .") for each in _PREPARATION.findall(rest)]
    least, most = _amounts(measure.groupdict())
    return Ingredient(
        text,
        food,
        least or (1.0 if unit and re.match(r"\W*an? ", line, re.IGNORECASE) else None),
        most,
        unit_name(unit) if unit else None,
        ", ".join(prepared) or None,
        tuple(filter(None, [*alternatives, *instead])),
        bool(_OPTIONAL.search(re.sub(r"\bplus\b.*", "", line))),
        span,
    )


def _amounts(parts: dict[str, str | None]) -> list[float | None]:
    """Both ends of a range, with what "1/4 cup plus 2 tablespoons" adds to them."""
    added = value_of(parts.get("added") or "")
    if (more := parts.get("more")) and (unit := parts["unit"]):
        added += converted(value_of(more), unit_name(parts["more_unit"] or ""), unit_name(unit))
    times = 12 if parts.get("dozen") else 1
    ends = (parts["least"], parts["most"])
    return [round(value_of(end) * times + added, 3) if end else None for end in ends]


def _without_asides(line: str) -> str:
    kept, depth = [], 0
    for character in line:
        depth += character in "([（"
        kept.append(" " if depth or character in ")]）" else character)
        depth -= depth > 0 and character in ")]）"
    return "".join(kept)


def _choices(phrase: str) -> list[str]:
    """ "Chicken or vegetable stock" is two stocks, but "honey or maple syrup" only one syrup."""
    first, *others = (" ".join(each.split()).strip(" .*") for each in _OR.split(phrase))
    others = [_without_measure(each) for each in others]
    last = others[-1].split() if others else []
    if len(last) > 1 and " " not in first:
        if _MODIFIER.fullmatch(first):
            first = " ".join([first, *last[1:]])
        elif _SHARED_HEAD.fullmatch(last[-1]) and first.lower() not in ("butter", "water", "ghee"):
            first = f"{first} {last[-1]}"
    return [first, *others]


def _without_measure(phrase: str) -> str:
    measure = _AMOUNT.match(phrase)
    return phrase[measure.end() :].strip() if measure and measure["least"] else phrase
