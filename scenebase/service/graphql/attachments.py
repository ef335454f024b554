"""Queries for prepositional attachments."""

from collections.abc import Sequence
from typing import Any

import strawberry
from strawberry import Parent

from scenebase import schema
from scenebase.library.attachments import api, index, records
from scenebase.schema import ScenebaseError
from scenebase.service.graphql.context import Info
from scenebase.service.graphql.paging import PAGE, Connection, connection
from scenebase.service.graphql.types import Box, Document, Graph, Text, document_named, returns

_Record = Parent[records.Attachment]


@strawberry.type(description="A token of a syntax graph.")
class Token:
    index: int = strawberry.field(description="Its position among the graph's nodes.")
    word: str
    tag: str | None
    kind: str = strawberry.field(description="noun, verb or other")
    types: list[str] = strawberry.field(description="The entity types of its mention.")

    @returns(list[Box])
    @staticmethod
    def boxes(token: Parent[records.Word], info: Info) -> Sequence[schema.Box]:
        return info.context.spend(token.boxes)


@strawberry.type
class GovernorCandidate:
    word: Token
    probability: float
    projective: bool = strawberry.field(description="Its arc would cross no other.")


@strawberry.type(description="A preposition and the word that it attaches to.")
class Attachment:
    preposition: Token
    object: Token | None
    governor: Token | None = strawberry.field(
        description="The parser's choice; in a dataset, that of the corpus's own parser."
    )
    gold: Token | None
    probability: float | None
    correct: bool | None = strawberry.field(description="Null without a gold governor.")
    ambiguous: bool = strawberry.field(description="It follows two nouns, or a verb and a noun.")
    language: str
    graph: Graph
    text: Text | None

    @returns(list[GovernorCandidate], "The likeliest first.")
    @staticmethod
    def candidates(record: _Record, info: Info) -> list[records.Candidate]:
        return info.context.spend(record.candidates)

    @returns(Document | None)
    @staticmethod
    def document(record: _Record, info: Info) -> schema.Document | None:
        return document_named(info, record.graph.document) if record.graph.document else None

    @strawberry.field(description="The tree, with the chosen and the gold arc.")
    @staticmethod
    def svg(record: _Record, info: Info) -> str:
        info.context.spend(record.graph.nodes)
        return record.svg()


@strawberry.type
class Resolution:
    graph: Graph

    @returns(list[Attachment])
    @staticmethod
    def attachments(result: Parent[api.Resolution], info: Info) -> list[records.Attachment]:
        return info.context.spend(result.attachments)

    @strawberry.field
    @staticmethod
    def svg(result: Parent[api.Resolution], info: Info) -> str:
        info.context.spend(result.graph.nodes)
        return result.svg()


@strawberry.type
class PrepositionRow:
    preposition: str | None = strawberry.field(
        description="Null in the last row, which is for all."
    )
    count: int
    verb_share: float | None
    mean_distance: float | None = strawberry.field(description="In tokens, to the governor.")
    checked: int = strawberry.field(description="How many have a gold governor.")
    accuracy: float | None
    corpus_accuracy: float | None = strawberry.field(description="Of the corpus's own parser.")
    nearest_accuracy: float | None = strawberry.field(description="Of the last noun or verb.")


@strawberry.input(description="Every condition that is given must hold.")
class AttachmentFilter:
    dataset: str | None = None
    run: str | None = None
    split: str | None = None
    documents: list[str] | None = None
    preposition: str | None = None
    language: str | None = None
    entity_type: str | None = strawberry.field(default=None, description="Of governor or object.")
    governor_kind: str | None = strawberry.field(default=None, description="noun, verb or other")
    ambiguous: bool = False
    differing: bool = strawberry.field(default=False, description="The choice is not the gold.")


@strawberry.input(description="Positions of tokens, from 0. A null head is the root.")
class FixedArc:
    dependent: int
    head: int | None = None


def _conditions(info: Info, given: AttachmentFilter | None) -> dict[str, Any]:
    given = given or AttachmentFilter()
    info.context.limits.check("page_size", len(given.documents or ()))
    return vars(given)


@strawberry.type
class AttachmentQuery:
    @returns(Resolution, "What each preposition of an English text attaches to. Nothing is stored.")
    def attach(self, info: Info, text: str, fixed: list[FixedArc] | None = None) -> api.Resolution:
        info.context.limits.check("text_length", len(text))
        arcs = {arc.dependent: arc.head for arc in fixed or ()}
        if any(arcs[arc.dependent] != arc.head for arc in fixed or ()):
            raise ScenebaseError("A token is given two heads. Leave one out.")
        return api.attach(text, fixed=arcs)

    @returns(Connection[Attachment], "Stored attachments, in load order.")
    def attachments(
        self,
        info: Info,
        filter: AttachmentFilter | None = None,
        first: int = PAGE,
        after: str | None = None,
    ) -> Connection[records.Attachment]:
        found = info.context.reader.find_attachments(**_conditions(info, filter))

        def read(start: int, limit: int) -> list[tuple[int, records.Attachment]]:
            page = list(found.read(start, start + limit))
            info.context.expect(each.graph.document for each in page)
            return list(enumerate(page, start + 1))

        return connection(info, first, after, read, lambda: len(found.lines))

    @returns(list[PrepositionRow], "Stored attachments by preposition, commonest first.")
    def attachment_table(
        self, info: Info, filter: AttachmentFilter | None = None
    ) -> list[index.TableRow]:
        return info.context.spend(info.context.reader.attachment_table(**_conditions(info, filter)))
