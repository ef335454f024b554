"""Who may read and write: tokens, and the cookie that stands for one in a browser."""

import hmac
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from scenebase.schema import ScenebaseError

Access = Literal["none", "read", "write"]

_SHORTEST_TOKEN = 16
_COOKIE = re.compile(r"([0-9]{1,18})\.[0-9a-f]{64}")


class Session(NamedTuple):
    access: Access
    began: int
    """In microseconds since 1970, which also tells sessions apart."""


@dataclass(frozen=True)
class Tokens:
    """With neither token the server stays on loopback, and whoever it answers may write."""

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

    def access(self, shown: str) -> Access:
        """What the holder of this token may do."""
        return self._first(shown.strip(), str.strip)

    def cookie(self, access: Access, store: str, began: int) -> str:
        """A session's start, signed with its token. Every replica of the store can check it."""
        return _signed(self.write if access == "write" else self.read, store, began)

    def session(self, cookie: str, store: str) -> Session | None:
        if not (found := _COOKIE.fullmatch(cookie)):
            return None
        began = int(found[1])
        access = self._first(cookie, lambda token: _signed(token, store, began))
        return None if access == "none" else Session(access, began)

    def _first(self, shown: str, expected: Callable[[str], str]) -> Access:
        levels: dict[Access, str] = {"write": self.write, "read": self.read}
        for access, token in levels.items():
            if token and hmac.compare_digest(shown.encode(), expected(token).encode()):
                return access
        return "none"


def _signed(token: str, store: str, began: int) -> str:
    signature = hmac.digest(token.strip().encode(), f"session {store} {began}".encode(), "sha256")
    return f"{began}.{signature.hex()}"
