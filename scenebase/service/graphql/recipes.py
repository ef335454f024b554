"""Queries about recipes."""

from typing import Any

import strawberry

from scenebase.flows.recipe import RecipeGraph
from scenebase.flows.validation import find_faults
from scenebase.library.recipes import find_recipe, flow_frequencies
from scenebase.schema import ScenebaseError
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.paging import PAGE
from scenebase.service.graphql.types import (
    Box,
    Graph,
    Node,
    Picture,
    PlacedNode,
    PlacedPicture,
    returns,
)


def _list_of(kind: Any, description: str | None = None) -> Any:
    return strawberry.field(graphql_type=list[kind], description=description)


@strawberry.type(description="Each list is in the order of the text.")
class Contents:
    ingredients: Any = _list_of(Node, "Raw foods, each by its first mention.")
    tools: Any = _list_of(Node)
    actions: Any = _list_of(Node)
    indexes: list[int] = strawberry.field(description="Every node that the answer passes through.")


@strawberry.type
class HistoryEvent:
    kind: str = strawberry.field(description="food, tool, action or state")
    step: int | None
    node: Any = returns(Node)
    boxes: Any = _list_of(Box)
    picture: Any = returns(Picture | None, "The photo of its step.")


@strawberry.type
class RecipeStep:
    number: int
    text: str
    needs: list[int] = strawberry.field(description="The steps whose results it uses.")
    stage: int = strawberry.field(description="Steps of one stage can start together; from 1.")
    alongside: list[int] = strawberry.field(description="Steps it neither waits for nor holds up.")


@strawberry.type
class Fault:
    kind: str
    message: str
    nodes: Any = _list_of(Node)


@strawberry.type(description="A flow graph, gold or predicted, and the questions that it answers.")
class Recipe:
    asked: strawberry.Private[RecipeGraph]

    @returns(Graph)
    def graph(self) -> Any:
        return self.asked.graph

    @strawberry.field(
        description="What went into the node with that `index` or `name`, into a `box` (by its "
        "id), or, with no argument, into the dish."
    )
    def contents(
        self, info: Info, index: int | None = None, name: str | None = None, box: str | None = None
    ) -> Contents:
        if [index, name, box].count(None) < 2:
            raise ScenebaseError("Give at most one of `index`, `name` and `box`.")
        found = self.asked.contents(name if index is None else index, box=box)
        ingredients, tools, actions = (
            self._nodes(info, [thing.index for thing in things])
            for things in (found.ingredients, found.tools, found.actions)
        )
        indexes = info.context.spend(found.nodes)
        return Contents(ingredients=ingredients, tools=tools, actions=actions, indexes=indexes)

    @strawberry.field(description="What becomes of the ingredient with that `index` or `name`.")
    def history(
        self, info: Info, index: int | None = None, name: str | None = None
    ) -> list[HistoryEvent]:
        if (index is None) == (name is None):
            raise ScenebaseError("Give either `index` or `name`.")
        return [
            HistoryEvent(
                kind=event.kind,
                step=event.node.step,
                node=PlacedNode(self.asked.graph, event.node.index),
                boxes=info.context.spend(event.boxes),
                picture=event.picture and PlacedPicture(self.asked.document.key, event.picture),
            )
            for event in info.context.spend(
                self.asked.history(name or "" if index is None else index)
            )
        ]

    @returns(list[RecipeStep])
    def steps(self, info: Info) -> Any:
        steps = info.context.spend(self.asked.steps())
        for step in steps:
            info.context.spend(step.needs + step.alongside)
        return steps

    @strawberry.field(description="Where the graph breaks the annotation scheme.")
    def faults(self, info: Info) -> list[Fault]:
        return [
            Fault(kind=fault.kind, message=fault.message, nodes=self._nodes(info, fault.nodes))
            for fault in info.context.spend(find_faults(self.asked))
        ]

    def _nodes(self, info: Info, indexes: list[int]) -> list[PlacedNode]:
        return [PlacedNode(self.asked.graph, index) for index in info.context.spend(indexes)]


@strawberry.type
class LabelCount:
    label: str
    count: int


@strawberry.type
class PairCount:
    action: str
    ingredient: str
    count: int


@strawberry.type(description="Each list has the commonest first.")
class FlowFrequencies:
    graphs: int
    tags: list[LabelCount]
    arcs: list[LabelCount]
    pairs: list[PairCount]


@strawberry.type
class RecipesQuery:
    @strawberry.field(
        description="`key` is a document's or a graph's, and `source` a dataset or a run. By "
        "default a dataset's flow graph comes before a run's."
    )
    def recipe(
        self, info: Info, key: str, source: str | None = None, annotator: str | None = None
    ) -> Recipe:
        return Recipe(asked=find_recipe(info.context.snapshot, key, source, annotator))

    @strawberry.field(description="Over a dataset, a run or the store, with the `first` pairs.")
    def flow_frequencies(
        self, info: Info, source: str | None = None, split: str | None = None, first: int = PAGE
    ) -> FlowFrequencies:
        info.context.limits.check("page_size", first)
        counts = flow_frequencies(info.context.snapshot, source, split)
        tags, arcs = (
            [LabelCount(label=label, count=count) for label, count in info.context.spend(each)]
            for each in (counts.tags, counts.arcs)
        )
        shown = info.context.spend(counts.pairs[: max(first, 0)])
        pairs = [PairCount(action=action, ingredient=food, count=n) for action, food, n in shown]
        return FlowFrequencies(graphs=counts.graphs, tags=tags, arcs=arcs, pairs=pairs)
