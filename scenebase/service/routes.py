"""The endpoints for pictures and monitoring."""

from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from scenebase.library.api import Library
from scenebase.service.limits import Limits
from scenebase.service.login import Login
from scenebase.service.monitoring import Metrics
from scenebase.service.pictures import thumbnail
from scenebase.service.workers import Workers
from scenebase.store import Filter

_READY_WITHIN_SECONDS = 1.25


class Endpoints:
    def __init__(
        self, library: Library, limits: Limits, login: Login, metrics: Metrics, workers: Workers
    ) -> None:
        self._library, self._limits, self._login = library, limits, login
        self._metrics, self._workers = metrics, workers

    def router(self) -> APIRouter:
        router = APIRouter()
        route = partial(router.add_api_route, methods=["GET", "HEAD"])
        route("/picture", self.picture)
        route("/metrics", self.metrics)
        route("/health/live", self.live)
        route("/health/ready", self.ready)
        return router

    async def picture(
        self, request: Request, document: str, id: str = "", size: int = 1600
    ) -> Response:
        await self._login.require(request)

        def find() -> Response:
            store = self._library.store
            for found in store.snapshot().documents(Filter(keys=[document])):
                for picture in found.pictures:
                    if picture.id == id and (file := thumbnail(picture, size, store.cache)):
                        return FileResponse(file, headers={"Cache-Control": "private, max-age=300"})
            raise HTTPException(404, "No such picture was loaded, or its file cannot be read.")

        return await self._workers.run("picture", request, self._limits.seconds, find)

    async def metrics(self, request: Request) -> Response:
        await self._login.require(request)
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def live(self) -> Response:
        return JSONResponse({"live": True})

    async def ready(self, request: Request) -> Response:
        await self._workers.run("health", request, _READY_WITHIN_SECONDS, self._library.snapshot)
        return JSONResponse({"ready": True})
