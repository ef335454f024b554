"""Keeps out other sites' pages and, where there are no tokens, other users of the machine."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scenebase.schema import ScenebaseError
from scenebase.service.peers import OTHER_USER

_LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
_DEFAULT_PORTS = {"http": 80, "https": 443}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_FOREIGN_PAGE = (
    "Pages of other sites may not use this server. To let one, start it with --allow-origin URL."
)
_OTHER_USER = (
    "Without tokens this server answers only the user who started it. To share it, start it with "
    "SCENEBASE_READ_TOKEN or SCENEBASE_WRITE_TOKEN set, and send `Authorization: Bearer TOKEN`."
)


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"errors": [{"message": message}]}, status)


def origin_of(url: str) -> str:
    """As a browser would send it in `Origin`."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and "*" not in parts.hostname:
            name = parts.hostname
            host = f"[{name}]" if ":" in name else name.encode("idna").decode()
            port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
            return f"{parts.scheme}://{host}{port}"
    raise ScenebaseError(f"{url!r} is not one site's address. Write it as http://localhost:5173.")


class Guard:
    def __init__(self, app: ASGIApp, loopback_only: bool, origins: Collection[str]) -> None:
        self._app, self._loopback_only, self._origins = app, loopback_only, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(MutableHeaders(scope=message), scope["path"], headers)
            await send(message)

        try:
            problem = self._problem(scope, headers)
        except ValueError:
            problem = "The Host or Origin header is malformed."
        await (refusal(403, problem) if problem else self._app)(scope, receive, send_guarded)

    def _add_headers(self, answer: MutableHeaders, path: str, asked: Headers) -> None:
        answer.update(_HEADERS)
        # Otherwise a browser would mix old and new scripts after an upgrade.
        answer.setdefault("Cache-Control", "no-cache")
        if self._origins and path == "/picture":
            # An <img> sends no Origin.
            answer.add_vary_header("Referer")
            if asked.get("referer", "").startswith(tuple(f"{each}/" for each in self._origins)):
                answer["Cross-Origin-Resource-Policy"] = "cross-origin"

    def _problem(self, scope: Scope, headers: Headers) -> str | None:
        if scope.get("state", {}).get(OTHER_USER) and not scope["path"].startswith("/health/"):
            return _OTHER_USER
        # A foreign name that resolves to loopback would make a foreign page same-origin. With
        # tokens any name will do, since such a page has none.
        name = urlsplit(f"//{headers.get('host', '')}").hostname
        if self._loopback_only and name not in _LOOPBACK_NAMES:
            return "This server answers only as localhost or 127.0.0.1."
        if headers.get("origin") in self._origins or _from_own_page(scope, headers):
            return None
        return _FOREIGN_PAGE


def _from_own_page(scope: Scope, headers: Headers) -> bool:
    """Also true of clients that are no browser."""
    site = headers.get("sec-fetch-site")
    if "origin" not in headers:
        # A link from anywhere may open a page, but may not make the server run a query.
        is_query = scope["path"] == "/graphql" and scope["query_string"]
        return not is_query or site in (None, "none", "same-origin")
    origin, host = urlsplit(headers["origin"]), headers.get("host", "")
    if origin.netloc == host:
        return True
    if origin.hostname != host.strip("[]").lower():
        return False
    # A proxy may drop the port from Host, as nginx's `$host` does. Over plain HTTP browsers do
    # not say whose page asks, but a page of another port can send JSON only after a preflight.
    if site:
        return site == "same-origin"
    is_proxied = (scope.get("server") or ("", None))[1] not in _DEFAULT_PORTS.values()
    return is_proxied and headers.get("content-type", "").startswith("application/json")
