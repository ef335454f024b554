"""The flow parser: a recipe's entities, and arcs between them that end in the dish."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from scenebase.flows.passages import Passage, Recipe, pasted_recipe, recipe_of
from scenebase.parsers.base import Parser
from scenebase.parsers.flow.ingredients import add_ingredients
from scenebase.parsers.flow.language import check_language, language_in
from scenebase.parsers.flow.reader import Reader
from scenebase.parsers.flow.words import Entity, Words, split_words
from scenebase.parsers.folder import ModelFolder
from scenebase.parsers.session import thread_count
from scenebase.schema import Document, Edge, Graph, ScenebaseError, Text

MOST_CHARACTERS = 200_000
MOST_WORDS = 40_000
MOST_INGREDIENTS = 1000

T = TypeVar("T")
R = TypeVar("R")


class FlowParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        self.signature = f"flow:{folder.digest()}"
        self._reader = Reader(folder)

    def parse_documents(self, documents: Sequence[Document], dataset: str) -> list[list[Graph]]:
        """A recipe that cannot be read is reported and left out, unless none can be."""

        def attempt(document: Document) -> list[Graph] | ScenebaseError:
            texts = [text for text in document.texts if text.dataset == dataset]
            is_photo = document.kind == "image" and (
                document.pictures or any(graph.kind != "flow" for graph in document.graphs)
            )
            try:
                return [self._of_texts(texts, document.key)] if texts and not is_photo else []
            except ScenebaseError as error:
                return error

        results = _in_parallel(attempt, documents)
        errors = [result for result in results if isinstance(result, ScenebaseError)]
        if errors and len(errors) == sum(map(bool, results)):
            raise errors[0]
        for error in errors:
            print(f"Left out: {error}", file=sys.stderr)
        return [result if isinstance(result, list) else [] for result in results]

    def read(
        self, steps: Sequence[Passage], words: Words, known: Sequence[Entity] | None = None
    ) -> Graph:
        """The graph of the steps' words; with `known` entities, only arcs are predicted."""
        states, found = self._reader.entities(words)
        entities = found if known is None else known
        edges = [
            Edge(arc.dependent, arc.label, arc.head, score=round(arc.chance, 3))
            for arc in self._reader.arcs(words, states, entities)
        ]
        return Graph([words.node(entity, steps) for entity in entities], edges, "flow")

    def _parse(self, texts: list[str]) -> list[Graph]:
        return _in_parallel(self._of_pasted, texts)

    def _of_pasted(self, content: str) -> Graph:
        _check_size(len(content), MOST_CHARACTERS, "characters", "The text")
        if content.lstrip("\ufeff \t\r\n").startswith(("{", "[")) and '"@type"' in content:
            from scenebase.loaders.formats.schema_org import pasted_texts

            return self._of_texts(pasted_texts(content), "The recipe")
        return self._of_recipe(pasted_recipe(content), [], "The text")

    def _of_texts(self, texts: list[Text], place: str) -> Graph:
        _check_size(sum(len(text.content) for text in texts), MOST_CHARACTERS, "characters", place)
        return self._of_recipe(recipe_of(texts), [text.language for text in texts], place)

    def _of_recipe(self, recipe: Recipe, languages: list[str], place: str) -> Graph:
        words, listed = split_words(recipe.steps), split_words(recipe.ingredients)
        _check_size(len(words.words) + len(listed.words), MOST_WORDS, "words", place)
        _check_size(len(recipe.ingredients), MOST_INGREDIENTS, "ingredients", place)
        if not words.words:
            return Graph(kind="flow")
        language = language_in(" ".join(step.content for step in recipe.steps), languages)
        check_language(language, self._reader.labels.languages, place)
        graph = self.read(recipe.steps, words)
        if graph.nodes and listed.words:
            add_ingredients(graph, recipe.ingredients, listed, self._reader.entities(listed)[1])
        return graph


def _check_size(size: int, most: int, unit: str, place: str) -> None:
    if size > most:
        raise ScenebaseError(
            f"{place} is past the limit of {most:,} {unit} for a recipe. Give each recipe apart."
        )


def _in_parallel(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if min(thread_count(), len(items)) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(function, items))
