"""GraphQL over HTTP: methods, media types and status codes."""

from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from scenebase.library.api import Library
from scenebase.service.bodies import decoded, json_body, media_type, multipart_body
from scenebase.service.graphql.context import Context
from scenebase.service.graphql.schema import Answer, Operation, build_schema, execute, refused
from scenebase.service.graphql.workloads import workload_of
from scenebase.service.jobs import Jobs
from scenebase.service.limits import Limits
from scenebase.service.login import Login
from scenebase.service.monitoring import Metrics
from scenebase.service.workers import MUTATIONS, Workers
from scenebase.support.deadline import DeadlineExceeded

_JSON = "application/json"
_GRAPHQL_RESPONSE = "application/graphql-response+json"


class GraphQLEndpoint:
    def __init__(
        self,
        library: Library,
        jobs: Jobs,
        limits: Limits,
        login: Login,
        metrics: Metrics,
        workers: Workers,
    ) -> None:
        self._library, self._jobs, self._limits = library, jobs, limits
        self._login, self._metrics, self._workers = login, metrics, workers
        self._schema = build_schema(limits)

    async def handle(self, request: Request) -> Response:
        is_post = request.method == "POST"
        if not is_post and not request.url.query and "text/html" in _accepted(request):
            return RedirectResponse("./#/console", headers={"Vary": "Accept"})
        may_write = await self._login.require(request) == "write" and is_post
        operation = await self._operation(request)
        workload = workload_of(operation.query, operation.operation_name)
        if workload in MUTATIONS and not is_post:
            raise HTTPException(405, "Send a mutation with POST.", {"Allow": "POST"})

        context = Context(self._library, self._jobs, self._limits, may_write)

        def answer() -> Response:
            try:
                return self._response(request, execute(self._schema, context, operation))
            finally:
                # A snapshot holds back the sweeper, and this one lies in a reference cycle.
                context.refresh()

        try:
            return await self._workers.run(workload, request, self._limits.seconds, answer)
        except DeadlineExceeded:
            late = refused("LIMIT", str(self._limits.refusal("seconds")))
            return self._response(request, {"data": None, **late})

    async def _operation(self, request: Request) -> Operation:
        if request.method == "POST":
            read = multipart_body if media_type(request) == "multipart/form-data" else json_body
            return await read(request, Operation, self._limits)
        given = request.query_params
        if "query" not in given:
            raise HTTPException(400, "Give the parameter `query`, or POST a JSON body.")
        shape: Any = dict[str, Any] | None
        variables = decoded(given.get("variables") or "null", shape, "`variables`")
        return Operation(given["query"], variables, given.get("operationName") or None)

    def _response(self, request: Request, answer: Answer) -> Response:
        codes = [error["extensions"]["code"] for error in answer.get("errors", ())]
        for code in codes:
            self._metrics.errors.labels(code).inc()
        accepted, status = _accepted(request), 200
        if accepted.get(_GRAPHQL_RESPONSE, 0) >= max(accepted.get(_JSON, 0), 0.001):
            media = _GRAPHQL_RESPONSE
            if "data" not in answer:
                status = 403 if "FORBIDDEN" in codes else 400
        else:
            media, answer = _JSON, {"data": None, **answer}
        return Response(msgspec.json.encode(answer), status, {"Vary": "Accept"}, media)


def _accepted(request: Request) -> dict[str, float]:
    """Each media type of `Accept`, with its weight."""
    weights = {}
    for entry in request.headers.get("accept", "").lower().replace(" ", "").split(","):
        weight = entry.partition(";q=")[2]
        is_number = weight.replace(".", "", 1).isdecimal()
        weights[entry.partition(";")[0]] = float(weight) if is_number else 1.0
    return weights
