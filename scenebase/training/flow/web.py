"""The model-labelled web recipes. Their text is not ours, so `labels/` holds only offsets."""

import gzip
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
WEB = "recipes/web"


class Label(Struct):
    identifier: str
    entities: list[tuple[int, int, int, str]]
    """A step (from 0), its characters, and the tag."""
    edges: list[tuple[int, int, str]]
    lines: list[tuple[int, int]]
    """An entity, and a line of the list (from 1) that it takes."""


def read_labels(name: str = "web") -> list[Label]:
    return msgspec.json.Decoder(Label).decode_lines((LABELS / f"{name}.jsonl").read_bytes())


def web_recipes(folder: Path) -> dict[str, Document]:
    """The recipes by identifier, with their strings exactly as the offsets count them."""
    if not (path := folder / "recipes.json.gz").is_file():
        raise NotFound(f"There is no {path}, which the flow model learns from.")
    entries = msgspec.json.decode(gzip.decompress(path.read_bytes()))
    return {entry["identifier"]: _document(entry) for entry in entries}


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
    """The labelled recipes as the dataset `DATASET`."""
    recipes = web_recipes(corpora / WEB)
    documents = [labelled(recipes[each.identifier], each) for each in read_labels()]
    path = folder / "recipes.jsonl"
    loaders.write("jsonl", [Source(DATASET), *documents], path)
    return [path]


def _document(entry: dict[str, Any]) -> Document:
    lines, steps = (enumerate(entry[key], 1) for key in ("recipeIngredient", "recipeInstructions"))
    texts = [Text(line, f"line-{n}", DATASET, "ingredient") for n, line in lines]
    texts += [Text(step, str(n), DATASET, "step", step=n) for n, step in steps]
    return Document(f"{DATASET}:{entry['identifier']}", {DATASET: None}, texts=texts, kind="recipe")
