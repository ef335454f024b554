"""The flow parser: a recipe's entities, and arcs between them that end in the dish."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from scenebase.flows.ingredients import read_ingredient
from scenebase.flows.passages import Recipe, headings, pasted_recipe, recipe_of
from scenebase.parsers.base import Parser
from scenebase.parsers.flow.constraints import apart_from_waiting, consistent_arcs, naming_chances
from scenebase.parsers.flow.decoding import Arc
from scenebase.parsers.flow.ingredients import Link, add_ingredients
from scenebase.parsers.flow.labels import LINKS_FILE
from scenebase.parsers.flow.language import check_language, language_in
from scenebase.parsers.flow.linking import Linker, mentions_in
from scenebase.parsers.flow.negation import negated
from scenebase.parsers.flow.reader import Reader
from scenebase.parsers.flow.words import Entity, Words, split_words
from scenebase.parsers.folder import ModelFolder
from scenebase.schema import Document, Edge, Graph, ScenebaseError, Text
from scenebase.support.deadline import DeadlineExceeded
from scenebase.support.threads import thread_count, threaded_map

MOST_CHARACTERS = 200_000
MOST_WORDS = 40_000
MOST_INGREDIENTS = 1000

_SHIPPED = Path(__file__).parents[1] / "models" / "flow"

T = TypeVar("T")
R = TypeVar("R")


class FlowParser(Parser):
    def __init__(self, folder: ModelFolder) -> None:
        self.signature = f"flow:{folder.digest()}"
        self._reader = Reader(folder)
        # A model that was trained without lists has no linker of its own.
        own = folder.path / LINKS_FILE
        self._linker = Linker(own if own.exists() else _SHIPPED / LINKS_FILE)

    def parse_documents(self, documents: Sequence[Document], dataset: str) -> list[list[Graph]]:
        """A recipe that cannot be read is reported and left out, unless none can be."""

        def attempt(document: Document) -> list[Graph] | ScenebaseError:
            texts = [text for text in document.texts if text.dataset == dataset]
            is_photo = document.kind == "image" and (
                document.pictures or any(graph.kind != "flow" for graph in document.graphs)
            )
            try:
                return [self._of_texts(texts, document.key)] if texts and not is_photo else []
            except DeadlineExceeded:
                raise
            except ScenebaseError as error:
                return error

        results = _in_parallel(attempt, documents)
        errors = [result for result in results if isinstance(result, ScenebaseError)]
        if errors and len(errors) == sum(map(bool, results)):
            raise errors[0]
        for error in errors:
            print(f"Left out: {error}", file=sys.stderr)
        return [result if isinstance(result, list) else [] for result in results]

    def read(self, recipe: Recipe, words: Words, known: Sequence[Entity] | None = None) -> Graph:
        """The graph of the steps' words and of their list; with `known` entities, only arcs are
        predicted."""
        states, found = self._reader.entities(words)
        skipped = headings(recipe.steps)
        found = [each for each in found if words.passages[each.first] not in skipped]
        entities = found if known is None else known
        candidates = self._reader.candidates(words, states, entities)
        links: list[Link] = []
        if words.listed:
            links, linked = self._links(words, entities, candidates, skipped)
            if len(linked) > len(entities):
                entities, candidates = linked, self._reader.candidates(words, states, linked)
        candidates = apart_from_waiting(candidates, recipe.steps, words, entities)
        arcs = consistent_arcs(entities, candidates, links)
        graph = Graph(
            [words.node(entity, recipe.steps) for entity in entities],
            [Edge(a.dependent, a.label, a.head, score=round(a.chance, 3)) for a in arcs],
            "flow",
        )
        for position in negated(words, entities):
            graph.nodes[position].negated = True
        if words.listed:
            add_ingredients(graph, recipe.ingredients, links)
        return graph

    def _links(
        self, words: Words, entities: Sequence[Entity], candidates: list[Arc], skipped: set[int]
    ) -> tuple[list[Link], list[Entity]]:
        """The links, and the entities with any foods that only the linker found."""
        mentions = mentions_in(words, entities)
        every = sorted({*entities, *mentions})
        denied = {every[at] for at in negated(words, every)}
        mentions = [
            m for m in mentions if m not in denied and words.passages[m.first] not in skipped
        ]
        fed = naming_chances(candidates, entities)
        links = self._linker.links(words, mentions, [fed.get(each, 0) for each in mentions])
        linked = sorted({*entities, *(mentions[link.mention] for link in links)})
        positions = {entity: at for at, entity in enumerate(linked)}
        return [link._replace(mention=positions[mentions[link.mention]]) for link in links], linked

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
        words = split_words(recipe.steps)
        _check_size(len(words.words), MOST_WORDS, "words", place)
        _check_size(len(recipe.ingredients), MOST_INGREDIENTS, "ingredients", place)
        if words.words:
            language = language_in(" ".join(step.content for step in recipe.steps), languages)
            check_language(language, self._reader.labels.languages, place)
        words.listed = [read_ingredient(line.content) for line in recipe.ingredients]
        return self.read(recipe, words)


def _check_size(size: int, most: int, unit: str, place: str) -> None:
    if size > most:
        raise ScenebaseError(
            f"{place} is past the limit of {most:,} {unit} for a recipe. Give each recipe apart."
        )


def _in_parallel(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return list(threaded_map(function, items, min(thread_count(), len(items))))
