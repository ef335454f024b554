"""The HTTP endpoints."""

from typing import Any, TypeVar

import msgspec
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from scenebase.library.api import Library
from scenebase.service.access import COOKIE, Access, Tokens, cookie_for
from scenebase.service.graphql import schema as graphql
from scenebase.service.graphql.context import Context
from scenebase.service.jobs import Jobs
from scenebase.service.limits import Limits
from scenebase.service.monitoring import Metrics
from scenebase.service.pictures import thumbnail
from scenebase.store import Filter
from scenebase.store.engines.base import time_limit

T = TypeVar("T")

# Requests share one interpreter, so more threads would only add memory.
_QUERY_THREADS = 8
_LOGIN_BYTES = 4096


class _Login(msgspec.Struct):
    token: str


class Endpoints:
    def __init__(
        self, library: Library, jobs: Jobs, limits: Limits, tokens: Tokens, metrics: Metrics
    ) -> None:
        self._library, self._jobs, self._limits = library, jobs, limits
        self._tokens, self._metrics = tokens, metrics
        self._schema = graphql.build_schema(limits)
        self._threads = CapacityLimiter(_QUERY_THREADS)

    def router(self) -> APIRouter:
        router = APIRouter()
        router.post("/graphql")(self.graphql)
        router.get("/picture")(self.picture)
        router.get("/session")(self.session)
        router.post("/login")(self.login)
        router.post("/logout")(self.logout)
        router.get("/metrics")(self.metrics)
        router.get("/health/live")(self.live)
        router.get("/health/ready")(self.ready)
        return router

    async def graphql(self, request: Request) -> Response:
        may_write = self._access(request) == "write"
        operation = await self._body(request, graphql.Operation, self._limits.body_bytes)
        return await to_thread.run_sync(self._answer, operation, may_write, limiter=self._threads)

    def _answer(self, operation: Any, may_write: bool) -> Response:
        with time_limit(self._limits.seconds):
            context = Context(self._library, self._jobs, self._limits)
            answer = graphql.execute(self._schema, context, operation, may_write)
        for error in answer.get("errors", ()):
            self._metrics.errors.labels(error["extensions"]["code"]).inc()
        return Response(msgspec.json.encode(answer), media_type="application/json")

    def picture(self, request: Request, document: str, id: str = "", size: int = 1600) -> Response:
        self._access(request)
        store = self._library.store
        for found in store.snapshot().documents(Filter(keys=[document])):
            for picture in found.pictures:
                if picture.id == id and (file := thumbnail(picture, size, store.cache)):
                    return FileResponse(file, headers={"Cache-Control": "private, max-age=300"})
        raise HTTPException(404, "No such picture was loaded, or its file cannot be read.")

    async def session(self, request: Request) -> Response:
        state = {"access": self._tokens.access(request), "login": self._tokens.required}
        return JSONResponse(state, headers={"Cache-Control": "no-store"})

    async def login(self, request: Request) -> Response:
        cookie = cookie_for((await self._body(request, _Login, _LOGIN_BYTES)).token)
        if (access := self._tokens.granted(cookie)) == "none":
            raise HTTPException(401, "That is not one of this server's tokens.")
        response = JSONResponse({"access": access, "login": True})
        secure = request.headers.get("origin", str(request.url)).startswith("https:")
        response.set_cookie(COOKIE, cookie, httponly=True, samesite="strict", secure=secure)
        return response

    async def logout(self) -> Response:
        response = JSONResponse({"access": "none", "login": self._tokens.required})
        response.delete_cookie(COOKIE)
        return response

    def metrics(self, request: Request) -> Response:
        self._access(request)
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def live(self) -> Response:
        return JSONResponse({"live": True})

    def ready(self) -> Response:
        self._library.store.snapshot()
        return JSONResponse({"ready": True})

    def _access(self, request: Request) -> Access:
        if (access := self._tokens.access(request)) == "none":
            message = "Log in, or send a token as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return access

    async def _body(self, request: Request, shape: type[T], most_bytes: int) -> T:
        # A form on another site cannot send this type.
        if request.headers.get("content-type", "").partition(";")[0].lower() != "application/json":
            raise HTTPException(415, "Send the body with Content-Type: application/json.")
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise HTTPException(413, str(self._limits.refusal("body_bytes")))
        try:
            return msgspec.json.decode(body, type=shape)
        except (ValueError, RecursionError) as error:
            raise HTTPException(
                400, f"The body is not the JSON that was expected: {error}"
            ) from None
