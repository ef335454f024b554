"""The HTTP application."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool

from scenebase.library.api import Library
from scenebase.library.jobs import Jobs
from scenebase.schema import ScenebaseError
from scenebase.service import graphql
from scenebase.service.context import Context
from scenebase.service.guard import Guard, refusal
from scenebase.service.limits import Limits
from scenebase.service.pictures import thumbnail
from scenebase.store import Filter

_log = logging.getLogger(__name__)
_WEB = Path(__file__).parent / "web"
_SWEEP_EVERY_SECONDS = 30


class _Operation(msgspec.Struct, rename="camel"):
    query: str
    variables: dict[str, Any] | None = None
    operation_name: str | None = None


def create_app(library: Library, limits: Limits | None = None) -> FastAPI:
    limits = limits or Limits()
    schema, jobs = graphql.build_schema(limits), Jobs()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stopping = asyncio.Event()
        sweeper = asyncio.create_task(_sweep_until(stopping, library))
        yield
        stopping.set()
        await sweeper
        await run_in_threadpool(jobs.close)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(Guard)

    def answer(body: bytes) -> Response:
        try:
            asked = msgspec.json.decode(body, type=_Operation)
        except (ValueError, RecursionError) as error:
            return refusal(400, f'The body must be JSON like {{"query": "..."}}: {error}')
        context = Context(library, jobs, limits)
        result = graphql.execute(
            schema, context, asked.query, asked.variables, asked.operation_name
        )
        return Response(msgspec.json.encode(result), media_type="application/json")

    @app.post("/graphql")
    async def post_graphql(request: Request) -> Response:
        # A form on another site cannot send this type.
        if request.headers.get("content-type", "").partition(";")[0].lower() != "application/json":
            return refusal(415, "Send the query with Content-Type: application/json.")
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.body_bytes:
                return refusal(413, str(limits.refusal("body_bytes")))
        return await run_in_threadpool(answer, bytes(body))

    @app.get("/picture")
    def get_picture(document: str, id: str = "", size: int = 1600) -> Response:
        for found in library.store.snapshot().documents(Filter(keys=[document])):
            for picture in found.pictures:
                if picture.id == id and (file := thumbnail(picture, size, library.store.cache)):
                    return FileResponse(file, headers={"Cache-Control": "private, max-age=300"})
        return refusal(404, "No such picture was loaded, or its file is missing or unreadable.")

    app.mount("/", StaticFiles(directory=_WEB, html=True))
    return app


async def _sweep_until(stopping: asyncio.Event, library: Library) -> None:
    while not stopping.is_set():
        try:
            await asyncio.wait_for(stopping.wait(), _SWEEP_EVERY_SECONDS)
        except TimeoutError:
            try:
                await run_in_threadpool(library.sweep, 2)
            except ScenebaseError as error:
                _log.warning("The sweeper will try again: %s", error)
