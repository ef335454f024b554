"""Our JSON form for all that r-FG-BB holds: steps, photos, tags, arcs, boxes and links."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from scenebase.lexicon.language import language_of
from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import InputFile
from scenebase.loaders.flows import report_shape, texts_of
from scenebase.loaders.format import Format, Head, each_file
from scenebase.loaders.grounding import Entry, Grounding, add_grounding, grounding_of
from scenebase.loaders.jsonstream import json_records, whole_number_decoder
from scenebase.loaders.keys import document_key
from scenebase.loaders.output import graphs_in, output
from scenebase.schema import Document, Edge, Graph, Node, Record, Span, Text


class _Node(Entry):
    id: str | int
    tag: str | None = None
    step: int | None = None
    ingredient: int | None = None
    start: int = 0
    end: int = 0


class _Arc(Entry, rename={"dependent": "from", "head": "to"}):
    dependent: str | int
    label: str
    head: str | int


class _Recipe(Grounding):
    id: str | int
    steps: list[str]
    nodes: list[_Node]
    arcs: list[_Arc]
    title: str | None = None
    ingredients: list[str] = []
    language: str | None = None
    split: str | None = None
    annotator: str | None = None
    fields: dict[str, Any] = {}


_decode = whole_number_decoder(_Recipe)


def _recognise(head: Head) -> bool:
    return head.has("steps", "nodes") or head.has("steps", "arcs")


def _read(file: InputFile, context: LoadContext) -> Iterator[Record]:
    dataset = context.dataset("r-fg-bb", file)
    for place, raw in json_records(file):
        with context.guard(file, place):
            recipe = _decode(raw)
            texts = _texts(recipe, dataset)
            document = Document(
                document_key("recipe", str(recipe.id)),
                {dataset: context.options.split or recipe.split},
                texts=texts,
                graphs=[_graph(recipe, {text.id: text for text in texts}, dataset)],
                fields=recipe.fields,
                kind="recipe",
            )
            add_grounding(document, recipe, file, context)
            report_shape(document.graphs[0], context)
            yield document


def _texts(recipe: _Recipe, dataset: str) -> list[Text]:
    language = recipe.language or language_of(" ".join(recipe.steps))
    texts = [Text(recipe.title, "title", dataset, "title", language)] if recipe.title else []
    for number, line in enumerate(recipe.ingredients, 1):
        texts.append(Text(line, f"ingredient-{number}", dataset, "ingredient", language))
    for number, step in enumerate(recipe.steps, 1):
        texts.append(Text(step, str(number), dataset, "step", language, step=number))
    return texts


def _graph(recipe: _Recipe, texts: dict[str, Text], dataset: str) -> Graph:
    annotator = recipe.annotator
    graph = Graph(kind="flow", source=dataset, id=annotator or "", author=annotator)
    for entity in recipe.nodes:
        node = Node(id=entity.id, tag=entity.tag)
        graph.nodes.append(node)
        if entity.step is None and entity.ingredient is None and not entity.end:
            continue
        text = texts.get(
            f"ingredient-{entity.ingredient}" if entity.ingredient else str(entity.step)
        )
        if not text or not 0 <= entity.start < entity.end <= len(text.content):
            raise BadRecord(
                f"node {entity.id!r} points at characters that the recipe lacks",
                "Count steps from 1 and characters from 0.",
            )
        node.names = [text.content[entity.start : entity.end]]
        node.spans = [Span(entity.start, entity.end, text.ref)]
    positions = {str(node.id): position for position, node in enumerate(graph.nodes)}
    if len(positions) < len(graph.nodes):
        raise BadRecord("two nodes have one id")
    for arc in recipe.arcs:
        if missing := [end for end in (arc.dependent, arc.head) if str(end) not in positions]:
            raise BadRecord(f"an arc names node {missing[0]!r}, which the recipe lacks")
        graph.edges.append(Edge(positions[str(arc.dependent)], arc.label, positions[str(arc.head)]))
    return graph


def _write(records: Iterable[Record], target: Path) -> None:
    with output(target) as file:
        separator = "["
        for document, graph in graphs_in(records, "flow", with_authors=True):
            file.write(separator + msgspec.json.encode(_recipe(document, graph)).decode())
            separator = ",\n"
        file.write("]\n")


def _recipe(document: Document, graph: Graph) -> _Recipe:
    texts = texts_of(document, graph)
    ingredients = [text for text in texts if text.kind == "ingredient"]
    steps = [text for text in texts if text.kind not in ("ingredient", "title")]
    places: dict[str | None, tuple[int | None, int | None]] = {}
    places |= {text.ref: (number, None) for number, text in enumerate(steps, 1)}
    places |= {text.ref: (None, number) for number, text in enumerate(ingredients, 1)}
    ids: list[Any] = [node.id for node in graph.nodes]
    if None in ids or len(set(map(str, ids))) < len(ids):
        ids = list(range(1, len(ids) + 1))
    nodes = [_Node(id, node.tag) for id, node in zip(ids, graph.nodes, strict=True)]
    for entity, node in zip(nodes, graph.nodes, strict=True):
        for span in node.spans[:1]:
            if place := places.get(span.text or graph.text):
                entity.step, entity.ingredient = place
                entity.start, entity.end = span.start, span.end
    return _Recipe(
        document.id,
        [text.content for text in steps],
        nodes,
        [_Arc(ids[edge.subject], edge.label, ids[edge.object]) for edge in graph.edges],
        next((text.content for text in texts if text.kind == "title"), None),
        [text.content for text in ingredients],
        texts[0].language if texts else None,
        document.datasets.get(graph.source),
        graph.author,
        document.fields,
        **msgspec.structs.asdict(grounding_of(document, graph, dict(enumerate(ids)))),
    )


FORMAT = Format("r-fg-bb", _recognise, each_file(_read), _write)
