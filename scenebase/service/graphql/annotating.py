"""Reading and saving annotations."""

from typing import Any

import strawberry

from scenebase.library.annotations.api import ANNOTATIONS, annotations_of, annotators_of
from scenebase.service.graphql.browsing import Count
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.editing import GraphInput, graph_from
from scenebase.service.graphql.types import Graph, returns


@strawberry.type(description="One annotator's graph of a document or of one of its texts.")
class Annotation:
    annotator: str
    version: str = strawberry.field(description="Give it to `saveAnnotation` with an edit.")
    graph: Graph


@strawberry.type
class AnnotatingQuery:
    @returns(list[Annotation])
    def annotations(self, info: Info, document: str, dataset: str = ANNOTATIONS) -> Any:
        return info.context.spend(annotations_of(info.context.snapshot, document, dataset))

    @strawberry.field(description="The authors of a dataset's graphs, and how many each has.")
    def annotators(self, info: Info, dataset: str = ANNOTATIONS) -> list[Count]:
        found = annotators_of(info.context.snapshot, dataset)
        return info.context.spend([Count(name=name, count=n) for name, n in found.items()])


@strawberry.type
class AnnotatingMutation:
    @returns(
        Annotation,
        "Save an annotator's graph. `version` is that of the annotation which was edited, and null "
        "for a first one; if the stored one has another, the error's code is CONFLICT.",
    )
    def save_annotation(
        self,
        info: Info,
        document: str,
        annotator: str,
        graph: GraphInput,
        text: str | None = None,
        version: str | None = None,
        dataset: str = ANNOTATIONS,
    ) -> Any:
        given = graph_from(info, graph, None)
        saved = info.context.library.annotate(
            document, given, annotator=annotator, text=text, version=version, dataset=dataset
        )
        info.context.refresh()
        return saved
