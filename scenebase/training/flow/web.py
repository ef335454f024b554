"""The model-labelled web recipes. Their text is not ours, so `labels/` holds only offsets."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from scenebase import loaders
from scenebase.flows.passages import recipe_of
from scenebase.parsers.flow.ingredients import Link, add_ingredients
from scenebase.schema import Document, Edge, Graph, Node, NotFound, Source, Span, Text

LABELS = Path(__file__).with_name("labels")
DATASET = "web-recipes"
UNLABELLED = "unlabelled-recipes"
WEB = "recipes/web"
_VIDEOS = "recipes/youcook2-bb/youcookii_annotations.json.gz"
_SAMPLED_VIDEOS = 200
_LONGEST = 3000
"""Characters of a recipe that a teacher labels; longer ones are mostly chat."""


class Label(Struct):
    identifier: str
    entities: list[tuple[int, int, int, str]]
    """A step (from 0), its characters, and the tag."""
    edges: list[tuple[int, int, str]]
    lines: list[tuple[int, int]]
    """An entity, and a line of the list (from 1) that it takes."""


def read_labels(name: str = "web") -> list[Label]:
    return msgspec.json.Decoder(Label).decode_lines((LABELS / f"{name}.jsonl").read_bytes())


def web_recipes(folder: Path, dataset: str = DATASET) -> dict[str, Document]:
    """The recipes by identifier, with their strings exactly as the offsets count them."""
    return {
        entry["identifier"]: _document(
            dataset, entry["identifier"], entry["recipeIngredient"], entry["recipeInstructions"]
        )
        for entry in _json(folder / "recipes.json.gz")
    }


def dev_answers(folder: Path) -> dict[str, list[dict[str, list[int]]]]:
    """The `lines` and `needs` of each step of the recipes that are kept for development."""
    rows = msgspec.json.Decoder().decode_lines((folder / "steps.jsonl").read_bytes())
    return {row["identifier"]: row["steps"] for row in rows}


def labelled(recipe: Document, label: Label) -> Document:
    lines, steps = recipe_of(recipe.texts)
    nodes = [
        Node([steps[step].content[start:end]], spans=[Span(start, end, steps[step].text)], tag=tag)
        for step, start, end, tag in label.entities
    ]
    edges = [Edge(dependent, name, head) for dependent, head, name in label.edges]
    graph = Graph(nodes, edges, "flow", DATASET)
    if label.lines:
        add_ingredients(graph, lines, [Link(entity, line - 1) for entity, line in label.lines])
    return msgspec.structs.replace(recipe, graphs=[graph])


def write_dump(corpora: Path, folder: Path) -> list[Path]:
    """The labelled recipes as the dataset `DATASET`, and those for a teacher as `UNLABELLED`."""
    recipes = web_recipes(corpora / WEB)
    documents = [labelled(recipes[each.identifier], each) for each in read_labels()]
    sources = [Source(DATASET), Source(UNLABELLED)]
    path = folder / "recipes.jsonl"
    loaders.write("jsonl", [*sources, *documents, *unlabelled(corpora)], path)
    return [path]


def unlabelled(corpora: Path) -> Iterator[Document]:
    """The other web recipes, but for the dev ones, and the steps of YouCook2's training videos."""
    recipes = web_recipes(corpora / WEB, UNLABELLED)
    used = {*dev_answers(corpora / WEB), *(label.identifier for label in read_labels())}
    seen = {recipe_of(recipes[identifier].texts).as_text() for identifier in used}
    for recipe in recipes.values():
        text = recipe_of(recipe.texts).as_text()
        if text not in seen and len(text) <= _LONGEST:
            yield recipe
    videos = _json(corpora / _VIDEOS)["database"]
    training = sorted(id for id, video in videos.items() if video["subset"] == "training")
    for id in random.Random(0).sample(training, _SAMPLED_VIDEOS):
        yield _document(
            UNLABELLED, id, [], [step["sentence"] for step in videos[id]["annotations"]]
        )


def _json(path: Path) -> Any:
    if not path.is_file():
        raise NotFound(f"There is no {path}, which the flow model learns from.")
    return msgspec.json.decode(gzip.decompress(path.read_bytes()))


def _document(dataset: str, identifier: str, lines: list[str], steps: list[str]) -> Document:
    texts = [Text(line, f"line-{n}", dataset, "ingredient") for n, line in enumerate(lines, 1)]
    texts += [Text(step, str(n), dataset, "step", step=n) for n, step in enumerate(steps, 1)]
    return Document(f"{dataset}:{identifier}", {dataset: None}, texts=texts, kind="recipe")
