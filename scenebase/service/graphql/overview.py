"""What a client needs to show the store: drawings, counts of labels and synsets, and choices."""

from typing import TYPE_CHECKING

import strawberry
from strawberry.scalars import JSON

from scenebase import schema, store
from scenebase.drawing import graph_svg, tuples_svg
from scenebase.lexicon import wordnet
from scenebase.parsers import PARSERS, spec_of
from scenebase.scoring.settings import PROFILES
from scenebase.service.graphql.browsing import Count
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.editing import GraphInput, graph_from
from scenebase.service.graphql.paging import PAGE

if TYPE_CHECKING:
    from scenebase.retrieval.usage import Part, Usage

_COUNTED = "Stored graphs count; if there are none, search's own parses of the texts do."
_PATTERNS: "dict[Part, str]" = {
    "nodes": "( {} )",
    "attributes": "( ?x , is , {} )",
    "edges": "( ?x , {} , ?y )",
}


@strawberry.type(description="A synset in use, or one above a synset in use.")
class SynsetBranch:
    id: str
    gloss: str
    count: int = strawberry.field(description="Nodes of this very synset.")
    total: int = strawberry.field(description="Nodes of it and of all below it.")


@strawberry.type
class LabelUse(Count):
    pattern: str = strawberry.field(description="The pattern that has `count` matches.")


@strawberry.type(description="Each list has the commonest first.")
class LabelCounts:
    objects: list[LabelUse]
    attributes: list[LabelUse]
    predicates: list[LabelUse]
    parsed: bool = strawberry.field(description="Whether search's own parses were counted.")


@strawberry.type
class OverviewQuery:
    @strawberry.field(description="The parsers that have a model.")
    def parsers(self) -> list[str]:
        return [name for name in PARSERS if spec_of(name).shipped or spec_of(name).pretrained]

    @strawberry.field(description="The rules that a score can follow.")
    def profiles(self) -> list[str]:
        return list(PROFILES)

    @strawberry.field(
        description="SVG of the stored graph with that `key`, of `graph`, or of a `Graph.json`. "
        "`gold` is the key of a graph to lay it over."
    )
    def drawing(
        self,
        info: Info,
        key: str | None = None,
        graph: GraphInput | None = None,
        gold: str | None = None,
        json: JSON | None = None,
    ) -> str:
        if [key, graph, json].count(None) != 2:
            raise schema.ScenebaseError("Give one of `key`, `graph` and `json`.")
        drawn = graph_from(info, graph or json, None) if key is None else _stored(info, key)
        info.context.spend(drawn.nodes)
        texts = drawn.earlier_texts or (info.context.texts[drawn.document] if drawn.text else ())
        text = next((text.content for text in texts if text.ref == drawn.text), None)
        return graph_svg(drawn, text, _stored(info, gold) if gold else None)

    @strawberry.field(
        description="SVG of a scored item's tuples: gold and prediction as one graph."
    )
    def overlay(
        self,
        info: Info,
        matched: list[list[str]],
        missed: list[list[str]],
        invented: list[list[str]],
    ) -> str:
        info.context.limits.check(
            "graph_size", len(info.context.spend(matched + missed + invented))
        )
        return tuples_svg(matched, missed, invented)

    @strawberry.field(description=_COUNTED)
    def commonest_labels(
        self, info: Info, dataset: str | None = None, split: str | None = None, first: int = PAGE
    ) -> LabelCounts:
        from scenebase.retrieval.patterns.syntax import quoted

        info.context.limits.check("page_size", first)
        usage, parsed = _usage(info, dataset, split)
        objects, attributes, predicates = (
            [
                LabelUse(name=name, count=count, pattern=pattern.format(quoted(name)))
                for name, count in usage.names(part, max(first, 0))
            ]
            for part, pattern in _PATTERNS.items()
        )
        return LabelCounts(
            objects=objects, attributes=attributes, predicates=predicates, parsed=parsed
        )

    @strawberry.field(
        description=f"The nouns directly `below` a synset, the most used first. {_COUNTED}"
    )
    def synset_tree(
        self,
        info: Info,
        below: str = "entity.n.01",
        dataset: str | None = None,
        split: str | None = None,
    ) -> list[SynsetBranch]:
        usage, _ = _usage(info, dataset, split)
        totals = usage.below(wordnet.hyponyms(wordnet.describe(below).id))
        return [
            SynsetBranch(
                id=id,
                gloss=wordnet.describe(id).gloss,
                count=min(usage.counts.get(id, 0), totals[id]),
                total=totals[id],
            )
            for id in info.context.spend(sorted(totals, key=lambda id: (-totals[id], id)))
            if totals[id]
        ]


def _usage(info: Info, dataset: str | None, split: str | None) -> tuple["Usage", bool]:
    """The counts, and whether they are of search's parses."""
    reader = info.context.reader
    stored = store.Filter(source=dataset, split=split)
    parsed = not reader.snapshot().count(schema.Graph, stored)
    return reader.finder(dataset=dataset, split=split, parsed=parsed).usage, parsed


def _stored(info: Info, key: str) -> schema.Graph:
    for graph in info.context.snapshot.graphs(store.Filter(keys=[key])):
        return graph
    raise schema.NotFound(f"There is no graph with the key {key!r}.")
