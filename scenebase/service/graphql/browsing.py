"""Queries for what the store holds."""

from dataclasses import replace
from typing import TypeVar

import strawberry
from strawberry import Parent
from strawberry.scalars import JSON

from scenebase import schema, store
from scenebase.library.base import select
from scenebase.library.browsing import Counts, totals
from scenebase.schema.fields import FieldSummary
from scenebase.service.graphql.context import Info, names_asked
from scenebase.service.graphql.fields import Field, FieldValue, conditions_of
from scenebase.service.graphql.paging import PAGE, Connection, connection, list_connection
from scenebase.service.graphql.types import (
    Document,
    Edge,
    Graph,
    Node,
    PlacedEdge,
    PlacedNode,
    Text,
    document_named,
    having,
    returns,
)

Record = TypeVar("Record", schema.Document, schema.Text, schema.Graph)
Element = TypeVar("Element", PlacedNode, PlacedEdge)

_PARTS = {"texts": schema.Text, "graphs": schema.Graph}


@strawberry.input(description="Every condition that is given must hold.")
class Filter:
    keys: list[str] | None = None
    documents: list[str] | None = strawberry.field(default=None, description="Documents' keys.")
    dataset: str | None = None
    run: str | None = None
    split: str | None = None
    kind: str | None = None
    language: str | None = strawberry.field(default=None, description="Of texts.")
    fields: list[FieldValue] | None = strawberry.field(
        default=None, description="Values of the document's own fields."
    )
    where: list[str] | None = strawberry.field(
        default=None, description="Conditions on fields, such as `year=2016..2018`."
    )


def selection(info: Info, given: Filter | None, model: type) -> store.Filter:
    given = given or Filter()
    if given.run and model is schema.Text:
        raise schema.ScenebaseError("A run has no texts. Ask for its graphs, and their `text`.")
    if given.language and model is not schema.Text:
        raise schema.ScenebaseError("Only texts can be filtered by language.")
    for listed in (given.keys, given.documents):
        info.context.limits.check("page_size", len(listed or ()))
    fields = conditions_of(info, given.fields, given.where)
    others = {name: getattr(given, name) for name in ("keys", "documents", "kind", "language")}
    return select(
        info.context.snapshot, given.dataset, given.run, given.split, fields=fields, **others
    )


@strawberry.type
class Totals:
    documents: int
    texts: int
    graphs: int
    nodes: int
    edges: int
    commit: int = strawberry.field(description="Rises with each change to the store.")


@strawberry.type
class Count:
    name: str
    count: int


@strawberry.type
class Holdings:
    texts: int
    graphs: int
    nodes: int
    edges: int

    @strawberry.field(description="Texts in each split; where there are none, graphs.")
    @staticmethod
    def splits(counts: Parent[Counts]) -> list[Count]:
        return [Count(name=name, count=count) for name, count in sorted(counts.splits.items())]


@strawberry.interface
class Source:
    name: str

    @returns(Holdings)
    @staticmethod
    def counts(source: Parent[schema.Source], info: Info) -> Counts:
        return info.context.counts[source.name]

    @strawberry.field(description="What its latest load read, repaired and skipped.")
    @staticmethod
    def report(source: Parent[schema.Source]) -> list[Count]:
        return [Count(name=name, count=count) for name, count in source.report.items()]

    @classmethod
    def is_type_of(cls, source: schema.Source, _: object) -> bool:
        return source.role == cls.__name__.lower()


@strawberry.type(description="Texts and graphs that were loaded under one name.")
class Dataset(Source):
    pass


@strawberry.type(description="Predicted graphs for a dataset.")
class Run(Source):
    dataset: str | None
    split: str | None
    parser: str | None
    settings: JSON


def _records(
    info: Info,
    model: type[Record],
    given: Filter | None,
    first: int,
    after: str | None,
    sort: str | None = None,
    descending: bool = False,
) -> Connection[Record]:
    snapshot = info.context.snapshot
    chosen = replace(selection(info, given, model), sort=sort, descending=descending)

    def read(start: int, limit: int) -> list[tuple[int, Record]]:
        page = snapshot.page(model, chosen, start, limit)
        info.context.expect(
            r.key if isinstance(r, schema.Document) else r.document for _, r in page
        )
        return page

    return connection(info, first, after, read, lambda: snapshot.count(model, chosen))


def _elements(
    info: Info,
    placed: type[Element],
    wanted: store.NodeFilter | store.EdgeFilter,
    graphs: Filter | None,
    first: int,
    after: str | None,
) -> Connection[Element]:
    snapshot, chosen = info.context.snapshot, selection(info, graphs, schema.Graph)

    def read(start: int, limit: int) -> list[tuple[int, Element]]:
        page = snapshot.page_elements(wanted, chosen, start, limit)
        info.context.expect(graph.document for _, graph, _ in page)
        return [(position, placed(graph, index)) for position, graph, index in page]

    return connection(info, first, after, read, lambda: snapshot.count_elements(wanted, chosen))


def _sources(info: Info, role: str) -> list[schema.Source]:
    return [source for source in info.context.snapshot.sources() if source.role == role]


@strawberry.type
class BrowsingQuery:
    @strawberry.field
    def info(self, info: Info) -> Totals:
        snapshot = info.context.snapshot
        return Totals(**totals(snapshot, info.context.counts), commit=snapshot.commit)

    @returns(Document | None)
    def document(self, info: Info, key: str) -> schema.Document | None:
        info.context.read_ahead(key, [_PARTS[name] for name in names_asked(info) & _PARTS.keys()])
        return document_named(info, key)

    @returns(Text | None)
    def text(self, info: Info, key: str) -> schema.Text | None:
        return next(info.context.snapshot.texts(store.Filter(keys=[key])), None)

    @returns(Graph | None)
    def graph(self, info: Info, key: str) -> schema.Graph | None:
        return next(info.context.snapshot.graphs(store.Filter(keys=[key])), None)

    @returns(Dataset | None)
    def dataset(self, info: Info, name: str) -> schema.Source | None:
        return next((each for each in _sources(info, "dataset") if each.name == name), None)

    @returns(Run | None)
    def run(self, info: Info, name: str) -> schema.Source | None:
        return next((each for each in _sources(info, "run") if each.name == name), None)

    @returns(list[Field], "The fields of these documents, each with its `first` values.")
    def fields(
        self, info: Info, filter: Filter | None = None, first: int = 10
    ) -> list[FieldSummary]:
        info.context.limits.check("page_size", first)
        chosen = selection(info, filter, schema.Document)
        return info.context.spend(info.context.snapshot.fields(chosen, max(first, 0)))

    @returns(Connection[Document], "In load order, or by the field `sort`; those without it last.")
    def documents(
        self,
        info: Info,
        filter: Filter | None = None,
        first: int = PAGE,
        after: str | None = None,
        sort: str | None = None,
        descending: bool = False,
    ) -> Connection[schema.Document]:
        return _records(info, schema.Document, filter, first, after, sort, descending)

    @returns(Connection[Text], "In load order.")
    def texts(
        self, info: Info, filter: Filter | None = None, first: int = PAGE, after: str | None = None
    ) -> Connection[schema.Text]:
        return _records(info, schema.Text, filter, first, after)

    @returns(Connection[Graph], "In load order.")
    def graphs(
        self, info: Info, filter: Filter | None = None, first: int = PAGE, after: str | None = None
    ) -> Connection[schema.Graph]:
        return _records(info, schema.Graph, filter, first, after)

    @returns(Connection[Node], "By first name, first synset and attribute; `filter` picks graphs.")
    def nodes(
        self,
        info: Info,
        name: str | None = None,
        synset: str | None = None,
        attribute: str | None = None,
        filter: Filter | None = None,
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[PlacedNode]:
        return _elements(
            info, PlacedNode, store.NodeFilter(name, synset, attribute), filter, first, after
        )

    @returns(Connection[Edge], "By label, first synset and ends' names; `filter` picks graphs.")
    def edges(
        self,
        info: Info,
        label: str | None = None,
        synset: str | None = None,
        subject: str | None = None,
        object: str | None = None,
        filter: Filter | None = None,
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[PlacedEdge]:
        return _elements(
            info, PlacedEdge, store.EdgeFilter(label, synset, subject, object), filter, first, after
        )

    @returns(Connection[Dataset])
    def datasets(
        self, info: Info, name_contains: str = "", first: int = PAGE, after: str | None = None
    ) -> Connection[schema.Source]:
        datasets = [each for each in _sources(info, "dataset") if name_contains in each.name]
        return list_connection(info, first, after, datasets)

    @returns(Connection[Run])
    def runs(
        self,
        info: Info,
        dataset: str | None = None,
        parser: str | None = None,
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[schema.Source]:
        runs = having(_sources(info, "run"), dataset=dataset, parser=parser)
        return list_connection(info, first, after, runs)
