"""Queries that search: ranked hits, pattern matches and synsets."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import strawberry

from scenebase.lexicon import wordnet
from scenebase.service.browsing import FieldValue
from scenebase.service.context import Info
from scenebase.service.paging import PAGE, Connection, connection
from scenebase.service.searching_types import (
    Facet,
    FacetValue,
    Hit,
    Match,
    Synset,
    SynsetUses,
)
from scenebase.service.types import Graph, returns

if TYPE_CHECKING:
    from scenebase.library.searching_finder import Finder


@strawberry.input(description="By default datasets count, and a run only where they say nothing.")
class SearchFilter:
    dataset: str | None = None
    run: str | None = None
    split: str | None = None
    kind: str | None = strawberry.field(default=None, description="image or recipe")
    fields: list[FieldValue] | None = None
    documents: list[str] | None = strawberry.field(default=None, description="Documents' keys.")


@strawberry.type(description="A page of hits, best first.")
class SearchConnection(Connection[Hit]):
    parsed: Any = returns(Graph, "The query as it was parsed.")


@strawberry.type(description="A page of matches, in the order of their documents' keys.")
class MatchConnection(Connection[Match]):
    document_count: int = strawberry.field(description="How many documents have a match.")
    facets: list[Facet] = strawberry.field(
        description="The commonest values of each node and variable, over all pages."
    )


def _finder(info: Info, given: SearchFilter | None) -> "Finder":
    given = given or SearchFilter()
    for listed in (given.documents, given.fields):
        info.context.limits.check("page_size", len(listed or ()))
    fields = {each.name: each.value for each in given.fields or ()}
    filters: dict[str, Any] = vars(given) | {"fields": fields}
    return info.context.library.finder(info.context.snapshot, **filters)


def _paged(
    info: Info, first: int, after: str | None, find: Callable[[int, int], tuple[Any, list[Any]]]
) -> tuple[Connection[Any], Any]:
    """`find(offset, count)` runs once, and gives the whole answer and its items."""
    answers = []

    def read(start: int, limit: int) -> list[tuple[int, Any]]:
        answer, items = find(start, limit)
        answers.append(answer)
        info.context.expect(item.key for item in items)
        return list(enumerate(items, start + 1))

    page = connection(info, first, after, read, lambda: answers[0].total)
    page.read()
    return page, answers[0]


@strawberry.type
class SearchingQuery:
    @strawberry.field(
        description="Rank documents by a `text`, by a `graph` in FACTUAL's notation, or by being "
        "`like` the document with that key."
    )
    def search(
        self,
        info: Info,
        text: str | None = None,
        graph: str | None = None,
        like: str | None = None,
        filter: SearchFilter | None = None,
        first: int = PAGE,
        after: str | None = None,
    ) -> SearchConnection:
        finder = _finder(info, filter)
        explain = _asks_for(info.selected_fields, {"matches", "missed"})

        def find(offset: int, count: int) -> tuple[Any, list[Any]]:
            found = finder.search(
                text, count, graph=graph, like=like, offset=offset, explain=explain
            )
            return found, found.hits

        page, results = _paged(info, first, after, find)
        return SearchConnection(read=page.read, count=page.count, parsed=results.graph)

    @strawberry.field(description="Exact matches of a pattern such as `( man , wear , ?x )`.")
    def match(
        self,
        info: Info,
        pattern: str,
        filter: SearchFilter | None = None,
        facet_size: int = 10,
        first: int = PAGE,
        after: str | None = None,
    ) -> MatchConnection:
        info.context.limits.check("page_size", facet_size)
        finder = _finder(info, filter)

        def find(offset: int, count: int) -> tuple[Any, list[Any]]:
            found = finder.match(pattern, count, offset=offset, facet_size=facet_size)
            return found, found.matches

        page, found = _paged(info, first, after, find)
        facets = [
            Facet(name=name, values=[FacetValue(value=v, count=n) for v, n in values])
            for name, values in found.facets.items()
        ]
        return MatchConnection(
            read=page.read, count=page.count, document_count=found.documents, facets=facets
        )

    @strawberry.field(
        description="WordNet 3.0 synsets for a word or a description; without one, the most used "
        "first. `pos` is n, v, a or r, and `filter` says whose uses count."
    )
    def synsets(
        self,
        info: Info,
        text: str | None = None,
        pos: str | None = None,
        in_use: bool = False,
        filter: SearchFilter | None = None,
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[Synset]:
        from scenebase.library.searching_synsets import ranked_synsets

        finder = _finder(info, filter)
        ranked, uses = ranked_synsets(text, finder, pos, in_use), SynsetUses(finder)

        def read(start: int, limit: int) -> list[tuple[int, Synset]]:
            page = [uses.synset(*each) for each in ranked[start : start + limit]]
            return list(enumerate(page, start + 1))

        return connection(info, first, after, read, lambda: len(ranked))

    @strawberry.field
    def synset(self, info: Info, id: str, filter: SearchFilter | None = None) -> Synset | None:
        return SynsetUses(_finder(info, filter)).synset(id) if wordnet.find(id) else None


def _asks_for(selections: list[Any], names: set[str]) -> bool:
    return any(
        getattr(each, "name", None) in names or _asks_for(each.selections, names)
        for each in selections
    )
