"""Logging a browser in and out."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from scenebase.library.api import Library
from scenebase.service.access import Access, Session, Tokens
from scenebase.service.bodies import json_body
from scenebase.service.limits import Limits
from scenebase.service.workers import Workers
from scenebase.store.sessions import EndedSessions, now

T = TypeVar("T")

_COOKIE = "scenebase"
_SESSION_MICROSECONDS = 30 * 24 * 3600 * 10**6
_LOGIN_LIMITS = Limits(body_bytes=4096)


class _Credentials(msgspec.Struct):
    token: str


class Login:
    def __init__(self, library: Library, tokens: Tokens, limits: Limits, workers: Workers) -> None:
        self._store, self._tokens = library.store, tokens
        self._limits, self._workers = limits, workers
        self._ended = EndedSessions(library.store)

    def router(self) -> APIRouter:
        router = APIRouter()
        router.get("/session")(self.session)
        router.post("/login")(self.login)
        router.post("/logout")(self.logout)
        return router

    async def require(self, request: Request) -> Access:
        """What a request may do; it is refused if that is nothing."""
        if (access := await self._access(request)) == "none":
            message = "Log in, or send a token as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return access

    async def session(self, request: Request) -> Response:
        state = {"access": await self._access(request), "login": self._tokens.required}
        return JSONResponse(state, headers={"Cache-Control": "no-store"})

    async def login(self, request: Request) -> Response:
        token = (await json_body(request, _Credentials, _LOGIN_LIMITS)).token
        if (access := self._tokens.access(token)) == "none":
            raise HTTPException(401, "That is not one of this server's tokens.")
        # Once its cookie is replaced, nobody could log the earlier session out.
        await self._end_session(request)
        response = JSONResponse({"access": access, "login": True})
        cookie = self._tokens.cookie(access, self._store.id, now())
        secure = request.headers.get("origin", str(request.url)).startswith("https:")
        response.set_cookie(_COOKIE, cookie, httponly=True, samesite="strict", secure=secure)
        return response

    async def logout(self, request: Request) -> Response:
        await self._end_session(request)
        response = JSONResponse({"access": "none", "login": self._tokens.required})
        response.delete_cookie(_COOKIE)
        return response

    async def _access(self, request: Request) -> Access:
        if not self._tokens.required:
            return "write"
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._tokens.access(token)
        session = await self._open_session(request)
        return session.access if session else "none"

    async def _open_session(self, request: Request) -> Session | None:
        session = self._tokens.session(request.cookies.get(_COOKIE, ""), self._store.id)
        if not session or now() - session.began > _SESSION_MICROSECONDS:
            return None
        return None if await self._in_store(self._ended.includes, session) else session

    async def _end_session(self, request: Request) -> None:
        if session := await self._open_session(request):
            await self._in_store(self._ended.add, session)

    async def _in_store(self, action: Callable[[str, int], T], session: Session) -> T:
        work = partial(action, *session)
        return await self._workers.run("read", None, self._limits.seconds, work)
