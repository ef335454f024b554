"""schema.org Recipe, as JSON or JSON-LD: what recipe sites publish and recipe managers export."""

import html
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile, root_name
from scenebase.loaders.flows import language_of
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


def pasted_texts(content: str) -> list[Text]:
    """The texts of the one recipe in a piece of JSON."""
    try:
        recipes = list(_recipes(msgspec.json.decode(content.lstrip("\ufeff"))))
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
    for place, raw in json_records(file):
        with context.guard(file, place):
            for recipe in _recipes(msgspec.json.decode(raw)):
                document = _document(recipe, dataset, file, context)
                if seen.setdefault(document.key, document.texts) != document.texts:
                    raise BadRecord(
                        f"two recipes are called {document.id!r}", "Give each an identifier or url."
                    )
                yield document
    if len(context.report.skipped) == skipped:
        context.report.origins.setdefault(dataset, set()).add(file.relative)


def _document(recipe: Entry, dataset: str, file: InputFile, context: LoadContext) -> Document:
    texts = _texts(recipe, dataset)
    context.count("recipes without instructions", all(text.kind != "step" for text in texts))
    # Many recipes are called "Pancakes", so a name alone does for an id only within its file.
    name = "-".join(re.findall(r"\w+", _plain(recipe.get("name")).lower()))[:200]
    own = name if file.given or name == file.stem.lower() else f"{name}-{content_id(file.relative)}"
    addresses = (_plain(recipe.get(key)) for key in ("identifier", "url", "@id"))
    identifier = next((each for each in addresses if each and each[0] != "#"), own or file.stem)
    document = Document(
        document_key(dataset, identifier),
        {dataset: context.options.split},
        texts=texts,
        fields={field: _plain(recipe[key]) for key, field in _FIELDS.items() if recipe.get(key)},
        kind="recipe",
    )
    for text in texts:
        text.origin = file.relative
    steps = enumerate(_steps(recipe.get("recipeInstructions")), 1)
    for step, image in [(None, recipe.get("image")), *((n, image) for n, (_, image) in steps)]:
        if (address := _address(image)) and (picture := picture_named(address, file, context)):
            picture.id, picture.step = str(step or ""), step
            document.pictures.append(picture)
    return document


def _recipes(value: Any) -> Iterator[Entry]:
    """A page's JSON-LD may hold its recipe in `@graph`, `mainEntity` or a list."""
    if isinstance(value, dict) and ("recipeInstructions" in value or _is_a(value, "Recipe")):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _recipes(inner)


def _texts(recipe: Entry, dataset: str) -> list[Text]:
    steps = [content for content, _ in _steps(recipe.get("recipeInstructions"))]
    listed = _listed(recipe.get("recipeIngredient") or recipe.get("ingredients"))
    language = _language(recipe.get("inLanguage")) or language_of("".join(steps))
    parts: list[tuple[TextKind, str, int | None]] = [("title", _plain(recipe.get("name")), None)]
    parts += [("ingredient", line, None) for each in listed for line in _lines(each)]
    parts += [("step", content, number) for number, content in enumerate(steps, 1)]
    texts = (
        Text(content, content_id(f"{kind} {step} {content}"), dataset, kind, language, step=step)
        for kind, content, step in parts
        if content
    )
    return list({text.id: text for text in texts}.values())


def _steps(value: Any) -> Iterator[tuple[str, Any]]:
    """Each step's words and image, through sections, lists and lines of one string."""
    entries = _listed(value)
    if all(isinstance(each, dict) and str(each.get("position")).isdecimal() for each in entries):
        entries = sorted(entries, key=lambda each: float(each["position"]))
    for entry in entries:
        if isinstance(entry, list):
            yield from _steps(entry)
        elif not isinstance(entry, dict):
            yield from ((line, None) for line in _lines(entry))
        elif inner := entry.get("itemListElement") or entry.get("item"):
            if _is_a(entry, "HowToStep"):
                yield " ".join(content for content, _ in _steps(inner)), entry.get("image")
            else:
                yield from _steps(inner)
        elif content := _plain(entry.get("text") or entry.get("description") or entry.get("name")):
            yield content, entry.get("image")


def _is_a(entry: Entry, kind: str) -> bool:
    return any(re.split("[/:]", str(each))[-1] == kind for each in _listed(entry.get("@type")))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _lines(value: Any) -> list[str]:
    lines = _BREAK.split(value) if isinstance(value, str) else [value]
    return list(filter(None, map(_plain, lines)))


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_plain, value)))
    if isinstance(value, dict):
        parts = (value.get(key) for key in ("value", "unitText", "name", "text", "@value"))
        return " ".join(filter(None, map(_plain, parts)))
    words = _MARKUP.sub("", _BREAK.sub(" ", "" if value is None else str(value)))
    return " ".join(html.unescape(words).split())


def _language(value: Any) -> str | None:
    code = _plain(value.get("alternateName") if isinstance(value, dict) else value).lower()
    found = re.fullmatch(r"([a-z]{2,3})(?:[-_].*)?", code)
    return found[1] if found else None


def _address(image: Any) -> str:
    first = next(iter(_listed(image)), None)
    address = first.get("url") or first.get("contentUrl") if isinstance(first, dict) else first
    return address.strip() if isinstance(address, str) else ""


FORMAT = Format("schema-org", _recognise, each_file(_read))
