"""Answers about recipes and annotators, as GraphQL types."""

from typing import Any

import strawberry
from strawberry import Parent

from scenebase.retrieval import flow_questions
from scenebase.retrieval.flow_faults import find_faults
from scenebase.schema import ScenebaseError
from scenebase.service.context import Info
from scenebase.service.paging import PAGE
from scenebase.service.types import (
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
    asked: strawberry.Private[flow_questions.RecipeGraph]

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


@strawberry.type(description="Pairs of boxes with these two event attributes.")
class EventCount:
    first: str
    second: str
    count: int


@strawberry.type(description="A share is null where there is nothing to compare.")
class Agreement:
    annotators: list[str]
    document: str | None = strawberry.field(description="Its key, if there is only one.")
    documents: int
    shared_nodes: int
    linked_nodes: int
    node_iou: float | None = strawberry.field(description="`sharedNodes` over `linkedNodes`.")
    box_pairs: int
    box_iou: float | None
    event_agreement: float | None

    @returns(list[EventCount])
    @staticmethod
    def confusion(found: Parent[Any]) -> Any:
        return [
            EventCount(first=first, second=second, count=count)
            for first, row in found.confusion.items()
            for second, count in row.items()
        ]

    @returns(list["Agreement"], "The same for each document, the least `nodeIou` first.")
    @staticmethod
    def by_document(found: Parent[Any], info: Info, first: int = PAGE) -> Any:
        info.context.limits.check("page_size", first)
        return info.context.spend(found.by_document[: max(first, 0)])
