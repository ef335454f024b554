"""Queries that search: ranked hits, pattern matches and synsets."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import strawberry
from strawberry import Parent
from strawberry.types.nodes import Selection

from scenebase import schema
from scenebase.lexicon import wordnet
from scenebase.retrieval import results
from scenebase.service.graphql.anchors import Words
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.fields import FieldValue, conditions_of
from scenebase.service.graphql.paging import PAGE, Connection, connection
from scenebase.service.graphql.types import Box, Document, Graph, document_named, returns
from scenebase.service.graphql.uploads import Upload

if TYPE_CHECKING:
    from scenebase.library.search.searcher import Searcher

_MOST_EXAMPLES = 24
Answer = TypeVar("Answer", results.Results, results.Matches)


@strawberry.type(description="A node that a search or a pattern found.")
class FoundNode:
    name: str
    source: str = strawberry.field(description="Its dataset or run, or `(parsed)`.")
    graph: str | None = strawberry.field(description="Its graph's key; null for `(parsed)`.")
    index: int = strawberry.field(description="Its position in that graph, from 0.")
    boxes: list[Box] = strawberry.field(description="Its own, or else those that it borrows.")
    words: list[Words]


@strawberry.type(description="A tuple of the query, and what in the document meets it.")
class TupleMatch:
    tuple: list[str] = strawberry.field(
        description="An object; an object and an attribute; or a subject, a label and an object."
    )
    found: list[str] = strawberry.field(description="The same in the document's own labels.")
    strength: float = strawberry.field(description="1 for the same words, less for related ones.")
    nodes: list[FoundNode]
    boxes: list[Box] = strawberry.field(description="Those of all its nodes.")
    words: list[Words]


@strawberry.interface
class InDocument:
    id: str
    key: str

    @returns(Document | None)
    @staticmethod
    def document(found: Parent[results.Hit], info: Info) -> schema.Document | None:
        return document_named(info, found.key)

    @classmethod
    def is_type_of(cls, found: object, _: object) -> bool:
        return type(found).__name__ == cls.__name__


@strawberry.type
class Hit(InDocument):
    score: float = strawberry.field(description="From 1 to 0; comparable only within one query.")
    is_match: bool = strawberry.field(description="False if it is only among the nearest.")
    missed: list[list[str]] = strawberry.field(description="The query's other tuples.")

    @returns(list[TupleMatch])
    @staticmethod
    def matches(hit: Parent[results.Hit], info: Info) -> list[results.TupleMatch]:
        return info.context.spend(hit.matches)

    @returns(list[TupleMatch], "Words that no match accounts for, with the document's nearest.")
    @staticmethod
    def related(hit: Parent[results.Hit], info: Info) -> list[results.TupleMatch]:
        return info.context.spend(hit.related)


@strawberry.type
class NodeBinding:
    name: str = strawberry.field(description="What the pattern calls the node.")
    node: results.FoundNode = returns(FoundNode)


@strawberry.type
class LabelBinding:
    name: str
    value: str


@strawberry.type
class Match(InDocument):
    @strawberry.field
    @staticmethod
    def bindings(match: Parent[results.Match], info: Info) -> list[NodeBinding]:
        return info.context.spend([NodeBinding(name=n, node=v) for n, v in match.nodes.items()])

    @strawberry.field(description="Variables that stand for an edge's label or an attribute.")
    @staticmethod
    def labels(match: Parent[results.Match]) -> list[LabelBinding]:
        return [LabelBinding(name=name, value=value) for name, value in match.labels.items()]


@strawberry.type
class FacetValue:
    value: str
    count: int
    pattern: str = strawberry.field(description="The pattern that has just these matches.")


@strawberry.type
class Facet:
    name: str
    values: list[FacetValue]


class SynsetUses:
    """Looks up examples for all the synsets of a page at once, so that one query reads them."""

    def __init__(self, finder: "Searcher") -> None:
        self.finder = finder
        self._waiting: set[str] = set()
        self._examples: dict[str, list[str]] = {}

    def synset(self, id: str, score: float | None = None) -> "Synset":
        self._waiting.add(id)
        found = wordnet.describe(id)
        lemmas = list(found.lemmas)
        return Synset(
            id=id, pos=found.pos, lemmas=lemmas, gloss=found.gloss, score=score, uses=self
        )

    def examples(self, info: Info, id: str, count: int) -> list[str]:
        if id not in self._examples:
            self._examples |= self.finder.usage.examples(list(self._waiting), _MOST_EXAMPLES)
            self._waiting.clear()
        info.context.expect(key for keys in self._examples.values() for key in keys[:count])
        return self._examples[id][:count]


@strawberry.type(description="A WordNet 3.0 synset.")
class Synset:
    id: str
    pos: str
    lemmas: list[str]
    gloss: str
    score: float | None = strawberry.field(description="1 for a sense of the very word sought.")
    uses: strawberry.Private[SynsetUses]

    @strawberry.field(description="How many nodes, attributes and edges carry it.")
    def count(self) -> int:
        return self.uses.finder.usage.counts.get(self.id, 0)

    @strawberry.field(description="The synsets directly above.")
    def hypernyms(self, info: Info) -> list["Synset"]:
        return [
            self.uses.synset(id) for id in info.context.spend(wordnet.describe(self.id).hypernyms)
        ]

    @strawberry.field(description="The synsets directly below.")
    def hyponyms(self, info: Info) -> list["Synset"]:
        return [self.uses.synset(id) for id in info.context.spend(wordnet.hyponyms(self.id))]

    @returns(list[Document], f"The documents that use it most; {_MOST_EXAMPLES} at most.")
    def examples(self, info: Info, first: int = 3) -> list[schema.Document]:
        keys = info.context.spend(self.uses.examples(info, self.id, max(first, 0)))
        return [document for key in keys if (document := document_named(info, key))]


@strawberry.input(description="By default datasets count, and a run only where they say nothing.")
class SearchFilter:
    dataset: str | None = None
    run: str | None = None
    split: str | None = None
    kind: str | None = strawberry.field(default=None, description="image or recipe")
    fields: list[FieldValue] | None = None
    where: list[str] | None = strawberry.field(
        default=None, description="Conditions on fields, such as `year=2016..2018`."
    )
    documents: list[str] | None = strawberry.field(default=None, description="Documents' keys.")
    parsed: bool = strawberry.field(
        default=True, description="False keeps patterns and counts to the stored graphs."
    )


@strawberry.type
class Respelling:
    written: str
    searched: str


@strawberry.type(description="A page of hits: the matches, and then the nearest others.")
class SearchConnection(Connection[Hit]):
    parsed: schema.Graph = returns(Graph, "The query as it was parsed.")
    match_count: int = strawberry.field(description="On all pages together.")
    match_count_exact: bool = strawberry.field(description="False if that is an estimate.")
    tuples: list[list[str]] = strawberry.field(
        description='What a match must have. `["no", "hat"]` is a thing that it must not.'
    )
    pattern: str = strawberry.field(description="The same for `match`, or empty if too large.")
    respelt: list[Respelling] = strawberry.field(description="Words that were taken for slips.")


@strawberry.type(description="A page of matches, in the order of their documents' keys.")
class MatchConnection(Connection[Match]):
    document_count: int = strawberry.field(description="How many documents have a match.")
    facets: list[Facet] = strawberry.field(
        description="The commonest values of each node and variable, over all pages."
    )


def _finder(info: Info, given: SearchFilter | None) -> "Searcher":
    given = given or SearchFilter()
    info.context.limits.check("page_size", len(given.documents or ()))
    return info.context.reader.finder(
        dataset=given.dataset,
        run=given.run,
        split=given.split,
        kind=given.kind,
        fields=conditions_of(info, given.fields, given.where),
        documents=given.documents,
        parsed=given.parsed,
    )


def _paged(
    info: Info, first: int, after: str | None, find: Callable[[int, int], Answer]
) -> tuple[Connection[Any], Answer]:
    """`find(offset, count)` runs once."""
    answers: list[Answer] = []

    def read(start: int, limit: int) -> list[tuple[int, results.Hit | results.Match]]:
        answers.append(find(start, limit))
        info.context.expect(item.key for item in answers[0])
        return list(enumerate(answers[0], start + 1))

    page = connection(info, first, after, read, lambda: answers[0].total)
    page.read()
    return page, answers[0]


@strawberry.type
class SearchingQuery:
    @strawberry.field(
        description="Rank documents by a `text`, by a `graph` in FACTUAL's notation, by an "
        "`image`, or by being `like` the document with that key. Without `nearest`, or with a "
        "field to `sort` by, only the matches are listed."
    )
    def search(
        self,
        info: Info,
        text: str | None = None,
        graph: str | None = None,
        like: str | None = None,
        image: Upload | None = None,
        filter: SearchFilter | None = None,
        nearest: bool = True,
        sort: str | None = None,
        descending: bool = False,
        first: int = PAGE,
        after: str | None = None,
    ) -> SearchConnection:
        finder = _finder(info, filter)
        explain = _asks_for(info.selected_fields, {"matches", "missed", "related"})

        def find(offset: int, count: int) -> results.Results:
            return finder.search(
                text,
                count,
                graph=graph,
                like=like,
                image=image,
                offset=offset,
                explain=explain,
                nearest=nearest,
                sort=sort,
                descending=descending,
            )

        page, found = _paged(info, first, after, find)
        return SearchConnection(
            read=page.read,
            count=page.count,
            parsed=found.graph,
            match_count=found.match_count,
            match_count_exact=found.match_count_exact,
            tuples=found.tuples,
            pattern=found.pattern,
            respelt=[Respelling(written=a, searched=b) for a, b in found.respelt.items()],
        )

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
        from scenebase.retrieval.patterns.syntax import narrowed

        info.context.limits.check("page_size", facet_size)
        finder = _finder(info, filter)

        def find(offset: int, count: int) -> results.Matches:
            return finder.match(pattern, count, offset=offset, facet_size=facet_size)

        page, found = _paged(info, first, after, find)
        facets = [
            Facet(
                name=name,
                values=[
                    FacetValue(value=v, count=n, pattern=narrowed(pattern, name, v))
                    for v, n in values
                ],
            )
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
        from scenebase.library.search.synsets import ranked_synsets

        finder = _finder(info, filter)
        ranked, uses = ranked_synsets(text, finder, pos, in_use), SynsetUses(finder)

        def read(start: int, limit: int) -> list[tuple[int, Synset]]:
            page = [uses.synset(*each) for each in ranked[start : start + limit]]
            return list(enumerate(page, start + 1))

        return connection(info, first, after, read, lambda: len(ranked))

    @strawberry.field
    def synset(self, info: Info, id: str, filter: SearchFilter | None = None) -> Synset | None:
        return SynsetUses(_finder(info, filter)).synset(id) if wordnet.find(id) else None


def _asks_for(selections: Sequence[Selection], names: set[str]) -> bool:
    return any(
        getattr(each, "name", None) in names or _asks_for(each.selections, names)
        for each in selections
    )
