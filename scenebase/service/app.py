"""The HTTP application."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from scenebase.library.api import Library
from scenebase.schema import ScenebaseError
from scenebase.service.access import Tokens
from scenebase.service.convoy import pin_while_crowded
from scenebase.service.graphql.http import GraphQLEndpoint
from scenebase.service.guard import Guard, origin_of, refusal
from scenebase.service.jobs import Jobs
from scenebase.service.limits import Limits
from scenebase.service.login import Login
from scenebase.service.monitoring import Metrics, Observer
from scenebase.service.routes import Endpoints
from scenebase.service.workers import Workers
from scenebase.store.engines.base import StoreError
from scenebase.support.allocator import release_freed_memory
from scenebase.support.deadline import DeadlineExceeded

_log = logging.getLogger(__name__)
_WEB = Path(__file__).parent / "web"
_SWEEP_EVERY_SECONDS = 30
_SWEEP_FOR_SECONDS = 2


def create_app(
    library: Library,
    limits: Limits | None = None,
    tokens: Tokens | None = None,
    allow_origins: Iterable[str] = (),
) -> FastAPI:
    """`allow_origins` are the sites whose pages may use the API, beside the server's own."""
    limits, tokens = limits or Limits(), tokens or Tokens()
    origins = sorted(set(map(origin_of, allow_origins)))
    jobs, workers = Jobs(), Workers()
    login = Login(library, tokens, limits, workers)
    metrics = Metrics(library.store, jobs)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stopping = asyncio.Event()
        sweeper = asyncio.create_task(_sweep_until(stopping, library))
        pinning = asyncio.create_task(pin_while_crowded(workers, jobs))
        yield
        pinning.cancel()
        stopping.set()
        await sweeper
        await run_in_threadpool(jobs.close)
        await run_in_threadpool(workers.close)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    graphql = GraphQLEndpoint(library, jobs, limits, login, metrics, workers)
    app.add_route("/graphql", graphql.handle, methods=["GET", "POST"])
    app.include_router(login.router())
    app.include_router(Endpoints(library, limits, login, metrics, workers).router())
    app.mount("/", StaticFiles(directory=_WEB, html=True))
    app.add_exception_handler(HTTPException, _refused)
    app.add_exception_handler(StoreError, _unavailable)
    app.add_exception_handler(DeadlineExceeded, _unavailable)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["*"],
            allow_credentials=True,
            allow_private_network=True,
        )
    app.add_middleware(Guard, loopback_only=not tokens.required, origins=origins)
    app.add_middleware(Observer, metrics=metrics)
    return app


def _refused(_: Request, error: Any) -> Response:
    response = refusal(error.status_code, error.detail)
    response.headers.update(error.headers or {})
    return response


def _unavailable(_: Request, error: Exception) -> Response:
    _log.error("%s", error)
    return refusal(503, "The store cannot be reached. The server's log has the cause.")


async def _sweep_until(stopping: asyncio.Event, library: Library) -> None:
    while not stopping.is_set():
        try:
            await asyncio.wait_for(stopping.wait(), _SWEEP_EVERY_SECONDS)
        except TimeoutError:
            try:
                await run_in_threadpool(library.sweep, _SWEEP_FOR_SECONDS)
            except ScenebaseError as error:
                _log.warning("The sweeper will try again: %s", error)
            await run_in_threadpool(release_freed_memory)
