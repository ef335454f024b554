"""Queries about recipes."""

import strawberry
from strawberry import Parent

from scenebase import schema
from scenebase.flows import recipe as records
from scenebase.flows.recipe import RecipeGraph
from scenebase.flows.steps import Step
from scenebase.flows.validation import find_faults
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


@strawberry.type(description="Each list is in the order of the text.")
class Contents:
    ingredients: list[PlacedNode] = returns(
        list[Node], "Lines of the list, or without one each raw food by its first mention."
    )
    tools: list[PlacedNode] = returns(list[Node])
    actions: list[PlacedNode] = returns(list[Node])
    indexes: list[int] = strawberry.field(description="Every node that the answer passes through.")


@strawberry.type
class HistoryEvent:
    kind: str = strawberry.field(description="food, tool, action or state")
    step: int | None
    node: PlacedNode = returns(Node)
    boxes: list[schema.LinkedBox] = returns(list[Box])
    picture: PlacedPicture | None = returns(Picture | None, "The photo of its step.")


@strawberry.type(description="Times are in seconds.")
class RecipeStep:
    number: int
    text: str
    needs: list[int] = strawberry.field(description="The steps whose results it uses.")
    stage: int = strawberry.field(description="Steps of one stage can start together; from 1.")
    alongside: list[int] = strawberry.field(description="Steps it neither waits for nor holds up.")
    lines: list[int] = strawberry.field(description="The ingredient lines that it takes; from 1.")
    duration: float | None = strawberry.field(description="The least time that it states.")
    longest: float | None
    start: float = strawberry.field(description="When all that it needs is done, at the earliest.")


@strawberry.type(description="A line of the list. A heading has no `food`.")
class IngredientLine:
    number: int
    text: str
    amount: float | None
    most: float | None = strawberry.field(description="If the amount is a range, its upper end.")
    unit: str | None
    food: str | None
    preparation: str | None
    alternatives: list[str]
    optional: bool
    steps: list[int] = strawberry.field(description="The steps that take some of it.")
    index: int | None = strawberry.field(description="Its node.")


@strawberry.type(description="A node, with the words that tell it from others.")
class RecipeThing:
    index: int
    label: str
    step: int | None
    line: int | None


@strawberry.type(description="What a container holds after a step that changes it.")
class Filling:
    step: int

    @returns(list[RecipeThing])
    @staticmethod
    def ingredients(filling: Parent[records.Filling], info: Info) -> list[records.Thing]:
        return info.context.spend(filling.ingredients)


@strawberry.type
class Container:
    tool: records.Thing = returns(RecipeThing, "Its first mention.")

    @returns(list[Filling])
    @staticmethod
    def fillings(vessel: Parent[records.Vessel], info: Info) -> list[records.Filling]:
        return info.context.spend(vessel.fillings)


@strawberry.type
class Fault:
    kind: str
    message: str
    nodes: list[PlacedNode] = returns(list[Node])


@strawberry.type(description="A flow graph, gold or predicted, and the questions that it answers.")
class Recipe:
    asked: strawberry.Private[RecipeGraph]

    @returns(Graph)
    def graph(self) -> schema.Graph:
        return self.asked.graph

    @strawberry.field(
        description="What went into the node with that `index` or `name`, into a `box` (by its "
        "id), or, with no argument, into the dish. With `step`, the state after that step."
    )
    def contents(
        self,
        info: Info,
        index: int | None = None,
        name: str | None = None,
        box: str | None = None,
        step: int | None = None,
    ) -> Contents:
        if [index, name, box].count(None) < 2:
            raise ScenebaseError("Give at most one of `index`, `name` and `box`.")
        found = self.asked.contents(name if index is None else index, box=box, step=step)
        ingredients, tools, actions = (
            self._nodes(info, [thing.index for thing in things])
            for things in (found.ingredients, found.tools, found.actions)
        )
        indexes = info.context.spend(found.nodes)
        return Contents(ingredients=ingredients, tools=tools, actions=actions, indexes=indexes)

    @returns(list[IngredientLine])
    def ingredients(self, info: Info) -> list[records.Line]:
        return info.context.spend(self.asked.ingredients())

    @returns(list[Container], "Each bowl, pan and the like that ever holds an ingredient.")
    def containers(self, info: Info) -> list[records.Vessel]:
        return info.context.spend(self.asked.containers())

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
                picture=PlacedPicture(self.asked.document.key, event.picture)
                if event.picture
                else None,
            )
            for event in info.context.spend(
                self.asked.history(name or "" if index is None else index)
            )
        ]

    @returns(list[RecipeStep])
    def steps(self, info: Info) -> list[Step]:
        steps = info.context.spend(self.asked.steps())
        for step in steps:
            info.context.spend(step.needs + step.alongside + step.lines)
        return steps

    @strawberry.field(description="The least seconds, if steps overlap wherever they can.")
    def total_time(self) -> float:
        return self.asked.total_time()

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
        "default a dataset's flow graph comes before a run's. With `parse`, the recipe is read "
        "now, and nothing is stored."
    )
    def recipe(
        self,
        info: Info,
        key: str,
        source: str | None = None,
        annotator: str | None = None,
        parse: bool = False,
    ) -> Recipe:
        return Recipe(
            asked=info.context.reader.recipe(key, source=source, annotator=annotator, parse=parse)
        )

    @strawberry.field(description="Over a dataset, a run or the store, with the `first` pairs.")
    def flow_frequencies(
        self, info: Info, source: str | None = None, split: str | None = None, first: int = PAGE
    ) -> FlowFrequencies:
        info.context.limits.check("page_size", first)
        counts = info.context.reader.frequencies(source, split=split)
        tags, arcs = (
            [LabelCount(label=label, count=count) for label, count in info.context.spend(each)]
            for each in (counts.tags, counts.arcs)
        )
        shown = info.context.spend(counts.pairs[: max(first, 0)])
        pairs = [PairCount(action=action, ingredient=food, count=n) for action, food, n in shown]
        return FlowFrequencies(graphs=counts.graphs, tags=tags, arcs=arcs, pairs=pairs)
