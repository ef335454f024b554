"""The GraphQL schema, and how a request is run on it."""

import logging
from typing import Any

import msgspec
import strawberry
from graphql import GraphQLError
from strawberry.exceptions import MissingQueryError
from strawberry.extensions import MaxTokensLimiter, ParserCache, ValidationCache
from strawberry.schema.config import StrawberryConfig
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.tools import merge_types
from strawberry.types.graphql import OperationType

from scenebase.schema import Conflict, NotFound, NotReady, ScenebaseError
from scenebase.service.graphql.agreement import AgreementQuery
from scenebase.service.graphql.annotating import AnnotatingMutation, AnnotatingQuery
from scenebase.service.graphql.attachments import AttachmentQuery
from scenebase.service.graphql.browsing import BrowsingQuery
from scenebase.service.graphql.context import Context
from scenebase.service.graphql.documents import DocumentsMutation
from scenebase.service.graphql.editing import EditingMutation
from scenebase.service.graphql.executor import Executor
from scenebase.service.graphql.looking import LookingQuery
from scenebase.service.graphql.overview import OverviewQuery
from scenebase.service.graphql.query_shape import QueryShape
from scenebase.service.graphql.recipes import RecipesQuery
from scenebase.service.graphql.runs import RunsMutation, RunsQuery
from scenebase.service.graphql.scoring import ScoringQuery
from scenebase.service.graphql.searching import SearchingQuery
from scenebase.service.graphql.uploads import UPLOAD_SCALAR, Upload
from scenebase.service.limits import LimitExceeded, Limits
from scenebase.store.engines.base import StoreError
from scenebase.support.deadline import DeadlineExceeded

_log = logging.getLogger(__name__)
_CODES = {
    NotFound: "NOT_FOUND",
    NotReady: "NOT_READY",
    Conflict: "CONFLICT",
    LimitExceeded: "LIMIT",
}
_ERRORS_SHOWN = 20
_QUERIES_KEPT = 48

Query = merge_types(
    "Query",
    (
        BrowsingQuery,
        RunsQuery,
        SearchingQuery,
        ScoringQuery,
        AttachmentQuery,
        RecipesQuery,
        AgreementQuery,
        AnnotatingQuery,
        OverviewQuery,
        LookingQuery,
    ),
)
Mutation = merge_types(
    "Mutation", (EditingMutation, DocumentsMutation, RunsMutation, AnnotatingMutation)
)


Answer = dict[str, Any]
"""It has no `data` if the request was refused before it ran."""


class Operation(msgspec.Struct, rename="camel"):
    query: str
    variables: dict[str, Any] | None = None
    operation_name: str | None = None


class _Schema(strawberry.Schema):
    def process_errors(self, errors: Any, execution_context: Any = None) -> None:
        """Users' mistakes are not the server's faults; `_shown` logs those that are."""


def build_schema(limits: Limits) -> strawberry.Schema:
    return _Schema(
        Query,
        Mutation,
        config=StrawberryConfig(scalar_map={Upload: UPLOAD_SCALAR}),
        execution_context_class=Executor,
        extensions=[
            lambda: MaxTokensLimiter(limits.query_tokens),
            lambda: QueryShape(limits),
            # Clients repeat a few queries, and checking one costs as much as a search.
            lambda: ParserCache(_QUERIES_KEPT),
            lambda: ValidationCache(_QUERIES_KEPT),
        ],
    )


def execute(schema: strawberry.Schema, context: Context, operation: Operation) -> Answer:
    try:
        result = schema.execute_sync(
            operation.query,
            operation.variables,
            context,
            operation_name=operation.operation_name,
            allowed_operation_types=list(OperationType)
            if context.may_write
            else [OperationType.QUERY],
        )
    except InvalidOperationTypeError:
        return refused("FORBIDDEN", "Changing the store needs the write token.")
    except (CannotGetOperationTypeError, MissingQueryError):
        return refused("BAD_QUERY", "The request has no operation, or none of that name.")
    has_run = result.data is not None or any(error.path for error in result.errors or ())
    answer: Answer = {"data": result.data} if has_run else {}
    if result.errors:
        answer["errors"] = [_shown(e, context.limits) for e in result.errors[:_ERRORS_SHOWN]]
    return answer


def refused(code: str, message: str) -> Answer:
    return {"errors": [{"message": message, "extensions": {"code": code}}]}


def _shown(error: GraphQLError, limits: Limits) -> dict[str, Any]:
    cause, message = error.original_error, error.message
    if isinstance(cause, DeadlineExceeded):
        cause = limits.refusal("seconds")
    elif isinstance(cause, RecursionError) or "nested too deeply. Parsing aborted" in message:
        cause = limits.refusal("depth")
    elif cause is None and "tokens. Parsing aborted" in message:
        cause = limits.refusal("query_tokens")
    if cause is None or isinstance(cause, GraphQLError):
        code = "BAD_QUERY"
    elif isinstance(cause, ScenebaseError) and not isinstance(cause, StoreError):
        code, message = _CODES.get(type(cause), "BAD_INPUT"), str(cause)
    else:
        _log.error("A request failed at %s", error.path, exc_info=cause)
        code, message = "INTERNAL", "The server could not answer. Its log has the cause."
    return {**error.formatted, "message": message, "extensions": {"code": code}}
