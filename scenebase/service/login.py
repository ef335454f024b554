"""Logging a browser in and out."""

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from scenebase.library.api import Library
from scenebase.service.access import COOKIE, Access, Tokens, cookie_for
from scenebase.service.bodies import json_body
from scenebase.service.limits import Limits
from scenebase.service.workers import Workers

_LOGIN_LIMITS = Limits(body_bytes=4096)


class _Credentials(msgspec.Struct):
    token: str


class Login:
    def __init__(self, library: Library, tokens: Tokens, limits: Limits, workers: Workers) -> None:
        self._library, self._tokens = library, tokens
        self._limits, self._workers = limits, workers

    def router(self) -> APIRouter:
        router = APIRouter()
        router.get("/session")(self.session)
        router.post("/login")(self.login)
        router.post("/logout")(self.logout)
        return router

    async def require(self, request: Request) -> Access:
        """What a request may do; it is refused if that is nothing."""
        if (access := self._tokens.access(request)) == "none":
            message = "Log in, or send a token as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return access

    async def session(self, request: Request) -> Response:
        state = {"access": self._tokens.access(request), "login": self._tokens.required}
        return JSONResponse(state, headers={"Cache-Control": "no-store"})

    async def login(self, request: Request) -> Response:
        cookie = cookie_for((await json_body(request, _Credentials, _LOGIN_LIMITS)).token)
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
