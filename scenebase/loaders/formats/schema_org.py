"""schema.org Recipe, as JSON or JSON-LD: what recipe sites publish and recipe managers export."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from scenebase.lexicon.language import language_of
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.jsonstream import json_records
from scenebase.loaders.keys import document_key
from scenebase.loaders.photos import picture_named
from scenebase.schema import Document, Record, ScenebaseError, Text
from scenebase.schema.document import TextKind, content_id

Entry = dict[str, Any]

_FIELDS = {
    "name": "title",
    "url": "url",
    "author": "author",
    "recipeCategory": "category",
    "recipeCuisine": "cuisine",
    "recipeYield": "yield",
    "keywords": "keywords",
    "prepTime": "prep_time",
    "cookTime": "cook_time",
    "totalTime": "total_time",
}
_RECIPE_TYPE = re.compile(r'"@type"\s*:\s*(?:\[[^\]]{0,200})?"(?:[^"]{0,40}[/:])?Recipe"')
_BREAK = re.compile(r"[\r\n]|<(?:br|/p|/li|/div)\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")
_ESCAPE = re.compile(r"&(?:#\d+|#x[\da-f]+|[a-z]\w+);", re.IGNORECASE)
_MOST_ESCAPINGS = 3
_STEP_NUMBER = re.compile(
    r"(?:^|(?<=[.!?)。])|(?<=\s)(?=step))\s*(?:step\s*(\d{1,2})\b[.:)]?|(\d{1,2})[.)](?!\d))\s*",
    re.IGNORECASE,
)
_PAGE_BYTES = 4 << 20
"""A file up to this size may be what a site published, which is often not strictly JSON."""
_lenient = json.JSONDecoder(strict=False)


class _Page:
    """A piece of JSON-LD, whose nodes may refer to one another by `@id`."""

    def __init__(self, value: Any) -> None:
        self._nodes: dict[str, Entry] = {}
        self.language: Any = None
        for node in _objects(value):
            if isinstance(id := node.get("@id"), str) and len(node) > len(self._nodes.get(id, ())):
                self._nodes[id] = node
            self.language = self.language or node.get("inLanguage")

    def resolved(self, value: Any) -> list[Any]:
        """The values of a property, with references replaced by what they refer to."""
        ids = (
            (each, each.get("@id") if isinstance(each, dict) else each) for each in _listed(value)
        )
        return [
            self._nodes[id] | (each if isinstance(each, dict) else {})
            if isinstance(id, str) and id in self._nodes
            else each
            for each, id in ids
        ]


class _Recipe:
    """A recipe's ingredient lines and steps, with those of the recipes inside it."""

    def __init__(self, entry: Entry, page: _Page) -> None:
        self.entry, self.page = entry, page
        self.lines: list[str] = []
        self._entered: set[str] = set()
        self.steps = list(self._steps([entry]))

    def get(self, key: str) -> list[Any]:
        return self.page.resolved(self.entry.get(key))

    def _steps(self, value: Any) -> Iterator[tuple[str, Any]]:
        """Each step's words and image, through sections, lists and lines of one string."""
        for entry in self._entries(value):
            if isinstance(entry, list):
                yield from self._steps(entry)
            elif not isinstance(entry, dict):
                yield from ((step, None) for line in _lines(entry) for step in _unnumbered(line))
            elif _is_recipe(entry):
                own = list(
                    self._ingredients(entry.get("recipeIngredient") or entry.get("ingredients"))
                )
                # The outer list may already hold the lines of an inner recipe.
                self.lines += own if Counter(own) - Counter(self.lines) else []
                parts = self.page.resolved(entry.get("hasPart"))
                yield from self._steps(entry.get("recipeInstructions"))
                yield from self._steps([p for p in parts if isinstance(p, dict) and _is_recipe(p)])
            elif inner := entry.get("itemListElement") or entry.get("item") or entry.get("step"):
                if _is_a(entry, "HowToStep"):
                    yield " ".join(words for words, _ in self._steps(inner)), entry.get("image")
                else:
                    yield from self._steps(inner)
            elif words := _plain(
                entry.get("text") or entry.get("description") or entry.get("name")
            ):
                first, *others = _unnumbered(words)
                yield first, entry.get("image")
                yield from ((step, None) for step in others)

    def _ingredients(self, value: Any) -> Iterator[str]:
        for entry in self._entries(value):
            inner = isinstance(entry, dict) and (entry.get("itemListElement") or entry.get("item"))
            if inner or isinstance(entry, list):
                yield from self._ingredients(inner or entry)
            else:
                yield from _lines(entry)

    def _entries(self, value: Any) -> Iterator[Any]:
        """In the order of their positions. References may form cycles, so each is followed once."""
        entries = _listed(value)
        if all(isinstance(e, dict) and str(e.get("position")).isdecimal() for e in entries):
            entries = sorted(entries, key=lambda each: float(each["position"]))
        for given, entry in zip(entries, self.page.resolved(entries), strict=True):
            if isinstance(given, dict) and given.keys() - {"@id", "@type", "position"}:
                yield given
            elif entry is given:
                yield entry
            elif entry["@id"] not in self._entered:
                self._entered.add(entry["@id"])
                yield entry


def pasted_texts(content: str) -> list[Text]:
    """The texts of the one recipe in a piece of JSON."""
    try:
        value = _lenient.decode(content.lstrip("\ufeff"))
        recipes = list(_recipes(value, _Page(value)))
        if len(recipes) == 1:
            return _texts(recipes[0], "recipe")
    except (ValueError, RecursionError) as error:
        raise ScenebaseError(f"The recipe's JSON is malformed: {error}. Correct it.") from error
    raise ScenebaseError(
        f"The JSON holds {len(recipes)} recipes, not one. For several, use `load` and `predict`."
    )


def _recognise(head: Head) -> bool:
    marked = head.has("recipeInstructions") or _RECIPE_TYPE.search(head.text)
    return bool(head.opening and marked)


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset(root_name(file.root), file)
    skipped = len(context.report.skipped)
    seen: dict[str, list[Text]] = {}
    for place, raw, page in _records(file):
        with context.guard(file, place):
            value = raw if page else msgspec.json.decode(raw)
            for recipe in _recipes(value, page or _Page(value)):
                document = _document(recipe, dataset, file, context)
                if seen.setdefault(document.key, document.texts) != document.texts:
                    raise BadRecord(
                        f"two recipes are called {document.id!r}", "Give each an identifier or url."
                    )
                yield document
    if len(context.report.skipped) == skipped:
        context.report.origins.setdefault(dataset, set()).add(file.relative)


def _records(file: InputFile) -> Iterator[tuple[str, Any, _Page | None]]:
    """A small file is one page, and its records come decoded. Others are read as a stream."""
    with file.open() as stream:
        start = stream.read(_PAGE_BYTES)
    try:
        whole = _lenient.decode(start.decode("utf-8-sig")) if len(start) < _PAGE_BYTES else None
        page = _Page(whole)
    except (ValueError, RecursionError):
        whole = None
    if whole is None:
        yield from ((place, raw, None) for place, raw in json_records(file))
    else:
        # One site's language says nothing of the other records in a list of recipes.
        page.language = page.language if len(_listed(whole)) == 1 else None
        yield from ((f"record {n}", each, page) for n, each in enumerate(_listed(whole), 1))


def _document(recipe: _Recipe, dataset: str, file: InputFile, context: LoadContext) -> Document:
    texts = _texts(recipe, dataset)
    context.count("recipes without instructions", all(text.kind != "step" for text in texts))
    # Many recipes are called "Pancakes", so a name alone does for an id only within its file.
    name = "-".join(re.findall(r"\w+", _plain(recipe.get("name")).lower()))[:200]
    own = name if file.given or name == file.stem.lower() else f"{name}-{content_id(file.relative)}"
    addresses = (_plain(recipe.entry.get(key)) for key in ("identifier", "url", "@id"))
    identifier = next((each for each in addresses if each and each[0] != "#"), own or file.stem)
    fields = {field: _plain(recipe.get(key)) for key, field in _FIELDS.items()}
    fields["url"] = _plain(recipe.entry.get("url"))
    document = Document(
        document_key(dataset, identifier),
        {dataset: context.options.split},
        texts=texts,
        fields={field: value for field, value in fields.items() if value},
        kind="recipe",
    )
    for text in texts:
        text.origin = file.relative
    steps = enumerate(recipe.steps, 1)
    for step, image in [(None, recipe.get("image")), *((n, image) for n, (_, image) in steps)]:
        if (address := _address(recipe.page.resolved(image))) and (
            picture := picture_named(address, file, context)
        ):
            picture.id, picture.step = str(step or ""), step
            document.pictures.append(picture)
    return document


def _objects(value: Any) -> Iterator[Entry]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            if not isinstance(inner, str):
                yield from _objects(inner)


def _recipes(value: Any, page: _Page) -> Iterator[_Recipe]:
    """A page's JSON-LD may hold its recipe in `@graph`, `mainEntity` or a list."""
    if isinstance(value, dict) and _is_recipe(value):
        if value.keys() - {"@id", "@type"}:
            yield _Recipe(value, page)
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _recipes(inner, page)


def _texts(recipe: _Recipe, dataset: str) -> list[Text]:
    steps = [content for content, _ in recipe.steps]
    parts: list[tuple[TextKind, str, int | None]] = [("title", _plain(recipe.get("name")), None)]
    parts += [("ingredient", line, None) for line in recipe.lines]
    parts += [("step", content, number) for number, content in enumerate(steps, 1)]
    # Many sites declare English whatever they write.
    language = _language(recipe.entry.get("inLanguage") or recipe.page.language) or "en"
    if language == "en":
        language = language_of(" ".join(steps or recipe.lines))
    texts, seen = [], Counter[str]()
    for kind, content, step in parts:
        name = f"{kind} {step} {content}"
        seen[name] += 1
        id = content_id(name if seen[name] == 1 else f"{seen[name]} {name}")
        texts += [Text(content, id, dataset, kind, language, step=step)] if content else []
    return texts


def _unnumbered(words: str) -> list[str]:
    """The steps of "1. Boil the rice. 2. Fry the leeks.", or else the words as they are."""
    marks: list[re.Match[str]] = []
    for mark in _STEP_NUMBER.finditer(words):
        follows = marks and _number(mark) == _number(marks[-1]) + 1
        if follows or (not marks and (not mark.start() or _number(mark) == 1)):
            marks.append(mark)
    if len(marks) < 2:
        return [words]
    starts, ends = [0, *(m.end() for m in marks)], [*(m.start() for m in marks), len(words)]
    steps = (words[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return list(filter(None, steps)) or [words]


def _number(mark: re.Match[str]) -> int:
    return int(mark[1] or mark[2])


def _is_recipe(entry: Entry) -> bool:
    return "recipeInstructions" in entry or _is_a(entry, "Recipe")


def _is_a(entry: Entry, kind: str) -> bool:
    return any(re.split("[/:]", str(each))[-1] == kind for each in _listed(entry.get("@type")))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _lines(value: Any) -> list[str]:
    lines = _BREAK.split(_unescaped(value)) if isinstance(value, str) else [value]
    return list(filter(None, map(_plain, lines)))


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_plain, value)))
    if isinstance(value, dict):
        parts = (value.get(key) for key in ("value", "unitText", "name", "text", "@value"))
        return " ".join(filter(None, map(_plain, parts)))
    words = _MARKUP.sub("", _BREAK.sub(" ", _unescaped("" if value is None else str(value))))
    return " ".join(words.split()).encode(errors="replace").decode()


def _unescaped(words: str) -> str:
    """Sites escape their markup, and then often escape the result again."""
    for _ in range(_MOST_ESCAPINGS):
        if "&" in words:
            words = _ESCAPE.sub(lambda escape: html.unescape(escape[0]), words)
    return words


def _language(value: Any) -> str | None:
    code = _plain(value.get("alternateName") if isinstance(value, dict) else value).lower()
    found = re.fullmatch(r"([a-z]{2,3})(?:[-_].*)?", code)
    return found[1] if found else None


def _address(image: Any) -> str:
    first = next(iter(_listed(image)), None)
    address = first.get("url") or first.get("contentUrl") if isinstance(first, dict) else first
    return address.strip() if isinstance(address, str) else ""


FORMAT = Format("schema-org", _recognise, each_file(_read))
