"""What a client needs to show the store: drawings, counts of labels and synsets, and choices."""

from collections import Counter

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


@strawberry.type(description="A synset in use, or one above a synset in use.")
class SynsetBranch:
    id: str
    gloss: str
    count: int = strawberry.field(description="Uses of this very synset.")
    total: int = strawberry.field(description="Uses of it and of all below it.")


@strawberry.type(description="Each list has the commonest first.")
class LabelCounts:
    objects: list[Count]
    attributes: list[Count]
    predicates: list[Count]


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

    @strawberry.field(description="A text without a graph counts as search parsed it.")
    def commonest_labels(
        self, info: Info, dataset: str | None = None, first: int = PAGE
    ) -> LabelCounts:
        info.context.limits.check("page_size", first)
        usage = info.context.library.finder(info.context.snapshot, dataset=dataset).usage
        objects, attributes, predicates = (
            [Count(name=name, count=n) for name, n in usage.names(part, max(first, 0))]
            for part in ("nodes", "attributes", "edges")
        )
        return LabelCounts(objects=objects, attributes=attributes, predicates=predicates)

    @strawberry.field(description="The nouns directly `below` a synset, the most used first.")
    def synset_tree(
        self, info: Info, below: str = "entity.n.01", dataset: str | None = None
    ) -> list[SynsetBranch]:
        branches = wordnet.hyponyms(wordnet.describe(below).id)
        counts = info.context.library.finder(info.context.snapshot, dataset=dataset).usage.counts
        totals: Counter[str] = Counter()
        for id, count in counts.items():
            for above in (id, *wordnet.ancestors(id)):
                totals[above] += count
        return [
            SynsetBranch(
                id=id, gloss=wordnet.describe(id).gloss, count=counts.get(id, 0), total=totals[id]
            )
            for id in info.context.spend(sorted(branches, key=lambda id: (-totals[id], id)))
            if totals[id]
        ]


def _stored(info: Info, key: str) -> schema.Graph:
    for graph in info.context.snapshot.graphs(store.Filter(keys=[key])):
        return graph
    raise schema.NotFound(f"There is no graph with the key {key!r}.")
