"""Keeps other sites' pages from reading or writing through a visitor's browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"errors": [{"message": message}]}, status)


class Guard:
    def __init__(self, app: ASGIApp, loopback_only: bool) -> None:
        self._app, self._loopback_only = app, loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # Otherwise a browser would mix old and new scripts after an upgrade.
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        problem = None
        if scope["type"] == "http":
            problem = _problem(Headers(scope=scope), self._loopback_only)
        await (refusal(403, problem) if problem else self._app)(scope, receive, send_guarded)


def _problem(headers: Headers, loopback_only: bool) -> str | None:
    host = headers.get("host", "")
    try:
        # A foreign name that resolves to loopback would make a foreign page same-origin. With
        # tokens any name will do, since such a page has none.
        if loopback_only and urlsplit(f"//{host}").hostname not in _LOOPBACK_NAMES:
            return "This server answers only as localhost or 127.0.0.1."
        if "origin" in headers and urlsplit(headers["origin"]).netloc != host:
            return "Pages of other sites may not use this server."
    except ValueError:
        return "The Host or Origin header is malformed."
    return None
