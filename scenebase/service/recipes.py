"""Queries about recipes, and about the agreement of annotators."""

from typing import Any

import strawberry

from scenebase.library.recipes import find_recipe, flow_frequencies
from scenebase.service.context import Info
from scenebase.service.paging import PAGE
from scenebase.service.recipes_types import (
    Agreement,
    FlowFrequencies,
    LabelCount,
    PairCount,
    Recipe,
)
from scenebase.service.types import returns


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

    @returns(Agreement, "Of two annotators' boxes, on one document or a whole dataset.")
    def agreement(
        self,
        info: Info,
        dataset: str | None = None,
        document: str | None = None,
        annotators: list[str] | None = None,
    ) -> Any:
        from scenebase.library.recipes_agreement import measure

        return measure(info.context.snapshot, dataset, document, annotators)
