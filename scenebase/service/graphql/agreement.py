"""The agreement of annotators."""

import strawberry
from strawberry import Parent

from scenebase.scoring.agreement import Agreement as Figures
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.paging import PAGE
from scenebase.service.graphql.types import returns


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
    prepositions: int = strawberry.field(description="Those for which both chose a governor.")
    governor_agreement: float | None

    @strawberry.field
    @staticmethod
    def confusion(found: Parent[Figures]) -> list[EventCount]:
        return [
            EventCount(first=first, second=second, count=count)
            for first, row in found.confusion.items()
            for second, count in row.items()
        ]

    @returns(list["Agreement"], "The same for each document, the least `nodeIou` first.")
    @staticmethod
    def by_document(found: Parent[Figures], info: Info, first: int = PAGE) -> list[Figures]:
        info.context.limits.check("page_size", first)
        return info.context.spend(found.by_document[: max(first, 0)])


@strawberry.type
class AgreementQuery:
    @returns(Agreement, "Of two annotators, on one document or a whole dataset.")
    def agreement(
        self,
        info: Info,
        dataset: str | None = None,
        document: str | None = None,
        annotators: list[str] | None = None,
    ) -> Figures:
        return info.context.reader.agreement(dataset, document=document, annotators=annotators)
