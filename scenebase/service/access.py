"""Who may read and write: tokens, and the cookie that stands for one in a browser."""

import hashlib
import hmac
import os
from dataclasses import dataclass, field
from typing import Literal, Self

from starlette.requests import HTTPConnection

from scenebase.schema import ScenebaseError

Access = Literal["none", "read", "write"]

COOKIE = "scenebase"
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Tokens:
    """With neither token, whoever reaches the server may write; it then stays on loopback."""

    read: str = field(default="", repr=False)
    write: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if any(0 < len(token) < _SHORTEST_TOKEN for token in (self.read, self.write)):
            raise ScenebaseError(
                f"A token needs at least {_SHORTEST_TOKEN} characters. "
                "Make one with `openssl rand -hex 24`."
            )
        if self.read and self.read == self.write:
            raise ScenebaseError("The read token would allow writing. Make the two differ.")

    @classmethod
    def from_environment(cls) -> Self:
        return cls(*(os.environ.get(f"SCENEBASE_{use}_TOKEN", "") for use in ("READ", "WRITE")))

    @property
    def required(self) -> bool:
        return bool(self.read or self.write)

    def access(self, request: HTTPConnection) -> Access:
        if not self.required:
            return "write"
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        shown = cookie_for(token) if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")
        return self.granted(shown)

    def granted(self, cookie: str) -> Access:
        levels: dict[Access, str] = {"write": self.write, "read": self.read}
        for access, token in levels.items():
            if token and hmac.compare_digest(cookie.encode(), cookie_for(token).encode()):
                return access
        return "none"


def cookie_for(token: str) -> str:
    """The same on every replica, and it does not give the token away."""
    return hmac.new(token.strip().encode(), b"scenebase session", hashlib.sha256).hexdigest()
