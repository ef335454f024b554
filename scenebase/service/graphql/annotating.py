"""Reading, saving and deleting annotations."""

import strawberry
from strawberry.scalars import JSON

from scenebase import schema
from scenebase.library.annotations import api
from scenebase.schema.source import ANNOTATIONS
from scenebase.service.graphql.browsing import Count
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.editing import GraphInput, graph_from
from scenebase.service.graphql.paging import PAGE
from scenebase.service.graphql.types import Graph, Text, returns


@strawberry.type(description="One annotator's graph of a document or of one of its texts.")
class Annotation:
    key: str = strawberry.field(description="Its graph's.")
    annotator: str
    version: str = strawberry.field(description="Give it to `saveAnnotation` with an edit.")
    graph: Graph
    earlier_texts: list[Text] = strawberry.field(
        description="The words that it was made on, if they have since been changed or deleted."
    )


@strawberry.type
class AnnotatorPair:
    dataset: str
    annotators: list[str]
    documents: int = strawberry.field(description="How many they both annotated.")


@strawberry.type
class AnnotatingQuery:
    @returns(list[Annotation])
    def annotations(
        self, info: Info, document: str, dataset: str = ANNOTATIONS
    ) -> list[api.Annotation]:
        return info.context.spend(info.context.reader.annotations(document, dataset=dataset))

    @strawberry.field(description="The authors of a dataset's graphs, and how many each has.")
    def annotators(self, info: Info, dataset: str = ANNOTATIONS) -> list[Count]:
        found = info.context.reader.annotators(dataset)
        return info.context.spend([Count(name=name, count=n) for name, n in found.items()])

    @returns(list[AnnotatorPair], "Who can be compared. Those who share the most come first.")
    def annotator_pairs(
        self, info: Info, dataset: str | None = None, document: str | None = None, first: int = PAGE
    ) -> list[api.AnnotatorPair]:
        info.context.limits.check("page_size", first)
        pairs = info.context.reader.annotator_pairs(dataset, document=document)
        return info.context.spend(pairs[: max(first, 0)])


@strawberry.type
class AnnotatingMutation:
    @returns(
        Annotation,
        "Save an annotator's `graph`, or its `json` as `Graph.json` gives it. `version` is that of "
        "the annotation which was edited, and null for a first one; if the stored one has another, "
        "the error's code is CONFLICT.",
    )
    def save_annotation(
        self,
        info: Info,
        document: str,
        annotator: str,
        graph: GraphInput | None = None,
        json: JSON | None = None,
        text: str | None = None,
        version: str | None = None,
        dataset: str = ANNOTATIONS,
    ) -> api.Annotation:
        if (graph is None) == (json is None):
            raise schema.ScenebaseError("Give either `graph` or `json`.")
        given = graph_from(info, graph or json, None)
        saved = info.context.library.annotate(
            document, given, annotator=annotator, text=text, version=version, dataset=dataset
        )
        info.context.refresh()
        return saved

    @strawberry.field(
        description="Delete an annotation, and give its `key`. If `version` is given and the "
        "stored one has another, the error's code is CONFLICT."
    )
    def delete_annotation(self, info: Info, key: str, version: str | None = None) -> str:
        info.context.library.delete_annotation(key, version=version)
        info.context.refresh()
        return key
