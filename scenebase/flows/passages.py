"""A recipe's ingredient lines and steps, from pasted text or from a document's texts."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from scenebase.schema import Graph, Span, Text

_LINE = re.compile(r"[^\r\n]+")
_HEADING = re.compile(
    r"[\s#*_=【\[]*(?:(?P<ingredients>ingredients?|you will need|what you need|材料)"
    r"|(?P<steps>method|directions?|instructions?|preparation|steps|作り方|手順)"
    r"|(?P<notes>notes?|tips?|nutrition(?: facts)?|equipment))"
    r"[*_】\]]*\s?(?:[(（][^)）]{0,40}[)）])?\s?(?:[:：][*_\s]*|[*_=\s]*$)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*•·▢–・]\s*)?")
_NUMBER = re.compile(r"step\s*\d+\s*[.:)]?\s*|\(?\d{1,3}(?:[.)](?!\d)|[、．])\s*", re.IGNORECASE)
_AMOUNT = re.compile(r"[\d¼-¾⅐-⅞]")
_ENDINGS = tuple(".!?。！？")
_WRAPPED = 50
"""A line this long that stops in the middle of a sentence goes on in the next."""
_TITLE_WORDS = 10
_HEADING_WORDS = 7
_ANNOUNCING = re.compile(r"(?:meanwhile, )?(?:make|for|to|prepare|assemble) ", re.IGNORECASE)
_WAITING = re.compile(
    r"(?:^|(?<=[.!?:] ))(?:whil(?:e|st)|as) (?![a-z]+ing\b|(?:still )?(?:hot|warm)|soon)"
    r"[^,.;]{1,80},",
    re.IGNORECASE,
)


class Passage(NamedTuple):
    """A step or an ingredient line. `start` and `text` say where its spans are counted."""

    content: str
    text: str | None = None
    start: int = 0


class Recipe(NamedTuple):
    ingredients: list[Passage]
    steps: list[Passage]

    def as_text(self) -> str:
        """As `pasted_recipe` reads it."""
        lines, steps = ([each.content for each in part] for part in self)
        return "\n".join(["Ingredients", *lines, "Method", *steps] if lines else steps)


def recipe_of(texts: Sequence[Text]) -> Recipe:
    """A lone text that is not a numbered step is taken for a whole recipe."""
    listed = [Passage(text.content, text.ref) for text in texts if text.kind == "ingredient"]
    steps = [text for text in texts if text.kind not in ("ingredient", "title")]
    if len(steps) == 1 and steps[0].step is None:
        whole = pasted_recipe(steps[0].content, steps[0].ref)
        return Recipe(listed + whole.ingredients, whole.steps)
    steps.sort(key=lambda text: text.step or 0)
    return Recipe(listed, [Passage(text.content, text.ref) for text in steps])


def waiting_clauses(step: str) -> list[range]:
    """The characters of clauses such as "While the potatoes roast,", whose food stays elsewhere."""
    return [range(*clause.span()) for clause in _WAITING.finditer(step)]


def headings(steps: Sequence[Passage]) -> set[int]:
    """The positions of steps that only name what follows: "For the icing:", "Make the Sauce"."""
    punctuated = sum(step.content.endswith(_ENDINGS) for step in steps) >= len(steps) / 3
    found = set()
    for at, (content, _, _) in enumerate(steps[:-1]):
        words = content.split()
        if len(words) > _HEADING_WORDS or re.search(r"\d|[.!?。]", content):
            continue
        titled = all(word[0].isupper() for word in words if len(word) > 3)
        following = steps[at + 1].content.lower()
        repeated = following.endswith(_ENDINGS) and any(
            len(word) > 3 and word.lower() in following for word in words
        )
        announces = titled or repeated or _ANNOUNCING.match(content)
        if content.endswith(":") or (punctuated and announces):
            found.add(at)
    return found


def locate(passages: Sequence[Passage], graph: Graph) -> list[int | None]:
    """For each node, the position of the passage in which its words start."""
    by_text: dict[str | None, list[int]] = {}
    for at, passage in enumerate(passages):
        by_text.setdefault(passage.text, []).append(at)

    def holder(span: Span) -> int | None:
        own = by_text.get(span.text or graph.text, [])
        if not (after := bisect_right(own, span.start, key=lambda at: passages[at].start)):
            return None
        passage = passages[own[after - 1]]
        return own[after - 1] if span.start < passage.start + len(passage.content) else None

    return [holder(node.spans[0]) if node.spans else None for node in graph.nodes]


def pasted_recipe(content: str, ref: str | None = None) -> Recipe:
    """Each line is a step, but for the title, headings, notes and the list of ingredients."""
    recipe = Recipe([], [])
    section, open_line = None, False
    preamble: list[Passage] = []
    parts = (_HEADING.match(line[0].rstrip()) for line in _LINE.finditer(content))
    has_method = any(part and part["steps"] for part in parts)
    for line in _LINE.finditer(content):
        start, end = line.start(), line.start() + len(line[0].rstrip())
        if heading := _HEADING.match(content, start, end):
            section, start, open_line = heading.lastgroup, heading.end(), False
        bullet = _BULLET.match(content, start, end)
        start = bullet.end() if bullet else start
        if number := _NUMBER.match(content, start, end):
            start, open_line = number.end(), False
        passage = Passage(content[start:end], ref, start)
        if not passage.content or section == "notes" or _is_subheading(passage.content):
            continue
        steps = recipe.steps if section else preamble
        ends_list = not has_method and _is_sentence(passage.content, bool(number))
        if section == "ingredients" and not ends_list:
            recipe.ingredients.append(passage)
        elif open_line and passage.content[0].islower() and steps:
            steps[-1] = steps[-1]._replace(content=content[steps[-1].start : end])
        else:
            section = section and "steps"
            steps.append(passage)
        open_line = len(line[0]) > _WRAPPED and not passage.content.endswith(_ENDINGS)
    if not recipe.steps:
        _sort_out(preamble, recipe)
    return recipe


def _is_subheading(line: str) -> bool:
    """As in "For the sauce:"."""
    return line.startswith("#") or line.endswith(":") and len(line.split()) < 6


def _is_sentence(line: str, numbered: bool) -> bool:
    return line.endswith(_ENDINGS) and (numbered or not _AMOUNT.match(line) and " " in line)


def _sort_out(lines: list[Passage], recipe: Recipe) -> None:
    """Without headings, what comes before the first sentence is a title and a list."""
    first = next((at for at, line in enumerate(lines) if _is_sentence(line.content, False)), None)
    amounts = [at for at, line in enumerate(lines[:first]) if _AMOUNT.match(line.content)]
    if first is None:
        first = amounts[-1] + 1 if amounts and amounts[-1] + 1 < len(lines) else 0
    if amounts and first:
        recipe.ingredients.extend(lines[min(amounts[0], 1) : first])
    elif first != 1 or len(lines[0].content.split()) > _TITLE_WORDS:
        first = 0
    recipe.steps.extend(lines[first:])
