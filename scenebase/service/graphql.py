"""The GraphQL schema, and how a request is run on it."""

import logging
from typing import Any

import strawberry
from graphql import GraphQLError
from strawberry.extensions import MaxAliasesLimiter, MaxTokensLimiter, QueryDepthLimiter
from strawberry.tools import merge_types

from scenebase.schema import Conflict, NotFound, ScenebaseError
from scenebase.service.attachments import AttachmentQuery
from scenebase.service.browsing import BrowsingQuery
from scenebase.service.context import Context
from scenebase.service.editing import EditingMutation
from scenebase.service.limits import LimitExceeded, Limits
from scenebase.service.recipes import RecipesQuery
from scenebase.service.runs import RunsMutation, RunsQuery
from scenebase.service.scoring import ScoringQuery
from scenebase.service.searching import SearchingQuery
from scenebase.store.engine import StoreError

_log = logging.getLogger(__name__)
_CODES = {NotFound: "NOT_FOUND", Conflict: "CONFLICT", LimitExceeded: "LIMIT"}
_ERRORS_SHOWN = 20

Query = merge_types(
    "Query", (BrowsingQuery, RunsQuery, SearchingQuery, ScoringQuery, AttachmentQuery, RecipesQuery)
)
Mutation = merge_types("Mutation", (EditingMutation, RunsMutation))


class _Schema(strawberry.Schema):
    def process_errors(self, errors: Any, execution_context: Any = None) -> None:
        """Users' mistakes are not the server's faults; `_shown` logs those that are."""


def build_schema(limits: Limits) -> strawberry.Schema:
    return _Schema(
        Query,
        Mutation,
        extensions=[
            lambda: MaxTokensLimiter(limits.query_tokens),
            lambda: QueryDepthLimiter(limits.depth),
            lambda: MaxAliasesLimiter(limits.aliases),
        ],
    )


def execute(
    schema: strawberry.Schema,
    context: Context,
    query: str,
    variables: dict[str, Any] | None,
    operation: str | None,
) -> dict[str, Any]:
    result = schema.execute_sync(query, variables, context, operation_name=operation)
    answer: dict[str, Any] = {"data": result.data}
    if result.errors:
        answer["errors"] = [_shown(error) for error in result.errors[:_ERRORS_SHOWN]]
    return answer


def _shown(error: GraphQLError) -> dict[str, Any]:
    cause = error.original_error
    shown: dict[str, Any] = dict(error.formatted)
    if cause is None or isinstance(cause, GraphQLError):
        return shown
    if isinstance(cause, ScenebaseError) and not isinstance(cause, StoreError):
        return shown | {"extensions": {"code": _CODES.get(type(cause), "BAD_INPUT")}}
    _log.error("A request failed at %s", error.path, exc_info=cause)
    message = "The server could not answer. Its log has the cause."
    return shown | {"message": message, "extensions": {"code": "INTERNAL"}}
